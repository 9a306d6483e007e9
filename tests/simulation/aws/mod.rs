//! AWS as a history of states, any recent one of which a read may return. It takes and gives the SDK's own types.

/// Answers with the first arm whose type the call's input has.
macro_rules! operations {
    ($call:expr, $($type:ident($input:pat) => $output:expr,)+) => {
        $(if let Some($input) = $call.input.downcast_ref::<$type>() {
            return Ok(Box::new($output));
        })+
    };
}

mod cloudtrail;
mod identity;
mod kms;
mod kms_grants;
pub mod policy;
mod s3;
mod state;

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use futures::future::BoxFuture;
use jiff::Timestamp;
use settle::aws::{AwsError, Backend, Call, ErrorKind, Output, Service};
use tokio::time::sleep;

pub use self::state::{ACCOUNT, FAR_REGION, OUTSIDER, REGION, Resource, State, id_and_region, in_region, key_arn};
use crate::world::{Shared, W, World, unless_crashed};

pub struct Aws {
    history: Vec<(Timestamp, Arc<State>)>,
    /// Calls that got no answer, each with the time at which it takes effect.
    late: Vec<(Timestamp, Call)>,
    /// The resources that a write is under way to.
    busy: BTreeSet<String>,
    /// When the write that is being checked takes effect. A late one is noticed only at the next call.
    pub landing: Option<Timestamp>,
    pub policies_sent: usize,
    pub writes_applied: usize,
}

impl Default for Aws {
    fn default() -> Self {
        let history = vec![(Timestamp::MIN, Arc::new(State::new()))];
        Self { history, late: Vec::new(), busy: BTreeSet::new(), landing: None, policies_sent: 0, writes_applied: 0 }
    }
}

impl Aws {
    pub fn truth(&self) -> &Arc<State> {
        &self.history.last().unwrap().1
    }

    /// Every state from the one in force at that time on.
    pub fn since(&self, time: Timestamp) -> impl Iterator<Item = &State> {
        let first = self.history.partition_point(|(since, _)| *since <= time) - 1;
        self.history[first..].iter().map(|(_, state)| state.as_ref())
    }

    pub fn forget_the_caller(&mut self) {
        self.busy.clear();
    }
}

/// Returns the state that the call leaves, which shares all that it did not change.
fn answer(state: &State, call: &Call) -> Result<(State, Output), AwsError> {
    let mut state = state.clone();
    let output = match call.service {
        Service::S3 => s3::answer(&mut state, call),
        Service::Kms => kms::answer(&mut state, call),
        Service::CloudTrail => cloudtrail::answer(&mut state, call),
        Service::Sqs => unreachable!("events come straight from the world"),
        Service::Sts | Service::Organizations => identity::answer(call),
    };
    Ok((state, output?))
}

fn refuse(call: &Call, status: u16, code: &str, text: &str) -> AwsError {
    AwsError::answered(&call.operation, status, code, text)
}

impl World {
    /// An outsider's change.
    pub fn change_aws(&mut self, change: impl FnOnce(&mut State)) {
        self.land_late_calls();
        let mut state = State::clone(self.aws.truth());
        change(&mut state);
        self.aws.history.push((self.now(), Arc::new(state)));
    }

    pub fn land_late_calls(&mut self) {
        let now = self.now();
        self.aws.late.sort_by_key(|(time, _)| *time);
        for (time, call) in self.aws.late.extract_if(.., |(time, _)| *time <= now).collect::<Vec<_>>() {
            drop(self.commit(&call, time));
        }
    }

    /// The state as of some moment within the lag.
    fn view(&mut self) -> Arc<State> {
        let is_stale = self.weather.lag > 0 && self.rng.u64(..100) >= self.weather.fresh;
        let age = if is_stale { self.weather.lag as f64 * self.rng.f64().sqrt() } else { 0.0 };
        let then = self.now() - Duration::from_secs_f64(age);
        let index = self.aws.history.partition_point(|(since, _)| *since <= then) - 1;
        if index + 1 < self.aws.history.len() {
            self.events.insert("a stale read");
        }
        self.aws.history[index].1.clone()
    }

