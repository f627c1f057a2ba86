//! The variants, presets and departures, each with a name.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Declares an enum whose values have names, for the command line and for reports.
macro_rules! named {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $type {
            $($(#[$variant_doc])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            /// The name of each value.
            pub const NAMES: &[&str] = &[$($name),+];
        }

        impl Display for $type {
            fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.pad(Self::NAMES[*self as usize])
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self> {
                match name {
                    $($name => Ok(Self::$variant),)+
                    _ => Err(Error::Config(format!("{name:?} is not one of {}", Self::NAMES.join(", ")))),
                }
            }
        }
    };
}

named! {
    /// A built-in model with its curriculum.
    Variant {
        /// Sentences alone.
        Sent = "sent",
        /// Sentences and KG paths.
        SentKg = "sent+kg",
        /// Sentences and paths of every kind.
        SentUg = "sent+ug",
        /// With Path Type Adaptive Pretraining.
        Pretrain = "sent+ug+pretrain",
        /// With Complexity Ranking Guided Attention.
        Ranking = "sent+ug+ranking",
        /// With both: the paper's full model.
        RankingPretrain = "sent+ug+ranking+pretrain",
        /// The default: five [`BestModel`](crate::model::BestModel)s, with calibrated scores.
        Best = "best",
    }
}

impl Variant {
    /// The six rows of the paper's Table 2.
    pub const PAPER: [Self; 6] =
        [Self::Sent, Self::SentKg, Self::SentUg, Self::Pretrain, Self::Ranking, Self::RankingPretrain];
}

named! {
    /// The paper's settings for one of its datasets: Table 5, with SGD, and the authors' epochs, `j` and paths per bag.
    Preset {
        /// For NYT10.
        Nyt10 = "nyt10",
        /// For the biomedical dataset.
        Biomedical = "biomedical",
    }
}

named! {
    /// A way in which the authors' code departs from their paper.
    Departure {
        /// ReLU in place of tanh in the encoders.
        Relu = "relu",
        /// No tanh in the attention.
        LinearAttention = "linear-attention",
        /// An L1 hinge loss with margin 1 for TransE.
        Hinge = "hinge",
        /// Pretraining takes the three kinds of path in turn on every batch.
        Interleaved = "interleaved",
        /// A class's weight in the loss is its count to the power of −0.05.
        ClassWeights = "class-weights",
    }
}
