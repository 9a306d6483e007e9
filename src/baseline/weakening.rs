//! How an edit of a Baseline lets the objects that it covers do more.

use serde_json::{Value, json};

use crate::{
    api::{
        Kind,
        baseline::{BaselineSpec, Fields, Mode, Values},
    },
    policy::{Document, statement},
};

/// Each field that the edit weakens, with how, in words that follow "it". Its namespaces are left to the caller.
pub fn weakenings(before: &BaselineSpec, after: &BaselineSpec) -> Vec<(&'static str, String)> {
    if before.mode == Mode::Audit {
        return Vec::new();
    }
    if after.mode == Mode::Audit {
        return vec![("mode", "only audits, and enforces nothing any more".into())];
    }
    let mut found = Vec::new();
    let mut note = |field, how: &str, what: Vec<String>| {
        found.extend((!what.is_empty()).then(|| (field, format!("{how} {}", what.join(", ")))));
    };
    let (was, is) = (&before.only_in, &after.only_in);
    for (was, is, noun) in [(&was.accounts, &is.accounts, "account"), (&was.regions, &is.regions, "region")] {
        let [was, is] = [was, is].map(|list| Some(list).filter(|list| !list.is_empty()));
        note("onlyIn", "no longer covers", beyond(was, is, &format!("every other {noun}")));
    }
    note("enforced", "no longer enforces, or relaxes,", relaxed(&before.enforced, &[&after.enforced]));
    note("defaults", "no longer gives, or relaxes,", relaxed(&before.defaults, &[&after.defaults, &after.enforced]));

    let dropped = before.bucket_policy.presets.iter().filter(|preset| !after.bucket_policy.presets.contains(preset));
    let guards = dropped.map(|preset| preset.as_ref().to_owned()).filter(|preset| preset.starts_with("Deny"));
    note("bucketPolicy", "no longer has the preset", guards.collect());
    note(
        "bucketPolicy",
        "lifts or changes the Deny",
        missing_from(&before.bucket_policy.policy, &after.bucket_policy.policy, "Deny"),
    );

    let regions = beyond(after.allowed_regions.as_ref(), before.allowed_regions.as_ref(), "every region");
    note("allowedRegions", "now allows", regions);
    let accounts = beyond(after.trusted_accounts.as_ref(), before.trusted_accounts.as_ref(), "every account");
    note("trustedAccounts", "now trusts", accounts);
    note("exempt", "now exempts", newly_exempt(before, after));
    found
}

/// The same for what an enforcing Baseline newly gives, and that opens access or ends a protection.
pub fn openings(before: &BaselineSpec, after: &BaselineSpec) -> Vec<(&'static str, String)> {
    let nothing = BaselineSpec::default();
    let before = if before.mode == Mode::Audit { &nothing } else { before };
    let allows = missing_from(&after.bucket_policy.policy, &before.bucket_policy.policy, "Allow");
    let mut found: Vec<_> =
        allows.into_iter().map(|sid| ("bucketPolicy", format!("adds or changes the Allow {sid}"))).collect();
    let added = after.bucket_policy.presets.iter().filter(|preset| !before.bucket_policy.presets.contains(preset));
    let admitting = added.map(AsRef::as_ref).filter(|preset| !preset.starts_with("Deny"));
    found.extend(admitting.map(|preset| ("bucketPolicy", format!("adds the preset {preset}"))));

    let safe = json!({
        "bucket": {
            "versioning": {"status": "Enabled"},
            "publicAccessBlock": {},
            "objectOwnership": "BucketOwnerEnforced",
            "logging": {"targetBucket": "any"},
        },
        "kmsKey": {"enableKeyRotation": true, "rotationPeriodInDays": i32::MAX},
    });
    let safe: Values = serde_json::from_value(safe).unwrap_or_default();
    for (field, was, is) in
        [("enforced", &before.enforced, &after.enforced), ("defaults", &before.defaults, &after.defaults)]
    {
        for kind in Kind::ALL {
            let (safe, was) = (safe.settings(kind, ""), was.settings(kind, ""));
            let new = is.settings(kind, "").into_iter().filter(|(name, _)| !was.contains_key(name));
            let weak = new.filter(|(name, value)| safe.get(name).is_some_and(|safe| is_weaker(safe, value)));
            found.extend(weak.map(|(name, _)| (field, format!("turns {name} off, or relaxes it"))));
        }
    }
    found
}

