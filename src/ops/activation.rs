//! The functions that a fused operation can end with.

use burn::prelude::*;
use serde::{Deserialize, Serialize};

/// An element-wise function that never decreases, so it can be applied after a maximum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    /// The hyperbolic tangent, as in the paper.
    #[default]
    Tanh,
    /// `max(0, x)`.
    Relu,
    /// No function.
    Identity,
}

impl Activation {
    pub(super) fn plain(self, values: Tensor<2>) -> Tensor<2> {
        match self {
            Self::Tanh => values.tanh(),
            Self::Relu => burn::tensor::activation::relu(values),
            Self::Identity => values,
        }
    }
}
