use super::state::RESTORED;
use crate::{
    aws::{AwsError, call},
    kinds::kms_key::{LiveKey, create::KmsApi},
    setting::Setting,
};

pub struct Description;

impl Setting for Description {
    type Live = LiveKey;
    type Value = String;

    const NAME: &str = "description";
    const READS: &[&str] = &["kms:DescribeKey"];
    const WRITES: &[&str] = &["kms:UpdateKeyDescription"];

    fn declared(at: &LiveKey) -> Option<String> {
        at.spec.description.clone()
    }

    fn reset() -> Option<String> {
        Some(String::new())
    }

    fn needs(_: &LiveKey) -> &'static [&'static str] {
        RESTORED
    }

    async fn read(at: &LiveKey) -> Result<String, AwsError> {
        Ok(at.session.describe(&at.id).await?.description)
    }

    async fn write(at: &LiveKey, goal: String) -> Result<(), AwsError> {
        call!(at.session, kms.update_key_description().key_id(&at.id).description(goal)).map(drop)
    }
}
