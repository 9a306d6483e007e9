# Adds health.lua to Argo CD. This is a patch, not a whole ConfigMap:
#   kubectl -n argocd patch configmap argocd-cm --patch-file deploy/argocd/argocd-cm.yaml
# Each kind has its own key, since a wildcard would replace the shared key resource.customizations.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.aws.settle.dev_AwsAccount: &health |
    -- Argo CD's health check for every kind of Settle's. It needs none of Lua's standard libraries.
    local status = obj.status or {}

    -- Conditions of an earlier generation say nothing about this spec, good or bad.
    if status.observedGeneration ~= nil and status.observedGeneration == obj.metadata.generation then
      local conditions = status.conditions or {}
      for index = 1, #conditions do
        local condition = conditions[index]
        if condition.status == "True" then
          local message = condition.reason .. ": " .. condition.message
          if condition.type == "Ready" then
            return { status = "Healthy", message = condition.message }
          elseif condition.type == "Stalled" then
            return { status = "Degraded", message = message }
          elseif condition.type == "Reconciling" then
            return { status = condition.reason == "Suspended" and "Suspended" or "Progressing", message = message }
          end
        end
      end
    end

    return { status = "Progressing", message = "Waiting for Settle to see this spec." }
  resource.customizations.health.aws.settle.dev_Baseline: *health
  resource.customizations.health.aws.settle.dev_Bucket: *health
  resource.customizations.health.aws.settle.dev_BucketPolicy: *health
  resource.customizations.health.aws.settle.dev_KmsKey: *health
  resource.customizations.health.aws.settle.dev_OrgTrail: *health
