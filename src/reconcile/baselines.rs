//! The Baselines that cover an object.

use serde_json::Value;

use super::{BASELINE, Request};
use crate::{
    api::{
        Namespaces, Reason, Status,
        baseline::{self, BaselineSpec, Mode},
    },
    aws::Advice,
    baseline::{Baseline, Subject},
    cluster::ObjectKey,
    plan::Problem,
};

impl Request {
    /// `--require-baseline` keeps a rebuilt cluster from acting on objects that have arrived before their Baseline.
    pub fn check_required_baselines(&self) -> Result<(), Problem> {
        let missing = self.context.store.missing_baseline().filter(|_| self.object.key.kind.is_namespaced());
        let Some(name) = missing else { return Ok(()) };
        let message = format!("waiting for Baseline {name:?}, which the controller requires and which does not exist.");
        let advice = Advice::outside("Nothing is written until a cluster admin applies it.");
        Err(Problem::new(BASELINE, Reason::WaitingForReference, message).advise(advice))
    }

    /// The Baselines of either mode that cover the object, by name. The status says where its resource is.
    pub fn covering(&self, status: &Status) -> Result<Vec<Baseline>, Problem> {
        let (store, key) = (&self.context.store, &self.object.key);
        let mut covering = Vec::new();
        for object in store.within(baseline::KIND, "", |_| key.kind.is_namespaced()) {
            let waiting = |reason, cause: String| Problem::new(BASELINE, reason, format!("{} {cause}.", object.key));
            let unread =
                || format!("selects namespaces by label, and the labels of {:?} have not been read yet", key.namespace);
            let is_selected = store.selects(&object.readable_spec::<Namespaces>(), &key.namespace);
            if !is_selected.ok_or_else(|| waiting(Reason::Unavailable, unread()))? {
                continue;
            }
            let spec: BaselineSpec = object
                .spec()
                .map_err(|cause| waiting(Reason::WaitingForReference, format!("cannot be read: {cause}")))?;
            if object.deleted.is_some() && (object.retains() || spec.mode == Mode::Audit) {
                continue;
            }
            let (account, region) = (status.account_id.as_deref(), status.region.as_deref());
            let subject = Subject { key, exempted_as: &self.exempted_as(), account, region };
            let found = Baseline::new(&object.key.name, object.generation, spec, subject);
            covering.extend(found.map(|found| if object.deleted.is_some() { found.withdrawn() } else { found }));
        }
        Ok(covering)
    }

    fn exempted_as(&self) -> ObjectKey {
        let (key, spec) = (&self.object.key, || self.object.readable_spec::<Value>());
        let target = key.kind.policy_reference().and_then(|field| key.referent_in(field, spec().as_object()?));
        target.unwrap_or_else(|| key.clone())
    }
}
