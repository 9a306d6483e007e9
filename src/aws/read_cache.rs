//! Lets `settle plan` ask AWS each question once, so that all its rounds work from the same answers.

use std::{any::Any, collections::HashMap};

use parking_lot::Mutex;

use super::{AwsError, ErrorKind};

/// By the caller, region, operation and input of the call.
#[derive(Default)]
pub(super) struct ReadCache(Mutex<HashMap<String, Box<dyn Any + Send>>>);

impl ReadCache {
    pub fn get<T: Clone + 'static>(&self, call: &str) -> Option<Result<T, AwsError>> {
        self.0.lock().get(call)?.downcast_ref().cloned()
    }

    /// It keeps no failure that a retry could cure.
    pub fn put<T: Clone + Send + 'static>(&self, call: String, answer: &Result<T, AwsError>) {
        if !answer.as_ref().is_err_and(|error| matches!(error.kind, ErrorKind::Throttled | ErrorKind::Unavailable)) {
            self.0.lock().insert(call, Box::new(answer.clone()));
        }
    }
}
