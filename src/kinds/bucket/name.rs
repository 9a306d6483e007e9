//! A rebuilt cluster finds its buckets by their generated names, so the way they are made must never change.

use sha2::{Digest, Sha256};

use crate::cluster::ObjectKey;

const SUFFIX_BYTES: usize = 6;
const MAX_PREFIX_CHARS: usize = 63 - 2 * SUFFIX_BYTES;

pub fn generate(prefix: Option<&str>, cluster: &str, account: &str, region: &str, key: &ObjectKey) -> String {
    let prefix = prefix.map_or_else(|| format!("{}-", key.name), str::to_owned);
    let digest = Sha256::digest(format!("{cluster}/{account}/{region}/{}/{}", key.namespace, key.name));
    prefix.chars().take(MAX_PREFIX_CHARS).collect::<String>() + &hex::encode(&digest[..SUFFIX_BYTES])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn generated_names_never_change() {
        let name = |object: &str, prefix| {
            let key = ObjectKey { namespace: "security".into(), name: object.into(), ..ObjectKey::FIRST };
            generate(prefix, "prod", "111122223333", "eu-west-1", &key)
        };
        assert_eq!(name("logs", None), "logs-ef6f38708415");
        assert_eq!(name("logs", Some("acme.")), "acme.ef6f38708415");
        assert_eq!(name(&"a".repeat(100), None).len(), 63);
    }
}
