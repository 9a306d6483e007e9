{{/* Names the objects and the Lease. Unlike most charts, this one adds nothing to the release's name unasked. */}}
{{- define "settle.fullname" -}}
{{- if .Values.fullnameOverride }}
{{- .Values.fullnameOverride }}
{{- else if contains (.Values.nameOverride | default "") .Release.Name }}
{{- .Release.Name }}
{{- else }}
{{- printf "%s-%s" .Release.Name .Values.nameOverride | trunc 53 | trimSuffix "-" }}
{{- end }}
{{- end }}

{{- define "settle.serviceAccountName" -}}
{{ .Values.serviceAccount.name | default (include "settle.fullname" .) }}
{{- end }}

{{- define "settle.selector" -}}
app.kubernetes.io/name: {{ .Values.nameOverride | default "settle" | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The selector's labels win, since a Deployment's selector cannot change. */}}
{{- define "settle.labels" -}}
{{- $global := .Values.global | default dict }}
{{- $version := dict "app.kubernetes.io/version" .Chart.AppVersion }}
{{- merge (include "settle.selector" . | fromYaml) (.Values.commonLabels | default dict) ($global.commonLabels | default dict) $version | toYaml }}
{{- end }}

{{/* The metadata of an object in the release's namespace. It takes root, and optionally name, suffix and labels. */}}
{{- define "settle.metadata" -}}
name: {{ print (.name | default (include "settle.fullname" .root)) (.suffix | default "") | quote }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- merge (include "settle.selector" .root | fromYaml) (.labels | default dict) (include "settle.labels" .root | fromYaml) | toYaml | nindent 2 }}
{{- end }}

{{/* Begins the names of roles. Neither part can hold a colon, so no two releases share it. */}}
{{- define "settle.rolePrefix" -}}
settle:{{ .Release.Namespace }}:{{ include "settle.fullname" . }}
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
    name: {{ include "settle.serviceAccountName" .root | quote }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}
