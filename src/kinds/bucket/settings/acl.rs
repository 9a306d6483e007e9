use aws_sdk_s3::types as s3;

use super::names::{ACL, OBJECT_OWNERSHIP, PUBLIC_ACCESS_BLOCK};
use crate::{
    api::bucket::{Acl, AclGrant, Grantee, Group, ObjectOwnership, Permission},
    kinds::bucket::LiveBucket,
    setting::prelude::*,
};

pub struct AccessControl;

const NO_ACLS: &str = "AccessControlListNotSupported";

fn listing(grants: Vec<AclGrant>) -> Acl {
    Acl { canned: None, grants: Some(grants) }
}

fn declared_grants(live: &LiveBucket) -> Vec<AclGrant> {
    live.spec.acl.clone().map(Acl::expand).unwrap_or_default()
}

/// The name of each Baseline that does not trust the grant, with the cause.
fn distrust<'a>(live: &'a LiveBucket, grant: &AclGrant) -> Vec<(&'a str, String)> {
    // S3 delivers access logs only within an account. A canonical id does not say which account it is.
    let outsider = match &grant.grantee {
        Grantee { uri: Some(Group::LogDelivery), .. } => return Vec::new(),
        Grantee { uri: Some(group), .. } => group.as_ref(),
        Grantee { id, .. } => id.as_deref().unwrap_or_default(),
    };
    let cause = format!("the ACL admits {outsider}, which is not provably inside its trustedAccounts");
    live.request.limiting_baselines().map(|baseline| (baseline.name.as_str(), cause.clone())).collect()
}

/// The same for each Baseline that rules a declared grant out. An ACL in force would keep S3 from taking an enforced
/// BucketOwnerEnforced.
fn objections<'a>(live: &'a LiveBucket, grant: &AclGrant) -> Vec<(&'a str, String)> {
    let block = live.spec.public_access_block.as_ref().filter(|_| grant.is_public());
    let blocks_it = block.is_some_and(|block| block.block_public_acls || block.ignore_public_acls);
    let settings = [(OBJECT_OWNERSHIP, has_no_acls(live)), (PUBLIC_ACCESS_BLOCK, blocks_it)];
    let by_settings = settings.into_iter().filter(|(_, rules_out)| *rules_out).filter_map(|(setting, _)| {
        let choice = live.request.inherited(setting)?;
        Some((choice.baseline.as_str(), format!("its {setting} rules out this ACL")))
    });
    by_settings.chain(distrust(live, grant)).collect()
}

fn has_no_acls(live: &LiveBucket) -> bool {
    live.spec.object_ownership == Some(ObjectOwnership::BucketOwnerEnforced)
}

/// The declared grants that the Baselines allow.
pub fn allowed_grants(live: &LiveBucket) -> Vec<AclGrant> {
    declared_grants(live).into_iter().filter(|grant| objections(live, grant).is_empty()).collect()
}

/// Under trustedAccounts, even an ACL that nobody declares must be read.
async fn check_undeclared(live: &LiveBucket, outcome: &mut Outcome) -> Result<(), Problem> {
    let is_managed = outcome.items(ACL).next().is_some();
    if live.request.limiting_baselines().next().is_none() || has_no_acls(live) || is_managed {
        return Ok(());
    }
    let unread = |error| Problem::from_error(ACL, &error).on_recheck(outcome.was_ready());
    // A bucket that does not show is new, or only planned, and has the private ACL.
    let (owner, grants) = get(live).await.unless(ErrorKind::NotFound).map_err(unread)?.unwrap_or_default();
    for grant in grants.into_iter().filter(|grant| grant.grantee.id.as_ref() != Some(&owner)) {
        distrust(live, &grant)
            .iter()
            .for_each(|(baseline, cause)| outcome.warn_of_standing_breach(baseline, ACL, cause));
    }
    Ok(())
}

/// Writes a declared ACL that is not public, whatever a read shows, and returns whether there is one.
///
/// S3's guide to the public access block says that GetBucketAcl leaves out public grants while they are ignored.
/// Such a grant still keeps S3 from turning ACLs off, and works again once the block is lifted.
pub async fn remove_hidden_grants(live: &LiveBucket) -> Result<bool, AwsError> {
    let is_closed = |acl: &Acl| !acl.clone().expand().iter().any(AclGrant::is_public);
    let Some(declared) = AccessControl::declared(live).filter(is_closed) else { return Ok(false) };
    match AccessControl::write(live, declared).await {
        Err(error) if error.code != NO_ACLS => Err(error),
        _ => Ok(true),
    }
}

impl Setting for AccessControl {
    type Live = LiveBucket;
    type Value = Acl;

    const NAME: &str = ACL;
    const READS: &[&str] = &["s3:GetBucketAcl"];
    const WRITES: &[&str] = &["s3:PutBucketAcl"];

    /// A grant that a Baseline rules out is not written, and is revoked if it is in force.
    fn declared(live: &LiveBucket) -> Option<Acl> {
        live.spec.acl.as_ref().map(|_| listing(allowed_grants(live)))
    }

