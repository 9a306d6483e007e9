//! The account's buckets.

use aws_sdk_s3::types::Bucket;

use crate::aws::{AwsError, Session, all_pages, call};

pub async fn list(session: &Session, prefix: Option<&str>, region: Option<&str>) -> Result<Vec<Bucket>, AwsError> {
    let page = |token| async move {
        let (prefix, region) = (prefix.map(str::to_owned), region.map(str::to_owned));
        call!(
            session,
            s3.list_buckets()
                .max_buckets(1000)
                .set_prefix(prefix)
                .set_bucket_region(region)
                .set_continuation_token(token)
        )
        .map(|page| (page.buckets, page.continuation_token))
    };
    all_pages(page).await
}
