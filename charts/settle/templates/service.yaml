apiVersion: v1
kind: Service
metadata:
  {{- include "settle.metadata" (dict "root" . "suffix" "-metrics") | nindent 2 }}
spec:
  selector:
    {{- include "settle.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ .Values.listen.port }}
      targetPort: metrics
