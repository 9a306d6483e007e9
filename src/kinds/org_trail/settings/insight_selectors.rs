use aws_sdk_cloudtrail::types as aws;

use crate::{
    api::org_trail::{EventCategory, InsightSelector, InsightType},
    kinds::org_trail::LiveTrail,
    setting::prelude::*,
};

/// The name of the setting that this one needs, and that makes room for itself through this one.
pub const EVENT_SELECTORS: &str = "eventSelectors";

pub struct Insights;

/// Turns off those Insights that the spec no longer has and the new event selectors would not cover.
/// Tells whether there were any.
pub async fn remove_unwanted(
    live: &LiveTrail,
    is_covered: impl Fn(&InsightType, &EventCategory) -> bool,
) -> Result<bool, AwsError> {
    if !live.manages_insights {
        return Ok(false);
    }
    let (mut wanted, mut current) = (Insights::declared(live).unwrap_or_default(), Insights::read(live).await?);
    [&mut wanted, &mut current].into_iter().for_each(Insights::canonical);
    let mut kept = current.clone();
    for selector in &mut kept {
        let same_type = || wanted.iter().filter(|wanted| wanted.insight_type == selector.insight_type);
        let is_wanted = |category: &EventCategory| same_type().any(|wanted| wanted.event_categories.contains(category));
        let stays = |category: &EventCategory| is_wanted(category) || is_covered(&selector.insight_type, category);
        selector.event_categories.retain(stays);
    }
    kept.retain(|selector| !selector.event_categories.is_empty());
    if kept == current {
        return Ok(false);
    }
    Insights::write(live, kept).await.map(|()| true)
}

impl Setting for Insights {
    type Live = LiveTrail;
    type Value = Vec<InsightSelector>;

    const NAME: &str = "insightSelectors";
    const READS: &[&str] = &["cloudtrail:GetInsightSelectors"];
    const WRITES: &[&str] = &["cloudtrail:PutInsightSelectors"];
    const DEFAULTS: Defaults = &[("eventCategories", r#"["Management"]"#)];

    fn declared(live: &LiveTrail) -> Option<Self::Value> {
        live.spec.insight_selectors.clone()
    }

    fn warning(before: Option<Self::Value>, after: Self::Value) -> Option<&'static str> {
        before?.iter().any(|old| !after.contains(old)).then_some("stops logging the Insights events that it leaves out")
    }

    fn canonical(selectors: &mut Self::Value) {
        for selector in selectors.iter_mut() {
            if selector.event_categories.is_empty() {
                selector.event_categories.push(EventCategory::Management);
            }
            as_set(&mut selector.event_categories);
        }
        as_set(selectors);
    }

    fn reset() -> Option<Self::Value> {
        Some(Vec::new())
    }

    /// The event selectors must cover the events that are analysed.
    fn needs(live: &LiveTrail) -> &'static [&'static str] {
        let has_any = live.spec.insight_selectors.as_ref().is_some_and(|selectors| !selectors.is_empty());
        if has_any { &[EVENT_SELECTORS] } else { &[] }
    }

    async fn read(live: &LiveTrail) -> Result<Self::Value, AwsError> {
        let has_none = live.metadata.as_ref().is_some_and(|trail| trail.has_insight_selectors == Some(false));
        let output = match cloudtrail!(live, get_insight_selectors().trail_name(&live.arn)) {
            // Some accounts may not ask, but the trail itself says whether it has any.
            Err(error) if error.unsupported && has_none => None,
            output => output.absent_on("InsightNotEnabledException")?,
        };
        let selector = |read: &aws::InsightSelector| InsightSelector {
            insight_type: from_sdk(read.insight_type().map_or("", AsRef::as_ref)),
            event_categories: read.event_categories().iter().map(from_sdk).collect(),
        };
        Ok(output.iter().flat_map(|output| output.insight_selectors()).map(selector).collect())
    }

    async fn write(live: &LiveTrail, goal: Self::Value) -> Result<(), AwsError> {
        let selector = |selector: InsightSelector| {
            // Also the default is sent: only categories that are given replace the existing ones.
            let categories = Some(selector.event_categories.iter().map(to_sdk).collect());
            aws::InsightSelector::builder()
                .insight_type(to_sdk(selector.insight_type))
                .set_event_categories(categories)
                .build()
        };
        let selectors = Some(goal.into_iter().map(selector).collect());
        cloudtrail!(live, put_insight_selectors().trail_name(&live.arn).set_insight_selectors(selectors)).map(drop)
    }
}
