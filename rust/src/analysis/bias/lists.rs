//! Word lists to vectors, with an account of the words that have none.

use crate::base::error::{Error, Result, ensure};
use crate::base::{control, key::Key};
use crate::model::vectors::Vectors;
use faer::{Mat, Row};
use hashbrown::{HashMap, HashSet};
use serde::Serialize;

/// The words of a result's lists that have no row of their own.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Coverage {
    /// Words that were left out, because they have no vector or one of zeros.
    pub missing: Vec<Key>,
    /// Words that were used, with a vector made of their n-grams alone.
    pub by_subwords: Vec<Key>,
}

/// Distinct words, each with a row that is not zero.
pub struct List {
    pub words: Vec<Key>,
    pub raw: Mat<f64>,
}

impl List {
    pub fn units(&self) -> Mat<f64> {
        let lengths: Vec<f64> = self.raw.row_iter().map(|row| row.norm_l2()).collect();
        Mat::from_fn(lengths.len(), self.raw.ncols(), |row, at| self.raw[(row, at)] / lengths[row])
    }
}

pub fn mean_row(rows: &Mat<f64>) -> Row<f64> {
    Row::from_fn(rows.ncols(), |at| rows.col(at).sum() / rows.nrows() as f64)
}

/// Reads the lists of one result.
pub struct Reader<'a> {
    vectors: &'a Vectors,
    pub coverage: Coverage,
    accounted: HashSet<Key>,
}

impl<'a> Reader<'a> {
    pub fn new(vectors: &'a Vectors) -> Self {
        Self { vectors, coverage: Coverage::default(), accounted: HashSet::new() }
    }

    /// The known words of a list.
    pub fn list(&mut self, name: &str, words: &[Key]) -> Result<List> {
        let list = self.gather(words);
        self.judge(name, words, !list.words.is_empty())?;
        Ok(list)
    }

    /// Lists that are set against each other, and so may share no word.
    pub fn rivals(&mut self, lists: &[(String, &[Key])]) -> Result<Vec<List>> {
        self.require_disjoint(lists)?;
        lists.iter().map(|(name, words)| self.list(name, words)).collect()
    }

    /// The distinct sets, such as ("she", "he"), whose words are all known.
    pub fn sets(&mut self, name: &str, sets: &[Vec<Key>]) -> Result<Vec<List>> {
        let mut whole = Vec::new();
        let mut seen = HashSet::new();
        for set in sets {
            let mut spelt: Vec<Key> = set.iter().map(|word| self.spell(word)).collect();
            spelt.sort();
            ensure!(
                set.len() > 1 && spelt.windows(2).all(|two| two[0] != two[1]),
                Data,
                "each set of {name} needs two or more different words, not {set:?}"
            );
            let list = self.gather(set);
            if list.words.len() == set.len() && seen.insert(spelt) {
                whole.push(list);
            }
        }
        self.judge(name, &sets.concat(), !whole.is_empty())?;
        Ok(whole)
    }

    /// For each row, whether it is one of `words`. Such lists are long and mostly unknown by
    /// design, so only letter case, or no match at all, is worth a warning.
    pub fn marked_rows(&self, name: &str, words: &[Key]) -> Result<Vec<bool>> {
        let mut marked = vec![false; self.vectors.len()];
        let (known, unknown): (Vec<_>, Vec<_>) = words.iter().partition(|w| self.row(w).is_some());
        known.iter().filter_map(|word| self.row(word)).for_each(|row| marked[row] = true);
        let miscased = unknown.iter().filter_map(|word| self.other_case(word));
        let overlooked = miscased.filter(|word| self.row(word).is_some_and(|row| !marked[row]));
        if !words.is_empty() && (known.is_empty() || overlooked.count() > known.len()) {
            control::warn(self.shortfall(name, words))?;
        }
        Ok(marked)
    }

    pub fn require_disjoint(&self, lists: &[(String, &[Key])]) -> Result<()> {
        self.overlap(lists)
            .map_or(Ok(()), |fault| Err(Error::Data(format!("{fault}: keep it in one"))))
    }

