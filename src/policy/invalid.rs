/// Why a document cannot be used, in words for the person who wrote it.
#[derive(Clone, Debug, PartialEq, derive_more::Display)]
pub struct Invalid(pub String);
