# Generated from charts/settle by: UPDATE=1 ./dev test --test repository
---
# Source: settle/templates/disruption-budget.yaml
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: "settle"
  namespace: "settle"
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: "settle"
      app.kubernetes.io/instance: "settle"

---
# Source: settle/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "settle"
  namespace: "settle"
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
---
# Source: settle/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
  name: settle:settle:settle:accounts
rules:
  - apiGroups: [aws.settle.dev]
    resources: [awsaccounts]
    verbs: [list, watch]
  - apiGroups: [aws.settle.dev]
    resources: [awsaccounts/status, baselines/status]
    verbs: [patch]
  # A custom resource's finalizers can be changed only by patching the object.
  - apiGroups: [aws.settle.dev]
    resources: [baselines]
    verbs: [list, watch, patch]
  # For each namespaceSelector.
  - apiGroups: [""]
    resources: [namespaces]
    verbs: [list, watch]
---
# Source: settle/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
  name: settle:settle:settle:objects
rules:
  - apiGroups: [aws.settle.dev]
    resources: [buckets, bucketpolicies, kmskeys, orgtrails]
    verbs: [list, watch, patch]
  - apiGroups: [aws.settle.dev]
    resources: [buckets/status, bucketpolicies/status, kmskeys/status, orgtrails/status]
    verbs: [patch]
  # For exportTo.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, create, update, delete]
  - apiGroups: [events.k8s.io]
    resources: [events]
    verbs: [create]
---
# Source: settle/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: settle:settle:settle:view
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [aws.settle.dev]
    resources: ["awsaccounts","baselines","buckets","bucketpolicies","kmskeys","orgtrails"]
    verbs: [get, list, watch]
---
# Source: settle/templates/user-roles.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: settle:settle:settle:edit
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  # Neither status, which records what Settle owns, nor AwsAccounts, which hand out IAM roles, nor Baselines.
  - apiGroups: [aws.settle.dev]
    resources: [buckets, bucketpolicies, kmskeys, orgtrails]
    verbs: [create, update, patch, delete, deletecollection]

---
# Source: settle/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
  name: settle:settle:settle:accounts
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: settle:settle:settle:accounts
subjects:
  - kind: ServiceAccount
    name: "settle"
    namespace: "settle"
---
# Source: settle/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
  name: settle:settle:settle:objects
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: settle:settle:settle:objects
subjects:
  - kind: ServiceAccount
    name: "settle"
    namespace: "settle"

---
# Source: settle/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
  name: settle:settle:settle:lease
  namespace: settle
rules:
  # RBAC cannot limit create by name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: ["settle"]
    verbs: [get, update]
---
# Source: settle/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
  name: settle:settle:settle:lease
  namespace: settle
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: settle:settle:settle:lease
subjects:
  - kind: ServiceAccount
    name: "settle"
    namespace: "settle"
---
# Source: settle/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: "settle-metrics"
  namespace: "settle"
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
spec:
  selector:
    app.kubernetes.io/name: "settle"
    app.kubernetes.io/instance: "settle"
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics

---
# Source: settle/templates/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "settle"
  namespace: "settle"
  labels:
    app.kubernetes.io/instance: settle
    app.kubernetes.io/name: settle
    app.kubernetes.io/version: 0.2.0
spec:
  replicas: 2
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  selector:
    matchLabels:
      app.kubernetes.io/name: "settle"
      app.kubernetes.io/instance: "settle"
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: settle
        app.kubernetes.io/name: settle
        app.kubernetes.io/version: 0.2.0
    spec:
      serviceAccountName: "settle"
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45
      securityContext:
        fsGroup: 65532
        runAsGroup: 65532
        runAsNonRoot: true
        runAsUser: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: settle
          image: "settle:0.2.0"
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --leader-elect
            - --lease-name=settle
            - --listen=0.0.0.0:8080
            - --log-format=json
            - --resync=5m
            - --propagation-window=10m
            - --concurrency=32
          env:
            - name: SETTLE_CLUSTER_NAME
              value: "CHANGE_ME"
            - name: AWS_EC2_METADATA_DISABLED
              value: "true"
          ports:
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            limits:
              memory: 256Mi
            requests:
              cpu: 60m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "settle"
              app.kubernetes.io/instance: "settle"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: "settle"
              app.kubernetes.io/instance: "settle"
