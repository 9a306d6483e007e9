//! Checks the Denies of a bucket's policy against the identity that manages the bucket.

use super::{SETTING, expand::Target};
use crate::{
    api::ledger::Statements,
    aws::ErrorKind,
    plan::{Problem, Reader},
    policy::{
        evaluate::Answer,
        lockout::{Caller, locks_out, way_back},
    },
    reconcile::Outcome,
};

/// A Deny that locks Settle out of the bucket, or may.
pub struct Lockout {
    pub key: String,
    pub is_certain: bool,
    /// How to exempt Settle, in a sentence.
    pub exemption: String,
}

impl Lockout {
    pub fn refusal(&self) -> Problem {
        Problem::invalid(
            SETTING,
            format!("the statement {:?} would lock Settle out of the bucket, so it is not written", self.key),
        )
    }

    pub fn warning(&self, target: Target) -> String {
        let (Self { key, exemption, .. }, verb) = (self, if self.is_certain { "locks" } else { "may lock" });
        format!(
            "the statement {key:?} {verb} Settle out of the bucket. {exemption} {}",
            way_back(target.place.resource)
        )
    }
}

/// The statements that may lock out somebody in the bucket's account. Most are harmless whoever calls, and need no session.
pub fn suspects(statements: &Statements, target: Target) -> Statements {
    let (anybody, arn) = (Caller { account: target.place.account, ..Caller::default() }, target.bucket_arn());
    let suspects = statements.iter().filter(|(_, statement)| locks_out(statement, &arn, anybody) != Answer::No);
    suspects.map(|(key, statement)| (key.clone(), statement.clone())).collect()
}

pub async fn find(suspects: &Statements, target: Target<'_>, outcome: &mut Outcome) -> Result<Vec<Lockout>, Problem> {
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let (was_ready, arn) = (outcome.was_ready(), target.bucket_arn());
    let session = target.session().await.map_err(|problem| problem.on_recheck(was_ready))?;
    // `settle plan` has credentials of its own, which say nothing about the controller's.
    let is_known = outcome.reader == Reader::Status || target.owner.common.account_ref.is_some();
    let mut caller =
        Caller { account: target.place.account, arn: session.caller().filter(|_| is_known), organization: None };
    if suspects
        .values()
        .any(|statement| statement["Condition"].to_string().to_lowercase().contains("aws:principalorgid"))
    {
        match session.organization().await {
            Ok(organization) => caller.organization = Some(&organization.id),
            // Not knowing for a moment must not let a certain lockout through as a possible one.
            Err(error) if matches!(error.kind, ErrorKind::Throttled | ErrorKind::Unavailable) => {
                return Err(Problem::from_error(SETTING, &error).on_recheck(was_ready));
            }
            Err(_) => {}
        }
    }
    let answers = suspects.iter().map(|(key, statement)| (key, locks_out(statement, &arn, caller)));
    let lockout = |(key, answer): (&String, _)| Lockout {
        key: key.clone(),
        is_certain: answer == Answer::Yes,
        exemption: caller.exemption(),
    };
    Ok(answers.filter(|(_, answer)| *answer != Answer::No).map(lockout).collect())
}
