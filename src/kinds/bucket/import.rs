//! Finds buckets for `import`, and names what they have that no field can say. No write of Settle's removes that.

use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;
use aws_sdk_s3::types::MfaDeleteStatus;
use serde_json::json;

use super::{
    Bucket, LiveBucket,
    list::list,
    settings::{object_lock, replication},
    tags,
};
use crate::{
    aws::{Arn, AwsError, ErrorKind, Optional, Session},
    plan::Halt,
    reconcile::{Imported, Outcome, Request},
    resource::import::{self, Importer, Located, Tagged},
};

pub struct Buckets;

#[async_trait(?Send)]
impl Importer for Buckets {
    async fn list(&self, session: &Arc<Session>) -> Result<Vec<String>, AwsError> {
        Ok(list(session, None, Some(&session.region)).await?.into_iter().filter_map(|bucket| bucket.name).collect())
    }

    async fn locate(&self, session: &Arc<Session>, name: &str) -> anyhow::Result<Option<Located>> {
        let name = Arn::parse(name).map_or(name.trim_start_matches("s3://").trim_end_matches('/'), |arn| arn.resource);
        let mut region = None;
        // Without leave to list buckets, the bucket is looked for in the session's region.
        if let Some(listed) = list(session, Some(name), None).await.unless(ErrorKind::Denied)? {
            let bucket = listed.into_iter().find(|bucket| bucket.name() == Some(name));
            region = bucket.with_context(|| format!("account {} has no such bucket", session.account))?.bucket_region;
        }
        let region = region.unwrap_or_else(|| session.region.clone());
        Ok(Some(Located { arn: session.bucket_arn(name), region, identity: json!({"bucketName": name}) }))
    }

    async fn tagged(&self, session: &Arc<Session>, name: &str) -> Result<Option<Tagged>, AwsError> {
        let (arn, tags) = (session.bucket_arn(name), tags::read(session, name).await.unless(ErrorKind::NotFound)?);
        Ok(tags.map(|tags| Tagged { arn, name: name.to_owned(), tags, is_pending_deletion: false }))
    }

    async fn read(&self, request: &Request, outcome: &mut Outcome) -> Result<Imported, Halt> {
        let live = import::find::<Bucket>(request, outcome).await?;
        let mut imported = Imported { known_as: live.name.clone(), ..Imported::default() };
        note_inexpressible(&live, &mut imported).await;
        import::add_settings(&live, request, outcome, imported).await
    }
}

async fn note_inexpressible(live: &LiveBucket, into: &mut Imported) {
    let mfa_delete = s3!(live, get_bucket_versioning()).map(|read| read.mfa_delete == Some(MfaDeleteStatus::Enabled));
    let event_hold = object_lock::with_event_hold(live).await.map(|retention| retention.is_some());
    let log_grants = s3!(live, get_bucket_logging())
        .map(|read| read.logging_enabled.is_some_and(|logging| !logging.target_grants().is_empty()));
    // These are parts of settings, whose own reads report a failure.
    for (what, has) in [
        ("MFA Delete", mfa_delete),
        ("a default event hold", event_hold),
        ("ACL grants on its access logs", log_grants),
    ] {
        if has == Ok(true) {
            into.cannot_express(what);
        }
    }
    for what in replication::inexpressible(live).await.unwrap_or_default() {
        into.cannot_express(&what);
    }

    let storage_class = s3!(live, get_bucket_default_storage_class()).map(|read| {
        read.default_storage_class_configuration
            .is_some_and(|default| default.default_storage_class.as_str() != "STANDARD")
    });
    // It is no part of any setting. A bucket cannot have what its region does not offer.
    match storage_class {
        Ok(true) => into.cannot_express("a default storage class"),
        Err(error) if !error.unsupported => into.notes.push(format!("may have a default storage class: {error}")),
        _ => {}
    }
}
