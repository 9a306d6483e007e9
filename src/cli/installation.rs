//! The flags that decide what an installation's resources are called and how they are tagged.

use super::values::{dns_label, tag};
use crate::api::Tags;

#[derive(clap::Args)]
pub struct Installation {
    /// A DNS label that goes into every owner tag and generated name. Keep it when you rebuild the
    /// cluster: under another name, Settle does not know its resources.
    #[arg(long, env = "SETTLE_CLUSTER_NAME", value_name = "NAME", value_parser = dns_label)]
    pub cluster_name: String,

    /// A tag for every resource; an object's own tags win. Repeat it, or separate tags with commas.
    #[arg(long = "default-tag", env = "SETTLE_DEFAULT_TAG", value_name = "KEY=VALUE", value_delimiter = ',', value_parser = tag)]
    default_tags: Vec<(String, String)>,
}

impl Installation {
    pub fn default_tags(&self) -> Tags {
        self.default_tags.iter().cloned().collect()
    }
}
