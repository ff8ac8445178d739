//! Bias measures and remedies. Subspaces cross as lists of rows.

use crate::base::Any;
use crate::base::arguments::{K, Limit, argument, count_or_none, plain};
use crate::base::control::{call, report};
use crate::base::errors::{to_python, wrong_type};
use crate::base::keys::{Word, Words, keys};
use crate::model::vectors::Vectors;
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyList, PySet};
use wordvec::Key;
use wordvec::bias::{self, Subspace};

argument!(Basis(Subspace) = basis);
argument!(Lists(Vec<Vec<Key>>) = lists);
argument!(OrderedLists(Vec<Vec<Key>>) = ordered_lists);

fn basis(rows: &Any) -> PyResult<Subspace> {
    Subspace::new(&rows.extract::<Vec<_>>()?).map_err(to_python)
}

fn lists(values: &Any) -> PyResult<Vec<Vec<Key>>> {
    let expected = "expected lists of words, such as [('she', 'he'), ('woman', 'man')]";
    let list = |item: PyResult<Any>| keys(&item?).map_err(|_| wrong_type(expected, values));
    values.try_iter().map_err(|_| wrong_type(expected, values))?.map(list).collect()
}

/// Lists whose order says which word is of which group.
fn ordered_lists(values: &Any) -> PyResult<Vec<Vec<Key>>> {
    let Ok(items) = values.try_iter() else { return lists(values) };
    let items = items.collect::<PyResult<Vec<_>>>()?;
    let is_set =
        |item: &Any| item.is_instance_of::<PySet>() || item.is_instance_of::<PyFrozenSet>();
    match items.iter().find(|item| is_set(item)) {
        Some(set) => {
            Err(wrong_type("the words' order gives the direction's sign, so use a tuple", set))
        }
        None => lists(PyList::new(values.py(), &items)?.as_any()),
    }
}

/// One entry to the core's `bias` module.
#[pyclass(frozen, module = "wordvec._native")]
pub struct Bias(wordvec::Vectors);

#[pymethods]
impl Bias {
    #[new]
    fn new(vectors: &Vectors) -> Self {
        Self(vectors.0.clone())
    }

    fn subspace<'py>(&self, sets: OrderedLists, k: Any<'py>) -> PyResult<Any<'py>> {
        let most = count_or_none("k", &k, 1)?;
        report(k.py(), || bias::subspace(&self.0, &sets.0, most))
    }

    fn rank<'py>(&self, py: Python<'py>, words: Words, basis: Basis) -> PyResult<Any<'py>> {
        report(py, || bias::rank(&self.0, &words.0, &basis.0))
    }

    fn direct<'py>(&self, words: Words, basis: Basis, power: Any<'py>) -> PyResult<Any<'py>> {
        let (py, power) = (power.py(), plain("power", &power)?);
        report(py, || bias::direct_bias(&self.0, &words.0, &basis.0, power))
    }

    fn indirect<'py>(&self, py: Python<'py>, a: Word, b: Word, basis: Basis) -> PyResult<Any<'py>> {
        report(py, || bias::indirect_bias(&self.0, [a.0, b.0], &basis.0))
    }

    fn analogies(
        &self,
        py: Python,
        basis: Basis,
        k: K,
        limit: Limit,
    ) -> PyResult<Vec<(Word, Word, f32)>> {
        let pairs = call(py, || bias::analogies(&self.0, &basis.0, k.0, limit.0))?;
        Ok(pairs.into_iter().map(|(x, y, score)| (Word(x), Word(y), score)).collect())
    }

    fn weat<'py>(&self, lists: [Words; 4], permutations: Any<'py>) -> PyResult<Any<'py>> {
        let draws = count_or_none("permutations", &permutations, 1)?;
        let lists = lists.each_ref().map(|list| &list.0[..]);
        report(permutations.py(), || bias::weat(&self.0, lists, draws))
    }

    fn rnd<'py>(&self, py: Python<'py>, x: Words, y: Words, words: Words) -> PyResult<Any<'py>> {
        report(py, || bias::rnd(&self.0, [&x.0, &y.0], &words.0))
    }

    fn ect<'py>(&self, py: Python<'py>, x: Words, y: Words, words: Words) -> PyResult<Any<'py>> {
        report(py, || bias::ect(&self.0, [&x.0, &y.0], &words.0))
    }

    fn mac<'py>(&self, py: Python<'py>, words: Words, attributes: Lists) -> PyResult<Any<'py>> {
        report(py, || bias::mac(&self.0, &words.0, &attributes.0))
    }

    fn ripa<'py>(&self, py: Python<'py>, pairs: OrderedLists, words: Words) -> PyResult<Any<'py>> {
        report(py, || bias::ripa(&self.0, &pairs.0, &words.0))
    }

    fn residual<'py>(
        &self,
        debiased: &Bound<'py, Vectors>,
        basis: Basis,
        keep: Words,
        words: Words,
        limit: Limit,
    ) -> PyResult<Any<'py>> {
        let models = [&self.0, &debiased.get().0];
        report(debiased.py(), || bias::residual(models, &basis.0, &keep.0, &words.0, limit.0))
    }

    fn hard(&self, py: Python, basis: Basis, keep: Words, equalize: Lists) -> PyResult<Vectors> {
        call(py, || bias::hard_debias(&self.0, &basis.0, &keep.0, &equalize.0)).map(Vectors)
    }

    fn soft(&self, py: Python, basis: Basis, keep: Words, strength: Any) -> PyResult<Vectors> {
        let strength: Option<f64> = plain("strength", &strength)?;
        call(py, || bias::soft_debias(&self.0, &basis.0, &keep.0, strength)).map(Vectors)
    }

    fn inlp(&self, py: Python, groups: Lists, rounds: Any) -> PyResult<Vectors> {
        let rounds = count_or_none("rounds", &rounds, 1)?;
        call(py, || bias::inlp(&self.0, &groups.0, rounds)).map(Vectors)
    }
}
