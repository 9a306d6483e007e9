//! S3's filters by prefix and tags, which every setting spells with types of its own.

use aws_sdk_s3::types::Tag;

use crate::{
    api::{Tags, bucket::Filter},
    aws::AwsError,
    setting::non_empty,
};

pub fn tag_set(tags: &Tags) -> Result<Vec<Tag>, AwsError> {
    tags.iter().map(|(key, value)| Ok(Tag::builder().key(key).value(value).build()?)).collect()
}

pub fn tag_map(tags: impl IntoIterator<Item = Tag>) -> Tags {
    tags.into_iter().map(|tag| (tag.key, tag.value)).collect()
}

/// S3 wants two or more predicates inside `And`, and refuses it around one.
pub enum Form {
    All,
    Prefix(String),
    Tag(Tag),
    And(Option<String>, Option<Vec<Tag>>),
}

pub fn form(filter: Filter) -> Result<Form, AwsError> {
    let tags = tag_set(&filter.tags)?;
    Ok(match (filter.prefix, &tags[..]) {
        (None, []) => Form::All,
        (Some(prefix), []) => Form::Prefix(prefix),
        (None, [tag]) => Form::Tag(tag.clone()),
        (prefix, _) => Form::And(prefix, Some(tags)),
    })
}

pub fn read(prefix: Option<String>, tags: impl IntoIterator<Item = Tag>) -> Filter {
    Filter { prefix: non_empty(prefix), tags: tag_map(tags) }
}
