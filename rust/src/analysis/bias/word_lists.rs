//! The words that an audit looks at, as TOML.

use crate::base::error::{Error, Result, ensure};
use crate::base::key::Key;
use crate::model::vectors::Vectors;
use hashbrown::HashSet;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use std::{fs::File, io::Read, path::Path, str::FromStr};
use toml::Table;

const MOST_BYTES: u64 = 16 << 20;
const KEYS: [&str; 7] = ["groups", "defining", "neutral", "keep", "equalize", "weat", "sources"];
/// A model with no capital in this many first words was trained on lower-case text.
const CASE_SAMPLE: usize = 30_000;

/// What an [`Audit`](super::Audit) looks at.
///
/// ```
/// let lists: wordvec::bias::Lists = r#"
///     groups = ["young", "old"]                              # two or more
///     defining = [["young", "old"], ["junior", "senior"]]    # a word for each group
///     neutral = ["clever", "slow", "reliable"]               # should belong to none
///     keep = ["teenager"]                                    # optional, like all that follows
///     equalize = [["grandson", "grandfather"]]
///     weat.speed = { x = ["young"], y = ["old"], a = ["fast"], b = ["slow"] }
///     sources.neutral = "Where the list came from"
/// "#.parse()?;
/// # Ok::<(), wordvec::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lists {
    pub(super) groups: Vec<String>,
    pub(super) defining: Vec<Vec<Key>>,
    pub(super) neutral: Vec<Key>,
    keep: Vec<Key>,
    pub(super) equalize: Vec<Vec<Key>>,
    #[serde(serialize_with = "as_map")]
    pub(super) weat: Vec<(String, WeatLists)>,
    #[serde(serialize_with = "as_map")]
    sources: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct WeatLists {
    x: Vec<Key>,
    y: Vec<Key>,
    a: Vec<Key>,
    b: Vec<Key>,
}

impl WeatLists {
    pub fn sides(&self) -> [&[Key]; 4] {
        [&self.x, &self.y, &self.a, &self.b]
    }

    fn from_value(name: &str, value: toml::Value) -> Result<Self> {
        let mut table: Table = convert(&format!("weat {name:?}"), value, "a table of lists")?;
        let mut given: Vec<&String> = table.keys().collect();
        given.sort();
        ensure!(
            given == ["a", "b", "x", "y"],
            Data,
            "weat {name:?} must have the lists x, y, a and b, not {given:?}"
        );
        let mut side = |side| take_words(&mut table, side);
        let mut read = || Ok(Self { x: side("x")?, y: side("y")?, a: side("a")?, b: side("b")? });
        read().map_err(|fault: Error| Error::Data(format!("in weat {name:?}, {fault}")))
    }
}

impl Lists {
    /// The built-in lists: two genders, in English.
    pub fn gender() -> Self {
        include_str!("gender.toml").parse().expect("the built-in lists are valid")
    }

