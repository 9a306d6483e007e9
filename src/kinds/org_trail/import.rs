//! Finds trails for `import`.

use std::sync::Arc;

use anyhow::bail;
use async_trait::async_trait;
use serde_json::json;

use super::{Trail, resource::tags_in};
use crate::{
    aws::{AwsError, Session, call, trails},
    plan::Halt,
    reconcile::{Imported, Outcome, Request},
    resource::import::{self, Importer, Located, Tagged},
};

pub struct Trails;

#[async_trait(?Send)]
impl Importer for Trails {
    async fn list(&self, session: &Arc<Session>) -> Result<Vec<String>, AwsError> {
        let at_home =
            trails::list(session).await?.into_iter().filter(|trail| trail.home_region() == Some(&session.region));
        Ok(at_home.filter_map(|trail| trail.trail_arn).collect())
    }

    async fn locate(&self, session: &Arc<Session>, name: &str) -> anyhow::Result<Option<Located>> {
        let mut named = trails::list(session).await?;
        named.retain(|trail| trail.name() == Some(name) || trail.trail_arn() == Some(name));
        let arns: Vec<_> = named.iter().filter_map(|trail| trail.trail_arn()).collect();
        let trail = match &named[..] {
            [] => bail!("CloudTrail shows no such trail in {}", session.region),
            [trail] => trail,
            _ => bail!("give one of these ARNs: {}", arns.join(", ")),
        };
        let mut identity = json!({"trailName": trail.name});
        if trail.is_organization_trail != Some(true) {
            identity["isOrganizationTrail"] = json!(false);
        }
        let region = trail.home_region.clone().unwrap_or_else(|| session.region.clone());
        Ok(Some(Located { arn: trail.trail_arn.clone().unwrap_or_default(), region, identity }))
    }

    async fn tagged(&self, session: &Arc<Session>, arn: &str) -> Result<Option<Tagged>, AwsError> {
        let tags = tags_in(call!(session, cloudtrail.list_tags().resource_id_list(arn))?);
        let name = arn.rsplit('/').next().unwrap_or_default().to_owned();
        Ok(Some(Tagged { arn: arn.to_owned(), name, tags, is_pending_deletion: false }))
    }

    async fn read(&self, request: &Request, outcome: &mut Outcome) -> Result<Imported, Halt> {
        let live = import::find::<Trail>(request, outcome).await?;
        let mut imported = Imported { known_as: live.name.clone(), ..Imported::default() };
        if live.metadata.as_ref().is_some_and(|trail| trail.recursive_logging == Some(false)) {
            imported.cannot_express("RecursiveLogging turned off");
        }
        import::add_settings(&live, request, outcome, imported).await
    }
}
