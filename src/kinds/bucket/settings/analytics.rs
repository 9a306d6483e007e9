use aws_sdk_s3::types as s3;

use super::reports::{self, Report};
use crate::{
    api::bucket::{
        Analytics, AnalyticsBucket, DataExport, Destination, ExportFormat, Filter, SchemaVersion, StorageClassAnalysis,
    },
    kinds::bucket::{
        LiveBucket,
        filter::{self, Form},
        grants::{self, Target},
    },
    policy::grants::ANALYTICS,
    setting::prelude::*,
};

pub struct Analyses;

impl KeyedSetting for Analyses {
    type Live = LiveBucket;
    type Entry = Analytics;

    const NAME: &str = "analytics";
    const READS: &[&str] = &["s3:GetAnalyticsConfiguration"];
    const WRITES: &[&str] = &["s3:PutAnalyticsConfiguration"];
    const DEFAULTS: Defaults = &[
        ("storageClassAnalysis.dataExport.outputSchemaVersion", r#""V_1""#),
        ("storageClassAnalysis.dataExport.destination.s3BucketDestination.format", r#""CSV""#),
    ];

    fn declared(live: &LiveBucket) -> Vec<Analytics> {
        live.spec.analytics.clone()
    }

    fn resolve(live: &LiveBucket, entries: &mut [Analytics], outcome: &mut Outcome) -> Result<(), Problem> {
        grants::end_unless(entries.iter().any(|entry| entry.grant_access == Some(true)), live, ANALYTICS, outcome);
        let mut all = Vec::new();
        for entry in entries {
            let grants_access = entry.grant_access.take() == Some(true);
            let Some(export) = &mut entry.storage_class_analysis.data_export else { continue };
            let to = &mut export.destination.s3_bucket_destination;
            let bucket = Target::bucket(live, to.bucket_ref.take(), to.bucket.as_deref())?;
            to.bucket = Some(bucket.arn.clone());
            all.push(Report {
                bucket,
                prefix: to.prefix.clone().unwrap_or_default(),
                uses_default_encryption: true,
                key: None,
                grants_access,
            });
        }
        reports::arrange(live, (Self::NAME, ANALYTICS), all, outcome)
    }

    fn canonical(entry: &mut Analytics) {
        entry.filter.prefix = non_empty(entry.filter.prefix.take());
        if let Some(export) = &mut entry.storage_class_analysis.data_export {
            export.output_schema_version.get_or_insert(SchemaVersion::V1);
            let to = &mut export.destination.s3_bucket_destination;
            to.format.get_or_insert(ExportFormat::Csv);
            to.prefix = non_empty(to.prefix.take());
        }
    }

    async fn page(live: &LiveBucket, token: Option<String>) -> Result<Page<Analytics>, AwsError> {
        let page = s3!(live, list_bucket_analytics_configurations().set_continuation_token(token))?;
        let entry = |read: s3::AnalyticsConfiguration| Analytics {
            id: read.id,
            filter: match read.filter {
                Some(s3::AnalyticsFilter::Prefix(prefix)) => filter::read(Some(prefix), None),
                Some(s3::AnalyticsFilter::Tag(tag)) => filter::read(None, Some(tag)),
                Some(s3::AnalyticsFilter::And(and)) => filter::read(and.prefix, and.tags.into_iter().flatten()),
                _ => Filter::default(),
            },
            storage_class_analysis: StorageClassAnalysis {
                data_export: read.storage_class_analysis.and_then(read_export),
            },
            grant_access: None,
        };
        let entries = page.analytics_configuration_list.into_iter().flatten().map(entry);
        Ok((Some(entries.collect()), page.next_continuation_token))
    }

    async fn put(live: &LiveBucket, entry: Analytics) -> Result<(), AwsError> {
        let filter = match filter::form(entry.filter)? {
            Form::All => None,
            Form::Prefix(prefix) => Some(s3::AnalyticsFilter::Prefix(prefix)),
            Form::Tag(tag) => Some(s3::AnalyticsFilter::Tag(tag)),
            Form::And(prefix, tags) => Some(s3::AnalyticsFilter::And(
                s3::AnalyticsAndOperator::builder().set_prefix(prefix).set_tags(tags).build(),
            )),
        };
        let analysis = s3::StorageClassAnalysis::builder()
            .set_data_export(entry.storage_class_analysis.data_export.map(write_export).transpose()?);
        let configuration = s3::AnalyticsConfiguration::builder()
            .id(&entry.id)
            .set_filter(filter)
            .storage_class_analysis(analysis.build());
        s3!(live, put_bucket_analytics_configuration().id(&entry.id).analytics_configuration(configuration.build()?))
            .map(drop)
    }

    async fn delete(live: &LiveBucket, id: &str) -> Result<(), AwsError> {
        s3!(live, delete_bucket_analytics_configuration().id(id)).map(drop)
    }
}

fn read_export(analysis: s3::StorageClassAnalysis) -> Option<DataExport> {
    let export = analysis.data_export?;
    let to = export.destination?.s3_bucket_destination?;
    let s3_bucket_destination = AnalyticsBucket {
        bucket_ref: None,
        bucket: Some(to.bucket),
        bucket_account_id: to.bucket_account_id,
        format: Some(from_sdk(to.format)),
        prefix: to.prefix,
    };
    Some(DataExport {
        output_schema_version: Some(from_sdk(export.output_schema_version)),
        destination: Destination { s3_bucket_destination },
    })
}

fn write_export(export: DataExport) -> Result<s3::StorageClassAnalysisDataExport, AwsError> {
    let to = export.destination.s3_bucket_destination;
    let bucket = s3::AnalyticsS3BucketDestination::builder()
        .set_bucket(to.bucket)
        .set_bucket_account_id(to.bucket_account_id)
        .set_format(to.format.map(to_sdk))
        .set_prefix(to.prefix);
    let written = s3::StorageClassAnalysisDataExport::builder()
        .set_output_schema_version(export.output_schema_version.map(to_sdk))
        .destination(s3::AnalyticsExportDestination::builder().s3_bucket_destination(bucket.build()?).build());
    Ok(written.build()?)
}
