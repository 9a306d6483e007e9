//! The real engine, policy composition and key creation, on a virtual clock against a hostile AWS.
//!
//! `SEEDS=50000` runs more seeds. `SEED=123` replays one, and prints everything that happens in it.
#![allow(clippy::unwrap_used, clippy::panic)]

mod aws;
mod checks;
mod kinds;
mod run;
mod users;
mod world;

use std::collections::BTreeMap;

const SEEDS: u64 = 2000;
/// Higher seeds that once broke a promise. In both, a fallback for one object's rejected statement put back another's revoked one.
const ONCE_BROKEN: [u64; 2] = [2066, 8521];

#[test]
fn the_promises_hold_under_every_fault() {
    let number = |name| std::env::var(name).ok().map(|text| text.parse::<u64>().unwrap());
    if let Some(seed) = number("SEED") {
        return run::simulate(seed, true).map(drop).unwrap();
    }
    let (seeds, threads) = (number("SEEDS").unwrap_or(SEEDS), std::thread::available_parallelism().unwrap().get());
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let share = |first| {
            scope.spawn(move || {
                (first..seeds).step_by(threads).map(|seed| (seed, run::simulate(seed, false))).collect::<Vec<_>>()
            })
        };
        (0..threads as u64)
            .map(share)
            .collect::<Vec<_>>()
            .into_iter()
            .flat_map(|thread| thread.join().unwrap())
            .collect()
    });

    let (mut struck, mut broken) = (BTreeMap::new(), BTreeMap::new());
    for (seed, outcome) in outcomes {
        match outcome {
            Ok(events) => events.into_iter().for_each(|event| *struck.entry(event).or_insert(0) += 1),
            Err(violation) => {
                broken.entry(violation.promise).or_insert((0, format!("SEED={seed}: {}", violation.detail))).0 += 1
            }
        }
    }
    println!("seeds in which each thing happened: {struck:#?}");
    assert!(broken.is_empty(), "promises broken, with the number of seeds and one to replay: {broken:#?}");
    for event in world::EVENTS {
        assert!(struck.contains_key(event), "no seed had {event}");
    }
}

#[test]
fn seeds_that_once_broke_a_promise_keep_it() {
    for seed in ONCE_BROKEN {
        run::simulate(seed, false).unwrap();
    }
}
