use std::collections::BTreeSet;

use aws_sdk_cloudtrail::types as aws;

use super::{Trail, destination, event_selectors::EventSelectors};
use crate::{
    api::org_trail::InsightSelector,
    aws::{Fault, Optional, call},
    engine::{Defaults, Problem, Simple, as_set},
};

const MANAGEMENT: &str = "Management";

pub struct Insights;

fn canonical(mut selectors: Vec<InsightSelector>) -> Vec<InsightSelector> {
    for selector in &mut selectors {
        if selector.event_categories.is_empty() {
            selector.event_categories.push(MANAGEMENT.into());
        }
        as_set(&mut selector.event_categories);
    }
    as_set(&mut selectors);
    selectors
}

impl Simple for Insights {
    type Target = Trail;
    type Value = Vec<InsightSelector>;

    const NAME: &str = "insightSelectors";
    const READS: &[&str] = &["cloudtrail:GetInsightSelectors"];
    const WRITES: &[&str] = &["cloudtrail:PutInsightSelectors"];
    const DEFAULTS: Defaults = &[("eventCategories", r#"["Management"]"#)];
    /// They must cover the events that are analysed.
    const NEEDS: &[&str] = &[EventSelectors::NAME];

    fn declared(at: &Trail) -> Result<Option<Self::Value>, Problem> {
        Ok(at.spec.insight_selectors.clone().map(canonical))
    }

    fn reset() -> Option<Self::Value> {
        Some(Vec::new())
    }

    async fn read(at: &Trail) -> Result<Self::Value, Fault> {
        let output = call!(at.session, cloudtrail.get_insight_selectors().trail_name(&at.arn))
            .absent_on("InsightNotEnabledException")?;
        let selector = |read: &aws::InsightSelector| InsightSelector {
            insight_type: read.insight_type().map(ToString::to_string).unwrap_or_default(),
            event_categories: read.event_categories().iter().map(ToString::to_string).collect(),
        };
        Ok(canonical(output.iter().flat_map(|output| output.insight_selectors()).map(selector).collect()))
    }

    async fn write(at: &Trail, goal: Self::Value, _: &BTreeSet<String>) -> Result<(), Fault> {
        let selector = |selector: InsightSelector| {
            // Also the default is sent: only categories that are given replace the existing ones.
            let categories = selector.event_categories.iter().map(|name| name.as_str().into()).collect();
            aws::InsightSelector::builder()
                .insight_type(selector.insight_type.as_str().into())
                .set_event_categories(Some(categories))
                .build()
        };
        call!(
            at.session,
            cloudtrail
                .put_insight_selectors()
                .trail_name(&at.arn)
                .set_insight_selectors(Some(goal.into_iter().map(selector).collect()))
        )
        .map(drop)
        .map_err(|fault| destination::explain(at, fault))
    }
}
