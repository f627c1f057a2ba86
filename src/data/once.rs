//! Values that are worked out at first use, in parallel.

use std::sync::OnceLock;

/// The value of `cell`, which `work` gives if it has none. No lock is held meanwhile, since a thread that waits for its
/// share of parallel work may take up a task that asks for the same value.
#[inline]
pub(crate) fn once<T>(cell: &OnceLock<T>, work: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = work();
        cell.get_or_init(|| value)
    })
}
