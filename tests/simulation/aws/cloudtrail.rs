//! Trails, which are refused unless the policies of their bucket and key admit them.

use aws_sdk_cloudtrail::{
    operation::{
        add_tags::*, create_trail::*, delete_trail::*, describe_trails::*, get_event_selectors::*, get_trail::*,
        get_trail_status::*, list_tags::*, put_event_selectors::*, remove_tags::*, start_logging::*, stop_logging::*,
        update_trail::*,
    },
    types::*,
};
use settle::aws::{AwsError, Call, Output};

use super::{ACCOUNT, REGION, Resource, State, policy, refuse};

const SERVICE: &str = "cloudtrail.amazonaws.com";

fn arn(name: &str) -> String {
    format!("arn:aws:cloudtrail:{REGION}:{ACCOUNT}:trail/{name}")
}

fn id(name: Option<&str>) -> String {
    format!("trail/{}", name.unwrap().rsplit('/').next().unwrap())
}

fn trail<'a>(state: &'a mut State, call: &Call, name: Option<&str>) -> Result<&'a mut Resource, AwsError> {
    state.edit(&id(name)).ok_or_else(|| refuse(call, 400, "TrailNotFoundException", "Unknown trail"))
}

fn describe(name: &str, trail: &Resource) -> Trail {
    let described = Trail::builder().name(name).trail_arn(arn(name)).home_region(REGION).is_organization_trail(true);
    let described = described.s3_bucket_name(trail.get("logsTo")).set_kms_key_id(trail.optional("key"));
    described.is_multi_region_trail(true).include_global_service_events(true).log_file_validation_enabled(true).build()
}

fn pairs(tags: &[Tag]) -> impl Iterator<Item = (String, String)> {
    tags.iter().map(|tag| (tag.key.clone(), tag.value.clone().unwrap_or_default()))
}

/// Sets the bucket and key that are given, and checks both.
fn direct(
    state: &mut State,
    call: &Call,
    name: Option<&str>,
    bucket: Option<&str>,
    key: Option<&str>,
) -> Result<(), AwsError> {
    let (source, trail) = (arn(name.unwrap().rsplit('/').next().unwrap()), trail(state, call, name)?);
    for (field, value) in [("logsTo", bucket), ("key", key)] {
        value.map(|value| trail.set(field, value));
    }
    let (bucket, key) = (format!("bucket/{}", trail.get("logsTo")), trail.optional("key"));
    let admits =
        |id: &str| state.get(id).is_some_and(|resource| policy::admits(&resource.statements, SERVICE, &source));
    if !admits(&bucket) {
        return Err(refuse(call, 400, "InsufficientS3BucketPolicyException", "Incorrect S3 bucket policy"));
    }
    if key.is_some_and(|key| !admits(key.rsplit(':').next().unwrap())) {
        return Err(refuse(call, 400, "InsufficientEncryptionPolicyException", "Insufficient permissions"));
    }
    Ok(())
}

pub fn answer(state: &mut State, call: &Call) -> Result<Output, AwsError> {
    operations! { call,
        CreateTrailInput(input) => {
            if state.resources.insert(id(input.name()), Resource::new(ACCOUNT, pairs(input.tags_list())).into()).is_some() {
                return Err(refuse(call, 400, "TrailAlreadyExistsException", "The trail exists"));
            }
            direct(state, call, input.name(), input.s3_bucket_name(), input.kms_key_id())?;
            CreateTrailOutput::builder().build()
        },
        UpdateTrailInput(input) => {
            direct(state, call, input.name(), input.s3_bucket_name(), input.kms_key_id())?;
            UpdateTrailOutput::builder().build()
        },
        DeleteTrailInput(input) => {
            trail(state, call, input.name())?;
            state.resources.remove(&id(input.name()));
            DeleteTrailOutput::builder().build()
        },
        GetTrailInput(input) => {
            let name = input.name().unwrap().rsplit('/').next().unwrap();
            GetTrailOutput::builder().trail(describe(name, trail(state, call, input.name())?)).build()
        },
        DescribeTrailsInput(_) => {
            let trails = state.all("trail/").map(|(name, trail)| describe(name, trail));
            DescribeTrailsOutput::builder().set_trail_list(Some(trails.collect())).build()
        },
        GetEventSelectorsInput(input) => {
            trail(state, call, input.trail_name()).map(|_| GetEventSelectorsOutput::builder().build())?
        },
        PutEventSelectorsInput(input) => {
            trail(state, call, input.trail_name()).map(|_| PutEventSelectorsOutput::builder().build())?
        },
        GetTrailStatusInput(input) => {
            GetTrailStatusOutput::builder().is_logging(trail(state, call, input.name())?.is("isLogging")).build()
        },
        StartLoggingInput(input) => {
            trail(state, call, input.name())?.set("isLogging", true);
            StartLoggingOutput::builder().build()
        },
        StopLoggingInput(input) => {
            trail(state, call, input.name())?.set("isLogging", false);
            StopLoggingOutput::builder().build()
        },
        ListTagsInput(input) => {
            let tags = trail(state, call, Some(&input.resource_id_list()[0]))?.tags.iter();
            let tags = tags.map(|(key, value)| Tag::builder().key(key).value(value).build().unwrap());
            let listed = ResourceTag::builder().set_tags_list(Some(tags.collect()));
            ListTagsOutput::builder().resource_tag_list(listed.build()).build()
        },
        AddTagsInput(input) => {
            trail(state, call, input.resource_id())?.tags.extend(pairs(input.tags_list()));
            AddTagsOutput::builder().build()
        },
        RemoveTagsInput(input) => {
            trail(state, call, input.resource_id())?.tags.retain(|key, _| input.tags_list().iter().all(|tag| tag.key != *key));
            RemoveTagsOutput::builder().build()
        },
    }
    panic!("{} is not simulated", call.operation)
}
