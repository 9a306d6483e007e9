//! The boundary to AWS: sessions, pacing, and a name for every error.

mod advice;
mod arn;
mod backend;
mod call;
mod cloudtrail_event;
mod credentials;
mod error;
mod event_queue;
pub mod fence;
mod http;
pub mod offline;
mod pacing;
mod paging;
mod queue_url;
mod read_cache;
mod recent_ids;
mod s3_control;
mod service;
mod session;
pub mod trails;
mod user_agent;
mod xml_roots;

pub use advice::Advice;
pub use arn::Arn;
pub use backend::{Backend, Call, Output};
pub(crate) use call::call;
pub use cloudtrail_event::CloudTrailEvent;
pub use error::{AwsError, ErrorKind, Optional};
pub use event_queue::EventQueue;
pub use paging::{Page, all_pages};
pub use queue_url::QueueUrl;
pub use service::Service;
pub use session::{Organization, Role, Session, Sessions};
pub use user_agent::on_behalf_of;
