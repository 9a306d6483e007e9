use aws_sdk_s3::types as s3;

use crate::{
    api::bucket::{ErrorDocument, IndexDocument, Redirect, RedirectAll, RoutingCondition, RoutingRule, Website},
    kinds::bucket::LiveBucket,
    setting::prelude::*,
};

pub struct Hosting;

impl Setting for Hosting {
    type Live = LiveBucket;
    type Value = Website;

    const NAME: &str = "website";
    const READS: &[&str] = &["s3:GetBucketWebsite"];
    const WRITES: &[&str] = &["s3:PutBucketWebsite", "s3:DeleteBucketWebsite"];
    const DEFAULTS: Defaults = &[("routingRules.redirect", ALWAYS_WRITTEN)];

    fn declared(live: &LiveBucket) -> Option<Website> {
        live.spec.website.clone()
    }

    fn reset() -> Option<Website> {
        Some(Website::default())
    }

    async fn read(live: &LiveBucket) -> Result<Website, AwsError> {
        let Some(site) = s3!(live, get_bucket_website()).absent_on("NoSuchWebsiteConfiguration")? else {
            return Ok(Website::default());
        };
        Ok(Website {
            index_document: site.index_document.map(|index| IndexDocument { suffix: index.suffix }),
            error_document: site.error_document.map(|error| ErrorDocument { key: error.key }),
            redirect_all_requests_to: site
                .redirect_all_requests_to
                .map(|to| RedirectAll { host_name: to.host_name, protocol: to.protocol.map(from_sdk) }),
            routing_rules: site.routing_rules.into_iter().flatten().map(read_rule).collect(),
        })
    }

    async fn write(live: &LiveBucket, goal: Website) -> Result<(), AwsError> {
        if goal.index_document.is_none() && goal.redirect_all_requests_to.is_none() {
            return s3!(live, delete_bucket_website()).map(drop);
        }
        let index = goal.index_document.map(|index| s3::IndexDocument::builder().suffix(index.suffix).build());
        let error = goal.error_document.map(|error| s3::ErrorDocument::builder().key(error.key).build());
        let redirect = goal.redirect_all_requests_to.map(|to| {
            s3::RedirectAllRequestsTo::builder().host_name(to.host_name).set_protocol(to.protocol.map(to_sdk)).build()
        });
        let site = s3::WebsiteConfiguration::builder()
            .set_index_document(index.transpose()?)
            .set_error_document(error.transpose()?)
            .set_redirect_all_requests_to(redirect.transpose()?);
        let site = goal.routing_rules.into_iter().map(write_rule).fold(site, |site, rule| site.routing_rules(rule));
        s3!(live, put_bucket_website().website_configuration(site.build())).map(drop)
    }
}

fn read_rule(rule: s3::RoutingRule) -> RoutingRule {
    let condition = |read: s3::Condition| RoutingCondition {
        http_error_code_returned_equals: read.http_error_code_returned_equals,
        key_prefix_equals: read.key_prefix_equals,
    };
    let redirect = |read: s3::Redirect| Redirect {
        host_name: read.host_name,
        http_redirect_code: read.http_redirect_code,
        protocol: read.protocol.map(from_sdk),
        replace_key_prefix_with: read.replace_key_prefix_with,
        replace_key_with: read.replace_key_with,
    };
    RoutingRule {
        condition: rule.condition.map(condition).unwrap_or_default(),
        redirect: rule.redirect.map(redirect).unwrap_or_default(),
    }
}

fn write_rule(RoutingRule { condition, redirect }: RoutingRule) -> s3::RoutingRule {
    let RoutingCondition { http_error_code_returned_equals: code, key_prefix_equals: prefix } = condition;
    // S3 refuses an empty condition.
    let condition = (code.is_some() || prefix.is_some()).then(|| {
        s3::Condition::builder().set_http_error_code_returned_equals(code).set_key_prefix_equals(prefix).build()
    });
    let redirect = s3::Redirect::builder()
        .set_host_name(redirect.host_name)
        .set_http_redirect_code(redirect.http_redirect_code)
        .set_protocol(redirect.protocol.map(to_sdk))
        .set_replace_key_prefix_with(redirect.replace_key_prefix_with)
        .set_replace_key_with(redirect.replace_key_with);
    s3::RoutingRule::builder().set_condition(condition).redirect(redirect.build()).build()
}
