{{- define "settle.selector" -}}
app.kubernetes.io/name: settle
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "settle.labels" -}}
{{ include "settle.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{/* The metadata of an object in the release's namespace. It takes root, and optionally suffix and labels. */}}
{{- define "settle.metadata" -}}
name: {{ print .root.Release.Name (.suffix | default "") | quote }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- merge (include "settle.labels" .root | fromYaml) (.labels | default dict) | toYaml | nindent 2 }}
{{- end }}

{{/* Begins the names of roles. Neither part can hold a colon, so no two releases share it. */}}
{{- define "settle.rolePrefix" -}}
settle:{{ .Release.Namespace }}:{{ .Release.Name }}
{{- end }}

{{- define "settle.namespacedKinds" -}}
[buckets, bucketpolicies, kmskeys, orgtrails]
{{- end }}

{{/* Gives rules to the controller. It takes root, name, rules, and a namespace unless they hold everywhere. */}}
{{- define "settle.grant" }}
{{- $kind := empty .namespace | ternary "ClusterRole" "Role" }}
{{- $metadata := dict "name" (printf "%s:%s" (include "settle.rolePrefix" .root) .name) "labels" (include "settle.labels" .root | fromYaml) }}
{{- with .namespace }}{{ $_ := set $metadata "namespace" . }}{{ end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
  {{- include .rules .root | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $metadata.name }}
subjects:
  - kind: ServiceAccount
    name: {{ .root.Release.Name | quote }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
