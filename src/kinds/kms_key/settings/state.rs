//! A key's state: restored if it is pending deletion, and enabled or not.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{
    api::{Fingerprint, Reason, ledger::Item},
    aws::call,
    kinds::kms_key::{
        LiveKey,
        api::{KeyMetadata, KeyState, KmsApi},
        identity::{ALIASES, NOUN},
    },
    plan::{Halt, last_change},
    reconcile::Journal,
    resource::delete,
    setting::prelude::*,
    statements,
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

    const NAME: &str = "state";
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

/// The deletion goes into the ledger like any write. A key that must be restored after all is then not confirmed
/// by a stale read, and its state is no drift.
pub async fn schedule_deletion(live: &LiveKey, journal: &mut Journal, days: i32) -> Result<(), Halt> {
    let state = |pending_deletion| Fingerprint::of(&json!(Deletion { pending_deletion }));
    let is_scheduled = journal.ledger_of(Restored::NAME).values().any(|item| item.value == Some(state(true)));
    if !is_scheduled && journal.is_in_doubt(Restored::NAME) {
        let message = "it was restored moments ago, so for the propagation window KMS may show the earlier deletion.";
        return Err(Problem::new(NOUN, Reason::Deleting, message).advise(Advice::WAIT).into());
    }
    let (now, window) = (journal.now(), journal.window);
    journal.ledger_of(Restored::NAME).entry(String::new()).or_default().announce(
        state(true),
        state(false),
        now,
        window,
    );
    journal.ledger_of(Enabled::NAME).clear();
    delete::announce(journal, NOUN).await?;

    // Also when it reads as scheduled: that may be a read from before it was restored.
    let result = live.session.schedule_deletion(&live.id, days).await;
    let now = journal.now();
    journal
        .ledger_of(Restored::NAME)
        .values_mut()
        .for_each(|item| item.note_call(result.as_ref().copied(), now, window));
    result.map_err(|error| Problem::from_error(NOUN, &error))?;
    // A key waits here, and not at the end of its deletion, so that it can still be restored for a new user meanwhile.
    delete::wait_for_late_calls(journal, NOUN)
}

pub const ROTATION: &str = "rotation";
pub const DESCRIPTION: &str = "description";
pub const GRANTS: &str = "grants";

/// What a setting needs that KMS changes only while the key is enabled.
pub fn while_enabled(live: &LiveKey) -> &'static [&'static str] {
    if live.spec.enabled == Some(false) { RESTORED } else { &[Restored::NAME, Enabled::NAME] }
}

/// A key that is to be disabled waits for its rotation and grants, which could never be set afterwards.
/// Unless it is new, it waits only a tenth of the window: disabling it may be urgent.
pub fn may_delay_disabling(outcome: &Outcome) -> bool {
    let waiting = outcome.status.pending.iter().find(|pending| pending.setting == Enabled::NAME);
    outcome.is_newly_created() || waiting.is_none_or(|pending| outcome.now() < pending.since + outcome.window.tenth())
}

/// Deleting and restoring both leave the key disabled. Until Settle has enabled it again, a read of "enabled" is stale.
fn distrust_if_restored(outcome: &mut Outcome) {
    let changed = last_change(outcome.ledger_of(Restored::NAME));
    let enabled = outcome.ledger_of(Enabled::NAME);
    if last_change(enabled) < changed {
        let previous = [true, false].map(|is_enabled| Fingerprint::of(&json!(is_enabled))).into();
        enabled.insert(String::new(), Item { changed, previous, ..Item::default() });
    }
}

/// Settle never handles key material. The KMS guide says that only the second algorithm can wrap an RSA private key.
fn how_to_import(live: &LiveKey) -> String {
    let is_rsa = live.metadata.key_spec.as_ref().is_some_and(|spec| spec.as_ref().starts_with("RSA"));
    let algorithm = if is_rsa { "RSA_AES_KEY_WRAP_SHA_256" } else { "RSAES_OAEP_SHA_256" };
    let material = if live.metadata.primary.is_some() { "its primary's key material" } else { "your key material" };
    let key = shell_words::join(["--region", &live.session.region, "--key-id", &live.id]);
    format!(
        "Run `aws kms get-parameters-for-import {key} --wrapping-algorithm {algorithm} --wrapping-key-spec RSA_4096`, \
         decode the public key and the token from base64, and wrap {material} with that key. Within 24 hours, run \
         `aws kms import-key-material {key} --encrypted-key-material fileb://wrapped.bin --import-token \
         fileb://token.bin --expiration-model KEY_MATERIAL_DOES_NOT_EXPIRE`."
    )
}

fn how_to_connect(live: &LiveKey) -> String {
    let store = live.metadata.custom_key_store_id.as_deref().unwrap_or("ID");
    let arguments = shell_words::join(["--region", &live.session.region, "--custom-key-store-id", store]);
    format!("Connect its custom key store with `aws kms connect-custom-key-store {arguments}`.")
}

pub struct Enabled;

impl Setting for Enabled {
    type Live = LiveKey;
    type Value = bool;

    const NAME: &str = "enabled";
    const READS: &[&str] = &["kms:DescribeKey"];
    const WRITES: &[&str] = &["kms:EnableKey", "kms:DisableKey"];
    const HAS_DEFAULT: bool = true;

    fn declared(live: &LiveKey) -> Option<bool> {
        live.spec.common.or_default(live.spec.enabled, true)
    }

    /// In some states KMS refuses to enable or disable the key, or does not show that it has.
    async fn resolve(live: &LiveKey, declared: &mut Option<bool>, outcome: &mut Outcome) -> Result<(), Problem> {
        if *declared == Some(true) {
            distrust_if_restored(outcome);
        }
        let unusable = |state: &str, advice: String, outcome: &mut Outcome| {
            let cause = format!("the key is {state}, and cannot be used.");
            if *declared == Some(true) {
                return Err(Problem::new(Self::NAME, Reason::WaitingForResource, cause).advise(Advice::outside(advice)));
            }
            outcome.add_warning(Self::NAME, format!("{cause} {advice}"));
            Ok(())
        };
        match (&live.metadata.state, *declared) {
            (KeyState::PendingImport, _) => unusable("PendingImport", how_to_import(live), outcome),
            (KeyState::Unavailable, _) => unusable("Unavailable", how_to_connect(live), outcome),
            // An adopted key whose deletion is held would otherwise be restored, and stay disabled, without a word.
            (KeyState::Disabled | KeyState::PendingDeletion, None) if live.request.object.deleted.is_some() => {
                unusable("disabled", "Restoring a key does not enable it: set enabled: true.".into(), outcome)
            }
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
            &[Restored::NAME, ROTATION, GRANTS]
        } else {
            RESTORED
        }
    }

    /// Only the tags come after disabling, so rotation and grants get one more try even if the key no longer waits for them.
    fn follows(live: &LiveKey) -> &'static [&'static str] {
        let others = &[statements::SETTING, ROTATION, DESCRIPTION, GRANTS, ALIASES];
        if live.spec.enabled == Some(false) { others } else { &[] }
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