    fn commit(&mut self, call: &Call, time: Timestamp) -> Result<Output, AwsError> {
        let (state, output) = answer(self.aws.truth(), call)?;
        self.aws.landing = Some(time);
        for id in self.aws.truth().clone().changed_in(&state) {
            self.trace(|| format!("AWS applies {} to {id}: {:?}", call.operation, state.resources.get(&id)));
            self.check_write(&call.operation, &id, &state);
        }
        (self.aws.landing, self.aws.writes_applied) = (None, self.aws.writes_applied + 1);
        let time = time.max(self.aws.history.last().unwrap().0);
        self.aws.history.push((time, Arc::new(state)));
        Ok(output)
    }

    fn write(&mut self, call: Call) -> Result<Output, AwsError> {
        let (weather, unanswered) =
            (self.weather, AwsError::unanswered(format!("{} got no answer in time.", call.operation)));
        if self.strikes("a conflict", weather.conflict) {
            return Err(refuse(&call, 409, "OperationAborted", "A conflicting operation is in progress"));
        }
        // What is new may not show yet where the write arrives.
        if let Some(error) = answer(&self.view(), &call).err().filter(|error| error.kind == ErrorKind::NotFound) {
            return Err(error);
        }
        if self.strikes("a late landing", weather.late_landing) {
            // One in four never lands.
            let time = self.now() + W.mul_f64(self.rng.f64() * 0.099);
            self.aws.late.extend((self.rng.u8(..4) > 0).then_some((time, call)));
            return Err(unanswered);
        }
        if call.operation.starts_with("Put")
            && let Ok((state, output)) = answer(self.aws.truth(), &call)
            && self.strikes("a lost write", weather.lost_write)
        {
            self.aws.truth().clone().changed_in(&state).into_iter().for_each(|id| self.disturb(&id));
            return Ok(output);
        }
        let result = self.commit(&call, self.now());
        if result.as_ref().is_err_and(|error| error.code.starts_with("MalformedPolicy")) {
            self.note("a refused policy");
        }
        let is_refusal =
            |error: &AwsError| !matches!(error.kind, ErrorKind::NotEmpty | ErrorKind::NotFound | ErrorKind::Exists);
        if result.as_ref().is_err_and(is_refusal) {
            self.events.insert("a refused write");
        }
        if result.is_ok() && self.strikes("a lost reply", weather.lost_reply) { Err(unanswered) } else { result }
    }
}

pub struct InMemory(pub Shared);

impl Backend for InMemory {
    fn send(&self, call: Call) -> BoxFuture<'_, Result<Output, AwsError>> {
        Box::pin(async move {
            let (operation, is_read) = (
                call.operation.clone(),
                ["Get", "List", "Describe", "Head", "Assume"].iter().any(|verb| call.operation.starts_with(verb)),
            );
            unless_crashed(&self.0, !is_read).await;
            let (targets, latency) = self.0.lock().begin(&call, is_read);
            sleep(latency).await;
            unless_crashed(&self.0, false).await;
            let result = self.0.lock().finish(call, is_read, &targets);
            if let Err(error) = &result {
                self.0.lock().trace(|| format!("  {operation}: {error}"));
            }
            unless_crashed(&self.0, !is_read).await;
            result
        })
    }
}

impl World {
    /// Returns the resources that the call would change, and how long it takes.
    fn begin(&mut self, call: &Call, is_read: bool) -> (Vec<String>, Duration) {
        let mut targets = Vec::new();
        if !is_read {
            self.land_late_calls();
            self.last_noise = self.now();
            self.aws.policies_sent += usize::from(call.operation.ends_with("Policy"));
            let truth = self.aws.truth().clone();
            targets = answer(&truth, call).map(|(state, _)| truth.changed_in(&state)).unwrap_or_default();
            // A key has no id before it is created.
            targets.retain(|_| call.operation != "CreateKey");
        }
        for id in &targets {
            if !self.aws.busy.insert(id.clone()) {
                self.fail("P4: one write at a time", format!("{} on {id}", call.operation));
            }
        }
        let millis = if self.rng.u8(..50) == 0 { self.rng.u64(..3000) } else { self.rng.u64(1..100) };
        (targets, Duration::from_millis(millis))
    }

    fn finish(&mut self, call: Call, is_read: bool, targets: &[String]) -> Result<Output, AwsError> {
        self.land_late_calls();
        self.aws.busy.retain(|id| !targets.contains(id));
        if self.strikes("a throttled call", self.weather.throttle) {
            return Err(refuse(&call, 400, "Throttling", "Rate exceeded"));
        }
        if is_read { answer(&self.view(), &call).map(|(_, output)| output) } else { self.write(call) }
    }
}
