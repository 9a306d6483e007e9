//! The policy setting of buckets and keys, to which several objects contribute.

use std::{collections::BTreeMap, sync::Arc};

use async_trait::async_trait;
use serde_json::Value;

use super::offers::{Contributions, report_undeclared};
use crate::{
    api::{
        Reason,
        ledger::{Statements, Verdict},
    },
    aws::{AwsError, ErrorKind},
    plan::{Change, Intent, Items, Label, Plannable, Problem, Refusals, SettingPlan, Want},
    policy::{
        Document,
        compose::{self, Composition, Part},
        grants, statement,
    },
    reconcile::{Imported, Journal, Outcome, Permissions},
    setting::{Build, ErasedSetting},
};

/// The source that stands for the policy in the object's own spec.
pub const OWN_POLICY: &str = "spec";

/// The key of the item that holds the policy's `Id`, which a merge keeps. No statement has an empty key.
const ID: &str = "";

/// What differs between the policies of two kinds.
pub trait PolicyStore: Send + Sync + 'static {
    type Live: Send + Sync;

    const PERMISSIONS: Permissions;
    /// Whether statements that nobody declares are worth reporting. A key's default policy is not.
    const REPORTS_UNDECLARED: bool;

    fn contributions(live: &Self::Live, outcome: &mut Outcome) -> impl Future<Output = Contributions> + Send;

    /// The settings that must be confirmed first, given whether a new statement may make the policy public.
    fn needs(live: &Self::Live, may_go_public: bool) -> &'static [&'static str];

    fn get(live: &Self::Live) -> impl Future<Output = Result<Option<String>, AwsError>> + Send;

    /// `None` removes the policy.
    fn put(live: &Self::Live, policy: Option<String>) -> impl Future<Output = Result<(), AwsError>> + Send;
}

pub struct Policy<S: PolicyStore> {
    live: Arc<S::Live>,
    composition: Composition,
    /// Some object has yet to publish its statements, which would look undeclared.
    is_incomplete: bool,
}

impl<S: PolicyStore> Build for Policy<S> {
    type Live = S::Live;

    const PERMISSIONS: Permissions = S::PERMISSIONS;

    async fn build(live: Arc<S::Live>, outcome: &mut Outcome) -> (Self, Intent) {
        let (Contributions { list, is_incomplete }, now) = (S::contributions(&live, outcome).await, outcome.now());
        let composition = Composition::new(list, &mut outcome.status.ledger.sources, now);
        let left = composition.left_alone.iter().map(|(key, content)| (key.clone(), Want::Leave(content.clone())));
        let want = |(key, statement): (String, Option<Value>)| (key, statement.map_or(Want::Removed, Want::Value));
        let wants: BTreeMap<_, _> = left.chain(composition.wanted().into_iter().map(want)).collect();
        let is_declared = !wants.is_empty() || !composition.parts.is_empty();
        (
            Self { live, composition, is_incomplete },
            if is_declared { Intent::Declared(wants) } else { Intent::Undeclared },
        )
    }
}

impl<S: PolicyStore> Policy<S> {
    async fn put(&self, statements: Statements, read_id: Option<&str>) -> Result<(), AwsError> {
        let declared_id = self.composition.parts.iter().find_map(|part| part.offer.id.clone());
        let document = Document { id: declared_id.or(read_id.map(str::to_owned)), statements };
        S::put(&self.live, (!document.statements.is_empty()).then(|| document.to_json())).await
    }

    /// Whether an item is this part's concern: its own, or evicted for its sake.
    fn falls_on(&self, part: &Part, key: &str) -> bool {
        part.known.claimed.contains(key)
            || part.exclusive && !self.composition.parts.iter().any(|other| other.known.claimed.contains(key))
    }

