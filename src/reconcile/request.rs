use std::{collections::BTreeMap, sync::Arc};

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Context;
use crate::{
    api::{Common, Reason, Tags},
    aws::Advice,
    baseline::{Baseline, Merged},
    cluster::{Object, parse_spec},
    plan::Problem,
};

pub const OWNER_TAG: &str = "settle.dev/owner";
pub const SUSPEND_TAG: &str = "settle.dev/suspend";

/// The object to reconcile, and through the context its way to AWS and to other objects. It never changes.
#[derive(Clone)]
pub struct Request {
    pub context: Arc<Context>,
    pub object: Arc<Object>,
    /// From the effective spec, once that is known.
    pub common: Common,
    pub effective: Arc<Effective>,
    /// The name of a Baseline under `Audit` that counts as enforced, to see what it would do.
    pub audited: Option<String>,
}

/// What the Baselines make of the object. It is empty until [`Request::with_baselines`] has worked that out.
#[derive(Default)]
pub struct Effective {
    /// The enforcing Baselines that cover the object, by name.
    pub baselines: Vec<Baseline>,
    /// Without the settings that cannot apply.
    pub merged: Merged,
    /// The effective spec, if it is not the object's own.
    pub spec: Option<Value>,
    /// The settings that stay as they are in AWS, and why.
    pub held: BTreeMap<String, Problem>,
    /// Why the resource may not be created.
    pub refusals: Vec<Problem>,
}

impl Request {
    pub fn new(context: &Arc<Context>, object: &Arc<Object>) -> Self {
        let (context, object, common) = (context.clone(), object.clone(), object.common());
        Self { context, object, common, effective: Arc::default(), audited: None }
    }

    /// The effective spec, or the problem that stalls this object alone.
    pub fn spec<S: DeserializeOwned>(&self) -> Result<S, Problem> {
        let spec = self.effective.spec.clone().map_or_else(|| self.object.spec(), parse_spec);
        spec.map_err(|cause| Problem::invalid("spec", format!("it cannot be read: {cause}")))
    }

    pub fn check_not_suspended(&self) -> Result<(), Problem> {
        if !self.common.suspend {
            return Ok(());
        }
        let problem = Problem::new("spec", Reason::Suspended, "suspend is set, so Settle does nothing.");
        Err(problem.advise(Advice::spec("Unset it to resume.")))
    }

    /// The value of the owner tag.
    pub fn owner(&self) -> String {
        self.owner_prefix() + &self.object.key.name
    }

    /// How the owner tag of every object in this cluster and namespace starts.
    pub fn owner_prefix(&self) -> String {
        format!("{}/{}/", self.context.options.cluster_name, self.object.key.namespace)
    }

    /// Every tag that the object's resource must have.
    pub fn tags(&self) -> Tags {
        let mut tags = self.context.options.default_tags.clone();
        tags.extend(self.common.tags.clone());
        tags.insert(OWNER_TAG.to_owned(), self.owner());
        tags
    }
}
