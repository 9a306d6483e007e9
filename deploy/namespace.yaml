apiVersion: v1
kind: Namespace
metadata:
  name: settle
  labels:
    pod-security.kubernetes.io/enforce: restricted
