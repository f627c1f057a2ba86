//! Progress and cancellation.

use std::ops::ControlFlow;

use serde::Serialize;

use crate::formats::Reading;

/// The record of one finished epoch.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Epoch {
    /// The member being trained, from 1.
    pub member: usize,
    /// The stage's name.
    pub stage: String,
    /// The epoch within the stage, from 1.
    pub epoch: usize,
    /// The number of bags trained on.
    pub bags: usize,
    /// The number of paths in them.
    pub paths: usize,
    /// The time taken, with validation and the checkpoint.
    pub seconds: f64,
    /// The mean loss of a step.
    pub loss: f64,
    /// The validation AUC as a percentage, in the last stage of a dataset that has validation facts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_auc: Option<f64>,
}

/// Something that happened in training.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// The input files have been read.
    Read(&'a Reading),
    /// A summary for people, such as what was found in the data.
    Note(&'a str),
    /// A step is about to be taken.
    #[non_exhaustive]
    Step {
        /// The member being trained, from 1.
        member: usize,
        /// The stage's name.
        stage: &'a str,
        /// The epoch within the stage, from 1.
        epoch: usize,
        /// Steps done in this epoch.
        done: usize,
        /// Steps in this epoch.
        steps: usize,
    },
    /// An epoch has ended, and its checkpoint, if any, is on disk.
    Epoch(&'a Epoch),
}

/// Watches training. A closure is one, and `()` is one that ignores everything.
pub trait Observer: Send {
    /// `Break` writes a checkpoint, if there is a folder for one, and ends training with [`Error::Stopped`](crate::Error::Stopped).
    fn observe(&mut self, event: Event) -> ControlFlow<()>;
}

impl Observer for () {
    fn observe(&mut self, _: Event) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}

impl<F: FnMut(Event) -> ControlFlow<()> + Send> Observer for F {
    fn observe(&mut self, event: Event) -> ControlFlow<()> {
        self(event)
    }
}

impl Event<'_> {
    /// Tells `observer`, and turns its `Break` into an error.
    pub(crate) fn tell(self, observer: &mut dyn Observer) -> crate::Result<()> {
        observer.observe(self).continue_value().ok_or(crate::Error::Stopped)
    }
}
