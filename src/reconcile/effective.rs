//! Works out an object's effective spec, and keeps in its ledger what it has inherited.

use std::sync::Arc;

use serde_json::{Value, json};

use super::{BASELINE, Effective, Outcome, Request};
use crate::{
    api::{
        Purpose, Reason, ReferenceField,
        baseline::{Fields, Mode, declared_settings},
        ledger::{Inheritance, Inherited, InheritedTag, Limitation},
    },
    aws::{Advice, Arn, Session},
    baseline::{self, Baseline, Choice},
    cluster::ObjectKey,
    plan::Problem,
};

const BYPASS: &str = "bypassPolicyLockoutSafetyCheck";

/// Whether a Baseline's value can apply to one resource.
enum Fit {
    Applies,
    /// A bucket never logs to itself.
    Itself,
    /// That is not known until this object says where its resource is.
    WaitsFor(String),
    Cannot(String),
}

impl Request {
    /// The same request with its effective spec. Where a Baseline covers the object, this pins its account and region.
    pub async fn with_baselines(&self, outcome: &mut Outcome) -> Result<Self, Problem> {
        let was_ready = outcome.was_ready();
        let mut effective = Effective::default();
        // An earlier account or region in the status may not be pinned, so it must not rule a Baseline out yet.
        if !self.covering(&Default::default()).map_err(|problem| problem.on_recheck(was_ready))?.is_empty() {
            let session = self.pinned_session(outcome).await?;
            effective.baselines = self.covering(&outcome.status)?;
            effective
                .baselines
                .retain(|found| found.mode == Mode::Enforce || self.audited.as_ref() == Some(&found.name));
            let mut spec = self.object.readable_spec();
            self.merge(&mut effective, &mut spec, &session, outcome);
            effective.spec = Some(spec);
        }
        self.note_inherited(&effective, outcome);
        let mut common = self.common.clone();
        common.tags.extend(effective.merged.tags.iter().map(|(key, choice)| (key.clone(), choice.value.clone())));
        Ok(Self { common, effective: Arc::new(effective), ..self.clone() })
    }

    /// The Baseline's value for a setting, if the effective spec has one.
    pub fn inherited(&self, setting: &str) -> Option<&Choice<Fields>> {
        self.effective.merged.settings.get(setting)
    }

    fn merge(&self, effective: &mut Effective, spec: &mut Value, session: &Session, outcome: &mut Outcome) {
        let (key, Effective { baselines, merged, held, refusals, .. }) = (&self.object.key, effective);
        let own = declared_settings(key.kind, &key.namespace, spec);
        *merged = baseline::merge(&own, &self.common.tags, self.common.creates(), baselines);
        let Some(spec) = spec.as_object_mut() else { return };

        for baseline in baselines.iter().filter(|baseline| !baseline.is_withdrawn) {
            if !baseline.allows_region(&session.region) {
                let allowed = baseline.allowed_regions.clone().unwrap_or_default().join(", ");
                let cause = format!("{} is not among its allowedRegions ({allowed})", session.region);
                refusals.push(outcome.breach(&baseline.name, "region", &cause));
            }
            if spec.get(BYPASS) == Some(&json!(true)) {
                refusals.push(outcome.forbid_bypass(baseline));
            }
        }
        if !refusals.is_empty() {
            spec.remove(BYPASS);
        }

        merged.settings.retain(|setting, choice| {
            let fit = self.fit(setting, &choice.value, session, outcome.status.arn.as_deref());
            let applies = matches!(fit, Fit::Applies);
            if !matches!(fit, Fit::Itself) {
                spec.retain(|field, _| !choice.value.contains_key(field));
            }
            let problem = match fit {
                Fit::Applies => {
                    spec.extend(choice.value.clone().into_iter().filter(|(_, value)| !value.is_null()));
                    None
                }
                Fit::Itself => None,
                Fit::WaitsFor(target) => {
                    let message = format!("waiting for {target}, which Baseline {:?} names.", choice.baseline);
                    Some(Problem::new(setting, Reason::WaitingForReference, message))
                }
                Fit::Cannot(cause) if choice.is_enforced => {
                    let cause = format!("the {setting} that it enforces cannot apply here, since {cause}");
                    Some(outcome.breach(&choice.baseline, setting, &cause))
                }
                Fit::Cannot(cause) => {
                    outcome.warn_of_skipped_default(setting, &choice.baseline, &cause);
                    None
                }
            };
            let counts = applies || problem.as_ref().is_some_and(|problem| problem.reason != Reason::NotAllowed);
            self.note_setting(setting, &choice.value, counts, outcome);
            refusals.extend(problem.clone().filter(|_| choice.is_enforced));
            held.extend(problem.map(|problem| (setting.clone(), problem)));
            applies
        });
    }

