//! `exportTo`: a ConfigMap that tells an app where its resource is.

use crate::{
    api::Reason,
    aws::Advice,
    cluster::Cluster,
    plan::{Halt, Problem},
    reconcile::{Outcome, Request},
};

const SETTING: &str = "exportTo";

/// Runs after the settings. The ConfigMap appears with the first Ready, and is kept up from then on.
pub async fn export(cluster: &Cluster, request: &Request, outcome: &mut Outcome) -> Result<(), Halt> {
    let (object, wanted) = (&request.object, request.common.export_to.clone().map(|to| to.config_map_name));
    let exported = outcome.status.ledger.exported.clone();
    let was_ready = outcome.was_ready();
    let failed = |error: kube::Error| match error {
        kube::Error::Api(status) if status.code == 403 => {
            Problem::new(SETTING, Reason::AccessDenied, format!("{}.", status.message))
        }
        other => Problem::new(SETTING, Reason::Unavailable, format!("the ConfigMap cannot be written: {other}."))
            .on_recheck(was_ready),
    };
    if let Some(name) = &wanted {
        if exported.is_none() && outcome.has_problems() {
            return Ok(());
        }
        let status = serde_json::json!(outcome.status);
        let entry = |&(key, field): &(&str, &str)| Some((key.to_owned(), status[field].as_str()?.to_owned()));
        let data = object.key.kind.info().exports.iter().filter_map(entry).collect();
        if !cluster.try_export(object, name, data).await.map_err(failed)? {
            let message = format!("the ConfigMap {name:?} exists, and was not made for this object.");
            let advice = Advice::spec("Delete it, or choose another configMapName.");
            return Err(Problem::new(SETTING, Reason::NameTaken, message).advise(advice).into());
        }
    }
    // The old one goes only once the new one is there.
    if let Some(old) = exported.filter(|old| wanted.as_ref() != Some(old)) {
        cluster.unexport(object, &old).await.map_err(failed)?;
    }
    outcome.status.ledger.exported = wanted;
    Ok(())
}
