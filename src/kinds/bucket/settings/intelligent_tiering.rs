use aws_sdk_s3::types as s3;

use crate::{
    api::bucket::{IntelligentTiering, RuleStatus, Tiering},
    kinds::bucket::{
        LiveBucket,
        filter::{self, Form},
    },
    setting::prelude::*,
};

pub struct Tierings;

impl KeyedSetting for Tierings {
    type Live = LiveBucket;
    type Entry = IntelligentTiering;

    const NAME: &str = "intelligentTiering";
    const READS: &[&str] = &["s3:GetIntelligentTieringConfiguration"];
    const WRITES: &[&str] = &["s3:PutIntelligentTieringConfiguration"];
    const DEFAULTS: Defaults = &[("status", r#""Enabled""#)];

    fn declared(live: &LiveBucket) -> Vec<IntelligentTiering> {
        live.spec.intelligent_tiering.clone()
    }

    fn canonical(entry: &mut IntelligentTiering) {
        entry.status.get_or_insert(RuleStatus::Enabled);
        entry.filter.prefix = non_empty(entry.filter.prefix.take());
        entry.tierings.sort();
    }

    async fn page(live: &LiveBucket, token: Option<String>) -> Result<Page<IntelligentTiering>, AwsError> {
        let page = s3!(live, list_bucket_intelligent_tiering_configurations().set_continuation_token(token))?;
        let filter = |read: s3::IntelligentTieringFilter| match read.and {
            Some(and) => filter::read(and.prefix, and.tags.into_iter().flatten()),
            None => filter::read(read.prefix, read.tag),
        };
        let tiering = |read: s3::Tiering| Tiering { access_tier: from_sdk(read.access_tier), days: read.days };
        let entry = |read: s3::IntelligentTieringConfiguration| IntelligentTiering {
            id: read.id,
            status: Some(from_sdk(read.status)),
            filter: read.filter.map(filter).unwrap_or_default(),
            tierings: read.tierings.into_iter().map(tiering).collect(),
        };
        let entries = page.intelligent_tiering_configuration_list.into_iter().flatten().map(entry);
        Ok((Some(entries.collect()), page.next_continuation_token))
    }

    async fn put(live: &LiveBucket, entry: IntelligentTiering) -> Result<(), AwsError> {
        let filter = s3::IntelligentTieringFilter::builder();
        let filter = match filter::form(entry.filter)? {
            Form::All => None,
            Form::Prefix(prefix) => Some(filter.prefix(prefix).build()),
            Form::Tag(tag) => Some(filter.tag(tag).build()),
            Form::And(prefix, tags) => {
                let and = s3::IntelligentTieringAndOperator::builder().set_prefix(prefix).set_tags(tags);
                Some(filter.and(and.build()).build())
            }
        };
        let tiering =
            |tiering: Tiering| s3::Tiering::builder().access_tier(to_sdk(tiering.access_tier)).days(tiering.days);
        let tierings = entry.tierings.into_iter().map(|declared| tiering(declared).build());
        let configuration = s3::IntelligentTieringConfiguration::builder()
            .id(&entry.id)
            .set_status(entry.status.map(to_sdk))
            .set_filter(filter)
            .set_tierings(Some(tierings.collect::<Result<_, _>>()?))
            .build()?;
        s3!(
            live,
            put_bucket_intelligent_tiering_configuration()
                .id(&entry.id)
                .intelligent_tiering_configuration(configuration)
        )
        .map(drop)
    }

    async fn delete(live: &LiveBucket, id: &str) -> Result<(), AwsError> {
        s3!(live, delete_bucket_intelligent_tiering_configuration().id(id)).map(drop)
    }
}