    /// Each reference field of a setting, with the object or else the literal that these fields give for it.
    fn targets(&self, fields: &Fields) -> Vec<(&'static ReferenceField, Result<ObjectKey, String>)> {
        let (key, mut spec, mut found) = (&self.object.key, json!(fields), Vec::new());
        for field in key.kind.references() {
            for parent in field.parents(&mut spec) {
                let literal = || field.literal_in(parent).map(|literal| Err(literal.to_owned()));
                found.extend(key.referent_in(field, parent).map(Ok).or_else(literal).map(|target| (field, target)));
            }
        }
        found
    }

    fn fit(&self, setting: &str, fields: &Fields, session: &Session, own_arn: Option<&str>) -> Fit {
        let (own, store) = (&self.object.key, &self.context.store);
        let Some((field, target)) = self.targets(fields).into_iter().find(|(field, _)| field.path == [setting]) else {
            return Fit::Applies;
        };
        let elsewhere = |title: &str, place: &str| Fit::Cannot(format!("{title} is in {place}"));
        let key = match target {
            Ok(key) if key == *own => return Fit::Itself,
            Ok(key) => key,
            Err(literal) if own_arn.is_some_and(|arn| Arn::is_named(arn, &literal)) => return Fit::Itself,
            Err(literal) => {
                let region = Arn::parse(&literal).map(|arn| arn.region).filter(|region| !region.is_empty());
                return region
                    .filter(|region| *region != session.region)
                    .map_or(Fit::Applies, |region| elsewhere(&literal, region));
            }
        };
        // A cluster admin has named the target, so its absence is no secret, and may be only the order of an apply.
        let title = own.title_of(&key);
        let Some(target) = store.get(&key) else { return Fit::WaitsFor(title) };
        let (status, consent) = (target.shared_status(), store.consents(&target, &own.namespace, field.purpose));
        match (consent, status.account_id.as_deref().zip(status.region.as_deref())) {
            (Some(false), _) => Fit::Cannot(format!("{title} is not shared with this namespace for {}", field.purpose)),
            (None, _) | (_, None) => Fit::WaitsFor(title),
            _ if own_arn.is_none() && !target.serves(&self.object) => Fit::WaitsFor(title),
            (_, Some((_, region))) if region != session.region => elsewhere(&title, region),
            // A key can serve another account, and a log bucket cannot.
            (_, Some((account, _))) if field.purpose == Purpose::AccessLogs && account != session.account => {
                elsewhere(&title, &format!("account {account}"))
            }
            _ if status.ledger.limitations.contains(&Limitation::CannotEncrypt) => {
                Fit::Cannot(format!("{title} is not a symmetric encryption key"))
            }
            _ => Fit::Applies,
        }
    }

    fn note_setting(&self, setting: &str, fields: &Fields, is_applied: bool, outcome: &mut Outcome) {
        let key = &self.object.key;
        let qualify =
            |(field, target): (&ReferenceField, Result<_, _>)| Some((field.purpose, key.qualify(&target.ok()?)));
        let references = self.targets(fields).into_iter().filter_map(qualify).collect();
        let state = if is_applied { Inheritance::Applied } else { outcome.unapplied_state(setting) };
        outcome.status.ledger.inherited.insert(setting.to_owned(), Inherited { state, references });
    }

