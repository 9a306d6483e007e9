use aws_sdk_s3::types as s3;

use super::reports::{self, Report};
use crate::{
    api::bucket::{
        Destination, Flag, Inventory, InventoryBucket, InventoryEncryption, InventoryKey, PrefixFilter, Schedule,
    },
    kinds::bucket::{
        LiveBucket,
        grants::{self, Target},
    },
    policy::grants::INVENTORY,
    setting::prelude::*,
};

pub struct Inventories;

impl KeyedSetting for Inventories {
    type Live = LiveBucket;
    type Entry = Inventory;

    const NAME: &str = "inventory";
    const READS: &[&str] = &["s3:GetInventoryConfiguration"];
    const WRITES: &[&str] = &["s3:PutInventoryConfiguration"];
    const DEFAULTS: Defaults =
        &[("isEnabled", "true"), ("destination.s3BucketDestination.encryption.sses3", ALWAYS_WRITTEN)];

    fn declared(live: &LiveBucket) -> Vec<Inventory> {
        live.spec.inventory.clone()
    }

    fn resolve(live: &LiveBucket, entries: &mut [Inventory], outcome: &mut Outcome) -> Result<(), Problem> {
        grants::end_unless(entries.iter().any(|entry| entry.grant_access == Some(true)), live, INVENTORY, outcome);
        let mut all = Vec::new();
        for entry in entries {
            let to = &mut entry.destination.s3_bucket_destination;
            let bucket = Target::bucket(live, to.bucket_ref.take(), to.bucket.as_deref())?;
            to.bucket = Some(bucket.arn.clone());
            let mut key = None;
            if let Some(given) = to.encryption.as_mut().and_then(|encryption| encryption.ssekms.as_mut()) {
                key = bucket.key(live, (given.kms_key_ref.take(), given.key_id.as_deref()), Self::NAME, outcome)?;
                given.key_id = given.key_id.take().or(key.as_ref().map(|key| key.arn.clone()));
            }
            all.push(Report {
                bucket,
                prefix: to.prefix.clone().unwrap_or_default(),
                uses_default_encryption: to.encryption.is_none(),
                key,
                grants_access: entry.grant_access.take() == Some(true),
            });
        }
        reports::arrange(live, (Self::NAME, INVENTORY), all, outcome)
    }

    fn canonical(entry: &mut Inventory) {
        entry.is_enabled.get_or_insert(true);
        for prefix in [&mut entry.filter.prefix, &mut entry.destination.s3_bucket_destination.prefix] {
            *prefix = non_empty(prefix.take());
        }
        as_set(&mut entry.optional_fields);
    }

    async fn page(live: &LiveBucket, token: Option<String>) -> Result<Page<Inventory>, AwsError> {
        let page = s3!(live, list_bucket_inventory_configurations().set_continuation_token(token))?;
        let entries = page.inventory_configuration_list.into_iter().flatten().filter_map(read_entry);
        Ok((Some(entries.collect()), page.next_continuation_token))
    }

    async fn put(live: &LiveBucket, entry: Inventory) -> Result<(), AwsError> {
        let filter = entry.filter.prefix.map(|prefix| s3::InventoryFilter::builder().prefix(prefix).build());
        let configuration = s3::InventoryConfiguration::builder()
            .id(&entry.id)
            .set_is_enabled(entry.is_enabled)
            .included_object_versions(to_sdk(entry.included_object_versions))
            .schedule(s3::InventorySchedule::builder().frequency(to_sdk(entry.schedule.frequency)).build()?)
            .set_filter(filter.transpose()?)
            .destination(write_destination(entry.destination.s3_bucket_destination)?);
        let configuration =
            entry.optional_fields.iter().map(to_sdk).fold(configuration, |all, field| all.optional_fields(field));
        s3!(live, put_bucket_inventory_configuration().id(&entry.id).inventory_configuration(configuration.build()?))
            .map(drop)
    }

    async fn delete(live: &LiveBucket, id: &str) -> Result<(), AwsError> {
        s3!(live, delete_bucket_inventory_configuration().id(id)).map(drop)
    }
}

fn read_entry(read: s3::InventoryConfiguration) -> Option<Inventory> {
    let to = read.destination?.s3_bucket_destination?;
    let encryption = |read: s3::InventoryEncryption| InventoryEncryption {
        sses3: read.sses3.map(|_| Flag {}),
        ssekms: read.ssekms.map(|key| InventoryKey { kms_key_ref: None, key_id: Some(key.key_id) }),
    };
    let s3_bucket_destination = InventoryBucket {
        bucket_ref: None,
        bucket: Some(to.bucket),
        account_id: to.account_id,
        format: from_sdk(to.format),
        prefix: to.prefix,
        encryption: to.encryption.map(encryption),
    };
    Some(Inventory {
        id: read.id,
        is_enabled: Some(read.is_enabled),
        included_object_versions: from_sdk(read.included_object_versions),
        schedule: Schedule { frequency: from_sdk(read.schedule?.frequency) },
        filter: PrefixFilter { prefix: read.filter.map(|filter| filter.prefix) },
        optional_fields: read.optional_fields.iter().flatten().map(ToString::to_string).collect(),
        destination: Destination { s3_bucket_destination },
        grant_access: None,
    })
}

fn write_destination(to: InventoryBucket) -> Result<s3::InventoryDestination, AwsError> {
    let mut encryption = None;
    if let Some(InventoryEncryption { sses3, ssekms }) = to.encryption {
        let key = ssekms.map(|key| s3::Ssekms::builder().set_key_id(key.key_id).build()).transpose()?;
        let by_s3 = sses3.map(|_| s3::Sses3::builder().build());
        encryption = Some(s3::InventoryEncryption::builder().set_sses3(by_s3).set_ssekms(key).build());
    }
    let bucket = s3::InventoryS3BucketDestination::builder()
        .set_bucket(to.bucket)
        .set_account_id(to.account_id)
        .format(to_sdk(to.format))
        .set_prefix(to.prefix)
        .set_encryption(encryption);
    Ok(s3::InventoryDestination::builder().s3_bucket_destination(bucket.build()?).build())
}
