use serde::{Deserialize, Serialize};

use super::state::while_enabled;
use crate::{
    api::{kms_key::DEFAULT_ROTATION_DAYS, ledger::Phase},
    aws::call,
    kinds::kms_key::{LiveKey, api::KeyState},
    setting::prelude::*,
};

pub struct Rotation;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    enable_key_rotation: bool,
    rotation_period_in_days: Option<i32>,
}

impl Schedule {
    fn new(is_enabled: bool, period: Option<i32>) -> Self {
        Self {
            enable_key_rotation: is_enabled,
            rotation_period_in_days: is_enabled.then_some(period.unwrap_or(DEFAULT_ROTATION_DAYS)),
        }
    }
}

impl Setting for Rotation {
    type Live = LiveKey;
    type Value = Schedule;

    const NAME: &str = super::state::ROTATION;
    const READS: &[&str] = &["kms:GetKeyRotationStatus"];
    const WRITES: &[&str] = &["kms:EnableKeyRotation", "kms:DisableKeyRotation"];
    const FIELDS: &[&str] = &["enableKeyRotation", "rotationPeriodInDays"];
    const DEFAULTS: Defaults = &[("rotationPeriodInDays", "365")];

    /// On a key that cannot rotate, even reading the status may be refused.
    fn declared(live: &LiveKey) -> Option<Schedule> {
        let is_enabled = live.spec.enable_key_rotation.filter(|_| live.metadata.can_rotate)?;
        Some(Schedule::new(is_enabled, live.spec.rotation_period_in_days))
    }

    async fn resolve(live: &LiveKey, declared: &mut Option<Schedule>, outcome: &mut Outcome) -> Result<(), Problem> {
        if let Some(choice) = live.request.inherited(Self::NAME) {
            let stays_disabled = live.spec.enabled == Some(false) && live.metadata.state == KeyState::Disabled;
            let is_too_late = stays_disabled && !outcome.items(Self::NAME).any(|item| item.phase == Phase::Confirmed);
            if !Self::applies(live) || is_too_late && !choice.is_enforced {
                *declared = None;
                outcome.leave_inherited(Self::NAME);
            }
            if declared.is_none() && !choice.is_enforced && live.metadata.primary.is_none() {
                outcome.warn_of_skipped_default(Self::NAME, &choice.baseline, "KMS takes no rotation for this key");
            }
            return Ok(());
        }
        if live.spec.enable_key_rotation == Some(true) && !live.metadata.can_rotate {
            let cause = "only symmetric encryption keys whose material KMS made can rotate; remove enableKeyRotation";
            return Err(Problem::invalid(Self::NAME, cause));
        }
        Ok(())
    }

    fn reset() -> Option<Schedule> {
        None
    }

    fn needs(live: &LiveKey) -> &'static [&'static str] {
        while_enabled(live)
    }

    /// A replica shows the rotation of its primary.
    fn applies(live: &LiveKey) -> bool {
        live.metadata.can_rotate && live.metadata.primary.is_none()
    }

    async fn read(live: &LiveKey) -> Result<Schedule, AwsError> {
        let status = call!(live.session, kms.get_key_rotation_status().key_id(&live.id))?;
        Ok(Schedule::new(status.key_rotation_enabled, status.rotation_period_in_days))
    }

    async fn write(live: &LiveKey, goal: Schedule) -> Result<(), AwsError> {
        // A change to the primary takes a while to show here, so this may yet pass.
        if let Some(primary) = live.metadata.primary.clone() {
            let error =
                AwsError::new(ErrorKind::Rejected, format!("the key is a replica, and rotates as {primary} does."));
            return Err(error.advise(Advice::spec(
                "Remove enableKeyRotation here, and set it on an object for that key which names no primary.",
            )));
        }
        let result = match goal.rotation_period_in_days {
            Some(days) => {
                call!(live.session, kms.enable_key_rotation().key_id(&live.id).rotation_period_in_days(days)).map(drop)
            }
            None => call!(live.session, kms.disable_key_rotation().key_id(&live.id)).map(drop),
        };
        let will_be_enabled = live.spec.common.or_default(live.spec.enabled, true) == Some(true);
        let advice = "Settle never enables a key just to change its rotation: set enabled: true until that is done.";
        let explain = |error: AwsError| error.advise_on("DisabledException", Advice::spec(advice));
        if will_be_enabled { result } else { result.map_err(explain) }
    }
}
