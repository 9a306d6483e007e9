use aws_sdk_s3::types as s3;

use crate::{
    api::bucket::{Cors, CorsRule},
    kinds::bucket::LiveBucket,
    setting::prelude::*,
};

pub struct CrossOrigin;

impl Setting for CrossOrigin {
    type Live = LiveBucket;
    type Value = Cors;

    const NAME: &str = "cors";
    const READS: &[&str] = &["s3:GetBucketCORS"];
    const WRITES: &[&str] = &["s3:PutBucketCORS"];

    fn declared(live: &LiveBucket) -> Option<Cors> {
        live.spec.cors.clone()
    }

    /// The order of the rules matters, and that within a rule does not.
    fn canonical(cors: &mut Cors) {
        for rule in &mut cors.rules {
            rule.id = non_empty(rule.id.take());
            as_set(&mut rule.allowed_methods);
            as_set(&mut rule.allowed_origins);
            as_set(&mut rule.allowed_headers);
            as_set(&mut rule.expose_headers);
        }
    }

    fn reset() -> Option<Cors> {
        Some(Cors::default())
    }

    fn warning(_: Option<Cors>, after: Cors) -> Option<&'static str> {
        (!after.rules.is_empty()).then_some("opens access to scripts of other sites")
    }

    async fn read(live: &LiveBucket) -> Result<Cors, AwsError> {
        let rules =
            s3!(live, get_bucket_cors()).absent_on("NoSuchCORSConfiguration")?.and_then(|output| output.cors_rules);
        let rule = |read: s3::CorsRule| CorsRule {
            id: read.id,
            allowed_methods: read.allowed_methods.into_iter().map(Into::into).collect(),
            allowed_origins: read.allowed_origins,
            allowed_headers: read.allowed_headers.unwrap_or_default(),
            expose_headers: read.expose_headers.unwrap_or_default(),
            max_age_seconds: read.max_age_seconds,
        };
        Ok(Cors { rules: rules.into_iter().flatten().map(rule).collect() })
    }

    async fn write(live: &LiveBucket, goal: Cors) -> Result<(), AwsError> {
        if goal.rules.is_empty() {
            return s3!(live, delete_bucket_cors()).map(drop);
        }
        let rule = |rule: CorsRule| {
            s3::CorsRule::builder()
                .set_id(rule.id)
                .set_allowed_methods(Some(rule.allowed_methods.into_iter().map(Into::into).collect()))
                .set_allowed_origins(Some(rule.allowed_origins))
                .set_allowed_headers(Some(rule.allowed_headers))
                .set_expose_headers(Some(rule.expose_headers))
                .set_max_age_seconds(rule.max_age_seconds)
                .build()
        };
        let rules = goal.rules.into_iter().map(rule).collect::<Result<_, _>>()?;
        let configuration = s3::CorsConfiguration::builder().set_cors_rules(Some(rules)).build()?;
        s3!(live, put_bucket_cors().cors_configuration(configuration)).map(drop)
    }
}
