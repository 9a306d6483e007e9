//! The whole controller, on a virtual clock, over a cluster and an AWS that are both in memory.
//!
//! `HISTORIES=100000` runs more random histories, from `FIRST_SEED` on.
//! `SEED=123` replays one and `SCRIPT=path` a script, each with a trace.
#![allow(clippy::unwrap_used, clippy::panic)]

mod aws;
mod checks;
mod cluster;
mod generate;
mod run;
mod script;
mod users;
mod watches;
mod world;

use std::{collections::BTreeMap, fs};

/// Few enough to wait for in a debug build. CI asks for more.
const HISTORIES: u64 = 500;

fn number(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

#[test]
fn the_promises_hold_in_random_histories() {
    if let Some(seed) = number("SEED") {
        return run::run(&generate::history(seed), true).map(drop).unwrap();
    }
    let (histories, threads) =
        (number("HISTORIES").unwrap_or(HISTORIES), std::thread::available_parallelism().unwrap());
    let start = number("FIRST_SEED").unwrap_or(0);
    let share = |first: usize| {
        let seeds = (start + first as u64..start + histories).step_by(threads.get());
        seeds.map(|seed| (seed, run::run(&generate::history(seed), false))).collect::<Vec<_>>()
    };
    let results = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads.get()).map(|first| scope.spawn(move || share(first))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect::<Vec<_>>()
    });

    let (mut seen, mut broken) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
    for (seed, result) in results {
        match result {
            Ok(events) => events.into_iter().for_each(|event| *seen.entry(event).or_insert(0) += 1),
            Err(violation) => broken.entry(violation.promise).or_default().push(seed),
        }
    }
    println!("histories in which each thing happened: {seen:#?}");
    for (promise, seeds) in &broken {
        println!("# {promise}: broken in {} histories.", seeds.len());
        for seed in seeds.iter().take(3) {
            let (steps, violation) = script::shrink(generate::history(*seed), promise);
            println!("# Seed {seed}: {}\n{}", violation.detail, script::print(&steps));
        }
    }
    assert!(broken.is_empty(), "promises are broken. Once one is mended, keep its script in tests/simulation/scripts");
    for event in world::EVENTS {
        assert!(seen.contains_key(event), "no history had {event}");
    }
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
