//! Failures, worded for the person who has to act on them.

use serde::{Deserialize, Serialize};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum Error {
    /// A file, link or setting that cannot be used.
    #[error("{0}")]
    Input(String),
    /// The agents of a cycle, in order, with the first repeated at the end.
    #[error("the wiring has a cycle: {}", .0.join(" → "))]
    Cycle(Vec<String>),
    /// A reply that only a live model can give.
    #[error("no saved reply holds {0}")]
    NotRecorded(String),
    /// The model's server cannot carry on with the run.
    #[error("{0}")]
    Provider(String),
    #[error("the embedding model failed: {0}")]
    Embedding(String),
    /// The next call could pass this cap.
    #[error("the run stopped at its cap of {0}")]
    Capped(String),
}

impl Error {
    /// Names the file or line that bad input came from.
    pub fn within(self, place: &str) -> Self {
        match self {
            Self::Input(_) | Self::Cycle(_) => Self::Input(format!("{place}: {self}")),
            other => other,
        }
    }

    pub fn on_line(self, line: usize) -> Self {
        self.within(&format!("line {line}"))
    }
}

/// An [`Error::Input`] from a format string.
#[macro_export]
macro_rules! bad_input {
    ($($message:tt)*) => { $crate::Error::Input(format!($($message)*)) };
}

/// Returns an [`Error::Input`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err($crate::bad_input!($($message)*));
        }
    };
}
