//! Random pairs of manifest sets: the first is applied, and the second is then planned and merged.

use serde_json::{Value, json};

use super::Generator;
use crate::{merge::Edits, script::Step};

pub fn pair(seed: u64) -> Vec<Step> {
    let mut generator = Generator::new(seed);
    let mut steps = Vec::from_iter(generator.exists_already.then(|| Step::CreateBucket("logs".into())));
    let (mut base, mut edits) = (Edits::new(), Edits::new());
    for name in generator.cast {
        if !generator.one_in(6) {
            base.insert((*name).to_owned(), generator.acceptable_spec(name));
        }
    }
    let prunes_all = generator.one_in(8);
    for name in generator.cast.iter().map(|name| (*name).to_owned()) {
        match (base.get(&name), generator.rng.u8(..12)) {
            (Some(_), choice) if choice < 3 || prunes_all => drop(edits.insert(name, Value::Null)),
            (Some(spec), 3) => {
                let mut spec = spec.clone();
                if spec["bucketName"].is_string() && spec["observeOnly"] != true && generator.rng.bool() {
                    spec["adopt"] = json!(true);
                }
                edits.extend([(format!("{name}-renamed"), spec), (name, Value::Null)]);
            }
            (_, 4..10) => drop(edits.insert(name.clone(), generator.acceptable_spec(&name))),
            _ => {}
        }
    }
    steps.extend(base.into_iter().map(|(name, spec)| Step::Apply(name, spec)));
    steps.push(Step::Rest);
    steps.extend(["logs", "web"].into_iter().filter(|_| generator.one_in(3)).map(|name| Step::Fill(name.into(), true)));
    steps.push(Step::Merge(edits));
    // A second change meets held deletions, and what was retained.
    if generator.one_in(3) {
        let name = *generator.rng.choice(generator.cast).unwrap();
        let spec = if generator.one_in(3) { Value::Null } else { generator.acceptable_spec(name) };
        steps.push(Step::Merge([(name.to_owned(), spec)].into()));
    }
    steps
}

impl Generator {
    /// Without the principals that AWS refuses or respells, which no plan can know.
    fn acceptable_spec(&mut self, name: &str) -> Value {
        loop {
            let Step::Apply(_, mut spec) = self.apply(name) else { unreachable!() };
            let refused = ["misspelt", "CanonicalUser", r#""Effect":"Allow","Principal":"*""#];
            if refused.iter().all(|text| !spec.to_string().contains(text)) {
                if (name.contains("/Bucket/") || name.contains("/KmsKey/")) && self.one_in(5) {
                    spec["forceDestroy"] = json!(true);
                }
                return spec;
            }
        }
    }
}
