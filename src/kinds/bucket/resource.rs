//! Finds, creates and deletes a bucket.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use serde_json::json;

use super::{
    Bucket, LiveBucket, create, empty, keys, lockout, name,
    settings::{
        SETTINGS,
        encryption::{self, DefaultEncryption},
        policy::BucketPolicyStore,
    },
    tags,
};
use crate::{
    api::{
        Reason, Severity, Status, Tags,
        bucket::{BucketSpec, SwitchStatus},
        ledger::{Claim, Limitation},
    },
    aws::{Advice, AwsError, ErrorKind, trails},
    plan::{Halt, Problem, Refusals},
    reconcile::{Journal, OWNER_TAG, Outcome, Permissions, Request, When},
    resource::{Live, Lookup, Resource, TagChange, delete, usage},
    setting::{Prefetched, Registration, Setting, register},
    statements::{Policy, PolicyStore},
};

const GRANTING: When = When::Granting(&["replication", "inventory", "analytics"]);

/// The encryption is read this early where it decides what the effective spec is, or is needed although undeclared.
async fn prefetch(bucket: &Bucket, outcome: &mut Outcome) -> Prefetched {
    if !keys::is_encryption_asked_for(bucket, outcome) {
        return Prefetched::new();
    }
    [(DefaultEncryption::NAME, encryption::read(bucket).await.map(DefaultEncryption::items))].into()
}

#[async_trait]
impl Resource for Bucket {
    type Spec = BucketSpec;
    type Metadata = ();

    const NOUN: &str = "bucket";
    const SETTINGS: &[Registration<LiveBucket>] = SETTINGS;
    // A bucket has a host name of its own, so each read beside another would open a connection, with a TLS handshake.
    const READS_IN_A_ROW: usize = 4;
    // CloudTrail's names for S3's calls differ from the API's at either end, as in PutBucketPublicAccessBlock.
    const EVENT_NAMES: &[(&str, &str)] = &[
        ("Abac", "abac"),
        ("Accelerate", "accelerate"),
        ("Acl", "acl"),
        ("Analytics", "analytics"),
        ("Cors", "cors"),
        ("Encryption", "encryption"),
        ("IntelligentTiering", "intelligentTiering"),
        ("InventoryConfiguration", "inventory"),
        ("Lifecycle", "lifecycle"),
        ("Logging", "logging"),
        ("Metrics", "metrics"),
        ("Notification", "notification"),
        ("ObjectLock", "objectLock"),
        ("OwnershipControls", "objectOwnership"),
        ("Policy", "policy"),
        ("PublicAccessBlock", "publicAccessBlock"),
        ("Replication", "replication"),
        ("RequestPayment", "requestPayment"),
        ("Tag", "tags"),
        ("Untag", "tags"),
        ("Versioning", "versioning"),
        ("Website", "website"),
        ("DeleteBucket", Self::NOUN),
    ];
    const PERMISSIONS: &[Permissions] = &[
        tags::PERMISSIONS,
        Permissions::new(&[], &["s3:CreateBucket", "s3:TagResource", "s3:ListAllMyBuckets"]).when(When::Creating),
        Permissions::new(&[], &["s3:DeleteBucket", "s3:GetBucketPolicy"]).when(When::Deleting),
        Permissions::TRAILS.when(When::Deleting),
        empty::PERMISSIONS,
        empty::TO_PREVIEW,
        Permissions::BUCKET_POLICY.when(GRANTING),
        Permissions::KEY_POLICY.when(GRANTING),
        Permissions::DEFAULT_ENCRYPTION.when(GRANTING),
        Permissions::new(&["s3:ListAllMyBuckets", "s3:GetBucketDefaultStorageClass"], &[]).when(When::Importing),
    ];

    async fn resolve(spec: BucketSpec, request: &Request, outcome: &mut Outcome) -> Result<Self, Problem> {
        let session = request.pinned_session(outcome).await?;
        let (prefix, cluster) = (spec.bucket_name_prefix.as_deref(), &request.context.options.cluster_name);
        let generate = || name::generate(prefix, cluster, &session.account, &session.region, &request.object.key);
        let name = outcome.status.bucket_name.get_or_insert_with(|| spec.bucket_name.clone().unwrap_or_else(generate));
        Ok(Self { name: name.clone(), spec, session, request: request.clone() })
    }

    /// Every call names the owner that it expects, so an object in another account can never write to this bucket.
    fn unique_name(&self, _: &Status) -> String {
        format!("{} in {}", self.session.bucket_arn(&self.name), self.session.account)
    }

