use aws_sdk_s3::types as s3;

use crate::{
    api::bucket::{Filter, Metrics, MetricsFilter},
    kinds::bucket::{
        LiveBucket,
        filter::{self, Form, tag_map, tag_set},
    },
    setting::prelude::*,
};

pub struct RequestMetrics;

impl KeyedSetting for RequestMetrics {
    type Live = LiveBucket;
    type Entry = Metrics;

    const NAME: &str = "metrics";
    const READS: &[&str] = &["s3:GetMetricsConfiguration"];
    const WRITES: &[&str] = &["s3:PutMetricsConfiguration"];

    fn declared(live: &LiveBucket) -> Vec<Metrics> {
        live.spec.metrics.clone()
    }

    fn canonical(entry: &mut Metrics) {
        entry.filter.prefix = non_empty(entry.filter.prefix.take());
    }

    async fn page(live: &LiveBucket, token: Option<String>) -> Result<Page<Metrics>, AwsError> {
        let page = s3!(live, list_bucket_metrics_configurations().set_continuation_token(token))?;
        let entry = |read: s3::MetricsConfiguration| {
            let (prefix, tags, access_point_arn) = match read.filter {
                Some(s3::MetricsFilter::Prefix(prefix)) => (Some(prefix), None, None),
                Some(s3::MetricsFilter::Tag(tag)) => (None, Some(vec![tag]), None),
                Some(s3::MetricsFilter::AccessPointArn(arn)) => (None, None, Some(arn)),
                Some(s3::MetricsFilter::And(and)) => (and.prefix, and.tags, and.access_point_arn),
                _ => (None, None, None),
            };
            Metrics {
                id: read.id,
                filter: MetricsFilter { prefix, tags: tag_map(tags.into_iter().flatten()), access_point_arn },
            }
        };
        let entries = page.metrics_configuration_list.into_iter().flatten().map(entry);
        Ok((Some(entries.collect()), page.next_continuation_token))
    }

    async fn put(live: &LiveBucket, entry: Metrics) -> Result<(), AwsError> {
        let MetricsFilter { prefix, tags, access_point_arn } = entry.filter;
        let and = s3::MetricsAndOperator::builder().set_prefix(prefix.clone()).set_tags(Some(tag_set(&tags)?));
        let filter = match (filter::form(Filter { prefix, tags })?, access_point_arn) {
            (Form::All, arn) => arn.map(s3::MetricsFilter::AccessPointArn),
            (Form::Prefix(prefix), None) => Some(s3::MetricsFilter::Prefix(prefix)),
            (Form::Tag(tag), None) => Some(s3::MetricsFilter::Tag(tag)),
            (_, arn) => Some(s3::MetricsFilter::And(and.set_access_point_arn(arn).build())),
        };
        let configuration = s3::MetricsConfiguration::builder().id(&entry.id).set_filter(filter).build()?;
        s3!(live, put_bucket_metrics_configuration().id(&entry.id).metrics_configuration(configuration)).map(drop)
    }

    async fn delete(live: &LiveBucket, id: &str) -> Result<(), AwsError> {
        s3!(live, delete_bucket_metrics_configuration().id(id)).map(drop)
    }
}
