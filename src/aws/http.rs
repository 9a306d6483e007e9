//! One pool of connections for every client. Left to itself, the SDK keeps one for each role, region
//! and service, and holds every idle connection in them for 90 s.

use std::{sync::OnceLock, time::Duration};

use aws_smithy_http_client::{
    Connector,
    proxy::ProxyConfig,
    tls::{Provider, rustls_provider::CryptoMode},
};
use aws_smithy_runtime_api::client::http::{SharedHttpClient, SharedHttpConnector, http_client_fn};

/// Each bucket has a host name of its own, so its connections are of no use until its next check.
const LONGEST_IDLE: Duration = Duration::from_secs(5);
const MOST_IDLE_PER_HOST: usize = 64;

pub(super) fn client() -> SharedHttpClient {
    let shared = OnceLock::new();
    http_client_fn(move |settings, components| {
        let connector = || {
            let mut builder = Connector::builder()
                .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
                .connector_settings(settings.clone())
                .proxy_config(ProxyConfig::from_env())
                .pool_idle_timeout(LONGEST_IDLE)
                .pool_max_idle_per_host(MOST_IDLE_PER_HOST);
            builder.set_sleep_impl(components.sleep_impl());
            SharedHttpConnector::new(builder.build())
        };
        shared.get_or_init(connector).clone()
    })
}
