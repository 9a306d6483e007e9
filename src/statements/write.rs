//! Writes as much of a joint policy as AWS takes, and finds out whose statements it refuses.
//!
//! AWS does not say which statement it objects to. Each write here adds parts to the last policy that it accepted,
//! and a refused group is halved, so k bad parts among n cost about 2k·log(n/k) writes.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{PolicyStore, SETTING};
use crate::{
    api::{
        Fingerprint,
        ledger::{Item, Statements},
    },
    aws::{Advice, AwsError, ErrorKind},
    plan::{Change, Refusals, Unanswered},
    policy::{
        Document,
        compose::{Composition, Part, differ_in},
        principals, stand_in, statement,
    },
    reconcile::Outcome,
};

/// Bounds one reconcile, and so how long a revocation waits behind a search. The next reconcile goes on.
const MAX_WRITES: usize = 16;
/// How many parts that AWS has refused before are tried again in one reconcile.
const MAX_RETRIES: usize = 4;

pub struct Writer<'a, S: PolicyStore> {
    live: &'a S::Live,
    composition: &'a Composition,
    change: &'a Change,
    outcome: &'a mut Outcome,
    id: Option<String>,
    seen: Statements,
    goal: Statements,
    /// The parts that AWS has yet to accept. They stay as it last accepted them.
    left_out: Vec<&'a Part>,
    /// The last policy that AWS accepted in this reconcile.
    accepted: Option<Statements>,
    /// Why each source is left out, where that is known.
    blamed: BTreeMap<&'a str, AwsError>,
    writes: usize,
}

/// `None` if AWS has accepted the policy, else its refusal over what the policy says. Any other error ends the search.
type Refused = Option<AwsError>;

pub fn does_not_fit<S: PolicyStore>(live: &S::Live) -> AwsError {
    let (arn, limit) = (S::arn(live), S::LIMIT.bytes);
    let message = format!(
        "the policy of {arn} is full: with these statements it exceeds the maximum allowed size of {limit} bytes."
    );
    let advice =
        "Shorten them, or remove others. The preset AcceptAccessLogs stands in for every grant of access logs.";
    AwsError::new(ErrorKind::Invalid, message).advise(Advice::spec(advice))
}

fn is_about_principal(error: &AwsError) -> bool {
    error.message.to_lowercase().contains("invalid principal")
}

fn is_one_of(part: &Part, group: &[&Part]) -> bool {
    group.iter().any(|other| other.source == part.source)
}

impl<'a, S: PolicyStore> Writer<'a, S> {
    pub fn new(live: &'a S::Live, composition: &'a Composition, change: &'a Change, outcome: &'a mut Outcome) -> Self {
        let (mut read, goal) = (Document::from_items(change.seen.clone()), Document::from_items(change.goal.clone()));
        // What was read is kept beside an offer that AWS refuses, which must not bring back a revoked statement.
        let (now, window) = (outcome.now(), outcome.window);
        read.statements.retain(|key, statement| {
            let is_revoked =
                |item: &Item| item.may_show_removed(Fingerprint::of(&statement::canonical(statement)), now, window);
            !outcome.item(SETTING, key).is_some_and(is_revoked)
        });
        let is_held = |part: &Part| part.known.claimed.iter().any(|key| change.held.contains(key));
        let left_out =
            composition.parts.iter().filter(|part| part.is_suspect(&read.statements) || is_held(part)).collect();
        let id = composition.parts.iter().find_map(|part| part.id.clone()).or(read.id);
        let (seen, goal, blamed) = (read.statements, goal.statements, BTreeMap::new());
        Self { live, composition, change, outcome, id, seen, goal, left_out, accepted: None, blamed, writes: 0 }
    }

    /// Returns why each item that was due has not been written.
    pub async fn write(mut self) -> Refusals {
        let interruption = self.search().await.err();
        let unwritten = self
            .change
            .due
            .iter()
            .filter(|key| self.accepted.as_ref().is_none_or(|policy| differ_in(key, policy, &self.goal)));
        unwritten.map(|key| (key.clone(), self.cause(key, interruption.as_ref()))).collect()
    }

