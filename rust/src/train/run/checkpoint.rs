//! A run's whole state in a folder, so that the same call can go on after a crash.

use super::{Cursor, FitOptions, Tensors};
use crate::base::atomic;
use crate::base::error::{Error, Result, ensure};
use crate::base::math::{matrix::Matrix, tensor::Tensor};
use crate::base::tensors::{Element, TensorFile, TensorWriter};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use wordvec_kernels::arithmetic::Number;

const KIND: &str = "checkpoint";
const STATE: &str = "checkpoint.state";

/// What makes two calls the same run. The numbers are hashes of content.
#[derive(Serialize, Deserialize)]
pub(crate) struct Identity {
    pub settings: Map<String, Value>,
    pub source: u64,
    pub init: Option<u64>,
    pub freeze: bool,
    #[serde(default = "usual_weight")]
    pub init_weight: f64,
    /// Whether the run began under format version 1, whose classifiers name every word.
    #[serde(default = "yes")]
    pub began_in_version_1: bool,
}

fn yes() -> bool {
    true
}

fn usual_weight() -> f64 {
    FitOptions::new().init_weight
}

impl Identity {
    fn difference(&self, saved: &Self, version: u64) -> Option<String> {
        let was = |name: &str| saved.settings.get(name).unwrap_or(&Value::Null);
        // Version 1 wrote these values for settings that were left to the trainer.
        let automatic = json!({
            "lr": 0.05, "negative_sharing": "pool", "window": 15, "weighting": "harmonic", "symmetric": true
        });
        let mut changed = self.settings.iter().filter(|&(name, value)| {
            let is_new = !saved.settings.contains_key(name);
            let is_alike = is_new || (value.is_null() && *was(name) == automatic[name]);
            was(name) != value && !(version == 1 && is_alike)
        });
        if let Some((name, value)) =
            changed.clone().find(|(name, _)| *name == "model").or(changed.next())
        {
            Some(format!("other settings ({name} was {}, and is now {value})", was(name)))
        } else if self.source != saved.source {
            Some("another corpus".into())
        } else {
            let start = |run: &Self| (run.init, run.freeze, run.init_weight);
            (start(self) != start(saved)).then(|| "another init, init_weight or freeze".into())
        }
    }
}

/// A folder that this run holds alone.
pub(crate) struct Checkpoint {
    path: PathBuf,
    identity: Identity,
    /// The settings with the trainer's choices filled in. A resumed run must not choose anew.
    pub chosen: Map<String, Value>,
    found: Option<TensorFile>,
    interval: Duration,
    saved_at: Instant,
    /// The system lets go of it when the process ends, however it does.
    _lock: File,
}

impl Checkpoint {
    /// Whether the folder holds a run that began in format version 1. Any fault is left for `open` to find.
    pub fn began_in_version_1(folder: &Path) -> bool {
        let file = TensorFile::open(&folder.join(STATE), KIND);
        file.and_then(|file| file.field::<Identity>("identity"))
            .is_ok_and(|run| run.began_in_version_1)
    }

    pub fn open(folder: &Path, interval: Duration, identity: Identity) -> Result<Self> {
        let unusable = Error::file("keep checkpoints in", folder);
        fs::create_dir_all(folder).map_err(&unusable)?;
        let lock = File::create(folder.join("checkpoint.lock")).map_err(&unusable)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::Error(error) => unusable(error),
            TryLockError::WouldBlock => unusable(io::Error::other(
                "another run is using it: wait for that, or choose another folder",
            )),
        })?;
        let path = folder.join(STATE);
        let found = path.exists().then(|| TensorFile::open(&path, KIND)).transpose()?;
        if let Some(file) = &found {
            let difference = identity.difference(&file.field("identity")?, file.field("version")?);
            ensure!(
                difference.is_none(),
                Setting,
                "the checkpoint in {} is of a run with {}: repeat that call, or choose another folder",
                folder.display(),
                difference.unwrap_or_default()
            );
            file.verify()?;
        }
        let chosen =
            found.as_ref().map_or(Ok(None), |file| file.field("chosen"))?.unwrap_or_default();
        Ok(Self { path, identity, chosen, found, interval, saved_at: Instant::now(), _lock: lock })
    }

    /// Puts the saved state, if there is one, into `tensors`, and says where it had got to.
    pub(super) fn restore(&mut self, tensors: &mut Tensors) -> Result<Cursor> {
        let Some(file) = self.found.take() else { return Ok(Cursor::default()) };
        let read = |(name, start): (&'static str, Tensor)| {
            let bits: Option<i32> = file.field(&format!("{name}.bits"))?;
            file.require(
                bits.is_none_or(|bits| (0..16).contains(&bits)),
                "a scale is out of range",
            )?;
            let Some(bits) = bits else {
                return Ok((name, Tensor::Floats(read_like(&start, name, &file)?)));
            };
            let saved = Tensor::Fixed { codes: read_like(&start, name, &file)?, bits };
            // This run may need floats though the saved one did not, as when it has replicas.
            match start {
                Tensor::Floats(start) => Ok((name, Tensor::Floats(saved.added_to(start)))),
                Tensor::Fixed { .. } => Ok((name, saved)),
            }
        };
        *tensors = std::mem::take(tensors).into_iter().map(read).collect::<Result<_>>()?;
        file.field("cursor")
    }

    pub(super) fn is_due(&self) -> bool {
        self.saved_at.elapsed() >= self.interval
    }

    /// If this fails or is cancelled, the previous state stays.
    pub(super) fn save(&mut self, tensors: &Tensors, cursor: &Cursor) -> Result<()> {
        let mut state = TensorWriter::new(KIND);
        state.field("identity", &self.identity);
        state.field("chosen", &self.chosen);
        state.field("cursor", cursor);
        for (name, tensor) in tensors {
            match tensor {
                Tensor::Floats(matrix) => state.matrix(name, matrix.padded(), matrix.stride()),
                Tensor::Fixed { codes, bits } => {
                    state.matrix(name, codes.padded(), codes.stride());
                    state.field(&format!("{name}.bits"), bits);
                }
            }
        }
        atomic::write(&self.path, |out| state.write(out))?;
        self.saved_at = Instant::now();
        Ok(())
    }
}

/// A saved tensor, which must have the shape of `start`.
fn read_like<N: Number + Element>(
    start: &Tensor,
    name: &str,
    file: &TensorFile,
) -> Result<Matrix<N>> {
    let mut matrix = Matrix::zeros(start.rows(), start.dim())?;
    let values = file.list::<N>(name)?;
    file.require(values.len() == matrix.padded().len(), "a tensor has the wrong size")?;
    matrix.padded_mut().copy_from_slice(&values);
    Ok(matrix)
}
