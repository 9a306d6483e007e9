//! Finds, creates and deletes a key.

use std::{collections::BTreeSet, sync::Arc};

use async_trait::async_trait;
use serde_json::json;

use super::{
    KmsKey, LiveKey,
    api::{self, KeyMetadata, KeyState, KmsApi, PREDICTED, id_in},
    fixed,
    identity::{KeyIdentity, NOUN},
    replica::{self, Primary},
    settings::{
        SETTINGS,
        aliases::{self, Aliases},
        description::Description,
        grants::Grants,
        policy::{self, KeyPolicyStore},
        state::{self, Enabled, Restored},
    },
};
use crate::{
    api::{
        Reason, Status, Tags,
        kms_key::{KeyOrigin, KeySpec, KeyUsage, KmsKeySpec},
        ledger::{Claim, Limitation},
        to_sdk,
    },
    aws::{Advice, Arn, AwsError, ErrorKind, call, trails},
    plan::{Halt, ItemChange, Problem, Refusals},
    reconcile::{Journal, OWNER_TAG, Outcome, Permissions, Request, When},
    resource::{Live, Lookup, Resource, TagChange, delete, usage},
    setting::{Registration, Setting, Typed, register},
    statements::{Policy, PolicyStore},
};

const DEFAULT_PENDING_DAYS: i32 = 30;

#[async_trait]
impl Resource for KmsKey {
    type Spec = KmsKeySpec;
    type Metadata = KeyMetadata;

    const NOUN: &str = NOUN;
    const TAGS_NEED: &[&str] = state::RESTORED;
    const SETTINGS: &[Registration<LiveKey>] = SETTINGS;
    const EVENT_NAMES: &[(&str, &str)] = &[
        ("Alias", "aliases"),
        ("Description", "description"),
        ("Grant", "grants"),
        ("KeyDeletion", "state"),
        ("KeyPolicy", "policy"),
        ("KeyRotation", "rotation"),
        ("Tag", "tags"),
        ("Untag", "tags"),
        ("DisableKey", "enabled"),
        ("EnableKey", "enabled"),
    ];
    const VANISHES: bool = false;
    const PERMISSIONS: &[Permissions] = &[
        Permissions::new(&["kms:DescribeKey", "kms:ListResourceTags"], &["kms:TagResource", "kms:UntagResource"]),
        Permissions::new(&[], &["kms:CreateKey", "kms:ListKeys", "kms:ScheduleKeyDeletion"]).when(When::Creating),
        Permissions::new(&[], &["kms:ScheduleKeyDeletion", "kms:GetKeyPolicy", "s3:ListBucket"]).when(When::Deleting),
        Permissions::new(&[], &["kms:ReplicateKey"]).when(When::Declared(&["primaryKeyRef", "primaryKeyArn"])),
        Permissions::TRAILS.when(When::Deleting),
        Permissions::new(&["kms:GetKeyPolicy"], &[]).when(When::PlanningDeletion),
        Permissions::ORGANIZATION.when(When::Declared(&["policy"])),
        Permissions::new(&["kms:ListKeys"], &[]).when(When::Importing),
    ];

    async fn resolve(spec: KmsKeySpec, request: &Request, outcome: &mut Outcome) -> Result<Self, Problem> {
        let session = request.pinned_session(outcome).await?;
        let shared_id = Primary::of(&spec, request).map(|primary| primary?.shared_id(&session));
        let identity =
            KeyIdentity::new(session.clone(), &request.owner(), &request.object.uid, spec.key_id.clone(), shared_id);
        let may_delay_disabling = state::may_delay_disabling(outcome);
        Ok(Self { spec, session, identity, request: request.clone(), may_delay_disabling })
    }

    fn unique_name(&self, status: &Status) -> String {
        let named = self.spec.key_id.as_deref().map(id_in);
        let name = status.key_id.as_deref().or(named).unwrap_or(&self.identity.alias);
        format!("{name} in {} of {}", self.session.region, self.session.account)
    }

