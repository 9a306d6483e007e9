{{- define "settle.rules.events" -}}
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
{{- end }}

{{- define "settle.rules.objects" -}}
- apiGroups: [aws.settle.dev]
  resources: {{ include "settle.namespacedKinds" . }}
  verbs: [list, watch, patch]
- apiGroups: [aws.settle.dev]
  resources: [buckets/status, bucketpolicies/status, kmskeys/status, orgtrails/status]
  verbs: [patch]
{{- end }}

{{- define "settle.rules.outputs" -}}
# For exportTo.
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, create, update, delete]
{{ include "settle.rules.events" . }}
{{- end }}

{{- define "settle.rules.objectsAndOutputs" -}}
{{ include "settle.rules.objects" . }}
{{ include "settle.rules.outputs" . }}
{{- end }}

{{- define "settle.rules.accounts" -}}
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
{{- end }}

{{- define "settle.rules.lease" -}}
# RBAC cannot limit create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "settle.fullname" . | quote }}]
  verbs: [get, update]
{{- end }}

{{- if ne (toString .Values.serviceAccount.create) "false" }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "settle.metadata" (dict "root" . "name" (include "settle.serviceAccountName" .)) | nindent 2 }}
  {{- $annotations := deepCopy (.Values.serviceAccount.annotations | default dict) }}
  {{- with .Values.aws.roleArn }}{{ $_ := set $annotations "eks.amazonaws.com/role-arn" . }}{{ end }}
  {{- with $annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- else if or .Values.aws.roleArn .Values.serviceAccount.annotations }}
{{- fail "aws.roleArn and serviceAccount.annotations need serviceAccount.create: annotate your own ServiceAccount instead" }}
{{- end }}
{{- include "settle.grant" (dict "root" . "name" "accounts" "rules" "settle.rules.accounts") }}
{{- include "settle.grant" (dict "root" . "name" "lease" "rules" "settle.rules.lease" "namespace" .Release.Namespace) }}
{{- /* Nothing can be created in a namespace that is being deleted, and Helm would fail the whole upgrade for it. */}}
{{- $live := .Values.namespaces | default list }}
{{- if $live }}
{{- range (lookup "v1" "Namespace" "" "").items }}
{{- if .metadata.deletionTimestamp }}{{ $live = without $live .metadata.name }}{{ end }}
{{- end }}
{{- end }}
{{- /* A Role goes with its namespace, before the controller can finalize the objects there. A ClusterRole stays. */}}
{{- if and .Values.namespaces (not .Values.rbac.namespaced) }}
{{- include "settle.grant" (dict "root" . "name" "objects" "rules" "settle.rules.objects") }}
{{- range $live }}
{{- include "settle.grant" (dict "root" $ "name" "outputs" "rules" "settle.rules.outputs" "namespace" .) }}
{{- end }}
{{- else }}
{{- range empty .Values.namespaces | ternary (list "") $live }}
{{- include "settle.grant" (dict "root" $ "name" "objects" "rules" "settle.rules.objectsAndOutputs" "namespace" .) }}
{{- end }}
{{- end }}
{{- if and .Values.namespaces (not (has "default" .Values.namespaces)) }}
{{- /* The events of a cluster-scoped object live in default. */}}
{{- include "settle.grant" (dict "root" . "name" "account-events" "rules" "settle.rules.events" "namespace" "default") }}
{{- end }}
