use aws_sdk_cloudtrail::types as aws;
use serde::{Deserialize, Serialize};

use super::insight_selectors;
use crate::{
    api::org_trail::{
        AdvancedEventSelector, DataResource, EventCategory, EventSelector, FieldSelector, InsightType, ReadWriteType,
    },
    kinds::org_trail::LiveTrail,
    setting::prelude::*,
};

pub struct EventSelectors;

/// A trail has one kind or the other, and writing one removes the other.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Selectors {
    event_selectors: Vec<EventSelector>,
    advanced_event_selectors: Vec<AdvancedEventSelector>,
}

impl Selectors {
    /// Whether they log the events that an Insight analyses. CloudTrail's guide says that the call rate
    /// of management events counts only writes.
    fn cover(&self, insight_type: &InsightType, category: &EventCategory) -> bool {
        let needs_writes = *insight_type == InsightType::ApiCallRate && *category == EventCategory::Management;
        let basic = self.event_selectors.iter().any(|selector| {
            let logs = match category {
                EventCategory::Management => selector.include_management_events != Some(false),
                _ => !selector.data_resources.is_empty(),
            };
            logs && !(needs_writes && selector.read_write_type == Some(ReadWriteType::ReadOnly))
        });
        basic
            || self.advanced_event_selectors.iter().any(|selector| {
                let has = |name: &str, value: &str| {
                    selector.field_selectors.iter().any(|field| field.field == name && field.equals == [value])
                };
                has("eventCategory", category.as_ref()) && !(needs_writes && has("readOnly", "true"))
            })
    }
}

impl Setting for EventSelectors {
    type Live = LiveTrail;
    type Value = Selectors;

    const NAME: &str = insight_selectors::EVENT_SELECTORS;
    const READS: &[&str] = &["cloudtrail:GetEventSelectors"];
    const WRITES: &[&str] = &["cloudtrail:PutEventSelectors"];
    const FIELDS: &[&str] = &["eventSelectors", "advancedEventSelectors"];
    const HAS_DEFAULT: bool = true;
    const DEFAULTS: Defaults = &[("eventSelectors.includeManagementEvents", ALWAYS_WRITTEN)];

    fn declared(live: &LiveTrail) -> Option<Selectors> {
        let (basic, advanced) = (live.spec.event_selectors.clone(), live.spec.advanced_event_selectors.clone());
        (basic.is_some() || advanced.is_some() || live.spec.common.creates()).then(|| Selectors {
            event_selectors: basic.unwrap_or_default(),
            advanced_event_selectors: advanced.unwrap_or_default(),
        })
    }

    /// With no selector at all, AWS's default: every management event.
    fn canonical(all: &mut Selectors) {
        if all.event_selectors.is_empty() && all.advanced_event_selectors.is_empty() {
            all.event_selectors.push(EventSelector::default());
        }
        for selector in &mut all.event_selectors {
            selector.read_write_type.get_or_insert(ReadWriteType::All);
            selector.include_management_events.get_or_insert(true);
            selector.data_resources.iter_mut().for_each(|resource| as_set(&mut resource.values));
            as_set(&mut selector.data_resources);
            as_set(&mut selector.exclude_management_event_sources);
        }
        for selector in &mut all.advanced_event_selectors {
            selector.name.take_if(|name| name.is_empty());
            for field in &mut selector.field_selectors {
                let positive = [&mut field.equals, &mut field.starts_with, &mut field.ends_with];
                let negative = [&mut field.not_equals, &mut field.not_starts_with, &mut field.not_ends_with];
                positive.into_iter().chain(negative).for_each(as_set);
            }
            as_set(&mut selector.field_selectors);
        }
        as_set(&mut all.event_selectors);
        as_set(&mut all.advanced_event_selectors);
    }

    fn reset() -> Option<Selectors> {
        Some(Selectors::default())
    }