    fn cause(&self, key: &str, interruption: Option<&AwsError>) -> AwsError {
        let concerned = self.left_out.iter().filter(|part| self.composition.falls_on(part, key));
        let blamed = concerned.filter_map(|part| self.blamed.get(part.source.as_str())).next();
        let deleted = &self.outcome.retry_state.policy.deleted;
        let deleted = self.goal.get(key).into_iter().flat_map(principals::unique_ids).find(|id| deleted.contains(*id));
        match (interruption, blamed, deleted) {
            // The ledger must know of a write that may yet land.
            (Some(error), ..) if error.unclear => error.clone(),
            (_, Some(error), _) | (Some(error), ..) => error.clone(),
            (.., Some(id)) => AwsError::new(ErrorKind::Rejected, format!("{id} is a role or user that was deleted."))
                .advise(Advice::spec("Remove it from the statement.")),
            _ => AwsError::new(
                ErrorKind::Conflict,
                "AWS refused several objects' statements together, so they are tried apart.",
            ),
        }
    }

    async fn search(&mut self) -> Result<(), AwsError> {
        let (mut untried, mut retries) = (Vec::new(), Vec::new());
        for part in self.left_out.clone() {
            if part.known.claimed.iter().any(|key| self.change.held.contains(key)) {
                continue;
            }
            match self.outcome.retry_state.policy.refusal(&part.source) {
                Some(refusal) => {
                    self.blamed.insert(&part.source, refusal.error.clone());
                    retries.push((refusal.retry_at, part));
                }
                None => untried.push(part),
            }
        }

        // This is usually the only write: every changed part at once.
        if self.is_worth_writing(&self.policy_with(&untried))
            && let Some(error) = self.try_write_with(&untried).await?
        {
            self.write_without_suspects(&untried, &error).await?;
            self.halve(untried, error).await?;
        }

        retries.sort_by_key(|(retry_at, _)| *retry_at);
        for (position, (retry_at, part)) in retries.into_iter().enumerate() {
            if self.outcome.now() < retry_at || position >= MAX_RETRIES {
                self.outcome.requeue_at(retry_at);
            } else if self.is_worth_writing(&self.policy_with(&[part]))
                && let Some(error) = self.try_write_with(&[part]).await?
            {
                self.blame(part, error);
            }
        }
        Ok(())
    }

