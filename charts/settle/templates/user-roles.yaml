{{- if .Values.rbac.aggregate }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "settle.rolePrefix" . }}:view
  labels:
    {{- include "settle.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [aws.settle.dev]
    resources: {{ include "settle.namespacedKinds" . | fromYamlArray | concat (list "awsaccounts" "baselines") | toJson }}
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "settle.rolePrefix" . }}:edit
  labels:
    {{- include "settle.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  # Neither status, which records what Settle owns, nor AwsAccounts, which hand out IAM roles, nor Baselines.
  - apiGroups: [aws.settle.dev]
    resources: {{ include "settle.namespacedKinds" . }}
    verbs: [create, update, patch, delete, deletecollection]
{{- end }}
