//! Stops a leader's writes when its term ends. It is checked before each call, so that it also
//! holds for a process that was paused and has not yet noticed the time. `plan` and `import` close it from the start.

use parking_lot::Mutex;
use tokio::time::Instant;

/// `None` without leader election.
static TERM_ENDS: Mutex<Option<Instant>> = Mutex::new(None);

pub fn allow_writes_until(end: Instant) {
    *TERM_ENDS.lock() = Some(end);
}

pub(super) fn allows_writes() -> bool {
    TERM_ENDS.lock().is_none_or(|end| Instant::now() < end)
}
