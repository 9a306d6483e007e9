//! Lists resources and reads their tags, side by side.

use std::{cell::Cell, collections::BTreeMap, sync::Arc};

use clap::ValueEnum;
use futures::{StreamExt, stream};
use serde::Serialize;

use crate::{
    aws::{Arn, AwsError, ErrorKind, Session},
    cli::{
        output::progress,
        preview::{ATTEMPTS, pause_after},
    },
    kinds::Importable,
    plan::{Problem, Reader},
    resource::import::Tagged,
};

/// AWS's quotas are for one service in one account and region, so so many of those are read at once.
const LISTS_AT_ONCE: usize = 16;
/// Few enough that CloudTrail's turns, eight a second, are never more than two seconds off.
const READS_AT_ONCE: usize = 12;

pub struct Found {
    pub resource: Importable,
    pub account: String,
    pub region: String,
    pub tagged: Tagged,
}

/// Something that could not be read.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Unread {
    pub what: String,
    pub cause: String,
}

impl Unread {
    pub fn new(what: String, problem: &Problem) -> Self {
        Self { what, cause: problem.text(Reader::Import) }
    }
}

#[derive(Default)]
pub struct Survey {
    pub found: Vec<Found>,
    pub unread: Vec<Unread>,
    /// How many lists AWS has given.
    pub lists: usize,
}

/// A service in an account and region.
type Place = (Importable, String, String);

/// Several sessions may be in one account, and an organization's trail shows in each of its accounts. So every
/// resource is read once, through the first session that may.
pub async fn survey(sessions: &[Arc<Session>]) -> Survey {
    let (mut survey, mut failures) = (Survey::default(), BTreeMap::new());
    let mut listed = BTreeMap::<Place, BTreeMap<String, Vec<&Arc<Session>>>>::new();
    let services =
        sessions.iter().flat_map(|session| Importable::value_variants().iter().map(move |kind| (*kind, session)));
    let list =
        async |(kind, session): (Importable, _)| (kind, session, retry(|| kind.importer().1.list(session)).await);
    let mut lists = stream::iter(services).map(list).buffered(LISTS_AT_ONCE);
    while let Some((kind, session, names)) = lists.next().await {
        progress(&format!("Listing the {kind}s of {} in {}", session.account, session.region));
        let place = |account: &str| (kind, account.to_owned(), session.region.clone());
        // One session that may list is enough.
        let failure = failures.entry(place(&session.account)).or_insert(names.clone().err());
        let Ok(names) = names else { continue };
        (*failure, survey.lists) = (None, survey.lists + 1);
        for name in names {
            let account = Arn::parse(&name).map_or(session.account.as_str(), |arn| arn.account);
            listed.entry(place(account)).or_default().entry(name).or_default().push(session);
        }
    }
    for ((kind, account, region), error) in failures {
        let what = format!("the {kind}s of account {account} in {region}");
        survey.unread.extend(error.map(|error| Unread::new(what, &Problem::from_error("", &error))));
    }

    let (total, done) = (listed.values().map(BTreeMap::len).sum::<usize>(), &Cell::new(0));
    let read_place = async |(place, names): (Place, BTreeMap<_, _>)| {
        let read = async |(name, sessions): (String, Vec<_>)| {
            let result = read_one(place.0, &name, &sessions).await;
            progress(&format!("Reading tags: {} of {total}", done.replace(done.get() + 1) + 1));
            (name, result)
        };
        let results: Vec<_> = stream::iter(names).map(read).buffer_unordered(READS_AT_ONCE).collect().await;
        (place, results)
    };
    let mut places = stream::iter(listed).map(read_place).buffer_unordered(LISTS_AT_ONCE);
    while let Some(((resource, account, region), results)) = places.next().await {
        for (name, result) in results {
            let (account, region) = (account.clone(), region.clone());
            match result {
                Ok(tagged) => survey.found.extend(tagged.map(|tagged| Found { resource, account, region, tagged })),
                Err(error) => {
                    let what = format!("the {resource} {name} of account {account} in {region}");
                    survey.unread.push(Unread::new(what, &Problem::from_error("", &error)));
                }
            }
        }
    }
    progress("");
    survey
}

/// `None` for a resource that AWS manages, or that has gone since it was listed.
async fn read_one(kind: Importable, name: &str, sessions: &[&Arc<Session>]) -> Result<Option<Tagged>, AwsError> {
    let mut result = Ok(None);
    for session in sessions {
        result = retry(|| kind.importer().1.tagged(session, name)).await;
        if result.is_ok() {
            break;
        }
    }
    result
}

async fn retry<T, F: Future<Output = Result<T, AwsError>>>(call: impl Fn() -> F) -> Result<T, AwsError> {
    let mut attempt = 1;
    loop {
        match call().await {
            // Waiting for a turn under the quota is no failure.
            Err(AwsError { turn_in: Some(wait), .. }) => tokio::time::sleep(wait).await,
            // Each try of a call that hangs takes its whole deadline.
            Err(error) if error.unclear && error.code.is_empty() && attempt > 1 => return Err(error),
            Err(error) if matches!(error.kind, ErrorKind::Throttled | ErrorKind::Unavailable) && attempt < ATTEMPTS => {
                tokio::time::sleep(pause_after(attempt)).await;
                attempt += 1;
            }
            result => return result,
        }
    }
}
