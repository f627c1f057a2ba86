//! A model's files are mapped into memory, so reading one that was cut short raises SIGBUS. This makes that an error.

use std::sync::atomic::{AtomicBool, Ordering};

const MESSAGE: &str = "error: a file of the model was cut short or became unreadable while it was in use; \
                       run the command again, and replace a model by renaming or with train --overwrite\n";

/// From now on, SIGBUS ends the process with a message and the status of a failed job.
#[allow(unsafe_code, reason = "a signal's handler can be set and run only through the C library")]
pub fn catch() {
    extern "C" fn report(_: libc::c_int) {
        static REPORTED: AtomicBool = AtomicBool::new(false);
        // SAFETY: `pause`, `write` and `_exit` may be called in a handler, and the message is static.
        unsafe {
            // Any other thread that meets the fault waits for the first to end the process.
            while REPORTED.swap(true, Ordering::Relaxed) {
                libc::pause();
            }
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(1);
        }
    }
    // SAFETY: the handler has the signature that `signal` expects, and never returns to the faulting read.
    unsafe { libc::signal(libc::SIGBUS, report as extern "C" fn(libc::c_int) as libc::sighandler_t) };
}
