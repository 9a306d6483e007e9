//! The ConfigMaps that objects own. They are read when needed, since watching them all would cost far more.

use std::collections::BTreeMap;

use k8s_openapi::{api::core::v1::ConfigMap, apimachinery::pkg::apis::meta::v1::OwnerReference};
use kube::{
    Api, ResourceExt,
    api::{DeleteParams, PostParams, Preconditions},
};

use super::{Cluster, Object, client::MANAGER};
use crate::api::{GROUP, VERSION};

fn owner_reference(owner: &Object) -> OwnerReference {
    OwnerReference {
        api_version: format!("{GROUP}/{VERSION}"),
        kind: owner.key.kind.to_string(),
        name: owner.key.name.to_string(),
        uid: owner.uid.clone(),
        controller: Some(true),
        block_owner_deletion: None,
    }
}

/// By name rather than UID, so that it is found again after a restore from backup.
fn is_made_for(map: &ConfigMap, owner: &Object) -> bool {
    map.owner_references()
        .iter()
        .any(|reference| OwnerReference { uid: owner.uid.clone(), ..reference.clone() } == owner_reference(owner))
}

impl Cluster {
    /// Returns `false` if the name is taken by a ConfigMap that was not made for this object, which is left alone.
    pub async fn try_export(&self, owner: &Object, name: &str, data: BTreeMap<String, String>) -> kube::Result<bool> {
        let api = Api::<ConfigMap>::namespaced(self.connection.client(), &owner.key.namespace);
        let existing = self.connection.call(api.get_opt(name)).await?;
        if existing.as_ref().is_some_and(|map| !is_made_for(map, owner)) {
            return Ok(false);
        }
        let mut map = existing.clone().unwrap_or_default();
        map.metadata.name = Some(name.to_owned());
        map.metadata.owner_references = Some(vec![owner_reference(owner)]);
        map.labels_mut().insert("app.kubernetes.io/managed-by".into(), MANAGER.into());
        map.data = Some(data);
        let params = PostParams { field_manager: Some(MANAGER.into()), ..PostParams::default() };
        match existing {
            None => drop(self.connection.call(api.create(&params, &map)).await?),
            Some(existing) if existing != map => drop(self.connection.call(api.replace(name, &params, &map)).await?),
            Some(_) => {}
        }
        Ok(true)
    }

    pub async fn unexport(&self, owner: &Object, name: &str) -> kube::Result<()> {
        let api = Api::<ConfigMap>::namespaced(self.connection.client(), &owner.key.namespace);
        if let Some(map) = self.connection.call(api.get_opt(name)).await?.filter(|map| is_made_for(map, owner)) {
            let preconditions = Some(Preconditions { uid: map.uid(), resource_version: map.resource_version() });
            self.connection.call(api.delete(name, &DeleteParams { preconditions, ..DeleteParams::default() })).await?;
        }
        Ok(())
    }
}
