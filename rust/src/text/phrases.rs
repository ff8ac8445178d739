//! Learnt phrases, and how they are joined in new text.

use super::interner::Interner;
use super::keys::Keys;
use crate::base::buffer::Buffer;
use crate::base::error::{Error, Result};
use crate::base::key::{Key, KeyKind};
use crate::base::tensors::{TensorFile, TensorWriter};
use std::{collections::BTreeSet, fmt, path::Path};

/// What stands between the words of a phrase.
pub const JOINT: u8 = b'_';

/// A rule is its pass in one byte, the lengths of its first and last word in four each, and then
/// its phrase. The lengths matter since `a_b c` and `a b_c` are scored apart.
const RULE_HEAD: usize = 9;
/// The kind of a container that holds phrases alone.
const KIND: &str = "phrases";

/// Writes the rule for joining `words` in `pass` over `rule`, and returns the phrase in it.
pub fn spell_rule<'a>(rule: &'a mut Vec<u8>, pass: u8, words: &[impl AsRef<[u8]>]) -> &'a [u8] {
    rule.clear();
    rule.push(pass);
    for end in [&words[0], &words[words.len() - 1]] {
        rule.extend((end.as_ref().len() as u32).to_le_bytes());
    }
    for word in words {
        rule.extend_from_slice(word.as_ref());
        rule.push(JOINT);
    }
    rule.pop();
    &rule[RULE_HEAD..]
}

/// Learnt phrases: every run of words that scored above the threshold, pass by pass.
///
/// ```
/// use wordvec::{CorpusOptions, PhraseOptions, Scoring};
///
/// let options = PhraseOptions::new().scoring(Scoring::Npmi).min_count(2);
/// let first = CorpusOptions::new().phrases(options).read_texts(["in new york", "new york is"])?;
/// let phrases = first.learnt_phrases().expect("they were asked for").clone();
/// let second = CorpusOptions::new().join_phrases(phrases).read_texts(["New York again"])?;
/// assert_eq!(second.count("new_york"), 1);
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone)]
pub struct Phrases {
    rules: Keys,
    scores: Buffer<f64>,
    connectors: BTreeSet<String>,
    passes: u8,
}

impl Phrases {
    /// `rules` come from [`spell_rule`], in order of pass, and each has a score.
    pub(crate) fn new(
        rules: Interner,
        scores: Vec<f64>,
        connectors: BTreeSet<String>,
        passes: u8,
    ) -> Self {
        let rules = Keys::new(rules.into_strings(), KeyKind::Text);
        Self { rules, scores: scores.into(), connectors, passes }
    }

    /// Each phrase once, with the score that it first had, by falling score and then by key.
    pub fn list(&self) -> Vec<(Key, f64)> {
        let mut seen = hashbrown::HashSet::new();
        let mut listed: Vec<_> = (self.rules.iter().zip(self.scores.iter()))
            .filter_map(|(rule, &score)| Some((rule.get(RULE_HEAD..)?, score)))
            .filter(|&(phrase, _)| seen.insert(phrase))
            .map(|(phrase, score)| (Key::Text(phrase.into()), score))
            .collect();
        listed.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
        listed
    }

    /// Only those that are among `words`, or are steps towards one that is.
    pub(crate) fn among(&self, words: &Keys) -> Option<Self> {
        let mut steps = hashbrown::HashSet::new();
        let mut kept = Vec::new();
        for row in (0..self.rules.len()).rev() {
            let Some((head, phrase)) = self.rules.bytes(row).split_at_checked(RULE_HEAD) else {
                continue;
            };
            if words.find_bytes(phrase).is_some() || steps.contains(phrase) {
                let len =
                    |at: usize| bytemuck::pod_read_unaligned::<u32>(&head[at..at + 4]) as usize;
                steps.extend(phrase.get(..len(1)));
                steps.insert(&phrase[phrase.len().saturating_sub(len(5))..]);
                kept.push(row);
            }
        }
        kept.reverse();
        let scores = kept.iter().map(|&row| self.scores[row]).collect();
        (!kept.is_empty()).then(|| Self { rules: self.rules.select(kept), scores, ..self.clone() })
    }

    pub(crate) fn passes(&self) -> u8 {
        self.passes
    }

    pub(crate) fn connectors(&self) -> &BTreeSet<String> {
        &self.connectors
    }

    /// The score of `words`, if `pass` joins them.
    pub(crate) fn score(&self, pass: u8, words: &[&[u8]]) -> Option<f64> {
        let mut rule = Vec::new();
        spell_rule(&mut rule, pass, words);
        self.rules.find_bytes(&rule).map(|row| self.scores[row])
    }

    /// For Python's pickles.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> std::io::Result<Vec<u8>> {
        let mut out = TensorWriter::new(KIND);
        self.write(&mut out);
        let mut bytes = Vec::new();
        out.write(&mut bytes).map(|()| bytes)
    }

    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let name = Path::new("the pickle");
        let file = TensorFile::new(bytes.to_vec().into(), name, KIND)?;
        Self::read(&file)?.ok_or_else(|| Error::in_file(name, "it holds no phrases"))
    }

    /// Joins the phrases of one line: in each pass from the left, without overlap.
    pub(crate) fn apply(&self, line: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
        (0..self.passes).fold(line, |line, pass| self.apply_pass(line, pass))
    }

    fn apply_pass(&self, line: Vec<Vec<u8>>, pass: u8) -> Vec<Vec<u8>> {
        let mut joined = Vec::with_capacity(line.len());
        let mut rule = Vec::new();
        let mut start = None;
        for token in line {
            let connects = str::from_utf8(&token).is_ok_and(|word| self.connectors.contains(word));
            joined.push(token);
            if connects {
                continue;
            }
            let Some(first) = start.replace(joined.len() - 1) else { continue };
            spell_rule(&mut rule, pass, &joined[first..]);
            if self.rules.find_bytes(&rule).is_some() {
                joined.truncate(first);
                joined.push(rule[RULE_HEAD..].to_vec());
                start = None;
            }
        }
        joined
    }

    pub(crate) fn write<'a>(&'a self, out: &mut TensorWriter<'a>) {
        self.rules.write("phrases", out);
        out.list("phrases.scores", &self.scores);
        out.field("phrases.connectors", &self.connectors);
        out.field("phrases.passes", &self.passes);
    }

    /// `None` if the file has no phrases.
    pub(crate) fn read(file: &TensorFile) -> Result<Option<Self>> {
        if !file.has("phrases.scores") {
            return Ok(None);
        }
        let phrases = Self {
            rules: Keys::read("phrases", file)?,
            scores: file.list("phrases.scores")?,
            connectors: file.field("phrases.connectors")?,
            passes: file.field("phrases.passes")?,
        };
        file.require(phrases.scores.len() == phrases.rules.len(), "its tensors differ in shape")?;
        Ok(Some(phrases))
    }
}

/// Equal phrases join the same words, whatever their scores.
impl PartialEq for Phrases {
    fn eq(&self, other: &Self) -> bool {
        self.connectors == other.connectors && self.rules.iter().eq(other.rules.iter())
    }
}

impl fmt::Debug for Phrases {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Phrases({} rules in {} passes)", self.rules.len(), self.passes)
    }
}
