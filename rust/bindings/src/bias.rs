//! Bias measures and remedies. Results cross as plain dicts, and subspaces as lists of rows.

use crate::arguments::{count, number, to_plain};
use crate::control::Run;
use crate::errors::{to_python, wrong_type};
use crate::keys::{Word, key, keys};
use crate::vectors::Vectors;
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyList, PySet};
use wordvec::Key;
use wordvec::bias::{self, Subspace};

type Any<'py> = Bound<'py, PyAny>;

fn span(basis: Vec<Vec<f32>>) -> PyResult<Subspace> {
    Subspace::new(&basis).map_err(to_python)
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
pub struct Bias {
    vectors: wordvec::Vectors,
    run: Run,
}

#[pymethods]
impl Bias {
    #[new]
    fn new(vectors: &Vectors) -> Self {
        Self { vectors: vectors.0.clone(), run: Run::default() }
    }

    fn subspace<'py>(&self, sets: Any<'py>, k: Option<Any>) -> PyResult<Any<'py>> {
        let all = ordered_lists(&sets)?;
        let k = k.map(|k| count("k", &k, 1)).transpose()?;
        self.report(sets.py(), |v, control| bias::subspace(v, &all, k, control))
    }

    fn rank<'py>(&self, words: Any<'py>, basis: Vec<Vec<f32>>) -> PyResult<Any<'py>> {
        let all = keys(&words)?;
        let along = span(basis)?;
        self.report(words.py(), |v, control| bias::rank(v, &all, &along, control))
    }

    fn direct<'py>(&self, words: Any<'py>, basis: Vec<Vec<f32>>, power: Any) -> PyResult<Any<'py>> {
        let all = keys(&words)?;
        let along = span(basis)?;
        let power = number("power", &power)?;
        self.report(words.py(), |v, control| bias::direct_bias(v, &all, &along, power, control))
    }

    fn indirect<'py>(&self, a: Any<'py>, b: Any, basis: Vec<Vec<f32>>) -> PyResult<Any<'py>> {
        let pair = [key(&a)?, key(&b)?];
        let along = span(basis)?;
        self.report(a.py(), |v, control| bias::indirect_bias(v, pair, &along, control))
    }

    fn analogies(
        &self,
        basis: Vec<Vec<f32>>,
        k: Any,
        limit: Any,
    ) -> PyResult<Vec<(Word, Word, f32)>> {
        let py = k.py();
        let along = span(basis)?;
        let k = count("k", &k, 0)?;
        let limit = count("limit", &limit, 1)?;
        let pairs = self
            .run
            .call(py, |control| bias::analogies(&self.vectors, &along, k, limit, control))?;
        Ok(pairs.into_iter().map(|(x, y, score)| (Word(x), Word(y), score)).collect())
    }

    fn weat<'py>(
        &self,
        x: Any<'py>,
        y: Any,
        a: Any,
        b: Any,
        permutations: Option<Any>,
    ) -> PyResult<Any<'py>> {
        let all = [keys(&x)?, keys(&y)?, keys(&a)?, keys(&b)?];
        let draws = permutations.map(|draws| count("permutations", &draws, 1)).transpose()?;
        self.report(x.py(), |v, control| {
            bias::weat(v, all.each_ref().map(|list| &list[..]), draws, control)
        })
    }

    fn rnd<'py>(&self, x: Any, y: Any, words: Any<'py>) -> PyResult<Any<'py>> {
        let x = keys(&x)?;
        let y = keys(&y)?;
        let all = keys(&words)?;
        self.report(words.py(), |v, control| bias::rnd(v, [&x, &y], &all, control))
    }

    fn ect<'py>(&self, x: Any, y: Any, words: Any<'py>) -> PyResult<Any<'py>> {
        let x = keys(&x)?;
        let y = keys(&y)?;
        let all = keys(&words)?;
        self.report(words.py(), |v, control| bias::ect(v, [&x, &y], &all, control))
    }

    fn mac<'py>(&self, words: Any<'py>, attributes: Any) -> PyResult<Any<'py>> {
        let all = keys(&words)?;
        let attributes = lists(&attributes)?;
        self.report(words.py(), |v, control| bias::mac(v, &all, &attributes, control))
    }

    fn ripa<'py>(&self, pairs: Any, words: Any<'py>) -> PyResult<Any<'py>> {
        let pairs = ordered_lists(&pairs)?;
        let all = keys(&words)?;
        self.report(words.py(), |v, control| bias::ripa(v, &pairs, &all, control))
    }

    fn residual<'py>(
        &self,
        debiased: &Vectors,
        basis: Vec<Vec<f32>>,
        keep: Any,
        words: Any<'py>,
        limit: Any,
    ) -> PyResult<Any<'py>> {
        let along = span(basis)?;
        let keep = keys(&keep)?;
        let all = keys(&words)?;
        let limit = count("limit", &limit, 1)?;
        self.report(words.py(), |v, control| {
            bias::residual([v, &debiased.0], &along, &keep, &all, limit, control)
        })
    }

    fn hard(&self, basis: Vec<Vec<f32>>, keep: Any, equalize: Any) -> PyResult<Vectors> {
        let py = keep.py();
        let along = span(basis)?;
        let keep = keys(&keep)?;
        let sets = lists(&equalize)?;
        self.run
            .call(py, |control| bias::hard_debias(&self.vectors, &along, &keep, &sets, control))
            .map(Vectors)
    }

    fn soft(&self, basis: Vec<Vec<f32>>, keep: Any, strength: Any) -> PyResult<Vectors> {
        let py = keep.py();
        let along = span(basis)?;
        let keep = keys(&keep)?;
        let strength = number("strength", &strength)?;
        self.run
            .call(py, |control| bias::soft_debias(&self.vectors, &along, &keep, strength, control))
            .map(Vectors)
    }

    fn inlp(&self, groups: Any, rounds: Option<Any>) -> PyResult<Vectors> {
        let all = lists(&groups)?;
        let rounds = rounds.map(|rounds| count("rounds", &rounds, 1)).transpose()?;
        self.run
            .call(groups.py(), |control| bias::inlp(&self.vectors, &all, rounds, control))
            .map(Vectors)
    }
}

impl Bias {
    fn report<'py, T: serde::Serialize + Send>(
        &self,
        py: Python<'py>,
        work: impl FnOnce(&wordvec::Vectors, &wordvec::Control) -> wordvec::Result<T> + Send,
    ) -> PyResult<Any<'py>> {
        to_plain(py, &self.run.call(py, |control| work(&self.vectors, control))?)
    }
}
