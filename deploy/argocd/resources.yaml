# A folder of Settle's objects, such as one that holds examples/audit-trail.yaml. They need no sync waves.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: audit
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/infrastructure.git
    targetRevision: main
    path: audit
  destination:
    server: https://kubernetes.default.svc
    namespace: audit
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions:
      - CreateNamespace=true
      - SkipDryRunOnMissingResource=true
    retry:  # in a new cluster, until Settle's CRDs are there
      limit: 10
      backoff: {duration: 10s, factor: 2, maxDuration: 3m}
