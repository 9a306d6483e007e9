//! Finds a trail that still logs through a bucket or key, whether or not an object stands for it.

use std::collections::BTreeSet;

use aws_sdk_cloudtrail::types::Trail;

use super::{Arn, AwsError, ErrorKind, Optional, Session, call};
use crate::policy::{Document, grants};

/// Shadows included: that is how a delegated administrator sees the organization's trail.
pub async fn list(session: &Session) -> Result<Vec<Trail>, AwsError> {
    Ok(call!(session, cloudtrail.describe_trails().include_shadow_trails(true))?.trail_list.unwrap_or_default())
}

/// The ARN of a trail for which `uses` holds, or may hold. `policy` is that of the bucket or key:
/// its grants, but for the `ended` ones, name trails that this account cannot list. A trail for whose ARN `is_ending`
/// holds does not count.
pub async fn using(
    session: &Session,
    policy: Option<&str>,
    ended: &BTreeSet<String>,
    is_ending: impl Fn(&str) -> bool,
    uses: impl Fn(&Trail) -> bool,
) -> Result<Option<String>, AwsError> {
    // An account that has no use for CloudTrail need not let Settle list trails.
    let listed = list(session).await.unless(ErrorKind::Denied)?;
    if let Some(trail) = listed.iter().flatten().find(|trail| uses(trail) && !trail.trail_arn().is_some_and(&is_ending))
    {
        return Ok(trail.trail_arn.clone());
    }

    let mut statements = policy.and_then(|text| Document::stored(text).ok()).unwrap_or_default().statements;
    statements.retain(|sid, _| !ended.contains(sid));
    let granted: BTreeSet<String> =
        statements.values().filter(|statement| grants::is_grant(statement)).filter_map(grants::trail_of).collect();
    for arn in granted.into_iter().filter(|arn| !is_ending(arn)) {
        let is_visible = match Arn::parse(&arn).filter(|trail| trail.region == session.region && listed.is_some()) {
            Some(trail) if trail.account == session.account => true,
            Some(trail) => {
                session.organization().await.is_ok_and(|organization| organization.management_account == trail.account)
            }
            None => false,
        };
        // Deleting a trail takes its grants away, so one that is left stands for a trail that was retained.
        if !is_visible {
            return Ok(Some(arn));
        }
    }
    Ok(None)
}
