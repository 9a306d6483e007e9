//! What users and outsiders do.

use std::{collections::BTreeMap, time::Duration};

use serde_json::{Value, json};
use settle::{
    api::{Kind, Reason, Status, ledger::Offer},
    policy::Document,
};

use crate::{aws::Items, checks::Excuse, world::World};

/// The spec. Few values to choose from make A-B-A common.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Wishes {
    /// Goes back to "default" when removed.
    pub value: Option<String>,
    /// Stays when removed.
    pub kept: Option<String>,
    pub tags: BTreeMap<String, String>,
}

pub fn statement(sid: &str, content: &str) -> Value {
    json!({"Sid": sid, "Effect": "Allow", "Action": "s3:GetObject", "Resource": content})
}

/// Statements as AWS's items.
pub fn items<'a>(statements: impl IntoIterator<Item = &'a Value>) -> Items {
    statements
        .into_iter()
        .map(|statement| {
            (
                format!("statement:{}", statement["Sid"].as_str().unwrap()),
                statement["Resource"].as_str().unwrap().to_owned(),
            )
        })
        .collect()
}

pub fn is_bad(offer: &Offer) -> bool {
    !offer.withdrawn && items(offer.statements.values()).values().any(|content| content == "bad")
}

pub fn is_in_force(status: &Status, source: &str, offer: &Offer) -> bool {
    let verdict = status.ledger.sources.get(source).and_then(|source| source.verdict.as_ref());
    verdict.is_some_and(|verdict| verdict.offer == offer.published && verdict.reason == Reason::Settled)
}

impl World {
    fn pick(&mut self) -> Option<String> {
        self.rng.choice([None, Some("a"), Some("b")]).unwrap().map(str::to_owned)
    }

    pub fn act(&mut self) {
        match self.rng.u8(..40) {
            0..14 => self.edit_spec(),
            14..26 => self.edit_statements(),
            26..31 => self.delete_source(),
            31..36 => self.drift(),
            36..38 => self.wipe_status(),
            _ => self.delete_object(),
        }
    }

    pub fn edit_spec(&mut self) {
        let mut wishes = self.object.wishes.clone();
        let (value, kept, tags) = (self.pick(), self.pick(), [("x", self.pick()), ("y", self.pick())]);
        let tags = tags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect();
        match self.rng.u8(..5) {
            0 => wishes.value = value,
            1 => wishes.kept = kept,
            2 => wishes.tags = tags,
            3 if self.object.generation > 1 && self.checks.earlier_wishes != wishes => {
                wishes = self.checks.earlier_wishes.clone();
                self.note("an edit A-B-A");
            }
            _ => wishes = Wishes { value, kept, tags },
        }
        self.trace(|| format!("USER sets {wishes:?}"));
        self.checks.earlier_wishes = self.object.wishes.clone();
        self.store(|object| (object.wishes, object.generation) = (wishes, object.generation + 1));
        self.is_woken = true;
    }

    pub fn edit_statements(&mut self) {
        let known: Vec<String> =
            self.sources.iter().filter(|(_, offer)| !offer.withdrawn).map(|(source, _)| source.clone()).collect();
        let fresh = format!("P{}", self.now.as_millisecond() % 100_000_000);
        let source = self
            .rng
            .choice(known.iter().chain((known.len() < 3).then_some(&fresh)).collect::<Vec<_>>())
            .unwrap()
            .clone();
        let first = if self.rng.u8(..5) == 0 { Some("bad".into()) } else { self.pick() };
        let statements: Vec<_> = [("x", first), ("y", self.pick())]
            .into_iter()
            .filter_map(|(end, content)| Some(statement(&format!("{source}{end}"), &content?)))
            .collect();
        let document = Document::declared(&json!({"Statement": statements})).unwrap();
        self.offer(source, Offer::new(Kind::Bucket, "", "", document.statements));
    }

    fn offer(&mut self, source: String, offer: Offer) {
        let published = self
            .sources
            .get(&source)
            .map_or(self.now, |earlier| self.now.max(earlier.published + Duration::from_millis(1)));
        self.trace(|| {
            format!("USER {source} offers {:?}, withdrawn: {}", items(offer.statements.values()), offer.withdrawn)
        });
        self.sources.insert(source, Offer { published, ..offer });
        self.is_woken = true;
    }

    /// Only once the other sources are in force: a bad offer must hold up none of them.
    pub fn withdraw_bad_offers(&mut self) {
        let (bad, good): (Vec<_>, Vec<_>) = self.sources.clone().into_iter().partition(|(_, offer)| is_bad(offer));
        if good.iter().all(|(source, offer)| is_in_force(&self.object.status, source, offer)) {
            bad.into_iter().for_each(|(source, offer)| self.offer(source, Offer { withdrawn: true, ..offer }));
        }
    }

    fn delete_source(&mut self) {
        let Some((source, offer)) = self.rng.choice(self.sources.clone()).filter(|(_, offer)| !offer.withdrawn) else {
            return;
        };
        if self.rng.bool() {
            self.note("a revocation");
            return self.offer(source, Offer { withdrawn: true, ..offer });
        }
        self.trace(|| format!("USER deletes {source} with Retain"));
        if is_in_force(&self.object.status, &source, &offer) {
            self.checks.retained.extend(items(offer.statements.values()));
        }
        let good = self
            .object
            .status
            .ledger
            .sources
            .get(&source)
            .and_then(|known| known.good.as_ref())
            .filter(|_| is_bad(&offer));
        self.checks
            .abandoned
            .extend(items(offer.statements.values().chain(good.into_iter().flat_map(|good| good.values()))));
        self.sources.remove(&source);
        self.is_woken = true;
    }

    fn drift(&mut self) {
        let mut state = self.aws.truth().clone();
        let Some((id, resource)) = state.resources.iter_mut().find(|(_, items)| !items.contains_key("deleted")) else {
            return;
        };
        let statements = self.sources.keys().map(|source| format!("statement:{source}x"));
        let names: Vec<String> = ["value", "kept", "tag:x", "tag:foreign", "statement:Foreign"]
            .map(String::from)
            .into_iter()
            .chain(statements)
            .collect();
        let name = self.rng.choice(names).unwrap();
        let value = (!name.contains(':') || self.rng.bool()).then(|| "outside".to_owned());
        self.note("outside drift");
        self.trace(|| format!("OUTSIDER sets {name} of {id} to {value:?}"));
        self.excuse(Excuse::Drift { name: &name, value: value.clone() });
        match value {
            Some(value) => resource.insert(name, value),
            None => resource.remove(&name),
        };
        self.aws.history.push((self.now, state));
    }

    fn wipe_status(&mut self) {
        self.note("a wiped status");
        self.excuse(Excuse::Wipe);
        self.store(|object| object.status = Status::default());
        self.is_woken = true;
    }

    pub fn delete_object(&mut self) {
        if self.object.status.arn.is_none() {
            self.note("a deletion during creation");
        }
        self.trace(|| "USER deletes the object".into());
        self.store(|object| (object.is_deleted, object.generation) = (true, object.generation + 1));
        self.actions.clear();
        self.is_woken = true;
    }
}
