{{- /* RBAC cannot limit a ClusterRole to some namespaces. This policy does so for writes, where Kubernetes has such policies. */}}
{{- if and .Values.namespaces (not .Values.rbac.namespaced) (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) }}
{{- /* Two policies for one ServiceAccount would each deny the other's namespaces. With this name, Helm refuses the second. */}}
{{- $name := printf "settle.%s.%s" .Release.Namespace (include "settle.serviceAccountName" .) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "settle.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ toJson .Values.namespaces }}
    resourceRules:
      - apiGroups: [aws.settle.dev]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: ["*/*"]
        scope: Namespaced
  validations:
    - expression: request.userInfo.username != "system:serviceaccount:{{ .Release.Namespace }}:{{ include "settle.serviceAccountName" . }}"
      message: this installation of Settle does not serve the namespace
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "settle.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
{{- /* The right to patch a Baseline's finalizers would let this installation change it for the others' namespaces. */}}
{{- if and .Values.namespaces (semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version) }}
{{- $name := printf "settle.%s.%s.baselines" .Release.Namespace .Release.Name }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels:
    {{- include "settle.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [aws.settle.dev]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [baselines]
  matchConditions:
    - name: this-installation
      expression: request.userInfo.username == "system:serviceaccount:{{ .Release.Namespace }}:{{ include "settle.serviceAccountName" . }}"
  validations:
    - expression: object.spec == oldObject.spec
      message: Settle may not change a Baseline's spec
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels:
    {{- include "settle.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
{{- end }}
