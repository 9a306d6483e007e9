//! The pools of connections that all clients share. Left to itself, the SDK keeps one for each role, region
//! and service, and holds every idle connection in them for 90 s.

use std::{path::Path, sync::OnceLock, time::Duration};

use anyhow::{Context, ensure};
use aws_smithy_http_client::{
    Connector,
    proxy::ProxyConfig,
    tls::{Provider, TlsContext, TrustStore, rustls_provider::CryptoMode},
};
use aws_smithy_runtime_api::client::{
    http::{HttpConnectorSettings, SharedHttpClient, SharedHttpConnector, http_client_fn},
    runtime_components::RuntimeComponents,
};
use rustls::{
    RootCertStore,
    pki_types::{CertificateDer, pem::PemObject},
};

use super::{user_agent::AddToUserAgent, xml_roots::RenameRoots};

/// Above the usual gaps that the pacer leaves between calls to KMS and CloudTrail, so that those need no new handshake.
pub(super) const LONGEST_IDLE: Duration = Duration::from_secs(5);
/// Each bucket has a host name of its own, so its connections are of no use until its next check. Each holds some
/// 70 KiB meanwhile.
pub(super) const LONGEST_IDLE_TO_A_BUCKET: Duration = Duration::from_secs(1);
const MOST_IDLE_PER_HOST: usize = 64;

/// Trusts the system's authorities, and those in `AWS_CA_BUNDLE`, which the SDK does not read.
pub(super) fn tls_from_environment() -> anyhow::Result<TlsContext> {
    let mut trusted = TrustStore::default();
    if let Some(path) = std::env::var_os("AWS_CA_BUNDLE").filter(|path| !path.is_empty()) {
        let path = Path::new(&path);
        let bundle = read_bundle(path).with_context(|| format!("cannot use AWS_CA_BUNDLE, {}", path.display()))?;
        trusted.add_pem_certificate(bundle);
    }
    Ok(TlsContext::builder().with_trust_store(trusted).build()?)
}

/// The SDK panics at its first call on a certificate that it cannot parse, so each is tried here.
fn read_bundle(path: &Path) -> anyhow::Result<String> {
    // A byte order mark would hide the certificate that follows it.
    let bundle = String::from_utf8_lossy(&std::fs::read(path)?).replace('\u{feff}', "");
    let mut authorities = RootCertStore::empty();
    for (number, certificate) in (1..).zip(CertificateDer::pem_slice_iter(bundle.as_bytes())) {
        let damaged = || format!("certificate {number} is damaged");
        authorities.add(certificate.with_context(damaged)?).with_context(damaged)?;
    }
    ensure!(!authorities.is_empty(), "it holds no certificate in PEM format, as UTF-8 text");
    Ok(bundle)
}

pub(super) fn pooled_client(tls: TlsContext, longest_idle: Duration) -> SharedHttpClient {
    let shared = OnceLock::new();
    http_client_fn(move |settings, components| {
        shared
            .get_or_init(|| {
                SharedHttpConnector::new(AddToUserAgent(RenameRoots(connector(
                    &tls,
                    longest_idle,
                    settings,
                    components,
                ))))
            })
            .clone()
    })
}

/// For the sources of credentials, which are seldom called and each have timeouts of their own.
pub(super) fn unpooled_client(tls: TlsContext) -> SharedHttpClient {
    http_client_fn(move |settings, components| {
        SharedHttpConnector::new(connector(&tls, LONGEST_IDLE, settings, components))
    })
}

fn connector(
    tls: &TlsContext,
    longest_idle: Duration,
    settings: &HttpConnectorSettings,
    components: &RuntimeComponents,
) -> Connector {
    let mut builder = Connector::builder()
        .tls_provider(Provider::Rustls(CryptoMode::AwsLc))
        .tls_context(tls.clone())
        .connector_settings(settings.clone())
        .proxy_config(ProxyConfig::from_env())
        .pool_idle_timeout(longest_idle)
        .pool_max_idle_per_host(MOST_IDLE_PER_HOST);
    builder.set_sleep_impl(components.sleep_impl());
    builder.build()
}