    fn problem_of(&self, part: &Part, plan: &SettingPlan<'_>) -> Option<Problem> {
        let clash = part.clash.as_ref().map(|clash| Problem::new(self.name(), Reason::NameTaken, clash));
        let message = "undeclared statements are removed once every other BucketPolicy of the bucket has resolved its \
                       references, since they may be its own.";
        let waiting =
            (part.exclusive && self.is_incomplete).then(|| Problem::new(self.name(), Reason::Applying, message));
        clash.or_else(|| plan.failure.clone()).or_else(|| plan.problem(|key| self.falls_on(part, key))).or(waiting)
    }
}

fn document(mut items: Items) -> Document {
    let id = items.remove(ID).and_then(|id| id.as_str().map(str::to_owned));
    Document { id, statements: items }
}

/// Whether a refusal may be about what the policy says.
fn is_about_content(error: &AwsError) -> bool {
    matches!(error.kind, ErrorKind::Invalid | ErrorKind::Rejected | ErrorKind::Denied)
}

impl<S: PolicyStore> Plannable for Policy<S> {
    fn name(&self) -> &'static str {
        "policy"
    }

    /// Only a source's own word removes its statements.
    fn reset(&self, _key: &str) -> Want {
        Want::Leave(None)
    }

    fn evicts(&self, key: &str, statement: &Value) -> bool {
        let is_exclusive = self.composition.is_exclusive() && !self.is_incomplete;
        key != ID
            && self.composition.is_undeclared(key, statement)
            && (is_exclusive || self.composition.shadows(statement))
    }

    fn canonical(&self, statement: &Value) -> Value {
        statement::canonical(statement)
    }

    fn needs(&self) -> &[&'static str] {
        let mut untried =
            self.composition.parts.iter().filter(|part| part.is_untried()).flat_map(|part| part.next.values());
        S::needs(&self.live, untried.any(statement::allows_everyone))
    }

    fn label(&self, key: &str) -> Label {
        Label::Statement(key.to_owned())
    }

    fn warning(&self, _: &str, before: &Value, after: &Value) -> Option<&'static str> {
        if statement::allows_everyone(after) && after["Condition"].is_null() {
            Some("opens access to everyone")
        } else if after["Effect"] == "Allow" && !grants::is_grant(after) {
            Some("opens access")
        } else if before["Effect"] == "Deny" {
            Some("lifts or changes a Deny, which may open access")
        } else {
            let is_for_logs =
                before["Principal"].to_string().contains("cloudtrail.amazonaws.com") || grants::is_grant(before);
            (is_for_logs && after.is_null()).then_some("stops logging, unless another statement allows it")
        }
    }
}

#[async_trait]
impl<S: PolicyStore> ErasedSetting for Policy<S> {
    async fn read(&self) -> Result<Items, AwsError> {
        let stored = S::get(&self.live).await?.map(|text| Document::stored(&text)).transpose();
        let document = stored
            .map_err(|cause| AwsError::new(ErrorKind::Rejected, format!("the policy in AWS cannot be read: {cause}.")))?
            .unwrap_or_default();
        let mut items = document.statements;
        items.extend(document.id.map(|id| (ID.to_owned(), id.into())));
        Ok(items)
    }

