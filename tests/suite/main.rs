//! Tests of the public interface, in one binary because each binary links Burn.

mod best;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod curation_cli;
mod discovery;
mod equations;
mod evidence;
mod fixtures;
mod forgery;
mod graph;
mod layers;
mod metrics;
mod naive;
mod optimizers;
mod outside;
mod reading;
#[cfg(feature = "cli")]
mod reading_cli;
mod resuming;
mod spy;
mod store;
mod training;
#[cfg(feature = "cli")]
mod trust;
mod weights;
