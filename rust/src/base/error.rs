//! The one error type, and warnings.

use crate::base::key::{Key, quote};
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
    /// A file or a table holds something that cannot be used.
    #[error("{place}{fault}")]
    Content {
        /// Where it is.
        place: Place,
        /// What is wrong, and the fix.
        fault: String,
    },
    /// An input could be read in more than one way.
    #[error("{place}{question}{}", row.as_ref().map_or(String::new(), |row| format!(". The row is {row}")))]
    Ambiguous {
        /// Where that showed.
        place: Place,
        /// What is open, and how to settle it.
        question: String,
        /// The option that settles it.
        argument: &'static str,
        /// The start of the row there, in quotes.
        row: Option<String>,
    },
    /// A file holds another kind of thing than was asked for.
    #[error("{}: this is a {found} file, not a {wanted} file{}", path.display(), opener(found))]
    WrongKind {
        /// The file.
        path: PathBuf,
        /// "vectors", "classifier", "corpus" or the like.
        found: String,
        /// The same for what was asked for.
        wanted: &'static str,
    },
    /// A source has no token.
    #[error(
        "the corpus gave no sentences, so no word reaches min_count (the highest count is 0): \
         it is empty, or an iterator that was already used up"
    )]
    EmptyCorpus,
    /// There is no word with another beside it to learn from.
    #[error("no context pairs{}", if *after_subsampling {
        " are left after subsampling: set sample=0 or add text"
    } else {
        ": no line has two words that reach min_count. Put whole sentences on each line, or lower min_count"
    })]
    NoPairs {
        /// Whether there were some before common words were thinned out.
        after_subsampling: bool,
    },
    /// A word has no vector.
    #[error("{word:?} is not in the vocabulary{hint}")]
    UnknownWord {
        /// The word or id.
        word: Key,
        /// The likely reason, or keys that look like it.
        hint: String,
    },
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
        Self::Data(fault.to_string()).at(Place { path: Some(path.into()), line: None }, b"")
    }

    /// A fault in one line of a file, counted from 1.
    pub(crate) fn at_line(path: &Path, line: u64, fault: impl fmt::Display) -> Self {
        Self::Data(fault.to_string()).at(Place::line(path, line), b"")
    }

    /// A question that has no place yet.
    pub(crate) fn ambiguous(argument: &'static str, question: impl Into<String>) -> Self {
        Self::Ambiguous { place: Place::default(), question: question.into(), argument, row: None }
    }

    /// Gives a fault in data the place, and the row as it is written, unless it has a place.
    pub(crate) fn at(self, place: Place, written: &[u8]) -> Self {
        match self {
            Self::InputType(fault) if place.path.is_none() => {
                Self::InputType(format!("{place}{fault}"))
            }
            Self::Data(fault) | Self::InputType(fault) => Self::Content { place, fault },
            Self::Ambiguous {
                place: Place { path: None, line: None }, question, argument, ..
            } => {
                let row = (!written.is_empty()).then(|| quote(written.trim_ascii_end()));
                Self::Ambiguous { place, question, argument, row }
            }
            other => other,
        }
    }
}

fn opener(kind: &str) -> &'static str {
    match kind {
        "classifier" => ": open it with load_classifier",
        "vectors" => ": open it with load",
        _ => "",
    }
}

/// Where in an input something is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Place {
    /// The file, unless the table is in memory.
    pub path: Option<PathBuf>,
    /// The line of a file, counted from 1, or the row of a table in memory, from 0.
    pub line: Option<u64>,
}

impl Place {
    pub(crate) fn line(path: &Path, line: u64) -> Self {
        Self { path: Some(path.into()), line: Some(line) }
    }
}

/// With a colon after it, or nothing.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.path, self.line) {
            (Some(path), Some(line)) => write!(f, "{}, line {line}: ", path.display()),
            (Some(path), None) => write!(f, "{}: ", path.display()),
            (None, Some(row)) => write!(f, "row {row}: "),
            (None, None) => Ok(()),
        }
    }
}

/// Something that did not stop the work but may spoil its result. The crate never prints.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Warning {
    /// Some texts have no word that the model knows, so their vectors are zeros.
    EmptyTexts {
        /// How many.
        count: usize,
        /// The number of all texts.
        of: usize,
        /// The id or position of the first.
        first: Key,
    },
    /// Any other.
    Other(String),
}

impl<Message: Into<String>> From<Message> for Warning {
    fn from(message: Message) -> Self {
        Self::Other(message.into())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EmptyTexts { count, of, first } => write!(
                f,
                "no known word in {count} of {of} texts, the first of them {first:?}: their vectors are zeros"
            ),
            Self::Other(message) => f.write_str(message),
        }
    }
}

/// Returns an error of the given variant, with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $variant:ident, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::error::Error::$variant(format!($($message)+)));
        }
    }};
}
pub(crate) use ensure;
