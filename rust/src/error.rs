//! The one error type, and warnings.

use std::{fmt, io, path::Path, path::PathBuf};

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message names the cause, the place and, where there is one, the fix.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or argument is out of range, unknown or at odds with another.
    #[error("{0}")]
    Setting(String),
    /// A corpus, model or list cannot be used as it is.
    #[error("{0}")]
    Data(String),
    /// An input is of the wrong kind, such as text where the keys are integers.
    #[error("{0}")]
    InputType(String),
    /// A word has no vector. [`Error::unknown_word`] gives the word.
    #[error("{0}")]
    UnknownWord(String),
    /// The operating system refused to read or write.
    #[error("cannot {action} {}: {source}", path.display())]
    File {
        /// What was being done, such as "read".
        action: &'static str,
        /// The file or folder.
        path: PathBuf,
        /// The operating system's reason.
        source: io::Error,
    },
    /// Training blew up.
    #[error("training diverged in epoch {epoch}: use a lower lr")]
    Divergence {
        /// The epoch, counted from 1.
        epoch: usize,
    },
    /// The work does not fit in memory.
    #[error(
        "cannot allocate {bytes} bytes: lower dim, max_vocab, memory or threads, or raise min_count"
    )]
    OutOfMemory {
        /// The size of the refused request.
        bytes: u128,
    },
    /// The work was stopped. A progress callback returns this to cancel.
    #[error("interrupted")]
    Interrupted,
    /// An error of the caller's own callback, passed through unchanged.
    #[error(transparent)]
    Callback(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    /// An adapter for `map_err` that says what was being done to which path.
    pub(crate) fn file(action: &'static str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| match source.downcast::<Self>() {
            Ok(own) => own,
            Err(source) => Self::File { action, path: path.into(), source },
        }
    }

    /// A fault in a file's content.
    pub(crate) fn in_file(path: &Path, fault: impl fmt::Display) -> Self {
        Self::Data(format!("{}: {fault}", path.display()))
    }

    /// Gives a fault in data the place where it was read.
    pub(crate) fn on_line(self, path: &Path, line: u64) -> Self {
        match self {
            Self::Data(fault) | Self::InputType(fault) => Self::at_line(path, line, fault),
            other => other,
        }
    }

    /// A fault in one line of a file, counted from 1.
    pub(crate) fn at_line(path: &Path, line: u64, fault: impl fmt::Display) -> Self {
        Self::Data(format!("{}, line {line}: {fault}", path.display()))
    }
}

/// Something that did not stop the work but may spoil its result. The crate never prints.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning(pub(crate) String);

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Returns an error of the given variant, with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $variant:ident, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::$variant(format!($($message)+)));
        }
    }};
}
pub(crate) use ensure;

/// A short quotation of users' bytes, for messages.
pub(crate) fn quote(bytes: &[u8]) -> String {
    const SHOWN: usize = 60;
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(SHOWN)]);
    format!("{text:?}{}", if bytes.len() > SHOWN { "..." } else { "" })
}
