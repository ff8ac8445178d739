//! From a trained model's rows to the vectors that its user gets.

use super::spelling::spell;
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
    /// words stay in place. A model that cannot have sides takes such vectors as they are.
    pub fn inherit(&mut self, init: &mut Init, can_have_sides: bool) -> Result<Option<Terms>> {
        let old = &mut init.vectors;
        old.blend
            .take_if(|blend| !can_have_sides && (blend.side_dim() > 0 || blend.unspelt.is_some()));
        let Some(side_dim) = old.blend.as_ref().map(Blend::side_dim) else {
            let is_plain = self.context_weight.is_none();
            ensure!(is_plain, Setting, "context_weight would move init's words: leave one out");
            return Ok(None);
        };
        let was = |name: &str| old.settings.get(name).and_then(|value| value.as_f64());
        let own = Self {
            context_weight: was("context_weight").or(self.context_weight).or(Some(1.0)),
            side_dim: (side_dim > 0).then_some(side_dim).or(self.side_dim.map(|_| 0)),
            spelling_weight: was("spelling_weight"),
        };
        for (name, given, kept) in [
            ("context_weight", self.context_weight, own.context_weight),
            ("side_dim", self.side_dim.map(|dim| dim as f64), Some(side_dim as f64)),
            ("spelling_weight", self.spelling_weight, own.spelling_weight),
        ] {
            let is_same = given.is_none() || given == kept;
            ensure!(is_same, Setting, "another {name} would move init's words: leave it out");
        }
        *self = own;
        Blend::undo(old)
    }

    /// `terms` are those of the vectors that the model went on from. Runs on the current pool.
    pub fn apply(
        self,
        vectors: &mut Vectors,
        counts: &[u64],
        terms: Option<Terms>,
        watch: &Watch,
    ) -> Result<()> {
        let fit = || Terms::fit(vectors, counts, self.context_weight? as f32, self.side_dim());
        let Some(terms) = terms.or_else(fit) else { return Ok(()) };
        terms.apply(vectors)?;
        let weight = self.spelling_weight.filter(|_| vectors.table.is_finite());
        weight.map_or(Ok(()), |weight| spell(vectors, counts, weight as f32, watch))
    }
}