    /// When AWS refuses the whole, writes as much of it as AWS takes, and blames the rest.
    async fn write(&self, change: &Change, _: &Journal) -> Result<Refusals, AwsError> {
        let Document { id, statements: seen } = document(change.seen.clone());
        let goal = document(change.goal.clone()).statements;
        let refusal = match self.put(goal.clone(), id.as_deref()).await {
            Err(error) if is_about_content(&error) => error,
            result => return result.map(|()| Refusals::new()),
        };
        let suspects = self.composition.suspects(&seen);
        let mut tried = vec![goal.clone()];
        // What AWS said about a suspect when it was tried alone.
        let mut blamed = Refusals::new();
        let refuse = |blamed: &Refusals, key: &String, otherwise: &AwsError| {
            (key.clone(), blamed.get(key).unwrap_or(otherwise).clone())
        };
        for left_out in compose::fallbacks(&suspects) {
            let policy = self.composition.without(&left_out, &goal, &seen);
            let (written, unwritten): (Vec<_>, Vec<_>) =
                change.due.iter().partition(|key| policy.get(*key) == goal.get(*key));
            let mut last_good = left_out.iter().flat_map(|part| &part.known.claimed);
            let restores_some =
                last_good.any(|key| policy.contains_key(key) && compose::differ_in(key, &policy, &seen));
            if tried.contains(&policy) || written.is_empty() && !restores_some {
                continue;
            }
            match self.put(policy.clone(), id.as_deref()).await {
                Err(error) if !is_about_content(&error) => return Err(error),
                Err(error) => {
                    if left_out.len() + 1 == suspects.len() {
                        blamed.extend(written.into_iter().map(|key| (key.clone(), error.clone())));
                    }
                    tried.push(policy);
                }
                Ok(()) => {
                    let message = "AWS refused several objects' statements together, so they are tried apart.";
                    let untried = AwsError::new(ErrorKind::Conflict, message);
                    let otherwise = if left_out.len() == 1 { &refusal } else { &untried };
                    return Ok(unwritten.into_iter().map(|key| refuse(&blamed, key, otherwise)).collect());
                }
            }
        }
        Ok(change.due.iter().map(|key| refuse(&blamed, key, &refusal)).collect())
    }

    /// Grants are left out: their Sids are reserved, and Settle keeps them undeclared.
    fn import(&self, seen: Items, into: &mut Imported) {
        let mut document = document(seen);
        document.statements.retain(|_, statement| !grants::is_grant(statement));
        if !document.statements.is_empty() {
            let policy = document.to_json().replace("$(", "$$(");
            into.fields.extend(serde_json::from_str(&policy).map(|policy| (self.name().to_owned(), policy)));
        }
    }

    fn is_own(&self) -> bool {
        self.composition.parts.iter().any(|part| part.source == OWN_POLICY)
    }

    fn report(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        let is_unclaimed = |key: &str| !self.composition.parts.iter().any(|part| self.falls_on(part, key));
        let own = self.composition.parts.iter().find(|part| part.source == OWN_POLICY);
        outcome.report_plan(plan, |key| is_unclaimed(key) || own.is_some_and(|own| self.falls_on(own, key)));

        let reader = outcome.reader;
        for part in &self.composition.parts {
            let problem = self.problem_of(part, plan);
            problem.iter().for_each(|problem| outcome.retry_for_problem(problem));
            let source = outcome.status.ledger.sources.entry(part.source.clone()).or_default();
            let earlier = source.verdict.as_ref().filter(|verdict| verdict.offer == part.offer.published);
            let earlier = earlier.map(|verdict| verdict.reason);
            match &plan.failure {
                Some(failure) if failure.is_recheck && earlier == Some(Reason::Settled) => continue,
                Some(failure) if failure.is_flicker && earlier.is_some_and(|reason| reason != Reason::Settled) => {
                    continue;
                }
                Some(_) => {}
                None => {
                    if part.known.claimed.iter().all(|key| plan.is_accepted(key)) {
                        (source.good, source.exclusive) = (Some(part.next.clone()), part.exclusive);
                    }
                    source.claimed.retain(|key| part.next.contains_key(key) || !plan.is_confirmed(key));
                }
            }
            let (reason, message, since) = problem.map_or((Reason::Settled, String::new(), None), |problem| {
                (problem.reason, problem.text(reader), problem.since)
            });
            source.verdict = Some(Verdict { offer: part.offer.published, reason, message, since });
        }

        if S::REPORTS_UNDECLARED && plan.failure.is_none() {
            let mut undeclared = document(plan.seen.clone()).statements;
            let is_known = !self.is_incomplete && !self.composition.parts.is_empty();
            undeclared.retain(|key, statement| {
                is_known && !plan.has_goal(key) && self.composition.is_undeclared(key, statement)
            });
            report_undeclared(outcome, undeclared.into_keys().collect());
        }
    }
}
