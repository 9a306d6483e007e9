//! A key's state: restored if it is pending deletion, and enabled or not.

use serde::{Deserialize, Serialize};

use crate::{
    api::Reason,
    aws::call,
    kinds::kms_key::{
        LiveKey,
        api::{KeyMetadata, KeyState, KmsApi},
    },
    setting::prelude::*,
};

/// KMS refuses nearly every change to a key that is pending deletion.
pub const RESTORED: &[&str] = &[Restored::NAME];

pub struct Restored;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Deletion {
    pending_deletion: bool,
}

impl Deletion {
    pub fn of(metadata: &KeyMetadata) -> Self {
        Self { pending_deletion: metadata.is_pending_deletion() }
    }
}

impl Setting for Restored {
    type Live = LiveKey;
    type Value = Deletion;

    const NAME: &str = crate::kinds::kms_key::identity::STATE;
    const READS: &[&str] = &["kms:DescribeKey"];
    const WRITES: &[&str] = &["kms:CancelKeyDeletion"];
    const FIELDS: &[&str] = &[];

    fn declared(_: &LiveKey) -> Option<Deletion> {
        Some(Deletion { pending_deletion: false })
    }

    fn reset() -> Option<Deletion> {
        None
    }

    fn warning(before: Option<Deletion>, _: Deletion) -> Option<&'static str> {
        before?.pending_deletion.then_some("restores a key that was scheduled for deletion")
    }

    async fn read(live: &LiveKey) -> Result<Deletion, AwsError> {
        Ok(Deletion::of(&live.session.describe(&live.id).await?))
    }

    /// This leaves the key disabled, which `enabled` then repairs.
    async fn write(live: &LiveKey, _: Deletion) -> Result<(), AwsError> {
        match call!(live.session, kms.cancel_key_deletion().key_id(&live.id)) {
            Err(error) if error.message.contains("not pending deletion") => Ok(()),
            result => result.map(drop),
        }
    }
}

pub const ROTATION: &str = "rotation";

/// A key that is to be disabled waits for its rotation, which could never be set afterwards.
/// Unless it is new, it waits only a tenth of the window: disabling it may be urgent.
pub fn may_delay_disabling(outcome: &Outcome) -> bool {
    let waiting = outcome.status.pending.iter().find(|pending| pending.setting == Enabled::NAME);
    outcome.is_newly_created() || waiting.is_none_or(|pending| outcome.now() < pending.since + outcome.window.tenth())
}

pub struct Enabled;

impl Setting for Enabled {
    type Live = LiveKey;
    type Value = bool;

    const NAME: &str = crate::kinds::kms_key::identity::ENABLED;
    const READS: &[&str] = &["kms:DescribeKey"];
    const WRITES: &[&str] = &["kms:EnableKey", "kms:DisableKey"];
    const HAS_DEFAULT: bool = true;

    fn declared(live: &LiveKey) -> Option<bool> {
        live.spec.common.or_default(live.spec.enabled, true)
    }

    /// In some states KMS refuses to enable or disable the key, or does not show that it has.
    async fn resolve(live: &LiveKey, declared: &mut Option<bool>, outcome: &mut Outcome) -> Result<(), Problem> {
        let unusable = |state, advice| {
            let cause = format!("the key is {state}, and cannot be used.");
            Err(Problem::new(Self::NAME, Reason::WaitingForResource, cause).advise(Advice::outside(advice)))
        };
        match (&live.metadata.state, declared) {
            (KeyState::PendingImport, Some(true)) => unusable("PendingImport", "Import its key material."),
            (KeyState::Unavailable, Some(true)) => unusable("Unavailable", "Connect its custom key store."),
            (KeyState::Changing(state), Some(_)) => {
                Err(Problem::new(Self::NAME, Reason::Conflict, format!("the key is {state}."))
                    .advise(Advice::Controller("That passes by itself; nothing to do."))
                    .on_recheck(outcome.was_ready()))
            }
            _ => Ok(()),
        }
    }

    fn needs(live: &LiveKey) -> &'static [&'static str] {
        if live.spec.enabled == Some(false) && live.may_delay_disabling {
            &[Restored::NAME, ROTATION]
        } else {
            RESTORED
        }
    }

    /// Even a key that no longer waits for its rotation gets one more try at that.
    fn goes_last(live: &LiveKey) -> bool {
        live.spec.enabled == Some(false)
    }

    fn applies(live: &LiveKey) -> bool {
        matches!(live.metadata.state, KeyState::Enabled | KeyState::Disabled | KeyState::PendingDeletion)
    }

    fn reset() -> Option<bool> {
        Some(true)
    }

    fn warning(_: Option<bool>, after: bool) -> Option<&'static str> {
        (!after).then_some("makes data under the key unreadable, and stops logging that uses it")
    }

    async fn read(live: &LiveKey) -> Result<bool, AwsError> {
        Ok(live.session.describe(&live.id).await?.state == KeyState::Enabled)
    }

    async fn write(live: &LiveKey, enabled: bool) -> Result<(), AwsError> {
        match enabled {
            true => call!(live.session, kms.enable_key().key_id(&live.id)).map(drop),
            false => call!(live.session, kms.disable_key().key_id(&live.id)).map(drop),
        }
    }
}
