use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::{
    api::{
        Kind, Tags,
        baseline::{BaselineSpec, declared_settings},
    },
    cluster::ObjectKey,
};

const ACCOUNT: &str = "111122223333";

fn spec(spec: &Value) -> BaselineSpec {
    serde_json::from_value(spec.clone()).unwrap()
}

fn covering(kind: Kind, name: &str, baseline: &Value) -> Option<Baseline> {
    let key = ObjectKey { kind, namespace: "shop".into(), name: "data".into() };
    let subject = Subject { key: &key, exempted_as: &key, account: Some(ACCOUNT), region: Some("eu-west-1") };
    Baseline::new(name, 1, spec(baseline), subject)
}

/// The Baselines are named `0`, `1` and so on.
fn merged(kind: Kind, own: &Value, takes_defaults: bool, baselines: &[Value]) -> Merged {
    let found = baselines.iter().enumerate().filter_map(|(index, one)| covering(kind, &index.to_string(), one));
    let tags: Tags = serde_json::from_value(own["tags"].clone()).unwrap_or_default();
    merge(&declared_settings(kind, "shop", own), &tags, takes_defaults, &found.collect::<Vec<_>>())
}

#[test]
fn only_a_value_with_another_meaning_contradicts_an_enforced_one() {
    let all = json!({"blockPublicAcls": true, "blockPublicPolicy": true, "ignorePublicAcls": true, "restrictPublicBuckets": true});
    let key = |namespace: Value| json!({"encryption": {"kmsKeyRef": {"name": "key", "namespace": namespace}}});
    let rotating = |days: Value| json!({"enableKeyRotation": true, "rotationPeriodInDays": days});
    let spelt_out = json!({"encryption": {"sseAlgorithm": "aws:kms", "kmsKeyRef": {"name": "key"}}});
    let (block, opened) = (json!({"publicAccessBlock": {}}), json!({"publicAccessBlock": {"blockPublicAcls": false}}));
    for (kind, enforced, own, is_contradicted) in [
        (Kind::Bucket, block.clone(), json!({}), false),
        (Kind::Bucket, block.clone(), json!({"publicAccessBlock": all}), false),
        (Kind::Bucket, block, opened, true),
        (Kind::Bucket, key(json!("shop")), spelt_out.clone(), false),
        (Kind::Bucket, key(json!("platform")), spelt_out, true),
        (Kind::Bucket, key(Value::Null), json!({"encryption": {}}), true),
        (Kind::KmsKey, rotating(Value::Null), rotating(json!(365)), false),
        (Kind::KmsKey, rotating(Value::Null), rotating(json!(90)), true),
        (Kind::KmsKey, rotating(Value::Null), json!({"enableKeyRotation": false}), true),
    ] {
        let baseline = json!({"enforced": {if kind == Kind::Bucket { "bucket" } else { "kmsKey" }: enforced}});
        let found: Vec<_> =
            merged(kind, &own, true, &[baseline]).settings.values().map(|choice| choice.is_contradicted).collect();
        assert_eq!(found, [is_contradicted], "{own} under {enforced}");
    }
}

