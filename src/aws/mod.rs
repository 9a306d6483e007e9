//! The boundary to AWS: sessions, pacing, and a name for every error.

mod advice;
mod arn;
mod backend;
mod call;
mod credentials;
mod error;
pub mod fence;
mod http;
pub mod offline;
mod pacing;
mod paging;
mod read_cache;
mod s3_control;
mod service;
mod session;
pub mod trails;
mod xml_roots;

pub use advice::Advice;
pub use arn::Arn;
pub use backend::{Backend, Call, Output};
pub(crate) use call::call;
pub use error::{AwsError, ErrorKind, Optional};
pub use paging::{Page, all_pages};
pub use service::Service;
pub use session::{Organization, Role, Session, Sessions};