    /// After a refusal, writes the policy with none of the suspects. That puts every revocation in force, and shows
    /// that the suspects are the cause.
    async fn write_without_suspects(&mut self, suspects: &[&'a Part], refusal: &AwsError) -> Result<(), AwsError> {
        let rest = self.policy_with(&[]);
        if is_about_principal(refusal)
            && let Some(id) = rest.values().flat_map(principals::unique_ids).next()
        {
            return Err(self.wait_until_id_counts_as_deleted(id, refusal));
        }
        let is_doubtful = suspects.len() > 1 && !rest.is_empty();
        let mut refused = match suspects {
            [] => Some(refusal.clone()),
            _ if is_doubtful || self.is_worth_writing(&rest) => self.try_write_with(&[]).await?,
            _ => None,
        };
        if refused.as_ref().is_some_and(is_about_principal) && self.give_up_restoring(&rest) {
            // The next reconcile has the new remnants.
            self.outcome.requeue_at(self.outcome.now());
            refused =
                refused.map(|error| error.advise(Advice::Controller("Settle tries it without deleted principals.")));
        }
        refused.map_or(Ok(()), Err)
    }

    /// The policy has an id that may still be a new role's, and nothing can be written with it or without it.
    fn wait_until_id_counts_as_deleted(&mut self, id: &str, refusal: &AwsError) -> AwsError {
        let (now, window) = (self.outcome.now(), self.outcome.window);
        self.outcome.requeue_at(self.outcome.retry_state.policy.certain_at(id, now, window));
        for part in self.left_out.clone() {
            let read = part.next.keys().filter_map(|key| self.seen.get(key));
            if read.flat_map(principals::unique_ids).next().is_some() {
                self.blamed.insert(&part.source, self.name_principals(part, refusal.clone()));
            }
        }
        let message = format!("{refusal} The policy has the id {id}, which is how AWS shows a deleted role or user.");
        AwsError { message, ..refusal.clone() }
            .advise(Advice::Controller("Settle leaves it out after a tenth of the propagation window; nothing to do."))
    }

    /// A good statement that AWS no longer has cannot be put back if its role was deleted meanwhile, and no read will
    /// ever show that. It is then left as it is in AWS. Returns whether there was such a statement.
    fn give_up_restoring(&mut self, rest: &Statements) -> bool {
        let mut is_any_given_up = false;
        for part in &self.left_out {
            for key in part.known.claimed.iter().filter(|key| differ_in(key, rest, &self.seen)) {
                if !self.may_be_stale(key) && rest.get(key).is_some_and(principals::names_role_or_user) {
                    let remnants =
                        &mut self.outcome.status.ledger.sources.entry(part.source.clone()).or_default().remnants;
                    remnants.insert(key.clone(), self.seen.get(key).cloned().unwrap_or_default());
                    is_any_given_up = true;
                }
            }
        }
        is_any_given_up
    }

    /// AWS has refused these parts together.
    async fn halve(&mut self, group: Vec<&'a Part>, refusal: AwsError) -> Result<(), AwsError> {
        let mut groups = vec![(group, Some(refusal))];
        while let Some((mut group, refused)) = groups.pop() {
            match (&group[..], refused) {
                ([], _) => {}
                ([part], Some(error)) => self.blame(part, error),
                _ if self.writes >= MAX_WRITES => self.outcome.requeue_at(self.outcome.now()),
                (_, None) => groups.extend(self.try_write_with(&group).await?.map(|error| (group, Some(error)))),
                (_, Some(error)) => {
                    let second = group.split_off(group.len() / 2);
                    match self.try_write_with(&group).await? {
                        // With the second half, it would be the very policy that was refused.
                        None => groups.push((second, Some(error))),
                        Some(error) => groups.extend([(second, None), (group, Some(error))]),
                    }
                }
            }
        }
        Ok(())
    }

    fn blame(&mut self, part: &'a Part, error: AwsError) {
        let (error, now, window) = (self.name_principals(part, error), self.outcome.now(), self.outcome.window);
        // An error with no code is Settle's own check of the size, which costs nothing to repeat.
        if !error.code.is_empty() {
            self.outcome.retry_state.policy.note_refusal(&part.source, part.published, error.clone(), now, window);
        }
        self.blamed.insert(&part.source, error);
    }

    /// AWS does not say which principal is invalid. It is none of those that it has in the policy.
    fn name_principals(&self, part: &Part, mut error: AwsError) -> AwsError {
        let valid: BTreeSet<_> = self.seen.values().flat_map(principals::named).collect();
        let doubtful =
            part.next.values().flat_map(principals::named).filter(|name| !valid.contains(name) && *name != "*");
        let doubtful = Vec::from_iter(BTreeSet::from_iter(doubtful));
        if is_about_principal(&error) && !doubtful.is_empty() {
            error.message += &format!(" A principal is misspelt, deleted or too new: {}.", doubtful.join(" or "));
        }
        error
    }

    /// Whether the statement was changed or removed so lately that the read may be older.
    fn may_be_stale(&self, key: &str) -> bool {
        self.outcome
            .item(SETTING, key)
            .is_some_and(|item| item.has_changed_lately(self.outcome.now(), self.outcome.window))
    }

    /// The last accepted policy, with these parts as they are offered.
    fn policy_with(&self, group: &[&Part]) -> Statements {
        let left_out: Vec<_> = self.left_out.iter().copied().filter(|part| !is_one_of(part, group)).collect();
        let mut policy = self.composition.without(&left_out, &self.goal, &self.seen);
        // Where there is room, the grants stay until the statement that stands in for them has read back.
        if policy.contains_key(stand_in::SID) && !S::LIMIT.admits(S::LIMIT.size_of_all(&policy)) {
            policy.retain(|key, _| !self.composition.replaceable.contains(key));
        }
        principals::trim_all(&policy, &self.outcome.retry_state.policy.deleted)
    }

    /// Whether the policy has an item that is due, or puts back a good statement that AWS has lost.
    fn is_worth_writing(&self, policy: &Statements) -> bool {
        let is_unwritten = |key: &&String| self.accepted.as_ref().is_none_or(|last| differ_in(key, last, policy));
        let current = self
            .accepted
            .clone()
            .unwrap_or_else(|| principals::trim_all(&self.seen, &self.outcome.retry_state.policy.deleted));
        let mut due = self.change.due.iter().filter(is_unwritten);
        due.any(|key| {
            !differ_in(key, policy, &self.goal) || policy.contains_key(key) && differ_in(key, policy, &current)
        })
    }

    /// Writes the policy with these parts added.
    async fn try_write_with(&mut self, group: &[&'a Part]) -> Result<Refused, AwsError> {
        let mut policy = self.policy_with(group);
        if !group.is_empty() && !S::LIMIT.admits(S::LIMIT.size_of_all(&policy)) {
            return Ok(Some(does_not_fit::<S>(self.live)));
        }
        let mut result = self.put(&policy).await;
        if result.as_ref().is_err_and(is_about_principal) && self.note_deleted() {
            let untrimmed = std::mem::replace(&mut policy, self.policy_with(group));
            if policy != untrimmed {
                result = self.put(&policy).await;
            }
        }
        match result {
            Ok(()) => {
                self.note_acceptance(group, policy);
                Ok(None)
            }
            Err(error) if self.is_blocked_by_another(group, &error) => {
                self.outcome.retry_state.policy.is_blocked = true;
                self.outcome.requeue_at(self.outcome.now());
                Err(AwsError::new(ErrorKind::Conflict, "a public statement must leave the policy first."))
            }
            Err(error) if matches!(error.kind, ErrorKind::Invalid | ErrorKind::Rejected) => Ok(Some(error)),
            // A public access block has been reported to answer with no more than "Access Denied".
            Err(error) if error.kind == ErrorKind::Denied && group.iter().any(|part| part.may_go_public()) => {
                Ok(Some(error))
            }
            Err(error) => Err(error),
        }
    }

    async fn put(&mut self, policy: &Statements) -> Result<(), AwsError> {
        let fingerprint = Fingerprint::of(&json!(policy));
        self.check_nothing_else_may_land(fingerprint)?;
        self.writes += 1;
        let document = Document { id: self.id.clone(), statements: policy.clone() };
        let result = S::put(self.live, (!policy.is_empty()).then(|| document.to_json())).await;
        if result.as_ref().is_err_and(|error| error.unclear) {
            let lands_by = self.outcome.now() + self.outcome.window.tenth();
            self.outcome.retry_state.policy.unanswered = Some(Unanswered { policy: Some(fingerprint), lands_by });
        }
        result
    }

    /// The steps of a search are different policies for the same goal, and one that lands late would undo the next.
    fn check_nothing_else_may_land(&mut self, policy: Fingerprint) -> Result<(), AwsError> {
        let (now, unanswered) = (self.outcome.now(), self.outcome.retry_state.policy.unanswered);
        let Some(other) = unanswered.filter(|other| other.policy != Some(policy) && now < other.lands_by) else {
            return Ok(());
        };
        self.outcome.requeue_at(other.lands_by);
        let message = "an earlier write got no answer and may still land, so the next one follows shortly.";
        Err(AwsError::new(ErrorKind::Unavailable, message))
    }

    /// Whether a statement that is in force, and not one of this group, is why the public access block refuses.
    fn is_blocked_by_another(&self, group: &[&Part], error: &AwsError) -> bool {
        let mut good = self.composition.parts.iter().flat_map(|part| part.known.good.iter().flatten());
        S::is_blocked_as_declared(self.live, error)
            && !group.iter().any(|part| part.may_go_public())
            && good.any(|(_, statement)| statement::is_public(statement))
    }

    /// After a refusal over a principal, takes each id that has been read for long enough as a deleted principal's.
    fn note_deleted(&mut self) -> bool {
        let (now, window, history) = (self.outcome.now(), self.outcome.window, &mut self.outcome.retry_state.policy);
        let ids = self.seen.values().flat_map(principals::unique_ids);
        let certain: Vec<_> = ids.filter(|id| history.certain_at(id, now, window) <= now).map(str::to_owned).collect();
        let known = history.deleted.len();
        history.deleted.extend(certain);
        history.deleted.len() > known
    }

    fn note_acceptance(&mut self, group: &[&'a Part], policy: Statements) {
        self.left_out.retain(|part| !is_one_of(part, group));
        for part in self.composition.parts.iter().filter(|part| !is_one_of(part, &self.left_out)) {
            // The offer of a part that is held was not in this policy.
            if part.hold.is_none() {
                self.outcome.retry_state.policy.note_acceptance(&part.source);
            }
            let source = self.outcome.status.ledger.sources.entry(part.source.clone()).or_default();
            source.remnants.retain(|key, _| !part.next.contains_key(key));
        }
        let deleted = &self.outcome.retry_state.policy.deleted;
        let others = self.seen.iter().filter(|(key, _)| self.accepted.is_none() && !self.composition.is_claimed(key));
        for (key, statement) in others.filter(|(key, _)| self.goal.contains_key(*key)) {
            if let Some(id) = principals::unique_ids(statement).find(|id| deleted.contains(*id)) {
                let note = format!(
                    "left {id}, a role or user that was deleted, out of the statement {key:?}, since AWS takes no \
                     policy with it. Nobody's access has changed. The statement was: {statement}"
                );
                self.outcome.warn("DeletedPrincipal", note);
            }
        }
        self.accepted = Some(policy);
    }
}
