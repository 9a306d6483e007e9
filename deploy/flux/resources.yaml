# Installs Settle, then a folder of its objects. In your own repository, put controller.yaml in settle/,
# and in audit/ the Namespace "audit" and objects such as those of examples/audit-trail.yaml.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: infrastructure
  namespace: flux-system
spec:
  interval: 1m
  url: https://git.example.com/platform/infrastructure.git
  ref: {branch: main}
---
# A Kustomization can depend only on another, so this one stands for the HelmRelease.
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: settle
  namespace: flux-system
spec:
  interval: 10m
  sourceRef: {kind: GitRepository, name: infrastructure}
  path: ./settle
  prune: true
  wait: true
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: audit
  namespace: flux-system
spec:
  interval: 10m
  retryInterval: 1m
  dependsOn: [{name: settle}]
  sourceRef: {kind: GitRepository, name: infrastructure}
  path: ./audit
  targetNamespace: audit
  prune: true
  wait: true
  timeout: 15m  # longer than --propagation-window, so that a refusal shows as Stalled and not as a timeout
