//! The settings of a KmsKey.

use super::{TAGS, only, tags};
use crate::{
    settings::row::{ROW, Removed::Reset, Row},
    support::*,
};

const KEY: Row = Row { kind: KmsKey, ..ROW };

const THEIR_GRANT: &str = "[{theirs: {GranteePrincipal: 'arn:aws:iam::<account>:root', Operations: [Encrypt]}}]";

pub static ROWS: &[Row] = &[
    Row {
        kind: KmsKey,
        read: "ListResourceTags",
        view: |answer| tags(&answer["Tags"], "TagKey", "TagValue"),
        others: &[("TagResource", "{Tags: [{TagKey: theirs, TagValue: kept}, {TagKey: 'aws:stack', TagValue: kept}]}")],
        drift: ("UntagResource", "{TagKeys: [blank]}"),
        ..TAGS
    },
    Row {
        name: "description",
        read: "DescribeKey",
        view: |answer| only(&answer["KeyMetadata"], &["Description"]),
        values: &[("{description: first}", "{Description: first}"), ("{description: 'Clé \"two\"'}", "{Description: 'Clé \"two\"'}")],
        drift: ("UpdateKeyDescription", "{Description: other}"),
        empty: Some(("{description: ''}", "{Description: ''}")),
        removed: Reset("{Description: ''}"),
        ..KEY
    },
    Row {
        name: "enabled",
        read: "DescribeKey",
        view: |answer| answer["KeyMetadata"]["KeyState"].clone(),
        values: &[("{enabled: false}", "Disabled"), ("{enabled: true}", "Enabled"), ("{enabled: false}", "Disabled")],
        drift: ("EnableKey", "{}"),
        removed: Reset("Enabled"),
        ..KEY
    },
    Row {
        name: "rotation",
        read: "GetKeyRotationStatus",
        view: |answer| only(&answer, &["KeyRotationEnabled", "RotationPeriodInDays"]),
        values: &[
            ("{enableKeyRotation: true, rotationPeriodInDays: 2560}", "{KeyRotationEnabled: true, RotationPeriodInDays: 2560}"),
            ("{enableKeyRotation: true}", "{KeyRotationEnabled: true, RotationPeriodInDays: 365}"),
            ("{enableKeyRotation: true, rotationPeriodInDays: 90}", "{KeyRotationEnabled: true, RotationPeriodInDays: 90}"),
        ],
        drift: ("DisableKeyRotation", "{}"),
        empty: Some(("{enableKeyRotation: false}", "{KeyRotationEnabled: false}")),
        ..KEY
    },
    Row {
        name: "aliases",
        read: "ListAliases",
        view: |answer| {
            let names = list(&answer["Aliases"]).into_iter().map(|alias| text(&alias["AliasName"]));
            // An alias is unique in its account, so the rows' end in the object's name.
            let names = names.filter(|name| !name.starts_with("alias/settle/"));
            names.map(|name| name.rsplit_once('/').unwrap().0.to_owned()).collect()
        },
        values: &[
            ("{aliases: [alias/a/<self>, b/<self>]}", "[alias/a, alias/b]"),
            ("{aliases: [c/<self>, alias/b/<self>]}", "[alias/b, alias/c, alias/theirs]"),
        ],
        others: &[("CreateAlias", "{AliasName: alias/theirs/<self>}")],
        drift: ("DeleteAlias", "{AliasName: alias/c/<self>}"),
        empty: Some(("{aliases: []}", "[alias/theirs]")),
        removed: Reset("[alias/theirs]"),
        ..KEY
    },
    Row {
        name: "grants",
        read: "ListGrants",
        view: |answer| {
            let members = ["GranteePrincipal", "RetiringPrincipal", "Operations", "Constraints"];
            let mut grants = list(&answer["Grants"]);
            grants.sort_by_key(|grant| text(&grant["Name"]));
            grants.iter().map(|grant| json!({text(&grant["Name"]): only(grant, &members)})).collect()
        },
        values: &[
            (
                "{grants: [
                    {name: a, granteePrincipal: 'arn:aws:iam::<account>:root', operations: [Encrypt, Decrypt], constraints: {encryptionContextEquals: {Team: red}}},
                    {name: b, granteePrincipal: 'arn:aws:iam::<member>:root', operations: [DescribeKey], constraints: {sourceArn: 'arn:aws:sns:<region>:<account>:a'}}]}",
                "[{a: {GranteePrincipal: 'arn:aws:iam::<account>:root', Operations: [Decrypt, Encrypt], Constraints: {EncryptionContextEquals: {Team: red}}}},
                  {b: {GranteePrincipal: 'arn:aws:iam::<member>:root', Operations: [DescribeKey], Constraints: {SourceArn: 'arn:aws:sns:<region>:<account>:a'}}}]",
            ),
            (
                "{grants: [{name: a, granteePrincipal: 'arn:aws:iam::<account>:root', retiringPrincipal: 'arn:aws:iam::<account>:root',
                    operations: [Decrypt], constraints: {encryptionContextSubset: {Team: blue}}}]}",
                "[{a: {GranteePrincipal: 'arn:aws:iam::<account>:root', RetiringPrincipal: 'arn:aws:iam::<account>:root',
                       Operations: [Decrypt], Constraints: {EncryptionContextSubset: {Team: blue}}}},
                  {theirs: {GranteePrincipal: 'arn:aws:iam::<account>:root', Operations: [Encrypt]}}]",
            ),
        ],
        others: &[("CreateGrant", "{Name: theirs, GranteePrincipal: 'arn:aws:iam::<account>:root', Operations: [Encrypt]}")],
        drift: ("CreateGrant", "{Name: a, GranteePrincipal: 'arn:aws:iam::<account>:root', Operations: [Decrypt]}"),
        empty: Some(("{grants: []}", THEIR_GRANT)),
        removed: Reset(THEIR_GRANT),
        ..KEY
    },
    Row {
        name: "policy",
        read: "GetKeyPolicy",
        view: |answer| json!(Scenario::statements(&answer["Policy"])),
        values: &[
            (
                "{policy: {Statement: [{Sid: Old, Effect: Allow, Principal: {AWS: '<account>'}, Action: ['kms:*'], Resource: '*'}]}}",
                "{Old: {Sid: Old, Effect: Allow, Principal: {AWS: 'arn:aws:iam::<account>:root'}, Action: 'kms:*', Resource: '*'}}",
            ),
            (
                "{policy: {Statement: [{Sid: Own, Effect: Allow, Principal: {AWS: '$(accountId)'}, Action: 'kms:*', Resource: '*'},
                    {Sid: Use, Effect: Allow, Principal: {AWS: ['<member>']}, Action: 'kms:Decrypt', Resource: '*'}]}}",
                "{Own: {Sid: Own, Effect: Allow, Principal: {AWS: 'arn:aws:iam::<account>:root'}, Action: 'kms:*', Resource: '*'},
                  Use: {Sid: Use, Effect: Allow, Principal: {AWS: 'arn:aws:iam::<member>:root'}, Action: 'kms:Decrypt', Resource: '*'}}",
            ),
        ],
        drift: (
            "PutKeyPolicy",
            "{Policy: {Version: '2012-10-17', Statement: [{Sid: All, Effect: Allow, Principal: {AWS: '<account>'}, Action: 'kms:*', Resource: '*'}]}}",
        ),
        ..KEY
    },
];