    async fn find(self: &Arc<Self>, outcome: &mut Outcome) -> Result<Lookup<Self>, Halt> {
        let error = match self.read_tags(&self.name).await {
            Ok(tags) => {
                create::recognise(self, outcome, &tags).await.map_err(Self::halt)?;
                return Ok(Lookup::Found(self.predicted()?.with(Ok(tags), prefetch(self, outcome).await)));
            }
            Err(error) if error.unsupported && self.spec.common.observe_only => {
                return Ok(Lookup::Found(self.predicted()?.with(Err(error), prefetch(self, outcome).await)));
            }
            Err(error) if error.kind == ErrorKind::NotFound => return Ok(Lookup::Absent),
            Err(error) => error,
        };
        // Another account's bucket answers just as a missing permission does. Only CreateBucket tells them apart.
        let ledger = &outcome.status.ledger;
        let may_be_taken = matches!(ledger.claim, Claim::Unknown | Claim::Nothing)
            && ledger.creation.exists.is_none()
            && self.spec.common.creates();
        let problem = match error.code.as_str() {
            "PermanentRedirect" | "AuthorizationHeaderMalformed" | "IllegalLocationConstraintException" => {
                let (name, region) = (&self.name, &self.session.region);
                Problem::invalid("region", format!("the bucket {name} is not in {region}; give its region"))
            }
            "AccessDenied" if may_be_taken => {
                let advice = Advice::outside("Check the permissions. Another account may also have that name.");
                Problem::from_error(Self::NOUN, &error.advise(advice))
            }
            _ => return Err(Self::halt(error)),
        };
        if may_be_taken { Ok(Lookup::Hidden(problem)) } else { Err(problem.into()) }
    }

    async fn create(&self, tags: &Tags, journal: &mut Journal) -> Result<(), Halt> {
        create::create(self, tags, journal).await
    }

    fn predicted(self: &Arc<Self>) -> Result<LiveBucket, Problem> {
        let reads = [(DefaultEncryption::NAME, Ok(DefaultEncryption::items(encryption::initial())))];
        Ok(Live::new(self, &self.name, &self.session.bucket_arn(&self.name), ()).with(Ok(Tags::new()), reads))
    }

    /// Settings that are not declared are not read, so only the spec can say.
    fn limitations(live: &LiveBucket) -> BTreeSet<Limitation> {
        let has_retention = live.spec.object_lock.as_ref().is_some_and(|lock| lock.default_retention.is_some());
        let is_suspended =
            live.spec.versioning.as_ref().is_some_and(|versioning| versioning.status == SwitchStatus::Suspended);
        let limitations = [
            (has_retention, Limitation::DefaultRetention),
            (live.uses_kms(), Limitation::KmsEncryption),
            (is_suspended, Limitation::VersioningSuspended),
        ];
        limitations.into_iter().filter(|(holds, _)| *holds).map(|(_, limitation)| limitation).collect()
    }

    /// A bucket may be held for ever, and access to it must still be revocable.
    fn while_held(reason: Reason) -> Vec<Registration<LiveBucket>> {
        Vec::from_iter((reason.severity() != Severity::Passing).then(register::<Policy<BucketPolicyStore>>))
    }

    async fn read_tags(&self, _: &str) -> Result<Tags, AwsError> {
        tags::read(&self.session, &self.name).await.map_err(|error| lockout::explain(self, error))
    }

    async fn write_tags(&self, _: &str, change: &TagChange, journal: &Journal) -> Result<Refusals, AwsError> {
        tags::write(self, change, journal).await
    }

    /// `put-bucket-tagging` would drop every other tag.
    fn handover(live: &LiveBucket, owner: &str) -> String {
        let (session, tags) = (&live.session, json!([{"Key": OWNER_TAG, "Value": owner}]).to_string());
        let place = shell_words::join(["--region", &session.region, "--account-id", &session.account]);
        let change = shell_words::join(["--resource-arn", &live.arn, "--tags", &tags]);
        format!("aws s3control tag-resource {place} {change}")
    }

    fn forces_deletion(live: &LiveBucket) -> bool {
        live.spec.force_destroy
    }

    async fn use_in_aws(live: &LiveBucket, status: &Status) -> Result<Option<String>, AwsError> {
        if let Some(usage) = usage::indirect_use(live, &live.request) {
            return Ok(Some(usage));
        }
        let (policy, expected) = (BucketPolicyStore::get(live).await?, &live.request.context.expected);
        let ends = |trail: &str| expected.ends_use(trail, &live.name);
        let trail = trails::using(&live.session, policy.as_deref(), &status.ledger.ended_grants, ends, |trail| {
            trail.s3_bucket_name() == Some(&live.name)
        });
        Ok(trail.await?.map(|trail| format!("the trail {trail} logs to it")))
    }

    async fn preview_deletion(
        live: &LiveBucket,
        outcome: &mut Outcome,
    ) -> Result<(Vec<String>, Option<Problem>), Halt> {
        empty::preview(live, outcome).await
    }

    /// Nothing is stripped first: a bucket that cannot be deleted keeps all its protection.
    async fn delete(live: &LiveBucket, journal: &mut Journal) -> Result<(), Halt> {
        if live.spec.force_destroy {
            empty::empty(live, journal).await?;
        }
        delete::announce(journal, Self::NOUN).await?;
        delete::check_no_new_user(live, &live.request, journal)?;
        match s3!(live, delete_bucket()) {
            Err(error) if error.kind == ErrorKind::NotEmpty && live.spec.force_destroy => Err(empty::unfinished()),
            Err(error) if error.kind == ErrorKind::NotEmpty => {
                Err(Self::halt(error.advise(Advice::spec(empty::ADVICE))))
            }
            result => result.map(drop).map_err(Self::halt),
        }
    }
}
