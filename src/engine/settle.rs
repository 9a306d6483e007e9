//! Runs a resource's settings: all reads side by side, one status write, then one AWS write at a time.

use std::collections::BTreeMap;

use futures::future::join_all;

use super::{Halt, Intent, Items, Pass, Problem, Setting, Want, course::Course, difference, rehearsal::Mode};
use crate::{
    api::{Reason, ledger::Record},
    aws::Fault,
    telemetry::metrics::METRICS,
};

/// What finding the resource has read already, by setting.
pub type Reads = BTreeMap<&'static str, Result<Items, Fault>>;

pub async fn settle(pass: &mut Pass<'_>, settings: &[Box<dyn Setting + '_>], reads: Reads) -> Result<(), Halt> {
    let window = pass.window;
    let mut held = Vec::new();
    let mut courses = Vec::new();
    for setting in settings {
        let (now, name) = (pass.now(), setting.name());
        let declared = match setting.intent() {
            Intent::Declared(wants) => Some(wants),
            Intent::Undeclared => None,
            Intent::Held(problem) => {
                pass.report(problem.about(name));
                held.push(name);
                continue;
            }
        };
        let is_declared = declared.is_some();
        let course = Course::begin(setting.as_ref(), declared.unwrap_or_default(), pass.record(name), now, window);
        courses.extend((is_declared || course.has_goals()).then_some(course));
    }

    let seen = read_all(&courses, reads).await;
    if pass.is_rehearsal() {
        foresee(pass, courses, seen);
        return Ok(());
    }
    let now = pass.now();
    for (course, seen) in courses.iter_mut().zip(seen) {
        let record = pass.record(course.setting.name());
        match seen {
            Ok(seen) => course.plan(seen, record, now, window),
            Err(fault) => course.fail(&fault, record),
        }
    }

    let due: Vec<Problem> = courses
        .iter()
        .filter(|course| !course.due().is_empty())
        .filter_map(|course| course.problem(|key| course.due().contains(key)))
        .collect();
    if !due.is_empty() {
        let is_own =
            |problem: &Problem| settings.iter().any(|setting| setting.name() == problem.setting && setting.is_own());
        pass.checkpoint(due.into_iter().filter(is_own).collect()).await?;
    }

    let mut finished: Vec<Course> = Vec::new();
    for mut course in courses {
        let is_unmet = |need: &&&str| {
            held.contains(*need) || finished.iter().any(|done| done.setting.name() == **need && !done.is_settled())
        };
        if let Some(need) = course.setting.needs().iter().find(is_unmet) {
            course.hold(&Problem::new(
                course.setting.name(),
                Reason::Applying,
                format!("it is written once {need} is confirmed."),
            ));
        }
        if !course.drift.is_empty() {
            METRICS.drift_repairs.with_label_values(&[course.setting.name()]).inc();
            pass.warn(
                "Drifted",
                format!(
                    "{}: changed outside Settle ({}); setting it back.",
                    course.setting.name(),
                    difference::summary(course.drift.clone())
                ),
            );
        }
        write(pass, &mut course).await;
        course.looks.iter().for_each(|look| pass.look_at(*look));
        if let Some(accepted) = course.propagated {
            METRICS
                .propagation_time
                .with_label_values(&[course.setting.name()])
                .observe(pass.now().duration_since(accepted).as_secs_f64());
        }
        if course.has_news {
            pass.look_once_more();
        }
        course.setting.conclude(&course, pass);
        finished.push(course);
    }
    Ok(())
}

async fn write(pass: &mut Pass<'_>, course: &mut Course<'_>) {
    let (change, name, window) = (course.change(), course.setting.name(), pass.window);
    if change.due.is_empty() {
        return;
    }
    let result = course.setting.write(&change).await;
    let now = pass.now();
    if course.note_write(&result, pass.record(name), now, window)
        && let Ok(seen) = course.setting.read().await
    {
        let now = pass.now();
        course.read_back(seen, pass.record(name), now, window);
    }
}

/// Notes what would be written, and concludes as if it had been.
fn foresee(pass: &mut Pass<'_>, courses: Vec<Course<'_>>, seen: Vec<Result<Items, Fault>>) {
    for (mut course, seen) in courses.into_iter().zip(seen) {
        match (seen, &mut pass.mode) {
            (Ok(seen), Mode::Plan(forecast)) => forecast.changes.extend(course.compare(seen)),
            (Ok(_), _) => {}
            (Err(fault), _) => course.failure = Some(Problem::from_fault(course.setting.name(), &fault)),
        }
        course.setting.conclude(&course, pass);
    }
}

/// Reports how AWS differs from what is declared, and changes nothing.
pub async fn observe(pass: &mut Pass<'_>, settings: &[Box<dyn Setting + '_>], reads: Reads) {
    let is_import = matches!(pass.mode, Mode::Import(_));
    let mut courses = Vec::new();
    for setting in settings {
        let mut wants = match setting.intent() {
            Intent::Declared(wants) => wants,
            Intent::Undeclared if is_import && setting.applies() => BTreeMap::new(),
            Intent::Undeclared => continue,
            Intent::Held(problem) => {
                pass.report(problem.about(setting.name()));
                continue;
            }
        };
        wants.retain(|_, want| matches!(want, Want::Value(_)));
        courses.push(Course::begin(setting.as_ref(), wants, &mut Record::new(), pass.now(), pass.window));
    }
    let seen = read_all(&courses, reads).await;
    for (mut course, seen) in courses.into_iter().zip(seen) {
        match (seen, &mut pass.mode) {
            (Ok(seen), Mode::Import(imported)) => {
                course.setting.import(seen, imported);
                continue;
            }
            (Ok(seen), _) => course.observe(seen),
            (Err(fault), _) => {
                course.failure = Some(Problem::from_fault(course.setting.name(), &fault).on_recheck(pass.was_ready()))
            }
        }
        course.setting.conclude(&course, pass);
    }
}

async fn read_all(courses: &[Course<'_>], mut reads: Reads) -> Vec<Result<Items, Fault>> {
    let reading = courses.iter().map(|course| {
        let known = reads.remove(course.setting.name());
        async move {
            match known {
                Some(seen) => seen,
                None => course.setting.read().await,
            }
        }
    });
    join_all(reading).await
}
