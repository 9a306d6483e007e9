# Settle itself, from a tag in your copy of this repository. Replace the URL, the image and the values.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: settle
  namespace: flux-system
spec:
  interval: 10m
  url: https://git.example.com/platform/settle.git
  ref: {tag: v0.2.0}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: settle
  namespace: flux-system
spec:
  interval: 10m
  releaseName: settle
  targetNamespace: settle
  storageNamespace: settle
  install: {createNamespace: true}
  chart:
    spec:
      chart: ./charts/settle
      sourceRef: {kind: GitRepository, name: settle}
      reconcileStrategy: Revision
  values:
    clusterName: prod  # part of every owner tag, so it must outlive the cluster
    image:
      repository: registry.example.com/settle
