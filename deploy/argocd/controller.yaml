# Settle itself, from a tag in your copy of this repository. Replace the URL, the image and the values.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: settle
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/settle.git
    targetRevision: v0.2.0
    path: charts/settle
    helm:
      releaseName: settle
      valuesObject:
        clusterName: prod  # part of every owner tag, so it must outlive the cluster
        image:
          repository: registry.example.com/settle
  destination:
    server: https://kubernetes.default.svc
    namespace: settle
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true]
