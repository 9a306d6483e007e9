//! Without its AwsAccount or its Bucket, an object would wait, and nothing else about it would be checked.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use crate::{
    api::Purpose,
    aws::offline::{UNKNOWN_ACCOUNT, UNKNOWN_REGION},
    cli::manifests::Manifest,
    cluster::ObjectKey,
};

/// No object can have this name.
const SOME_ACCOUNT: &str = "(unknown)";

/// Objects that allow everything, in place of those outside the files.
pub fn for_missing(manifests: &[Manifest]) -> Vec<Manifest> {
    let present: BTreeSet<_> = manifests.iter().map(|manifest| &manifest.key).collect();
    let role = format!("arn:aws:iam::{UNKNOWN_ACCOUNT}:role/settle");
    let account = json!({"roleArn": role, "region": UNKNOWN_REGION, "namespaceSelector": {}, "allowAdoption": true});
    let mut missing =
        BTreeMap::from([(ObjectKey::FIRST.sibling(Purpose::Account.target(), SOME_ACCOUNT), account.clone())]);
    for Manifest { key, spec, .. } in manifests {
        for field in key.kind.references().iter().filter(|field| !field.purpose.is_use()) {
            let target = spec.as_object().and_then(|spec| key.referent_in(field, spec));
            let assumed = match field.purpose {
                Purpose::Account => account.clone(),
                _ => json!({"accountRef": {"name": SOME_ACCOUNT}, "adopt": true}),
            };
            missing.extend(target.filter(|target| !present.contains(target)).map(|target| (target, assumed)));
        }
    }
    missing.into_iter().map(|(key, spec)| Manifest::new(key, spec)).collect()
}
