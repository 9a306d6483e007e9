//! Holds one set of credentials, and renews it ahead of the call that needs it.
//!
//! Left to the SDK, a renewal happens inside that call. One that hangs then looks like a write that
//! got no answer, although nothing was sent.

use std::{
    sync::Arc,
    time::{Duration, SystemTime},
};

use aws_credential_types::{
    Credentials,
    provider::{ProvideCredentials, error::CredentialsError, future},
};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::AwsError;

/// How long credentials that name no expiry are kept.
const DEFAULT_LIFE: Duration = Duration::from_secs(30 * 60);
/// A call must reach AWS before its credentials expire.
const MARGIN: Duration = Duration::from_secs(30);

#[derive(Clone, Debug)]
struct Held {
    credentials: Credentials,
    renew_at: SystemTime,
    usable_until: SystemTime,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Keyring {
    held: Arc<Mutex<Option<Held>>>,
    /// Locked during a renewal. It keeps the last failure, for those who waited on that attempt.
    renewal: Arc<tokio::sync::Mutex<Option<(Instant, AwsError)>>>,
}

impl Keyring {
    /// Returns `Ok` once it holds usable credentials. Renewal starts halfway through their life,
    /// so that a short outage of their source goes unnoticed.
    pub async fn prepare<F: Future<Output = Result<Credentials, AwsError>>>(
        &self,
        obtain: impl FnOnce() -> F,
    ) -> Result<(), AwsError> {
        let arrived = Instant::now();
        let mut failure = match self.renewal.try_lock() {
            Ok(failure) => failure,
            Err(_) if self.is_usable() => return Ok(()),
            Err(_) => self.renewal.lock().await,
        };
        if self.held.lock().as_ref().is_some_and(|held| SystemTime::now() < held.renew_at) {
            return Ok(());
        }
        if let Some((_, error)) = failure.as_ref().filter(|(at, _)| *at > arrived) {
            return Err(error.clone());
        }
        match obtain().await {
            Ok(credentials) => self.hold(credentials),
            Err(error) if self.is_usable() => {
                tracing::warn!("cannot renew AWS credentials yet: {error}");
                self.postpone();
            }
            Err(error) => {
                // The caller's own request was not sent, and must not take this code for its answer.
                let error = AwsError { advice: error.advice, ..AwsError::new(error.kind, error.message) };
                *failure = Some((Instant::now(), error.clone()));
                return Err(error);
            }
        }
        Ok(())
    }

    pub fn access_key_id(&self) -> String {
        self.held.lock().iter().map(|held| held.credentials.access_key_id()).collect()
    }

    fn is_usable(&self) -> bool {
        self.held.lock().as_ref().is_some_and(|held| SystemTime::now() < held.usable_until)
    }

    fn hold(&self, credentials: Credentials) {
        let now = SystemTime::now();
        let life = credentials.expiry().map_or(DEFAULT_LIFE, |expiry| expiry.duration_since(now).unwrap_or_default());
        let usable_until = now + (life - MARGIN.min(life / 4));
        *self.held.lock() = Some(Held { credentials, renew_at: now + life / 2, usable_until });
    }

    fn postpone(&self) {
        if let Some(held) = self.held.lock().as_mut() {
            let now = SystemTime::now();
            held.renew_at = now + held.usable_until.duration_since(now).unwrap_or_default() / 4;
        }
    }
}

impl ProvideCredentials for Keyring {
    fn provide_credentials<'a>(&'a self) -> future::ProvideCredentials<'a>
    where
        Self: 'a,
    {
        let credentials = self.held.lock().as_ref().map(|held| held.credentials.clone());
        future::ProvideCredentials::ready(credentials.ok_or_else(CredentialsError::not_loaded_no_source))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::aws::ErrorKind;

    #[tokio::test]
    async fn those_who_wait_for_a_renewal_share_its_failure_and_none_takes_it_for_an_unanswered_call() {
        let (keyring, attempts) = (Keyring::default(), AtomicUsize::new(0));
        let fail = async || {
            attempts.fetch_add(1, Ordering::Relaxed);
            tokio::time::sleep(Duration::from_millis(5)).await;
            Err(AwsError::unanswered("silence"))
        };
        let results = tokio::join!(keyring.prepare(fail), keyring.prepare(fail), keyring.prepare(fail));
        let unsent = || Err(AwsError::new(ErrorKind::Unavailable, "silence"));
        assert_eq!((results, attempts.into_inner()), ((unsent(), unsent(), unsent()), 1));
    }

    #[tokio::test]
    async fn a_failed_renewal_matters_only_once_the_credentials_run_out() {
        let keyring = Keyring::default();
        let fail = async || Err(AwsError::new(ErrorKind::Denied, "no"));
        for (left, is_usable) in [(DEFAULT_LIFE, true), (Duration::ZERO, false)] {
            let (credentials, now) = (Credentials::new("id", "secret", None, None, "test"), SystemTime::now());
            *keyring.held.lock() = Some(Held { credentials, renew_at: now, usable_until: now + left });
            assert_eq!(keyring.prepare(fail).await.is_ok(), is_usable);
        }
    }
}
