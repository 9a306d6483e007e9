//! The AwsAccounts that a command reads through.

use std::collections::BTreeMap;

use crate::{
    api::{Kind, account::AwsAccountSpec},
    cluster::Store,
};

/// By name.
pub type Accounts = BTreeMap<String, AwsAccountSpec>;

pub fn in_store(store: &Store) -> Accounts {
    let objects = store.within(Kind::AwsAccount, "", |_| true).into_iter();
    objects.filter_map(|object| Some((object.key.name.to_string(), object.spec().ok()?))).collect()
}

/// Names those of the accounts whose write role the command has had to assume.
pub fn note_on_write_roles<'a>(used: impl Iterator<Item = (&'a String, &'a AwsAccountSpec)>) -> Option<String> {
    let lacking = used.filter(|(_, account)| account.read_only_role_arn.is_none());
    let names: Vec<_> = lacking.map(|(name, _)| format!("{name:?}")).collect();
    (!names.is_empty()).then(|| {
        format!("The roleArn of AwsAccount {} is assumed, which can write. Set a readOnlyRoleArn.", names.join(", "))
    })
}
