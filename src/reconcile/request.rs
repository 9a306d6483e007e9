use std::sync::Arc;

use super::Context;
use crate::{
    api::{Common, Reason, Tags},
    aws::Advice,
    cluster::Object,
    plan::Problem,
};

pub const OWNER_TAG: &str = "settle.dev/owner";
pub const SUSPEND_TAG: &str = "settle.dev/suspend";

/// The object to reconcile, and through the context its way to AWS and to other objects. It never changes.
#[derive(Clone)]
pub struct Request {
    pub context: Arc<Context>,
    pub object: Arc<Object>,
    pub common: Common,
}

impl Request {
    pub fn new(context: &Arc<Context>, object: &Arc<Object>) -> Self {
        Self { context: context.clone(), object: object.clone(), common: object.common() }
    }

    /// The object's spec, or the problem that stalls this object alone.
    pub fn spec<S: serde::de::DeserializeOwned>(&self) -> Result<S, Problem> {
        self.object.spec().map_err(|cause| Problem::invalid("spec", format!("it cannot be read: {cause}")))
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