/// What the first list has and the second lacks. No list stands for `everything`.
fn beyond(list: Option<&Vec<String>>, other: Option<&Vec<String>>, everything: &str) -> Vec<String> {
    match (list, other) {
        (_, None) => Vec::new(),
        (None, Some(_)) => vec![everything.to_owned()],
        (Some(list), Some(other)) => list.iter().filter(|entry| !other.contains(entry)).cloned().collect(),
    }
}

/// The tags and settings that none of the later layers gives with the same strength.
fn relaxed(before: &Values, after: &[&Values]) -> Vec<String> {
    let tags = before.tags.keys().filter(|key| after.iter().all(|layer| !layer.tags.contains_key(*key)));
    let mut lost: Vec<_> = tags.map(|key| format!("the tag {key:?}")).collect();
    for kind in Kind::ALL {
        for (name, was) in before.settings(kind, "") {
            let keeps = |layer: &&Values| layer.settings(kind, "").get(&name).is_some_and(|is| !is_weaker(&was, is));
            lost.extend((!after.iter().any(keeps)).then_some(name));
        }
    }
    lost
}

fn is_weaker(was: &Fields, is: &Fields) -> bool {
    was.iter().any(|(field, was)| {
        let is = is.get(field).unwrap_or(&Value::Null);
        let names = |value: &Value, members: [&str; 2]| members.iter().any(|member| !value[member].is_null());
        let loses = |members| names(was, members) && !names(is, members);
        match field.as_str() {
            _ if was == is => false,
            "versioning" => is["status"] != "Enabled",
            "objectOwnership" => is != "BucketOwnerEnforced" && was != "ObjectWriter",
            "publicAccessBlock" => {
                was.as_object().into_iter().flatten().any(|(switch, on)| on == true && is[switch] != true)
            }
            "logging" => loses(["targetBucket", "targetBucketRef"]),
            "encryption" => {
                let blocks = |value: &Value| !value["blockedEncryptionTypes"][0].is_null();
                loses(["kmsKeyId", "kmsKeyRef"])
                    || is["sseAlgorithm"] == "AES256" && was["sseAlgorithm"] != "AES256"
                    || blocks(was) && !blocks(is)
            }
            "enableKeyRotation" => is != true,
            "rotationPeriodInDays" => was.as_i64().is_some_and(|was| is.as_i64().is_some_and(|is| is > was)),
            _ => true,
        }
    })
}

/// The keys of the first policy's statements with this effect that the second does not have.
fn missing_from(policy: &Option<Value>, other: &Option<Value>, effect: &str) -> Vec<String> {
    let [policy, other] = [policy, other].map(|policy| {
        let document = policy.as_ref().and_then(|policy| Document::declared(&Document::decode(policy).ok()?).ok());
        document.unwrap_or_default().statements
    });
    let other: Vec<_> = other.values().map(statement::canonical).collect();
    let missing =
        policy.iter().filter(|(_, one)| one["Effect"] == effect && !other.contains(&statement::canonical(one)));
    missing.map(|(key, _)| format!("{key:?}")).collect()
}

fn newly_exempt(before: &BaselineSpec, after: &BaselineSpec) -> Vec<String> {
    let mut found = Vec::new();
    for new in &after.exempt {
        let earlier = before.exempt.iter().filter(|old| {
            (&old.namespace, &old.name) == (&new.namespace, &new.name) && (old.kind.is_none() || old.kind == new.kind)
        });
        let earlier: Vec<_> = earlier.flat_map(|old| &old.settings).collect();
        let added = new.settings.iter().filter(|setting| !earlier.contains(setting));
        found.extend(added.map(|setting| format!("{}/{} from {}", new.namespace, new.name, setting.as_ref())));
    }
    found
}
