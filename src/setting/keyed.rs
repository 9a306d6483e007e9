//! The short way to write a setting whose entries AWS keeps apart by id, so that other people's survive.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{
    Build, Defaults, ErasedSetting,
    import::prune,
    typed::{from_json, to_json},
};
use crate::{
    aws::{AwsError, ErrorKind, Optional, Page, all_pages},
    plan::{Change, Intent, Items, Label, Plannable, Problem, Refusals, SettingPlan},
    reconcile::{Journal, Outcome, Permissions, When},
};

/// A long list is written over so many reconciles. The status then shows progress, and a revocation need not wait for
/// the end. Each reconcile reads the whole list, so their number must not grow with it.
const BATCHES: usize = 10;
const SMALLEST_BATCH: usize = 10;
/// After so many calls that AWS was too busy for or did not answer, the others would fare no better.
const MOST_FAILURES: usize = 3;

/// The constants and methods are as in [`super::Setting`].
pub trait KeyedSetting: Send + Sync + 'static {
    type Live: Send + Sync;
    /// It has a member `id`.
    type Entry: Serialize + DeserializeOwned + Send + Sync;

    const NAME: &'static str;
    const READS: &'static [&'static str];
    const WRITES: &'static [&'static str];
    const DEFAULTS: Defaults = &[];

    fn declared(live: &Self::Live) -> Vec<Self::Entry>;

    fn resolve(_live: &Self::Live, _entries: &mut [Self::Entry], _outcome: &mut Outcome) -> Result<(), Problem> {
        Ok(())
    }

    fn canonical(entry: &mut Self::Entry);

    fn page(
        live: &Self::Live,
        token: Option<String>,
    ) -> impl Future<Output = Result<Page<Self::Entry>, AwsError>> + Send;

    fn put(live: &Self::Live, entry: Self::Entry) -> impl Future<Output = Result<(), AwsError>> + Send;

    fn delete(live: &Self::Live, id: &str) -> impl Future<Output = Result<(), AwsError>> + Send;
}

/// A [`KeyedSetting`] of one resource.
pub struct Keyed<S: KeyedSetting>(Arc<S::Live>);

fn by_id<S: KeyedSetting>(mut entries: Vec<S::Entry>) -> Items {
    entries.iter_mut().for_each(S::canonical);
    entries.iter().map(to_json).map(|entry| (entry["id"].as_str().unwrap_or_default().to_owned(), entry)).collect()
}

impl<S: KeyedSetting> Build for Keyed<S> {
    type Live = S::Live;

    const PERMISSIONS: Permissions = Permissions::new(S::READS, S::WRITES).when(When::Declared(&[S::NAME]));

    async fn build(live: Arc<S::Live>, outcome: &mut Outcome) -> (Self, Intent) {
        let mut entries = S::declared(&live);
        let intent = match S::resolve(&live, &mut entries, outcome) {
            Ok(()) if entries.is_empty() => Intent::Undeclared,
            Ok(()) => Intent::of(by_id::<S>(entries)),
            Err(problem) => Intent::Held(problem),
        };
        (Self(live), intent)
    }
}

impl<S: KeyedSetting> Plannable for Keyed<S> {
    fn name(&self) -> &'static str {
        S::NAME
    }

    fn label(&self, id: &str) -> Label {
        Label::Id(id.to_owned())
    }
}

#[async_trait]
impl<S: KeyedSetting> ErasedSetting for Keyed<S> {
    async fn read(&self) -> Result<Items, AwsError> {
        Ok(by_id::<S>(all_pages(|token| S::page(&self.0, token)).await?))
    }

    async fn write(&self, change: &Change, journal: &mut Journal) -> Result<Refusals, AwsError> {
        let ledger = journal.ledger_of(S::NAME);
        let (mut room, mut failures) = ((ledger.len() / BATCHES).max(SMALLEST_BATCH), 0);
        // Removals go first. An entry that has been tried goes last, so that it cannot keep the others out.
        let mut due = Vec::from_iter(&change.due);
        due.sort_by_key(|id| (change.goal.contains_key(*id), ledger.get(*id).and_then(|item| item.notes.lands_by)));
        let mut refusals = Refusals::new();
        for id in due {
            let result = match change.goal.get(id) {
                _ if room == 0 || failures == MOST_FAILURES => {
                    Err(AwsError::new(ErrorKind::Deferred, "writing the others, one at a time."))
                }
                Some(entry) => S::put(&self.0, from_json(entry.clone())?).await,
                None => S::delete(&self.0, id).await.absent_on("NoSuchConfiguration").map(drop),
            };
            match result.as_ref().map_err(|error| error.kind) {
                Ok(()) => room -= 1,
                Err(ErrorKind::Unavailable | ErrorKind::Throttled | ErrorKind::Conflict) => failures += 1,
                // Entries that AWS refuses take no room.
                Err(_) => {}
            }
            refusals.extend(result.err().map(|error| (id.clone(), error)));
        }
        Ok(refusals)
    }

    fn report(&self, plan: &SettingPlan<'_>, outcome: &mut Outcome) {
        let (confirmed, all) = plan.progress();
        match plan.problem(|_| true).filter(|_| all > SMALLEST_BATCH) {
            Some(problem) => {
                let message = format!("{confirmed} of {all} entries are confirmed; {}", problem.message);
                outcome.report(Problem { message, ..problem });
            }
            None => outcome.report_plan(plan, |_| true),
        }
    }

    fn fields(&self, mut seen: Items) -> Map<String, Value> {
        seen.values_mut().for_each(|entry| prune(entry, "", S::DEFAULTS));
        Map::from_iter((!seen.is_empty()).then(|| (S::NAME.to_owned(), seen.into_values().collect())))
    }
}
