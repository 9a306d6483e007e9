# Makes namePrefix and nameSuffix follow the references between Settle's objects. List this folder under `components`.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
configurations:
  - references.yaml
