//! From a trained model's rows to the vectors that its user gets.

use super::spelling::{OldSpelling, spell};
use crate::base::control::Watch;
use crate::base::error::{Result, ensure};
use crate::model::transform::MAX_DIM;
use crate::model::vectors::Vectors;
use crate::model::vectors::blend::{Blend, Terms};
use crate::train::{init::Init, objective::Loss};

/// The settings of that step. The others need `context_weight`.
#[derive(Clone, Copy, Default)]
pub struct Finish {
    pub context_weight: Option<f64>,
    pub side_dim: Option<usize>,
    pub spelling_weight: Option<f64>,
}

/// How the vectors that a model goes on from were finished.
#[derive(Default)]
pub struct OldFinish {
    terms: Option<Terms>,
    spelling: Option<OldSpelling>,
}

impl Finish {
    pub fn side_dim(self) -> usize {
        self.side_dim.unwrap_or(0)
    }

    pub fn check(self, dim: usize) -> Result<()> {
        let side_dim = self.side_dim();
        ensure!(
            side_dim < dim.div_ceil(4),
            Setting,
            "side_dim={side_dim} takes {} of the {dim} numbers: raise dim or lower side_dim",
            4 * side_dim
        );
        ensure!(
            self.spelling_weight.is_none() || dim <= MAX_DIM,
            Setting,
            "spelling_weight needs dim of at most {MAX_DIM}, not {dim}"
        );
        Ok(())
    }

    /// It is checked once `init` has had its say.
    pub fn require_context(self, loss: Loss) -> Result<()> {
        let has_sides = self.side_dim() > 0;
        ensure!(
            self.context_weight.is_some() || (!has_sides && self.spelling_weight.is_none()),
            Setting,
            "side_dim and spelling_weight need context_weight: set it to 1, or leave them out"
        );
        let is_sound = !has_sides || matches!(loss, Loss::Negative | Loss::Both);
        ensure!(is_sound, Setting, "side_dim needs negative sampling: leave loss out");
        Ok(())
    }

    /// Takes `init` back to the rows that were trained, and takes over its finish, so that its
    /// words stay in place. A model that cannot repeat the finish takes the vectors as they are.
    pub fn inherit(
        &mut self,
        init: &mut Init,
        loss: Loss,
        can_have_sides: bool,
    ) -> Result<OldFinish> {
        let needs_more = |blend: &Blend| blend.side_dim() > 0 || blend.unspelt.is_some();
        (init.vectors.blend)
            .take_if(|blend| loss == Loss::Hierarchical || (!can_have_sides && needs_more(blend)));
        let old = &init.vectors;
        let side_dim = old.blend.as_ref().map_or(0, Blend::side_dim);
        let was = |name: &str| old.settings.get(name).and_then(|value| value.as_f64());
        let own = old.blend.as_ref().map(|_| Self {
            context_weight: was("context_weight").or(self.context_weight).or(Some(1.0)),
            side_dim: (side_dim > 0).then_some(side_dim).or(self.side_dim.map(|_| 0)),
            spelling_weight: was("spelling_weight"),
        });
        let own = own.unwrap_or_default();
        for (name, given, kept) in [
            ("context_weight", self.context_weight, own.context_weight),
            ("side_dim", self.side_dim.map(|dim| dim as f64), Some(side_dim as f64)),
            ("spelling_weight", self.spelling_weight, own.spelling_weight),
        ] {
            let Some(given) = given else { continue };
            let is_same = Some(given) == kept;
            ensure!(is_same, Setting, "{name}={given} would move init's words: leave it out");
        }
        *self = own;
        Ok(OldFinish { spelling: OldSpelling::of(init), terms: Blend::undo(&mut init.vectors)? })
    }

    /// Runs on the current pool.
    pub fn apply(
        self,
        vectors: &mut Vectors,
        counts: &[u64],
        old: &OldFinish,
        watch: &Watch,
    ) -> Result<()> {
        let fit = || Terms::fit(vectors, counts, self.context_weight? as f32, self.side_dim());
        let Some(terms) = old.terms.clone().or_else(fit) else { return Ok(()) };
        terms.apply(vectors)?;
        match self.spelling_weight.filter(|_| vectors.table.is_finite()) {
            Some(weight) => spell(vectors, counts, weight as f32, old.spelling.as_ref(), watch),
            None => Ok(()),
        }
    }
}
