//! Finds the line of a field, by a second reading of its file. Only a file with a finding is read so.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::Spanned;

/// The shape of a value: the key of each member or the index of each item, with its line.
#[derive(Default)]
pub struct Shape {
    members: Vec<(String, u64, Shape)>,
    items: Vec<(u64, Shape)>,
}

impl Shape {
    /// The line of the deepest field that exists on the way to a path such as `spec.rules[0].id`. Other text may
    /// follow the path.
    pub fn line_of(&self, path: &str) -> Option<u64> {
        let path = path.strip_prefix('.').unwrap_or(path);
        let (line, child, rest) = match path.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((index, rest)) => {
                self.items.get(index.parse::<usize>().ok()?).map(|(line, item)| (line, item, rest))?
            }
            None => {
                // A key can have dots in it, so the longest that fits is meant.
                let fitting = self.members.iter().filter_map(|(key, line, member)| {
                    let rest = path.strip_prefix(key.as_str())?;
                    (rest.is_empty() || rest.starts_with(['.', '[', ':'])).then_some((line, member, rest))
                });
                fitting.min_by_key(|(.., rest)| rest.len())?
            }
        };
        Some(child.line_of(rest).unwrap_or(*line))
    }
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// A scalar has no shape.
macro_rules! scalars {
    ($($method:ident($($value:ty)?)),+) => {
        $(fn $method<E>(self $(, _: $value)?) -> Result<Self, E> {
            Ok(self)
        })+
    };
}

impl<'de> Visitor<'de> for Shape {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    scalars!(
        visit_unit(),
        visit_none(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Self>>()? {
            self.items.push((item.referenced.line(), item.value));
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some((key, member)) = members.next_entry::<Spanned<String>, Self>()? {
            self.members.push((key.value, key.referenced.line(), member));
        }
        Ok(self)
    }
}
