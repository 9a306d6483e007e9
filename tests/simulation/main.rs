//! The whole controller, on a virtual clock, over a cluster and an AWS that are both in memory.
//!
//! `HISTORIES=100000` runs more random histories and `PAIRS=10000` more plans, from `FIRST_SEED` on.
//! `SEED=123` replays one and `SCRIPT=path` a script, each with a trace. `SHRINK=10` shrinks more failures.
#![allow(clippy::unwrap_used, clippy::panic)]

mod aws;
mod checks;
mod cluster;
mod controller;
mod generate;
mod merge;
mod run;
mod script;
mod users;
mod watches;
mod world;

use std::{collections::BTreeMap, fs};

use self::script::Step;

/// Few enough to wait for in a debug build. CI asks for more.
const HISTORIES: u64 = 500;
const PAIRS: u64 = 300;

fn number(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

#[test]
fn the_promises_hold_in_random_histories() {
    explore(generate::history, number("HISTORIES").unwrap_or(HISTORIES), &world::EVENTS);
}

#[test]
fn the_plan_comes_true_for_pairs_of_manifest_sets() {
    let pairs = number("PAIRS").unwrap_or(PAIRS);
    let checked = explore(generate::pair, pairs, &world::PLAN_EVENTS).map(|seen| seen["a plan that was checked"]);
    assert!(checked.is_none_or(|checked| checked * 10 >= pairs * 9), "AWS refuses too many writes: {checked:?}");
}

/// Returns in how many histories each thing happened, unless it only replays one.
fn explore(generate: fn(u64) -> Vec<Step>, histories: u64, events: &[&str]) -> Option<BTreeMap<&'static str, u64>> {
    if let Some(seed) = number("SEED") {
        return run::run(&generate(seed), true).map(|_| None).unwrap();
    }
    let threads = std::thread::available_parallelism().unwrap();
    let start = number("FIRST_SEED").unwrap_or(0);
    let share = |first: usize| {
        let seeds = (start + first as u64..start + histories).step_by(threads.get());
        seeds.map(|seed| (seed, run::run(&generate(seed), false))).collect::<Vec<_>>()
    };
    let results = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads.get()).map(|first| scope.spawn(move || share(first))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });

    let (mut seen, mut broken) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    for (seed, result) in results {
        match result {
            Ok(events) => events.into_iter().for_each(|event| *seen.entry(event).or_insert(0) += 1),
            Err(violation) => broken.entry(violation.promise).or_default().push((seed, violation.detail)),
        }
    }
    println!("histories in which each thing happened: {seen:#?}");
    for (promise, seeds) in &broken {
        println!("# {promise}: broken in {} histories.", seeds.len());
        seeds.iter().take(30).for_each(|(seed, detail)| println!("#   {seed}: {detail}"));
        for (seed, _) in seeds.iter().take(number("SHRINK").unwrap_or(3) as usize) {
            let (steps, violation) = script::shrink(generate(*seed), promise);
            println!("# Seed {seed}: {}\n{}", violation.detail, script::print(&steps));
        }
    }
    assert!(broken.is_empty(), "promises are broken. Once one is mended, keep its script in tests/simulation/scripts");
    for event in events {
        assert!(seen.contains_key(event), "no history had {event}");
    }
    Some(seen)
}

#[test]
fn the_promises_hold_in_every_script() {
    let read = |path: &std::path::Path| script::parse(&fs::read_to_string(path).unwrap());
    if let Some(path) = std::env::var_os("SCRIPT") {
        return run::run(&read(path.as_ref()), true).map(drop).unwrap();
    }
    let paths = fs::read_dir("tests/simulation/scripts").unwrap().map(|entry| entry.unwrap().path());
    let broken: BTreeMap<_, _> = paths
        .filter_map(|path| Some((run::run(&read(&path), false).err()?, path)))
        .map(|(violation, path)| (path, violation))
        .collect();
    assert!(broken.is_empty(), "{broken:#?}");
}