    async fn find(self: &Arc<Self>, outcome: &mut Outcome) -> Result<Lookup<Self>, Halt> {
        // Every later call names the key by its id, which means this account and region.
        let named = self.spec.key_id.as_deref().and_then(Arn::parse);
        if named.is_some_and(|arn| (arn.account, arn.region) != (&self.session.account, &self.session.region)) {
            let cause = "the key is in another account or region than this object; set accountRef and region to match";
            return Err(Problem::invalid("keyId", cause).into());
        }
        let Some((metadata, tags)) = self.identity.find(outcome).await? else { return Ok(Lookup::Absent) };
        // An object that is being deleted goes on, to find that the key is not its own.
        if metadata.is_aws_managed && !self.spec.common.observe_only && self.request.object.deleted.is_none() {
            let problem = Problem::invalid("keyId", format!("AWS manages {}, so it cannot be adopted", metadata.arn));
            return Err(problem.advise(Advice::spec("To refer to it, set observeOnly instead of adopt.")).into());
        }
        // Adopting a replica gives as much as making one.
        let is_ours = outcome.status.ledger.claim == Claim::Ours || tags.get(OWNER_TAG) == Some(&self.request.owner());
        let adopts = self.spec.common.adopt && !is_ours && self.request.object.deleted.is_none();
        if let Some(primary) = Primary::of(&self.spec, &self.request).filter(|_| adopts).transpose()? {
            primary.check_owner(self, &primary.session(self)?).await?;
        } else if let Some(primary) = metadata.primary.as_ref().filter(|_| adopts) {
            Primary::check_namespace(primary, &self.request)?;
        }
        let reads = [
            (Restored::NAME, Ok(Restored::items(state::Deletion::of(&metadata)))),
            (Enabled::NAME, Ok(Enabled::items(metadata.state == KeyState::Enabled))),
            (Description::NAME, Ok(Description::items(metadata.description.clone()))),
        ];
        Ok(Lookup::Found(Live::new(self, &metadata.id, &metadata.arn, metadata.clone()).with(Ok(tags), reads)))
    }

    async fn create(&self, tags: &Tags, journal: &mut Journal) -> Result<(), Halt> {
        self.identity.check_may_create()?;
        if let Some(primary) = Primary::of(&self.spec, &self.request) {
            return primary?.replicate(self, tags, journal).await;
        }
        let (spec, policy) = (&self.spec, policy::at_creation(self, journal).await?);
        let create_key = |tags: Tags| async move {
            let created = call!(
                self.session,
                kms.create_key()
                    .set_description(spec.description.clone())
                    .set_key_spec(spec.key_spec.as_ref().map(to_sdk))
                    // KMS documents the usage as required for every key but a symmetric one, so it is always sent.
                    .key_usage(to_sdk(spec.key_usage.as_ref().unwrap_or(&KeyUsage::EncryptDecrypt)))
                    .set_multi_region(spec.multi_region)
                    .set_origin(spec.origin.as_ref().map(to_sdk))
                    .set_custom_key_store_id(spec.custom_key_store_id.clone())
                    .set_xks_key_id(spec.xks_key_id.clone())
                    .set_policy(policy)
                    .bypass_policy_lockout_safety_check(spec.bypass_policy_lockout_safety_check)
                    .set_tags(Some(api::tag_list(&tags)?))
            );
            let connect = Advice::outside("Connect the custom key store.");
            let explain = |error| policy::explain(error).advise_on("CustomKeyStoreInvalidStateException", connect);
            let metadata = created.map_err(explain)?.key_metadata;
            metadata.map(|key| key.key_id).ok_or_else(|| AwsError::incomplete("key metadata"))
        };
        self.identity.create(journal, tags, create_key).await
    }

