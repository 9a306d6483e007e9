# Required. It goes into every owner tag and generated name, so keep it when you rebuild the cluster.
clusterName: ""

nameOverride: ""  # the label app.kubernetes.io/name, and the end of the objects' names
fullnameOverride: ""  # the name of the objects and the Lease; default: the release's
commonLabels: {}

image:
  repository: settle  # none is published: build and push your own
  tag: ""  # default: the chart's appVersion
  digest: ""  # wins over the tag
  pullPolicy: IfNotPresent
imagePullSecrets: []

# EKS Pod Identity needs none of these.
aws:
  region: ""  # EKS supplies one with IRSA and Pod Identity
  roleArn: ""  # the role for IRSA
  credentialsSecret: ""  # a Secret with AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY
  useNodeRole: false  # fall back on the instance metadata service

namespaces: []  # serve only these, which must exist when Helm runs; default: all
defaultTags: {}
allowAdoption: false
requireAccountRef: false
requireBaselines: []  # write nothing while a Baseline with one of these names is missing
resync: 5m
eventQueue: ""  # the URL of an SQS queue with CloudTrail's events, to undo tampering at once
propagationWindow: 10m
concurrency: 32
logFormat: json
listen:
  host: 0.0.0.0  # "[::]" in an IPv6 cluster
  port: 8080
extraArgs: []
extraEnv: []

crds:
  install: true  # false for a second installation
rbac:
  aggregate: true  # extend the view, edit and admin roles to Settle's kinds
  namespaced: false  # with namespaces: no rights elsewhere, but deleting a served namespace then hangs
serviceAccount:
  create: true
  name: ""  # default: that of the other objects
  annotations: {}

replicas: 2
strategy: {}
podDisruptionBudget:
  enabled: null  # default: with more than one replica
  minAvailable: null
  maxUnavailable: null  # default: 1, unless minAvailable is set
  unhealthyPodEvictionPolicy: AlwaysAllow
# Enough for 10,000 objects: see docs/performance.md.
resources:
  requests: {cpu: 60m, memory: 128Mi}
  limits: {memory: 256Mi}
podAnnotations: {}
podLabels: {}
# On OpenShift, set these three to null.
podSecurityContext:
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
securityContext: {}  # laid over a read-only root with no capabilities and no escalation
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []  # default: over nodes and zones, where possible
extraVolumes: []
extraVolumeMounts: []
extraObjects: []  # manifests, as objects or text, which may use templates

serviceMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}
networkPolicy:
  enabled: false
  metricsFrom: []  # the peers that may scrape; default: all
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # AWS and the API server
    - ports: [{port: 443, protocol: TCP}, {port: 6443, protocol: TCP}]
    # The EKS Pod Identity agent
    - to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]
      ports: [{port: 80, protocol: TCP}]
