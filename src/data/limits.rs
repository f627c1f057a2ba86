//! The sizes past which input is refused.

/// Bytes in a line of any input file.
pub const LINE_BYTES: usize = 16 << 20;
/// Mentions in a document, or in a passage of BioC.
pub const MENTIONS: usize = 10_000;
/// Relations that a model can be trained to predict.
pub const TARGET_RELATIONS: usize = 10_000;
/// Entities, sentences or hops (an edge is two) in a graph.
pub const ITEMS: usize = u32::MAX as usize - 1;

/// Members of a model.
pub const MEMBERS: usize = 64;
