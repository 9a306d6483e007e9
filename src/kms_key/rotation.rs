use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::{Key, kms::explain, state::RESTORED};
use crate::{
    aws::{Fault, call},
    engine::{Defaults, Problem, Simple},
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

impl Simple for Rotation {
    type Target = Key;
    type Value = Schedule;

    const NAME: &str = "rotation";
    const READS: &[&str] = &["kms:GetKeyRotationStatus"];
    const WRITES: &[&str] = &["kms:EnableKeyRotation", "kms:DisableKeyRotation"];
    const FIELDS: &[&str] = &["enableKeyRotation", "rotationPeriodInDays"];
    const DEFAULTS: Defaults = &[("rotationPeriodInDays", "365")];
    const NEEDS: &[&str] = RESTORED;

    fn declared(at: &Key) -> Result<Option<Schedule>, Problem> {
        // On a key that cannot rotate, even reading the status may be refused.
        match (at.spec.enable_key_rotation, at.facts.lock().can_rotate) {
            (Some(true), false) => Err(Problem::invalid(
                Self::NAME,
                "only symmetric encryption keys whose material KMS made can rotate; remove enableKeyRotation",
            )),
            (Some(is_enabled), true) => Ok(Some(Schedule::new(is_enabled, at.spec.rotation_period_in_days))),
            _ => Ok(None),
        }
    }

    fn reset() -> Option<Schedule> {
        None
    }

    fn applies(at: &Key) -> bool {
        at.facts.lock().can_rotate
    }

    async fn read(at: &Key) -> Result<Schedule, Fault> {
        let status = call!(at.session, kms.get_key_rotation_status().key_id(at.id())).map_err(explain)?;
        Ok(Schedule::new(status.key_rotation_enabled, status.rotation_period_in_days))
    }

    async fn write(at: &Key, goal: Schedule, _: &BTreeSet<String>) -> Result<(), Fault> {
        let result = match goal.rotation_period_in_days {
            Some(days) => {
                call!(at.session, kms.enable_key_rotation().key_id(at.id()).rotation_period_in_days(days)).map(drop)
            }
            None => call!(at.session, kms.disable_key_rotation().key_id(at.id())).map(drop),
        };
        result.map_err(|fault| match fault.code.as_str() {
            "DisabledException" if at.spec.enabled != Some(true) => fault.explained(
                "Settle never enables a key just to change its rotation: set enabled: true until that is done.",
            ),
            _ => explain(fault),
        })
    }
}