    async fn preview_creation(&self, outcome: &mut Outcome) -> Result<Vec<ItemChange>, Problem> {
        self.identity.check_may_create()?;
        let primary = Primary::of(&self.spec, &self.request).transpose()?;
        if let Some(primary) = &primary {
            primary.session_if_allowed(self).await?;
        }
        policy::at_creation(self, outcome).await?;
        Ok(fixed::changes(&self.spec, primary.as_ref()))
    }

    fn predicted(self: &Arc<Self>) -> Result<LiveKey, Problem> {
        let (spec, key) = (&self.spec, &self.request.object.key);
        let primary = Primary::of(spec, &self.request).transpose()?.map(|primary| primary.arn);
        let new = format!("{PREDICTED}{}/{})", key.namespace, key.name);
        let id = primary.as_deref().map_or(new.as_str(), id_in).to_owned();
        let metadata = KeyMetadata {
            id: id.clone(),
            can_rotate: matches!(spec.key_spec, None | Some(KeySpec::SymmetricDefault))
                && matches!(spec.origin, None | Some(KeyOrigin::AwsKms)),
            key_spec: spec.key_spec.clone(),
            key_usage: spec.key_usage.clone(),
            is_multi_region: spec.multi_region == Some(true) || spec.is_replica(),
            origin: spec.origin.clone(),
            custom_key_store_id: spec.custom_key_store_id.clone(),
            xks_key_id: spec.xks_key_id.clone(),
            primary,
            ..KeyMetadata::default()
        };
        Ok(Live::new(self, &id, &self.session.place().of_key(&id), metadata))
    }

    /// KMS takes neither a tag nor an alias for a key that is pending deletion. Only a key whose id follows from the
    /// spec is restored this early: any other that is not committed may be a duplicate that was discarded.
    fn before_claim(live: &LiveKey) -> Option<Registration<LiveKey>> {
        let is_named = live.spec.key_id.is_some() || live.spec.is_replica();
        (is_named && live.metadata.is_pending_deletion()).then(register::<Typed<Restored>>)
    }

    async fn commit(live: &LiveKey, journal: &mut Journal) -> Result<(), Halt> {
        live.identity.commit(journal, &live.id, live.tags.as_ref().unwrap_or(&Tags::new())).await
    }

    fn mismatches(live: &LiveKey) -> Vec<Problem> {
        fixed::mismatches(live, &live.metadata)
    }

    fn limitations(live: &LiveKey) -> BTreeSet<Limitation> {
        let KeyMetadata { state, key_spec, key_usage, .. } = &live.metadata;
        // Where Settle sets the state, the spec is believed, so that neither lag nor drift makes a warning come and go.
        let declared = Enabled::declared(live).filter(|_| !live.spec.common.observe_only);
        let is_disabled = match state {
            KeyState::PendingImport | KeyState::Unavailable => true,
            _ => !declared.unwrap_or(matches!(state, KeyState::Enabled | KeyState::Changing(_))),
        };
        let encrypts = matches!(key_spec, None | Some(KeySpec::SymmetricDefault))
            && matches!(key_usage, None | Some(KeyUsage::EncryptDecrypt));
        let limitations = [(is_disabled, Limitation::Disabled), (!encrypts, Limitation::CannotEncrypt)];
        limitations.into_iter().filter(|(holds, _)| *holds).map(|(_, limitation)| limitation).collect()
    }

    /// S3 also takes a key's alias, and an alias's ARN.
    fn aliases(live: &LiveKey) -> Vec<String> {
        let names = aliases::declared(live).chain([live.identity.alias.clone()]);
        names.flat_map(|name| [live.session.place().of_key(&name), name]).collect()
    }

    /// A use can begin after the deletion was scheduled and the aliases freed, a trail that uses the key needs its
    /// statements, and a grant must still be revocable.
    fn while_held(reason: Reason) -> Vec<Registration<LiveKey>> {
        let kept = [
            register::<Typed<Restored>>(),
            register::<Typed<Enabled>>(),
            register::<Policy<KeyPolicyStore>>(),
            register::<Grants>(),
            register::<Aliases>(),
        ];
        if reason == Reason::InUse { kept.into() } else { Vec::new() }
    }

