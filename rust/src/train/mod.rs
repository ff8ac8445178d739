//! The trainers. Each declares its settings and turns them into a `Method` for the run loop.

#[doc(hidden)]
pub mod cluster;
mod documents;
mod effort;
pub(crate) mod fit;
mod glove;
mod held_out;
mod init;
mod items;
mod job;
mod nnlm;
mod objective;
mod recipe;
mod retriever;
pub(crate) mod run;
mod schedule;
mod settings;
mod steps;
mod supervised;
mod svd;
mod window;

pub use documents::{Doc2Vec, DocumentArchitecture};
pub use effort::Effort;
pub use fit::Task;
pub use glove::GloVe;
pub use items::Recommender;
pub use job::Source;
pub use nnlm::NNLM;
pub use objective::{Loss, NegativeSharing};
pub use retriever::Retriever;
pub use settings::SettingInfo;
pub use supervised::{ClassWeight, Supervised};
pub use svd::{LSA, PPMI};
pub use window::{Architecture, CBOW, FastText, SkipGram};

pub(crate) use job::{Job, Share};
pub(crate) use recipe::{CellDivision, Division, Recipe, Settings};

use crate::base::error::{Error, Result};
use crate::model::vectors::Vectors;
use schedule::{decayed, sampled_plan};
use serde_json::{Map, Value};

const USUAL_MIN_COUNT: u64 = 5;

macro_rules! trainers {
    ($($name:ident),*) => {
        /// Any trainer of word vectors, for programs that choose one by name.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub enum Trainer {
            $(#[doc = concat!("See [`", stringify!($name), "`].")] $name($name)),*
        }

        $(impl From<$name> for Trainer {
            fn from(trainer: $name) -> Self {
                Self::$name(trainer)
            }
        })*

        impl Trainer {
            /// The names of all models.
            pub const MODELS: &[&str] = &[$($name::MODEL),*];

            /// This trainer's name among [`MODELS`](Self::MODELS).
            pub fn model(&self) -> &'static str {
                self.recipe().model()
            }

            fn named(model: &str) -> Option<Self> {
                match model { $($name::MODEL => Some($name::new().into()),)* _ => None }
            }

            pub(crate) fn recipe(&self) -> &dyn Recipe<Output = Vectors> {
                match self { $(Self::$name(trainer) => trainer),* }
            }

            pub(crate) fn recipe_mut(&mut self) -> &mut dyn Recipe<Output = Vectors> {
                match self { $(Self::$name(trainer) => trainer),* }
            }
        }
    };
}
trainers!(SkipGram, CBOW, FastText, GloVe, PPMI, LSA, NNLM, Doc2Vec, Recommender, Retriever);

impl Trainer {
    /// The named model with the given settings and defaults for the rest, checked.
    ///
    /// # Errors
    /// [`Error::Setting`] if the model or a setting is unknown, or a value is out of range.
    pub fn from_settings(model: &str, settings: &Map<String, Value>) -> Result<Self> {
        let mut trainer = Self::named(model).ok_or_else(|| {
            Error::Setting(format!("no model {model:?}: use one of {}", Self::MODELS.join(", ")))
        })?;
        trainer.recipe_mut().set_all(settings)?;
        Ok(trainer)
    }

    /// Every setting's value, by name.
    pub fn settings(&self) -> Map<String, Value> {
        self.recipe().values()
    }

    /// Every setting's name, type, default and meaning.
    pub fn describe(&self) -> Vec<SettingInfo> {
        self.recipe().describe()
    }

    /// Trains on a corpus, or on [`FitOptions::on`](crate::FitOptions::on) one.
    ///
    /// # Errors
    /// [`Error::Setting`] for a setting that is out of range, [`Error::Data`] if too little text
    /// reaches `min_count`, [`Error::Divergence`] and [`Error::OutOfMemory`].
    pub fn fit<'a>(&self, task: impl Into<Task<'a>>) -> Result<Vectors> {
        fit::fit(self.clone().recipe_mut(), task.into())
    }
}
