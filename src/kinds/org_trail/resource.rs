//! Finds, creates and deletes a trail.

use std::sync::Arc;

use async_trait::async_trait;
use aws_sdk_cloudtrail::{operation::list_tags::ListTagsOutput, types::Tag};
use serde_json::json;

use super::{
    LiveTrail, Trail, advice,
    configuration::Configuration,
    grants,
    settings::{SETTINGS, configuration::Configured, insight_selectors::Insights, logging},
};
use crate::{
    api::{Reason, Status, Tags, ledger::Claim, org_trail::OrgTrailSpec},
    aws::{Advice, AwsError, ErrorKind, Optional},
    plan::{Halt, ItemChange, Problem, Refusals},
    policy::roles,
    reconcile::{Journal, OWNER_TAG, Outcome, Permissions, Request, When},
    resource::{Live, Lookup, Resource, TagChange, create, delete},
    setting::{Registration, Setting, non_empty},
};

const NAME_INVALID: &str = "InvalidTrailNameException";
const ARN_INVALID: &str = "CloudTrailARNInvalidException";

/// CloudTrail refuses an empty value, and takes a missing one to mean that.
fn tag_list(tags: &Tags) -> Result<Vec<Tag>, AwsError> {
    let tag =
        |(key, value): (&String, &String)| Tag::builder().key(key).set_value(non_empty(Some(value.clone()))).build();
    Ok(tags.iter().map(tag).collect::<Result<_, _>>()?)
}

pub(super) fn tags_in(listed: ListTagsOutput) -> Tags {
    let tags =
        listed.resource_tag_list.into_iter().flatten().flat_map(|resource| resource.tags_list.unwrap_or_default());
    tags.map(|tag| (tag.key, tag.value.unwrap_or_default())).collect()
}

#[async_trait]
impl Resource for Trail {
    type Spec = OrgTrailSpec;
    type Metadata = Option<aws_sdk_cloudtrail::types::Trail>;

    const NOUN: &str = "trail";
    const SETTINGS: &[Registration<LiveTrail>] = SETTINGS;
    const EVENT_NAMES: &[(&str, &str)] = &[
        ("DeleteTrail", Self::NOUN),
        ("EventSelectors", "eventSelectors"),
        ("InsightSelectors", "insightSelectors"),
        ("Logging", "logging"),
        ("Tags", "tags"),
        ("UpdateTrail", "configuration"),
    ];
    const PERMISSIONS: &[Permissions] = &[
        Permissions::new(&["cloudtrail:ListTags"], &["cloudtrail:AddTags", "cloudtrail:RemoveTags"]),
        Permissions::TRAILS,
        // CloudTrail makes these calls in the caller's name when it creates or changes an organization trail.
        Permissions::new(
            &[],
            &["organizations:ListAccounts", "organizations:ListAWSServiceAccessForOrganization", "iam:GetRole"],
        ),
        Permissions::new(&[], &["cloudtrail:CreateTrail"]).when(When::Creating),
        Permissions::new(&[], &["cloudtrail:DeleteTrail"]).when(When::Deleting),
        Permissions::BUCKET_POLICY.when(When::Declared(&["s3BucketRef"])),
        Permissions::KEY_POLICY.when(When::Declared(&["kmsKeyRef"])),
        Permissions::new(&["kms:DescribeKey"], &[]).when(When::Declared(&["kmsKeyId"])),
        Permissions::new(&[], &["iam:PassRole"]).when(When::Declared(&["cloudWatchLogsRoleArn"])),
    ];

