//! Progress bars, the line for each epoch, and Ctrl-C.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ugre::pretrained::Download;
use ugre::train::{Epoch, Event, Observer};

use crate::output::{Output, note};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Makes Ctrl-C stop training at its next step. A second one ends the process at once.
pub fn catch_interrupts() {
    let stop = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        note("stopping at the next step; press Ctrl-C again to stop at once");
    };
    // Without a handler, Ctrl-C still leaves the last epoch's checkpoint.
    ctrlc::set_handler(stop).ok();
}

/// A bar that is cleared when it is dropped. `counts` is the template of what stands after it.
fn bar(message: String, length: u64, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {counts}, {{eta}} left"));
    let bar = ProgressBar::new(length).with_style(style.unwrap_or(ProgressStyle::default_bar()));
    bar.with_message(message).with_finish(ProgressFinish::AndClear)
}

/// Names each file that is downloaded, and shows a bar for it.
pub fn download_bar() -> impl FnMut(Download) {
    let mut shown = ProgressBar::hidden();
    move |Download { file, done, total, .. }| {
        if done == 0 {
            shown = bar(file.into(), total.unwrap_or(0), "{bytes}/{total_bytes}");
            shown.suspend(|| note(format_args!("downloading {file}")));
        }
        shown.set_position(done);
    }
}

pub struct Progress<'a> {
    bar: Option<ProgressBar>,
    /// Where each epoch's line goes; `None` to show bars alone.
    out: Option<&'a mut Output>,
    /// Whether training has reached its first step, from which on a stop leaves a checkpoint.
    pub has_begun: bool,
}

impl<'a> Progress<'a> {
    pub fn new(out: Option<&'a mut Output>) -> Self {
        Self { bar: None, out, has_begun: false }
    }

    fn report(&mut self, epoch: &Epoch) {
        let Some(out) = &mut self.out else { return };
        let Epoch { member, stage, epoch: number, loss, seconds, .. } = epoch;
        if out.json {
            // Training goes on if no one reads these: the model is its result.
            out.json_line(epoch).and_then(|()| out.flush()).ok();
        } else {
            let auc = epoch.valid_auc.map(|auc| format!(", validation AUC {auc:.1}")).unwrap_or_default();
            note(format_args!("member {member}, stage {stage}, epoch {number}: loss {loss:.4}{auc} ({seconds:.1} s)"));
        }
    }
}

impl Observer for Progress<'_> {
    fn observe(&mut self, event: Event) -> ControlFlow<()> {
        match event {
            Event::Read(reading) => note(reading.summary()),
            Event::Note(text) => note(text),
            Event::Step { member, stage, epoch, done, steps, .. } => {
                self.has_begun = true;
                let start =
                    || bar(format!("member {member}, stage {stage}, epoch {epoch}"), steps as u64, "{pos}/{len}");
                self.bar.get_or_insert_with(start).set_position(done as u64);
            }
            Event::Epoch(epoch) => {
                self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
                self.report(epoch);
            }
            _ => {}
        }
        if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