    /// Reads a UTF-8 TOML file of up to 16 MiB.
    ///
    /// # Errors
    /// [`Error::File`] if it cannot be read, and [`Error::Data`] if its lists are unusable.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Error::file("read", path))?;
        if bytes.len() as u64 > MOST_BYTES {
            let fault = format!("a file of lists may have {MOST_BYTES} bytes");
            return Err(Error::in_file(path, fault));
        }
        let text = str::from_utf8(&bytes)
            .map_err(|cause| Error::in_file(path, format!("save the file as UTF-8 ({cause})")))?;
        text.trim_start_matches('\u{feff}').parse().map_err(|fault| Error::in_file(path, fault))
    }

    fn from_table(mut table: Table) -> Result<Self> {
        if let Some(unknown) = table.keys().find(|key| !KEYS.contains(&key.as_str())) {
            return Err(Error::Data(format!(
                "there is no key {unknown:?}: use {}",
                KEYS.join(", ")
            )));
        }
        let tests: Table = take(&mut table, "weat", "tables of lists")?;
        let tests = tests.into_iter().map(|(name, value)| {
            let lists = WeatLists::from_value(&name, value)?;
            Ok((name, lists))
        });
        let sources: Table = take(&mut table, "sources", "a table of strings")?;
        let sources = sources.into_iter().map(|(name, value)| {
            let source = convert(&format!("sources.{name}"), value, "a string")?;
            Ok((name, source))
        });
        let lists = Self {
            groups: take(&mut table, "groups", WORDS)?,
            defining: take_sets(&mut table, "defining")?,
            neutral: take_words(&mut table, "neutral")?,
            keep: take_words(&mut table, "keep")?,
            equalize: take_sets(&mut table, "equalize")?,
            weat: tests.collect::<Result<_>>()?,
            sources: sources.collect::<Result<_>>()?,
        };
        lists.checked()
    }

    fn checked(self) -> Result<Self> {
        let groups = &self.groups;
        ensure!(groups.len() > 1, Data, "groups must name two or more groups, not {groups:?}");
        ensure!(!self.defining.is_empty(), Data, "defining is empty: give it some words");
        ensure!(!self.neutral.is_empty(), Data, "neutral is empty: give it some words");
        for set in &self.defining {
            ensure!(
                set.len() == groups.len(),
                Data,
                "defining has {set:?}: give one word for each of {groups:?}"
            );
        }
        let own: HashSet<&Key> = self.own_words().collect();
        for word in &self.neutral {
            ensure!(
                !own.contains(word),
                Data,
                "neutral overlaps the groups' own words in '{}': keep it in one",
                text(word)
            );
        }
        drop(own);
        Ok(self)
    }

    fn own_words(&self) -> impl Iterator<Item = &Key> {
        self.keep.iter().chain(self.defining.iter().chain(&self.equalize).flatten())
    }

    /// The groups' own words, also as they start a sentence or stand in a headline.
    pub(super) fn kept_words(&self) -> Vec<Key> {
        let forms = |word: &Key| {
            let plain = text(word);
            let (first, rest) = plain.split_at(plain.chars().next().map_or(0, char::len_utf8));
            let capitalised = first.to_uppercase() + &rest.to_lowercase();
            [capitalised.into(), plain.to_uppercase().into()]
        };
        self.own_words().cloned().chain(self.own_words().flat_map(forms)).collect()
    }

    /// The lists, in lower case for a model that was trained on such text without saying so.
    pub(super) fn fitted_to(&self, vectors: &Vectors) -> Result<Self> {
        let mut lists = self.clone();
        let mut first_words = vectors.keys.iter().take(CASE_SAMPLE).map(String::from_utf8_lossy);
        if first_words.any(|word| word != word.to_lowercase()) {
            return Ok(lists);
        }
        let tests = lists.weat.iter_mut().flat_map(|(_, WeatLists { x, y, a, b })| [x, y, a, b]);
        let sets = lists.defining.iter_mut().chain(&mut lists.equalize);
        for word in sets.chain([&mut lists.neutral, &mut lists.keep]).chain(tests).flatten() {
            *word = text(word).to_lowercase().into();
        }
        lists.checked()
    }
}

impl FromStr for Lists {
    type Err = Error;

    fn from_str(toml: &str) -> Result<Self> {
        let table = toml.parse().map_err(|cause: toml::de::Error| {
            let start = cause.span().map_or(0, |span| span.start);
            let line = 1 + toml.bytes().take(start).filter(|&byte| byte == b'\n').count();
            Error::Data(format!("line {line} is not TOML: {}", cause.message()))
        })?;
        Self::from_table(table)
    }
}

impl<'de> Deserialize<'de> for Lists {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_table(Table::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

const WORDS: &str = r#"a list such as ["a", "b"]"#;

fn text(word: &Key) -> String {
    String::from_utf8_lossy(&word.bytes()).into_owned()
}

fn convert<T: de::DeserializeOwned>(name: &str, value: toml::Value, expected: &str) -> Result<T> {
    value.try_into().map_err(|cause: toml::de::Error| {
        Error::Data(format!("{name} must be {expected} ({})", cause.message()))
    })
}

fn take<T: de::DeserializeOwned + Default>(from: &mut Table, key: &str, shape: &str) -> Result<T> {
    from.remove(key).map_or_else(|| Ok(T::default()), |value| convert(key, value, shape))
}

fn take_words(table: &mut Table, key: &str) -> Result<Vec<Key>> {
    take::<Vec<String>>(table, key, WORDS).map(to_keys)
}

fn take_sets(table: &mut Table, key: &str) -> Result<Vec<Vec<Key>>> {
    let sets: Vec<Vec<String>> = take(table, key, r#"lists such as [["she", "he"]]"#)?;
    Ok(sets.into_iter().map(to_keys).collect())
}

fn to_keys(words: Vec<String>) -> Vec<Key> {
    words.into_iter().map(Key::from).collect()
}

fn as_map<S: Serializer>(entries: &[(String, impl Serialize)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(entries.iter().map(|(name, value)| (name, value)))
}
