//! Closed sets of strings, such as storage classes.

/// Defines an enum whose variants are spelled as AWS spells them. The CRD admits only these.
macro_rules! string_enum {
    ($name:ident { $($variant:ident $(= $text:literal)?),+ $(,)? }) => {
        #[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(from = "String", into = "String")]
        pub enum $name {
            $($variant,)+
            /// AWS may return a value that it has added since.
            Other(String),
        }

        impl $name {
            pub const KNOWN: &[Self] = &[$(Self::$variant),+];
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                match self {
                    $(Self::$variant => [$($text,)? stringify!($variant)][0],)+
                    Self::Other(text) => text,
                }
            }
        }

        impl From<String> for $name {
            fn from(text: String) -> Self {
                Self::KNOWN.iter().find(|known| known.as_ref() == text).cloned().unwrap_or(Self::Other(text))
            }
        }

        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.as_ref().to_owned()
            }
        }

        /// By spelling, since the order of a sorted list is part of its stored fingerprint.
        impl Ord for $name {
            fn cmp(&self, other: &Self) -> std::cmp::Ordering {
                self.as_ref().cmp(other.as_ref())
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
                Some(self.cmp(other))
            }
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "string", "enum": Self::KNOWN})
            }
        }
    };
}

/// From one of these enums to the SDK's enum for the same set.
pub fn to_sdk<T: for<'a> From<&'a str>>(value: impl AsRef<str>) -> T {
    value.as_ref().into()
}

pub fn from_sdk<T: From<String>>(value: impl AsRef<str>) -> T {
    value.as_ref().to_owned().into()
}