    async fn resolve(spec: OrgTrailSpec, request: &Request, outcome: &mut Outcome) -> Result<Self, Problem> {
        let session = request.pinned_session(outcome).await?;
        let declared_name = spec.trail_name.clone().unwrap_or_else(|| request.object.key.name.to_string());
        let name = outcome.status.trail_name.get_or_insert(declared_name).clone();
        // CloudTrail tries the role when it creates the trail, so this cannot wait until then.
        let [role, group] =
            [&spec.cloud_watch_logs_role_arn, &spec.cloud_watch_logs_log_group_arn].map(|arn| non_empty(arn.clone()));
        outcome.status.required_role_policy = role.zip(group).map(|(role, group)| roles::for_log_group(&role, &group));
        let mut organization = None;
        if spec.is_organization_trail != Some(false) {
            let unknown = |error| advice::without_organization(error).on_recheck(outcome.was_ready());
            organization = Some(session.organization().await.map_err(unknown)?.clone());
        }
        let account = organization.as_ref().map_or(&session.account, |organization| &organization.management_account);
        let ledger = &outcome.status.ledger;
        Ok(Self {
            arn: format!("arn:{}:cloudtrail:{}:{account}:trail/{name}", session.partition, session.region),
            organization: organization.map(|organization| organization.id),
            is_established: ledger.claim == Claim::Ours && !outcome.is_newly_created(),
            manages_insights: spec.insight_selectors.is_some() || ledger.settings.contains_key(Insights::NAME),
            lacks_grants: grants::are_lacking(&spec, request, None),
            spec,
            name,
            session,
            request: request.clone(),
        })
    }

    fn unique_name(&self, _: &Status) -> String {
        self.arn.clone()
    }

    async fn find(self: &Arc<Self>, outcome: &mut Outcome) -> Result<Lookup<Self>, Halt> {
        let is_new = outcome.is_newly_created();
        let Some(trail) = self.get().await.unless(ErrorKind::NotFound).map_err(Self::halt)? else {
            if !is_new {
                logging::note_absence(self, outcome);
            }
            return Ok(Lookup::Absent);
        };
        let reads = [(Configured::NAME, Ok(Configured::items(Configuration::read(self, &trail))))];
        let tags = self.read_tags(&self.arn).await.map_err(|error| match error.code.as_str() {
            // The trail shows, so this is no longer about its absence: a member may not read its tags.
            ARN_INVALID if !is_new => AwsError { kind: ErrorKind::Rejected, unsupported: true, ..error }
                .advise(advice::register_delegate(self)),
            _ => error,
        });
        let lacks_grants = grants::are_lacking(&self.spec, &self.request, trail.kms_key_id());
        let found = Arc::new(Self { lacks_grants, ..Self::clone(self) });
        // Tags that cannot be read must not keep a trail from logging.
        Ok(Lookup::Found(Live::new(&found, &self.arn, &self.arn, Some(trail)).with(tags, reads)))
    }

    async fn create(&self, tags: &Tags, journal: &mut Journal) -> Result<(), Halt> {
        let mut declared = Configuration::declared(self);
        grants::arrange(self, &mut declared, &Configuration::default(), journal).await?;
        let mut result = create::attempt(journal, Self::NOUN, tags, self.create_trail(declared.clone(), tags)).await?;
        // A tag that CloudTrail refuses must not keep the trail from logging either.
        let codes = ["InvalidTagParameterException", "TagsLimitExceededException"];
        if result.as_ref().is_err_and(|error| codes.contains(&error.code.as_str())) {
            let owner: Tags = tags.clone().into_iter().filter(|(key, _)| key == OWNER_TAG).collect();
            result = create::attempt(journal, Self::NOUN, &owner, self.create_trail(declared, &owner)).await?;
        }
        create::allow_existing(Self::NOUN, result)
    }

    async fn preview_creation(&self, outcome: &mut Outcome) -> Result<Vec<ItemChange>, Problem> {
        grants::arrange(self, &mut Configuration::declared(self), &Configuration::default(), outcome).await?;
        Ok(Vec::new())
    }

    fn predicted(self: &Arc<Self>) -> Result<LiveTrail, Problem> {
        Ok(Live::new(self, &self.arn, &self.arn, None))
    }

    fn mismatches(live: &LiveTrail) -> Vec<Problem> {
        let actual = live.metadata.as_ref().map(|trail| trail.is_organization_trail == Some(true));
        let Some(actual) = actual.filter(|actual| *actual != live.organization.is_some()) else { return Vec::new() };
        let reason = if live.spec.common.observe_only { Reason::Drifted } else { Reason::InvalidSpec };
        let message = format!("it is {actual} in AWS, and Settle does not convert trails.");
        let advice = Advice::spec("Create the object again with that value.");
        vec![Problem::new("isOrganizationTrail", reason, message).advise(advice)]
    }