    /// Decides about what the object has inherited before, and no longer does.
    fn note_inherited(&self, effective: &Effective, outcome: &mut Outcome) {
        let (key, baselines) = (&self.object.key, &effective.baselines);
        for setting in Vec::from_iter(outcome.status.ledger.inherited.keys().cloned()) {
            let is_own =
                declared_settings(key.kind, &key.namespace, &self.object.readable_spec()).contains_key(&setting);
            let gives_it = |baseline: &Baseline| {
                let is_default = self.common.creates() && !is_own && baseline.defaults.settings.contains_key(&setting);
                is_default || baseline.enforced.settings.contains_key(&setting)
            };
            let is_in_effect =
                effective.merged.settings.contains_key(&setting) || effective.held.contains_key(&setting);
            if is_in_effect || !is_own && baselines.iter().any(gives_it) {
                continue;
            }
            match outcome.unapplied_state(&setting) {
                state @ Inheritance::Left if !is_own => {
                    outcome.status.ledger.inherited.insert(setting, Inherited { state, references: Vec::new() })
                }
                _ => outcome.status.ledger.inherited.remove(&setting),
            };
        }
        if self.common.observe_only {
            return;
        }

        // A tag goes only on the word of the Baseline that gave it. With its record here gone, the usual reset removes it.
        let is_taken_away =
            |tag: &str, name: &str| baselines.iter().any(|found| found.name == name && !found.gives_tag(tag));
        for (tag, inherited) in std::mem::take(&mut outcome.status.ledger.inherited_tags) {
            if is_taken_away(&tag, &inherited.baseline) {
                outcome.ledger_of("tags").entry(tag).or_default().released = None;
            } else if !self.common.tags.contains_key(&tag) {
                outcome.status.ledger.inherited_tags.insert(tag, inherited);
            }
        }
        for (tag, Choice { baseline, value, .. }) in effective.merged.tags.clone() {
            outcome.status.ledger.inherited_tags.insert(tag, InheritedTag { baseline, value });
        }
    }
}

impl Outcome {
    /// The state of an inherited setting whose value does not apply now.
    fn unapplied_state(&self, setting: &str) -> Inheritance {
        let was_written = self.items(setting).any(|item| item.value.is_some());
        match self.status.ledger.inherited.get(setting).map(|inherited| inherited.state) {
            Some(Inheritance::Applied) if was_written => Inheritance::Left,
            Some(Inheritance::Left) => Inheritance::Left,
            _ => Inheritance::Skipped,
        }
    }

    /// For a Baseline's value that turns out not to apply once the resource has been read.
    pub fn leave_inherited(&mut self, setting: &str) {
        self.status.ledger.inherited.entry(setting.to_owned()).or_default().state = Inheritance::Left;
    }

    /// Whether the setting has a Baseline's earlier value in AWS, and nobody declares it now.
    pub fn is_left(&self, setting: &str) -> bool {
        self.status.ledger.inherited.get(setting).is_some_and(|inherited| inherited.state == Inheritance::Left)
    }

    pub fn warn_of_skipped_default(&mut self, what: &str, baseline: &str, cause: &str) {
        self.add_warning(BASELINE, format!("the default {what} of Baseline {baseline:?} is skipped, since {cause}."));
    }

    /// For access that a Baseline does not trust, and that Settle does not revoke.
    pub fn warn_of_standing_breach(&mut self, baseline: &str, setting: &str, cause: &str) {
        let problem = self.breach(baseline, setting, cause);
        self.add_warning(BASELINE, format!("{} It is in force in AWS, and Settle leaves it there.", problem.message));
    }

    /// For a Baseline under `Audit`.
    pub fn warn_of_refusal(&mut self, problem: &Problem) {
        self.add_warning(
            BASELINE,
            format!("under Enforce, {} would be NotAllowed. {}", problem.setting, problem.message),
        );
    }

    pub fn forbid_bypass(&mut self, baseline: &Baseline) -> Problem {
        let problem = self.breach(&baseline.name, BYPASS, "it could not be enforced once Settle is locked out");
        problem.advise(Advice::spec("Remove the field."))
    }
}
