//! Tests of the public interface, in one binary because each binary links Burn.

mod adding;
mod best;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod curation_cli;
mod discovery;
#[cfg(feature = "cli")]
mod encoder_cli;
mod equations;
mod evidence;
mod fine_tuning;
mod fixtures;
mod forgery;
mod graph;
#[cfg(all(unix, feature = "cli"))]
mod guide;
mod layers;
mod metrics;
mod naive;
mod optimizers;
mod outside;
#[cfg(feature = "cli")]
mod plain_documents;
mod pretrained;
mod reading;
#[cfg(feature = "cli")]
mod reading_cli;
mod resuming;
mod rules;
mod scale;
mod spy;
mod store;
mod training;
#[cfg(feature = "cli")]
mod trust;
mod weights;
