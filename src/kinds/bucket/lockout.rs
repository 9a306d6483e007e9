//! What to tell people when a bucket's policy denies Settle the calls by which it could change that policy.

use super::Bucket;
use crate::{
    aws::{Advice, AwsError, ErrorKind},
    policy::{
        evaluate::Answer,
        lockout::{Caller, locks_out, way_back},
    },
};

pub fn is_by_the_policy(error: &AwsError) -> bool {
    error.message.contains("explicit deny in a resource-based policy")
}

pub fn explain(bucket: &Bucket, error: AwsError) -> AwsError {
    let is_named = is_by_the_policy(&error);
    // S3 names the cause only to callers in the bucket's own organization.
    if error.kind != ErrorKind::Denied || error.code != "AccessDenied" || !is_named && !error.advice.is_empty() {
        return error;
    }
    let (arn, session) = (bucket.session.bucket_arn(&bucket.name), &bucket.session);
    let caller = Caller { account: &session.account, arn: session.caller(), organization: None };
    let mut suspects = Vec::new();
    for user in bucket.request.users().iter().filter(|user| user.has_offers) {
        let offers = user.status().ledger.offers.into_iter().filter(|offer| offer.arn == arn);
        let statements = offers.flat_map(|offer| offer.statements);
        let denies = statements.filter(|(_, statement)| locks_out(statement, &arn, caller) != Answer::No);
        suspects.extend(denies.map(|(key, _)| format!("{key:?} of {}", user.key)));
    }
    let verb = if is_named { "locks" } else { "may lock" };
    let cause = match suspects.is_empty() {
        true if !is_named => return error,
        true => format!("The bucket's policy {verb} Settle out."),
        false => format!("The bucket's policy {verb} Settle out, probably by the statement {}.", suspects.join(" or ")),
    };
    AwsError { advice: vec![Advice::outside(format!("{cause} {}", way_back(&bucket.name)))], ..error }
}