    /// Names the first word that is in two of the lists.
    pub fn overlap(&self, lists: &[(String, &[Key])]) -> Option<String> {
        let mut owners = HashMap::new();
        let mut uses = lists.iter().flat_map(|(name, words)| words.iter().map(move |w| (name, w)));
        uses.find_map(|(name, word)| {
            let first = *owners.entry(self.spell(word)).or_insert(name);
            (first != name).then(|| format!("{first} and {name} overlap in {word:?}"))
        })
    }

    pub fn row(&self, word: &Key) -> Option<usize> {
        self.vectors.row(self.spell(word))
    }

    fn spell(&self, word: &Key) -> Key {
        text(word)
            .map_or_else(|| word.clone(), |text| self.vectors.tokenization.normalize(text).into())
    }

    fn gather(&mut self, words: &[Key]) -> List {
        let mut kept = Vec::new();
        let mut rows = Vec::new();
        let mut seen = HashSet::new();
        for word in words {
            let spelt = self.spell(word);
            let has_row = self.vectors.contains(&spelt);
            let vector = (has_row || self.vectors.subwords.is_some())
                .then(|| self.vectors.vector(&spelt).ok())
                .flatten()
                .filter(|vector| vector.iter().any(|&x| x != 0.0));
            if !(has_row && vector.is_some()) && self.accounted.insert(word.clone()) {
                let Coverage { missing, by_subwords } = &mut self.coverage;
                if vector.is_some() { by_subwords } else { missing }.push(word.clone());
            }
            if let Some(vector) = vector.filter(|_| seen.insert(spelt.clone())) {
                kept.push(spelt);
                rows.push(vector);
            }
        }
        let raw = Mat::from_fn(rows.len(), self.vectors.dim(), |row, at| rows[row][at].into());
        List { words: kept, raw }
    }

    fn judge(&self, name: &str, words: &[Key], is_usable: bool) -> Result<()> {
        ensure!(!words.is_empty(), Data, "{name} is empty: give it at least one word");
        ensure!(is_usable, Data, "{name} cannot be used: {}", self.shortfall("it", words));
        let unknown = words.iter().filter(|word| self.row(word).is_none()).count();
        if 2 * unknown > words.len() {
            control::warn(self.shortfall(name, words))?;
        }
        Ok(())
    }

    /// Says how many words are unknown, and whether letter case is why.
    fn shortfall(&self, name: &str, words: &[Key]) -> String {
        let unknown: Vec<&Key> = words.iter().filter(|word| self.row(word).is_none()).collect();
        let Some(first) = unknown.first() else {
            return format!("{name} has words whose vectors are all zeros");
        };
        let recased: Vec<_> =
            unknown.iter().filter_map(|&word| Some((word, self.other_case(word)?))).collect();
        let fix = match recased.first().filter(|_| 3 * recased.len() >= unknown.len()) {
            Some((word, known)) => {
                format!("check the letter case: the model has {known:?}, not {word:?}")
            }
            None => "use words of the model's own language and corpus".into(),
        };
        let count = unknown.len();
        let all = words.len();
        format!("{name} has {count} unknown words among {all}, such as {first:?}; {fix}")
    }

    fn other_case(&self, word: &Key) -> Option<Key> {
        let (lower, upper) = text(word).map(|text| (text.to_lowercase(), text.to_uppercase()))?;
        let capitalised = upper.chars().take(1).chain(lower.chars().skip(1)).collect();
        [lower, capitalised, upper].into_iter().map(Key::from).find(|w| self.vectors.contains(w))
    }
}

fn text(word: &Key) -> Option<&str> {
    match word {
        Key::Text(bytes) => str::from_utf8(bytes).ok(),
        Key::Integer(_) => None,
    }
}

/// Names such as "groups[0]" for several lists.
pub fn numbered<'a>(name: &str, lists: &'a [Vec<Key>]) -> Vec<(String, &'a [Key])> {
    lists.iter().enumerate().map(|(at, words)| (format!("{name}[{at}]"), &words[..])).collect()
}