    async fn read_tags(&self, arn: &str) -> Result<Tags, AwsError> {
        cloudtrail!(self, list_tags().resource_id_list(arn)).map(tags_in)
    }

    async fn write_tags(&self, arn: &str, change: &TagChange, _: &Journal) -> Result<Refusals, AwsError> {
        let removed = change.remove.iter().map(|key| (key.clone(), String::new())).collect();
        let (removed, set) = (tag_list(&removed)?, tag_list(&change.set)?);
        let remove = async { cloudtrail!(self, remove_tags().resource_id(arn).set_tags_list(Some(removed))).map(drop) };
        let set = async { cloudtrail!(self, add_tags().resource_id(arn).set_tags_list(Some(set))).map(drop) };
        Ok(change.apply(remove, set).await)
    }

    fn handover(live: &LiveTrail, owner: &str) -> String {
        let (region, tags) = (&live.session.region, json!([{"Key": OWNER_TAG, "Value": owner}]).to_string());
        let arguments = shell_words::join(["--region", region, "--resource-id", &live.arn, "--tags-list", &tags]);
        format!("aws cloudtrail add-tags {arguments}")
    }

    async fn preview_deletion(live: &LiveTrail, _: &mut Outcome) -> Result<(Vec<String>, Option<Problem>), Halt> {
        let scope = if live.organization.is_some() { "in every account of the organization" } else { "in its account" };
        Ok((vec![format!("the trail {}, which stops logging {scope}. The logs so far stay", live.name)], None))
    }

    async fn delete(live: &LiveTrail, journal: &mut Journal) -> Result<(), Halt> {
        delete::announce(journal, Self::NOUN).await?;
        cloudtrail!(live, delete_trail().name(&live.arn)).map(drop).map_err(Self::halt)
    }
}

impl Trail {
    pub(super) async fn get(&self) -> Result<aws_sdk_cloudtrail::types::Trail, AwsError> {
        match cloudtrail!(self, get_trail().name(&self.arn)) {
            // These may mean that the trail is absent. The unfiltered listing says for certain.
            Err(error) if matches!(error.code.as_str(), NAME_INVALID | ARN_INVALID) => {
                let listed = match cloudtrail!(self, describe_trails().include_shadow_trails(true)) {
                    // Without proof, a trail that is ours would be made again, or left behind.
                    Err(denial) if denial.kind == ErrorKind::Denied && !self.is_established => None,
                    listed => listed?.trail_list,
                };
                let trail = listed.into_iter().flatten().find(|trail| trail.trail_arn() == Some(&self.arn));
                trail.ok_or(AwsError { kind: ErrorKind::NotFound, ..error })
            }
            output => output?.trail.ok_or_else(|| AwsError::incomplete("trail")),
        }
    }

    async fn create_trail(&self, configuration: Configuration, tags: &Tags) -> Result<(), AwsError> {
        let created = cloudtrail!(
            self,
            create_trail()
                .name(&self.name)
                .is_organization_trail(self.organization.is_some())
                .set_s3_bucket_name(non_empty(configuration.s3_bucket_name))
                .set_s3_key_prefix(non_empty(configuration.s3_key_prefix))
                .set_kms_key_id(non_empty(configuration.kms_key_id))
                .set_sns_topic_name(non_empty(configuration.sns_topic_name))
                .set_cloud_watch_logs_log_group_arn(non_empty(configuration.cloud_watch_logs_log_group_arn))
                .set_cloud_watch_logs_role_arn(non_empty(configuration.cloud_watch_logs_role_arn))
                .set_is_multi_region_trail(configuration.is_multi_region_trail)
                .set_include_global_service_events(configuration.include_global_service_events)
                .set_enable_log_file_validation(configuration.enable_log_file_validation)
                .set_tags_list(Some(tag_list(tags)?))
        );
        created.map(drop).map_err(|error| match error.kind {
            // A second try has cured this. If none does, the object must not wait for ever without a word.
            ErrorKind::NotFound => AwsError { kind: ErrorKind::Rejected, ..error },
            _ => error,
        })
    }
}
