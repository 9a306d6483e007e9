# Set the image and the cluster's name below, then: kubectl apply --server-side -k deploy
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - crds.yaml
  - controller.yaml
images:
  - name: settle
    newName: settle  # none is published: build and push your own
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: settle, namespace: settle}
      spec:
        template:
          spec:
            containers:
              - name: settle
                env:
                  # A DNS label that goes into every owner tag. Keep it when you rebuild the cluster.
                  - {name: SETTLE_CLUSTER_NAME, value: "CHANGE_ME"}
                  # EKS sets AWS_REGION to the cluster's, which would win over one from envFrom.
                  # SETTLE_AWS_REGION wins over both.
                  - name: SETTLE_AWS_REGION
                    valueFrom: {secretKeyRef: {name: settle-aws, key: AWS_REGION, optional: true}}
                # Optional: AWS_REGION, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
                envFrom:
                  - secretRef: {name: settle-aws, optional: true}
