//! Standard output and standard error, neither of which may panic when it is closed.

use std::fmt::Display;
use std::io::{BufWriter, Stdout, Write};

use serde::Serialize;
use ugre::data::printable;
use ugre::infer::Finding;
use ugre::report::Layout;

use crate::flags::with_flags;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Job(#[from] ugre::Error),
    #[error("cannot write the output: {0}")]
    Output(#[from] std::io::Error),
}

/// Tells the user something, on standard error.
pub fn note(message: impl Display) {
    for line in message.to_string().lines() {
        writeln!(std::io::stderr(), "{}", printable(&with_flags(line))).ok();
    }
}

/// Where results go.
pub struct Output {
    pub json: bool,
    pub writer: BufWriter<Stdout>,
}

impl Output {
    pub fn new(json: bool) -> Self {
        Self { json, writer: BufWriter::with_capacity(1 << 16, std::io::stdout()) }
    }

    pub fn line(&mut self, line: impl Display) -> Result<(), Failure> {
        Ok(writeln!(self.writer, "{line}")?)
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> Result<(), Failure> {
        serde_json::to_writer(&mut self.writer, value).map_err(std::io::Error::from)?;
        Ok(self.writer.write_all(b"\n")?)
    }

    pub fn findings(&mut self, layout: &Layout, findings: &[Finding]) -> Result<(), Failure> {
        Ok(layout.write(findings, &mut self.writer)?)
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        Ok(self.writer.flush()?)
    }
}