    fn warning(before: Option<Selectors>, after: Selectors) -> Option<&'static str> {
        // The error rate is the Insight that any event of the category serves, a read included.
        let has_data_events = |all: &Selectors| all.cover(&InsightType::ApiErrorRate, &EventCategory::Data);
        let before = before?;
        let only_adds = before.event_selectors.iter().all(|old| after.event_selectors.contains(old))
            && before.advanced_event_selectors.iter().all(|old| after.advanced_event_selectors.contains(old));
        if has_data_events(&before) && !has_data_events(&after) {
            Some("stops logging data events, and whatever else the new selectors leave out")
        } else {
            (!only_adds).then_some("stops logging whatever the new selectors leave out")
        }
    }

    async fn read(live: &LiveTrail) -> Result<Selectors, AwsError> {
        let output = cloudtrail!(live, get_event_selectors().trail_name(&live.arn))?;
        Ok(Selectors {
            event_selectors: output.event_selectors().iter().map(read_basic).collect(),
            advanced_event_selectors: output.advanced_event_selectors().iter().map(read_advanced).collect(),
        })
    }

    async fn write(live: &LiveTrail, goal: Selectors) -> Result<(), AwsError> {
        let basic = given(goal.event_selectors.iter().cloned().map(write_basic).collect());
        let advanced =
            given(goal.advanced_event_selectors.iter().cloned().map(write_advanced).collect::<Result<_, _>>()?);
        let put = async || {
            let (basic, advanced) = (basic.clone(), advanced.clone());
            cloudtrail!(
                live,
                put_event_selectors()
                    .trail_name(&live.arn)
                    .set_event_selectors(basic)
                    .set_advanced_event_selectors(advanced)
            )
            .map(drop)
        };
        // The selectors must cover the Insights, old and new, so the old ones may have to go first.
        let make_room = || insight_selectors::remove_unwanted(live, |insight, category| goal.cover(insight, category));
        match put().await {
            Err(error) if error.kind == ErrorKind::Invalid && make_room().await? => put().await,
            result => result,
        }
    }
}

/// CloudTrail refuses an empty list where it takes a missing one.
fn given<T>(list: Vec<T>) -> Option<Vec<T>> {
    (!list.is_empty()).then_some(list)
}

fn read_basic(selector: &aws::EventSelector) -> EventSelector {
    let resource = |read: &aws::DataResource| DataResource {
        resource_type: from_sdk(read.r#type().unwrap_or_default()),
        values: read.values().to_vec(),
    };
    EventSelector {
        read_write_type: selector.read_write_type().map(from_sdk),
        include_management_events: selector.include_management_events,
        data_resources: selector.data_resources().iter().map(resource).collect(),
        exclude_management_event_sources: selector.exclude_management_event_sources().iter().map(from_sdk).collect(),
    }
}

fn write_basic(selector: EventSelector) -> aws::EventSelector {
    let resource = |resource: DataResource| {
        aws::DataResource::builder().r#type(resource.resource_type).set_values(Some(resource.values)).build()
    };
    aws::EventSelector::builder()
        .set_read_write_type(selector.read_write_type.map(to_sdk))
        .set_include_management_events(selector.include_management_events)
        .set_data_resources(given(selector.data_resources.into_iter().map(resource).collect()))
        .set_exclude_management_event_sources(given(
            selector.exclude_management_event_sources.iter().map(to_sdk).collect(),
        ))
        .build()
}

fn read_advanced(selector: &aws::AdvancedEventSelector) -> AdvancedEventSelector {
    let field = |read: &aws::AdvancedFieldSelector| FieldSelector {
        field: read.field.clone(),
        equals: read.equals().to_vec(),
        starts_with: read.starts_with().to_vec(),
        ends_with: read.ends_with().to_vec(),
        not_equals: read.not_equals().to_vec(),
        not_starts_with: read.not_starts_with().to_vec(),
        not_ends_with: read.not_ends_with().to_vec(),
    };
    AdvancedEventSelector {
        name: selector.name.clone(),
        field_selectors: selector.field_selectors.iter().map(field).collect(),
    }
}

fn write_advanced(selector: AdvancedEventSelector) -> Result<aws::AdvancedEventSelector, AwsError> {
    let field = |field: FieldSelector| {
        aws::AdvancedFieldSelector::builder()
            .field(field.field)
            .set_equals(given(field.equals))
            .set_starts_with(given(field.starts_with))
            .set_ends_with(given(field.ends_with))
            .set_not_equals(given(field.not_equals))
            .set_not_starts_with(given(field.not_starts_with))
            .set_not_ends_with(given(field.not_ends_with))
            .build()
    };
    let fields = selector.field_selectors.into_iter().map(field).collect::<Result<_, _>>()?;
    Ok(aws::AdvancedEventSelector::builder().set_name(selector.name).set_field_selectors(Some(fields)).build()?)
}
