//! What one Baseline asks of one object.

use crate::{
    api::{
        Kind, Tags,
        baseline::{BaselinePolicy, BaselineSpec, Mode, Settings, Values},
        ledger::{Ledger, Source},
    },
    cluster::ObjectKey,
};

/// An object in a namespace that the Baseline selects.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub key: &'a ObjectKey,
    /// The object whose exemptions count: itself, or the one whose policy it is part of.
    pub exempted_as: &'a ObjectKey,
    /// These two are `None` until they are known.
    pub account: Option<&'a str>,
    pub region: Option<&'a str>,
}

/// A Baseline's `defaults` or `enforced`, for one kind.
#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub tags: Tags,
    pub settings: Settings,
}

/// A Baseline as it applies to one object, without what that object is exempt from.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    pub name: String,
    pub generation: i64,
    pub mode: Mode,
    /// It is being deleted under `Delete`. It then asks for nothing, which takes its tags and statements away.
    pub is_withdrawn: bool,
    pub defaults: Layer,
    pub enforced: Layer,
    pub bucket_policy: BaselinePolicy,
    pub allowed_regions: Option<Vec<String>>,
    pub trusted_accounts: Option<Vec<String>>,
}

impl Layer {
    pub fn new(values: &Values, kind: Kind, namespace: &str) -> Self {
        let tags = if kind.policy_reference().is_none() { values.tags.clone() } else { Tags::new() };
        Self { tags, settings: values.settings(kind, namespace) }
    }
}

impl Baseline {
    /// `None` if `onlyIn` leaves the object out.
    pub fn new(name: &str, generation: i64, spec: BaselineSpec, subject: Subject) -> Option<Self> {
        let admits = |list: &[String], own: Option<&str>| {
            list.is_empty() || own.is_none_or(|own| list.iter().any(|listed| listed == own))
        };
        let target = subject.exempted_as;
        let exemptions = spec.exempt.iter().filter(|exemption| {
            exemption.namespace == target.namespace
                && exemption.name == target.name
                && exemption.kind.as_ref().is_none_or(|kind| kind.as_ref() == target.kind.name())
        });
        let exempt: Vec<&str> = exemptions.flat_map(|exemption| &exemption.settings).map(AsRef::as_ref).collect();
        let applies = |what: &str| !exempt.contains(&what);

        let allowed_regions = spec.allowed_regions.clone().filter(|_| applies("allowedRegions"));
        let bare = Self { name: name.to_owned(), generation, mode: spec.mode, allowed_regions, ..Self::default() };
        if !admits(&spec.only_in.accounts, subject.account) {
            return None;
        }
        // Otherwise a team could get past allowedRegions by choosing a region.
        if !admits(&spec.only_in.regions, subject.region) {
            return subject.region.is_some_and(|region| !bare.allows_region(region)).then_some(bare);
        }
        let layer = |values: &Values| {
            let mut layer = Layer::new(values, subject.key.kind, &subject.key.namespace);
            layer.tags.retain(|_, _| applies("tags"));
            layer.settings.retain(|name, fields| applies(name) && fields.keys().all(|field| applies(field)));
            layer
        };
        Some(Self {
            defaults: layer(&spec.defaults),
            enforced: layer(&spec.enforced),
            bucket_policy: if applies("bucketPolicy") { spec.bucket_policy } else { BaselinePolicy::default() },
            trusted_accounts: spec.trusted_accounts.filter(|_| applies("trustedAccounts")),
            ..bare
        })
    }

    pub fn withdrawn(self) -> Self {
        Self { name: self.name, generation: self.generation, mode: self.mode, is_withdrawn: true, ..Self::default() }
    }

    /// How messages name it.
    pub fn title(&self) -> String {
        format!("Baseline {:?}", self.name)
    }

    /// The keys of its presets and of its policy among a bucket's sources. They are two, so that AWS's refusal of the
    /// policy keeps no preset out. A new Baseline of the same name takes over what the old one left.
    pub fn source_names(&self) -> [String; 2] {
        ["presets", "policy"].map(|field| format!("Baseline {} {field}", self.name))
    }

    /// Its entries among a bucket's sources.
    pub fn sources<'a>(&self, ledger: &'a Ledger) -> impl Iterator<Item = &'a Source> {
        self.source_names().into_iter().filter_map(|name| ledger.sources.get(&name))
    }

    pub fn allows_region(&self, region: &str) -> bool {
        self.allowed_regions.as_ref().is_none_or(|allowed| allowed.iter().any(|allowed| allowed == region))
    }

    /// `own` is the account of the object's resource.
    pub fn trusts(&self, account: &str, own: &str) -> bool {
        account == own || self.trusted_accounts.as_ref().is_none_or(|all| all.iter().any(|trusted| trusted == account))
    }

    pub fn gives_tag(&self, key: &str) -> bool {
        self.enforced.tags.contains_key(key) || self.defaults.tags.contains_key(key)
    }
}
