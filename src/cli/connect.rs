//! First contact with Kubernetes and AWS, and what to do when it fails.

use anyhow::{anyhow, bail};

use crate::{
    api::{GROUP, Kind},
    aws::Sessions,
    plan::{Problem, Reader},
};

pub fn explain_list_failure((kind, error): (Kind, kube::Error)) -> anyhow::Error {
    let resource = format!("{}.{GROUP}", kind.plural());
    match error {
        kube::Error::Api(status) if status.code == 404 => {
            anyhow!(
                "the CRD {resource} is not installed. Install the CRDs with: settle crds | kubectl apply --server-side -f -"
            )
        }
        kube::Error::Api(status) => anyhow!("the API server refuses to list {resource}: {}", status.message),
        other => anyhow!("cannot reach the Kubernetes API server: {}", anyhow::Error::from(other).root_cause()),
    }
}

/// What is not configured stops the controller. An outage does not: its objects report that.
pub async fn check_aws(sessions: Sessions) -> anyhow::Result<Sessions> {
    let Some(region) = sessions.default_region() else {
        bail!("no AWS region is configured. Set AWS_REGION, or a region in the AWS profile")
    };
    if !sessions.has_credentials().await {
        bail!(
            "no AWS credentials were found. Use IRSA or EKS Pod Identity, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        );
    }
    if let Err(error) = sessions.get(None, region).await {
        let said = Problem::from_error("identity", &error).text(Reader::Status);
        tracing::warn!("cannot confirm the AWS identity yet: {said}");
    }
    Ok(sessions)
}