    async fn read_tags(&self, id: &str) -> Result<Tags, AwsError> {
        self.session.tags(id).await
    }

    async fn write_tags(&self, id: &str, change: &TagChange, _: &Journal) -> Result<Refusals, AwsError> {
        let remove = async {
            call!(self.session, kms.untag_resource().key_id(id).set_tag_keys(Some(change.remove.clone()))).map(drop)
        };
        let set = async {
            call!(self.session, kms.tag_resource().key_id(id).set_tags(Some(api::tag_list(&change.set)?))).map(drop)
        };
        Ok(change.apply(remove, set).await)
    }

    fn handover(live: &LiveKey, owner: &str) -> String {
        let tags = json!([{"TagKey": OWNER_TAG, "TagValue": owner}]).to_string();
        let arguments = shell_words::join(["--region", &live.session.region, "--key-id", &live.id, "--tags", &tags]);
        format!("aws kms tag-resource {arguments}")
    }

    fn forces_deletion(live: &LiveKey) -> bool {
        live.spec.force_destroy
    }

    async fn use_in_aws(live: &LiveKey, status: &Status) -> Result<Option<String>, AwsError> {
        if let Some(replica) = replica::describe_one_in_service(live).await? {
            return Ok(Some(replica));
        }
        let (buckets, expected) = (status.ledger.encrypted_buckets.iter(), &live.request.context.expected);
        for bucket in buckets.filter(|bucket| !expected.is_deleted(&live.session.bucket_arn(bucket))) {
            // No expected owner: the bucket may be in another account, and even a refusal shows that it exists.
            match call!(live.session, s3.head_bucket().bucket(bucket)) {
                Err(error) if error.kind == ErrorKind::NotFound => {}
                Err(error) if matches!(error.kind, ErrorKind::Unavailable | ErrorKind::Throttled) => return Err(error),
                _ => return Ok(Some(format!("the bucket {bucket} still exists, and may hold data under this key"))),
            }
        }
        if let Some(usage) = usage::indirect_use(live, &live.request) {
            return Ok(Some(usage));
        }
        let policy = KeyPolicyStore::get(live).await?;
        let ends = |trail: &str| expected.ends_use(trail, &live.arn);
        let trail = trails::using(&live.session, policy.as_deref(), &status.ledger.ended_grants, ends, |trail| {
            trail.kms_key_id() == Some(&live.arn)
        });
        Ok(trail.await?.map(|trail| format!("the trail {trail} encrypts its logs with it")))
    }

    async fn preview_deletion(live: &LiveKey, _: &mut Outcome) -> Result<(Vec<String>, Option<Problem>), Halt> {
        let days = live.spec.pending_window_in_days.unwrap_or(DEFAULT_PENDING_DAYS);
        let mut destroys = vec![format!(
            "the key {}. It is disabled at once, and after {days} days nothing that it has encrypted can be read again",
            live.id
        )];
        destroys.extend(aliases::declared(live).map(|alias| format!("the alias {alias}")));
        Ok((destroys, None))
    }

    async fn delete(live: &LiveKey, journal: &mut Journal) -> Result<(), Halt> {
        let days = live.spec.pending_window_in_days.unwrap_or(DEFAULT_PENDING_DAYS);
        state::schedule_deletion(live, journal, days).await?;
        live.identity.confirm_deletion(journal, &live.id).await?;
        // Another key may take an alias that is freed, so users are looked for before that as well.
        delete::check_no_new_user(live, &live.request, journal)?;
        aliases::free(live, journal).await.map_err(Self::halt)?;
        delete::check_no_new_user(live, &live.request, journal)
    }
}