    async fn resolve(live: &LiveBucket, declared: &mut Option<Acl>, outcome: &mut Outcome) -> Result<(), Problem> {
        if declared.is_none() {
            return check_undeclared(live, outcome).await;
        }
        let objections = declared_grants(live).into_iter().flat_map(|grant| objections(live, &grant));
        let refusal =
            objections.map(|(baseline, cause)| outcome.breach(baseline, ACL, &cause)).reduce(|first, _| first);
        refusal.into_iter().for_each(|problem| outcome.report(problem));
        Ok(())
    }

    fn canonical(acl: &mut Acl) {
        acl.grants.iter_mut().for_each(as_set);
    }

    fn reset() -> Option<Acl> {
        Some(listing(Vec::new()))
    }

    /// S3 takes a grant only once ACLs are on, and a public one only once the block allows it.
    fn needs(live: &LiveBucket) -> &'static [&'static str] {
        match allowed_grants(live) {
            grants if grants.is_empty() => &[],
            grants if grants.iter().any(AclGrant::is_public) => &[OBJECT_OWNERSHIP, PUBLIC_ACCESS_BLOCK],
            _ => &[OBJECT_OWNERSHIP],
        }
    }

    fn warning(before: Option<Acl>, after: Acl) -> Option<&'static str> {
        let (before, after) = (before.map(Acl::expand).unwrap_or_default(), after.expand());
        let added: Vec<_> = after.iter().filter(|grant| !before.contains(grant)).collect();
        let removed: Vec<_> = before.iter().filter(|grant| !after.contains(grant)).collect();
        if added.iter().any(|grant| grant.is_public()) {
            Some("opens access to everyone")
        } else if removed.iter().any(|grant| grant.grantee.uri == Some(Group::LogDelivery)) && added.is_empty() {
            Some("stops logging to this bucket, unless its policy allows that")
        } else {
            match (added.is_empty(), removed.is_empty()) {
                (true, true) => None,
                (true, false) => Some("ends access through the ACL"),
                (false, true) => Some("opens access"),
                (false, false) => Some("opens access, and ends other access through the ACL"),
            }
        }
    }

    /// The owner's own grant goes without saying, unless the spec lists it too.
    async fn read(live: &LiveBucket) -> Result<Acl, AwsError> {
        let (owner, mut grants) = get(live).await?;
        let own = full_control(owner);
        grants.retain(|grant| *grant != own);
        grants.extend(allowed_grants(live).contains(&own).then_some(own));
        Ok(listing(grants))
    }

    async fn write(live: &LiveBucket, goal: Acl) -> Result<(), AwsError> {
        let (owner, mut grants) = (get(live).await?.0, goal.expand());
        grants.push(full_control(owner.clone()));
        as_set(&mut grants);
        let is_private = grants.len() == 1;
        let policy = s3::AccessControlPolicy::builder()
            .owner(s3::Owner::builder().id(owner).build())
            .set_grants(Some(grants.into_iter().map(write_grant).collect::<Result<_, _>>()?));
        let Err(error) = s3!(live, put_bucket_acl().access_control_policy(policy.build())) else { return Ok(()) };
        let advice = match error.code.as_str() {
            // A bucket without ACLs is as private as an ACL can make it.
            NO_ACLS if is_private => return Ok(()),
            NO_ACLS => "Set objectOwnership to BucketOwnerPreferred or ObjectWriter.",
            "AccessDenied" if error.kind == ErrorKind::Rejected => {
                "Set publicAccessBlock.blockPublicAcls to false, and check the account's own block."
            }
            _ => return Err(error),
        };
        Err(error.advise(Advice::spec(advice)))
    }
}

fn full_control(owner: String) -> AclGrant {
    AclGrant { grantee: Grantee { id: Some(owner), uri: None }, permission: Permission::FullControl }
}

/// The owner's canonical id, and every grant.
async fn get(live: &LiveBucket) -> Result<(String, Vec<AclGrant>), AwsError> {
    let output = s3!(live, get_bucket_acl())?;
    let owner = output.owner.and_then(|owner| owner.id).ok_or_else(|| AwsError::incomplete("owner"))?;
    let read = |grant: s3::Grant| {
        let grantee = grant.grantee.map(|grantee| Grantee { id: grantee.id, uri: grantee.uri.map(from_sdk) })?;
        Some(AclGrant { grantee, permission: from_sdk(grant.permission?) })
    };
    Ok((owner, output.grants.into_iter().flatten().filter_map(read).collect()))
}

fn write_grant(AclGrant { grantee: Grantee { id, uri }, permission }: AclGrant) -> Result<s3::Grant, AwsError> {
    let kind = if uri.is_some() { s3::Type::Group } else { s3::Type::CanonicalUser };
    let grantee = s3::Grantee::builder().r#type(kind).set_id(id).set_uri(uri.map(String::from)).build()?;
    Ok(s3::Grant::builder().grantee(grantee).permission(to_sdk(permission)).build())
}
