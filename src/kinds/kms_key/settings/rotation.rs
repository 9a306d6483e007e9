use serde::{Deserialize, Serialize};

use super::state::{Enabled, RESTORED, Restored};
use crate::{
    aws::{Advice, AwsError, ErrorKind, call},
    kinds::kms_key::LiveKey,
    plan::Problem,
    reconcile::Outcome,
    setting::{Defaults, Setting},
};

const DEFAULT_PERIOD_DAYS: i32 = 365;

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
            rotation_period_in_days: is_enabled.then_some(period.unwrap_or(DEFAULT_PERIOD_DAYS)),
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
    fn declared(at: &LiveKey) -> Option<Schedule> {
        let is_enabled = at.spec.enable_key_rotation.filter(|_| at.metadata.can_rotate)?;
        Some(Schedule::new(is_enabled, at.spec.rotation_period_in_days))
    }

    async fn resolve(at: &LiveKey, _: &mut Option<Schedule>, _: &mut Outcome) -> Result<(), Problem> {
        if at.spec.enable_key_rotation == Some(true) && !at.metadata.can_rotate {
            let cause = "only symmetric encryption keys whose material KMS made can rotate; remove enableKeyRotation";
            return Err(Problem::invalid(Self::NAME, cause));
        }
        Ok(())
    }

    fn reset() -> Option<Schedule> {
        None
    }

    /// KMS changes it only while the key is enabled.
    fn needs(at: &LiveKey) -> &'static [&'static str] {
        if at.spec.enabled == Some(false) { RESTORED } else { &[Restored::NAME, Enabled::NAME] }
    }

    /// A replica shows the rotation of its primary.
    fn applies(at: &LiveKey) -> bool {
        at.metadata.can_rotate && at.metadata.primary.is_none()
    }

    async fn read(at: &LiveKey) -> Result<Schedule, AwsError> {
        let status = call!(at.session, kms.get_key_rotation_status().key_id(&at.id))?;
        Ok(Schedule::new(status.key_rotation_enabled, status.rotation_period_in_days))
    }

    async fn write(at: &LiveKey, goal: Schedule) -> Result<(), AwsError> {
        // A change to the primary takes a while to show here, so this may yet pass.
        if let Some(primary) = at.metadata.primary.clone() {
            let error =
                AwsError::new(ErrorKind::Rejected, format!("the key is a replica, and rotates as {primary} does."));
            return Err(error.advise(Advice::spec("Set the rotation on that key, and remove enableKeyRotation here.")));
        }
        let result = match goal.rotation_period_in_days {
            Some(days) => {
                call!(at.session, kms.enable_key_rotation().key_id(&at.id).rotation_period_in_days(days)).map(drop)
            }
            None => call!(at.session, kms.disable_key_rotation().key_id(&at.id)).map(drop),
        };
        let will_be_enabled = at.spec.common.or_default(at.spec.enabled, true) == Some(true);
        let advice = "Settle never enables a key just to change its rotation: set enabled: true until that is done.";
        result.map_err(
            |error| if will_be_enabled { error } else { error.advise_on("DisabledException", Advice::spec(advice)) },
        )
    }
}