#[test]
fn only_in_and_exempt_leave_out_what_they_name_and_no_region_escapes_the_allowed_ones() {
    let exempt = |namespace: &str, kind: Value, settings: Value| json!({"exempt": [{"namespace": namespace, "name": "data", "kind": kind, "settings": settings}]});
    let all = "versioning tags bucketPolicy allowedRegions trustedAccounts";
    for (scope, expected) in [
        (json!({}), all),
        (json!({"onlyIn": {"accounts": [ACCOUNT], "regions": ["eu-west-1"]}}), all),
        (json!({"onlyIn": {"accounts": ["444455556666"]}}), ""),
        (json!({"onlyIn": {"regions": ["us-east-1"]}}), "allowedRegions"),
        (json!({"onlyIn": {"regions": ["us-east-1"]}, "allowedRegions": ["eu-west-1"]}), ""),
        (exempt("shop", Value::Null, json!(["versioning", "tags"])), "bucketPolicy allowedRegions trustedAccounts"),
        (
            exempt("shop", json!("Bucket"), json!(["bucketPolicy", "allowedRegions", "trustedAccounts"])),
            "versioning tags",
        ),
        (exempt("shop", json!("KmsKey"), json!(["tags"])), all),
        (exempt("other", Value::Null, json!(["tags"])), all),
    ] {
        let mut baseline = json!({
            "enforced": {"tags": {"a": "b"}, "bucket": {"versioning": {"status": "Enabled"}}},
            "bucketPolicy": {"presets": ["DenyInsecureTransport"]},
            "allowedRegions": ["us-east-1"],
            "trustedAccounts": [],
        });
        baseline.as_object_mut().unwrap().extend(scope.as_object().unwrap().clone());
        let found = covering(Kind::Bucket, "one", &baseline).unwrap_or_default();
        let are_asked = [
            !found.enforced.settings.is_empty(),
            found.gives_tag("a"),
            !found.bucket_policy.is_empty(),
            !found.allows_region("eu-west-1"),
            !found.trusts("444455556666", ACCOUNT),
        ];
        let asked: Vec<_> =
            all.split(' ').zip(are_asked).filter_map(|(name, is_asked)| is_asked.then_some(name)).collect();
        assert_eq!(asked.join(" "), expected, "{scope}");
    }
}

#[test]
fn enforced_beats_the_object_which_beats_defaults_and_every_baseline_that_loses_is_told() {
    let mut contests = 0;
    for seed in 0..500 {
        let mut rng = Rng::with_seed(seed);
        let mut layer = || match rng.choice([None, Some("x"), Some("y")]).unwrap() {
            Some(value) => json!({"tags": {"key": value}}),
            None => json!({}),
        };
        let own = layer();
        let baselines = [(); 2].map(|()| json!({"enforced": layer(), "defaults": layer()}));
        let takes_defaults = rng.bool();

        let [first, second] = &baselines;
        let defaults = [&first["defaults"], &second["defaults"]].into_iter().filter(|_| takes_defaults);
        let mut by_rank = [&first["enforced"], &second["enforced"], &own].into_iter().chain(defaults);
        let expected = by_rank.find_map(|layer| layer["tags"]["key"].as_str());
        let chosen = merged(Kind::Bucket, &own, takes_defaults, &baselines).tags.remove("key");
        let effective = chosen.as_ref().map(|choice| choice.value.as_str()).or(own["tags"]["key"].as_str());
        assert_eq!(effective, expected, "seed {seed}");

        let Some(winner) = merged(Kind::Bucket, &json!({}), true, &baselines).tags.remove("key") else { continue };
        let (loser, lost) = if winner.baseline == "0" { ("1", second) } else { ("0", first) };
        let won = spec(if loser == "1" { first } else { second });
        let told = overruled((loser, &spec(lost)), (&winner.baseline, &won));
        for layer in ["enforced", "defaults"] {
            let loses = lost[layer]["tags"]["key"].as_str().is_some_and(|value| value != winner.value);
            assert_eq!(told.contains(&format!("{layer} tag \"key\"")), loses, "seed {seed}");
            contests += usize::from(loses);
        }
    }
    assert!(contests > 100);
}

#[test]
fn tags_make_room_from_the_highest_rank_down_and_those_without_one_stay() {
    for (others, dropped) in [
        (46, vec![]),
        (47, vec!["own-2"]),
        (49, vec!["own-2", "own-1", "default"]),
        (60, vec!["own-2", "own-1", "default"]),
    ] {
        let mut tags = Tags::from(["enforced", "default", "own-1", "own-2"].map(|key| (key.to_owned(), String::new())));
        let rank = |key: &str| (key != "enforced").then_some(u8::from(key != "default"));
        assert_eq!(make_room_for_tags(&mut tags, others, rank), dropped);
        assert_eq!(tags.len(), 4 - dropped.len());
    }
}
