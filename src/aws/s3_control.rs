//! The client for S3 Control, which alone can tag a bucket that has ABAC.

use aws_config::SdkConfig;
use aws_sdk_s3control::{
    Client,
    config::{
        Builder,
        endpoint::{Endpoint, EndpointFuture, Params, ResolveEndpoint},
    },
};

pub(super) fn client(config: &SdkConfig) -> Client {
    let mut builder = Builder::from(config);
    if let Some(url) = config.endpoint_url() {
        builder = builder.endpoint_resolver(AsGiven(url.to_owned()));
    }
    Client::from_conf(builder.build())
}

/// The SDK puts the account id in front of the host name, and a custom endpoint seldom has a DNS name for each account.
#[derive(Debug)]
struct AsGiven(String);

impl ResolveEndpoint for AsGiven {
    fn resolve_endpoint<'a>(&'a self, _: &'a Params) -> EndpointFuture<'a> {
        EndpointFuture::ready(Ok(Endpoint::builder().url(self.0.clone()).build()))
    }
}
