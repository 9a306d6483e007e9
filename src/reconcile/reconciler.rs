//! What a kind supplies to the controller and to the commands.

use async_trait::async_trait;

use super::{Journal, Outcome, Permissions, Request};
use crate::plan::{Halt, ItemChange};

#[async_trait]
pub trait Reconciler: Send + Sync {
    /// The IAM actions that objects of the kind need.
    fn permissions(&self) -> Vec<Permissions>;

    /// Whether this installation is the one to look after the object.
    fn serves(&self, _request: &Request) -> bool {
        true
    }

    /// The setting that a call of this name in CloudTrail changes.
    fn setting_changed_by(&self, _event_name: &str) -> Option<&'static str> {
        None
    }

    /// Works out the status, and what would be written to AWS.
    async fn preview(&self, request: &Request, outcome: &mut Outcome) -> Result<Preview, Halt>;

    /// Makes AWS match the spec. For a kind that never writes to AWS, that is no more than its preview.
    async fn reconcile(&self, request: &Request, journal: &mut Journal) -> Result<(), Halt> {
        self.preview(request, journal).await.map(drop)
    }

    /// Removes what a deleted object has in AWS and in other objects' policies, and returns `Ok` once that is gone.
    async fn cleanup(&self, _request: &Request, _journal: &mut Journal) -> Result<(), Halt> {
        Ok(())
    }

    /// Works out what `cleanup` would do. Whatever would keep the object is reported as a problem.
    async fn preview_cleanup(&self, _request: &Request, _outcome: &mut Outcome) -> Result<Preview, Halt> {
        Ok(Preview::default())
    }
}

/// What a reconcile would do.
#[derive(Debug, Default)]
pub struct Preview {
    pub creates: bool,
    pub adopts: bool,
    pub changes: Vec<ItemChange>,
    /// Whether it deletes the resource, with nothing to hold that.
    pub deletes: bool,
    /// What the deletion destroys, now or once nothing holds it, in words.
    pub destroys: Vec<String>,
    /// Whether the object goes and leaves AWS as it is.
    pub spares: bool,
    /// What a reader must know about the deletion, in whole sentences.
    pub note: Option<String>,
}

impl Preview {
    pub fn sparing(note: String) -> Self {
        Self { spares: true, note: Some(note), ..Self::default() }
    }
}
