//! The native format: everything in [`Vectors`], as a tensor file that is mapped whole.

use crate::base::buffer::Buffer;
use crate::base::error::{Error, Result};
use crate::base::tensors::{self, TensorFile, TensorWriter};
use crate::input::bytes::{Input, regular_file};
use crate::model::vectors::{
    Predictor, Subwords, Table, Vectors, blend::Blend, index::Index, pairs::Pairs,
};
use crate::text::{keys::Keys, tokenizer::Tokenization};
use std::{io::Read, path::Path};

const KIND: &str = "vectors";

pub fn writer(vectors: &Vectors) -> TensorWriter<'_> {
    let mut out = TensorWriter::new(KIND);
    vectors.keys.write("keys", &mut out);
    vectors.table.write("vectors", &mut out);
    if let Some(context) = &vectors.context {
        context.write("context", &mut out);
    }
    if let Some(counts) = &vectors.counts {
        out.list("counts", counts);
    }
    vectors.blend.iter().for_each(|blend| blend.write(&mut out));
    vectors.index.iter().for_each(|index| index.write(&mut out));
    vectors.pairs.iter().for_each(|pairs| pairs.write(&mut out));
    vectors.predictor.iter().for_each(|predictor| predictor.write(&mut out));
    vectors.subwords.iter().for_each(|subwords| subwords.write(&mut out));
    if let Some(words) = &vectors.word_vectors {
        words.keys.write("words.keys", &mut out);
        words.table.write("words.vectors", &mut out);
        words.context.iter().for_each(|context| context.write("words.context", &mut out));
        if let Some(Predictor::Tree(nodes)) = &words.predictor {
            nodes.write("words.tree", &mut out);
        }
        words.counts.iter().for_each(|counts| out.list("words.counts", counts));
    }
    vectors.tokenization.write(&mut out);
    out.field("settings", &vectors.settings);
    out.field("history", &vectors.history);
    if !vectors.operations.is_empty() {
        out.field("operations", &vectors.operations);
        out.field("dropped", &vectors.dropped);
    }
    out
}

/// Maps the file, or reads `stream` where it cannot be mapped: a pipe, or a compressed copy.
pub fn open(input: Input) -> Result<TensorFile> {
    let path = input.path;
    parse(bytes(input)?, path)
}

/// The bytes of a native file of any kind.
pub fn bytes(Input { mut stream, path, .. }: Input) -> Result<Buffer<u8>> {
    if let Some(Ok(bytes)) = regular_file(path).map(|file| Buffer::map(&file))
        && tensors::has_signature(&bytes)
    {
        return Ok(bytes);
    }
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(Error::file("read", path))?;
    Ok(bytes.into())
}

pub fn parse(bytes: Buffer<u8>, path: &Path) -> Result<TensorFile> {
    TensorFile::new(bytes, path, KIND)
}

pub fn read(file: &TensorFile) -> Result<Vectors> {
    let keys = Keys::read("keys", file)?;
    let word_vectors = file.has("words.vectors").then(|| read_words(file)).transpose()?;
    let words = word_vectors.as_ref().map_or(0, |own| own.len());
    let vectors = Vectors {
        index: file.has("lengths").then(|| Index::read(file, keys.len(), words)).transpose()?,
        pairs: file.has("pairs.totals").then(|| Pairs::read(file, keys.len())).transpose()?,
        keys,
        table: Table::read("vectors", file)?,
        counts: file.has("counts").then(|| file.list("counts")).transpose()?,
        context: file.has("context").then(|| Table::read("context", file)).transpose()?,
        blend: file.has("blend").then(|| Blend::read(file)).transpose()?,
        predictor: Predictor::read(file)?,
        subwords: file.has("subwords").then(|| Subwords::read(file)).transpose()?,
        word_vectors,
        tokenization: Tokenization::read(file)?,
        settings: file.field("settings")?,
        history: file.field("history")?,
        operations: file.field::<Option<_>>("operations")?.unwrap_or_default(),
        dropped: file.field::<Option<_>>("dropped")?.unwrap_or_default(),
        warnings: Vec::new(),
    };
    let len = vectors.len();
    let dim = vectors.dim();
    let fits = |table: &Table| (table.len(), table.dim()) == (len, dim);
    let consistent = fits(&vectors.table)
        && vectors.context.as_ref().is_none_or(fits)
        && vectors.blend.as_ref().is_none_or(|blend| blend.fits(&vectors))
        && vectors.predictor.as_ref().is_none_or(|predictor| predictor.fits(&vectors))
        && vectors.subwords.as_ref().is_none_or(|subwords| subwords.dim() == Some(dim))
        && vectors.word_vectors.as_ref().is_none_or(|words| words.dim() == dim)
        && vectors.counts().is_none_or(|counts| counts.len() == len);
    file.require(consistent, "its tensors differ in shape")?;
    Ok(vectors)
}

/// The words beside documents.
fn read_words(file: &TensorFile) -> Result<Box<Vectors>> {
    let mut words =
        Vectors::from_parts(Keys::read("words.keys", file)?, Table::read("words.vectors", file)?);
    let table = |name| file.has(name).then(|| Table::read(name, file)).transpose();
    words.context = table("words.context")?;
    words.predictor = table("words.tree")?.map(Predictor::Tree);
    let counts: Buffer<u64> = file.list("words.counts")?;
    let has_counts = counts.len() == words.len() && counts.iter().all(|&count| count > 0);
    words.counts = Some(counts);
    let fits = |table: &Table| (table.len(), table.dim()) == (words.len(), words.dim());
    let is_sound = has_counts
        && fits(&words.table)
        && words.context.as_ref().is_none_or(fits)
        && words.predictor.as_ref().is_none_or(|tree| tree.fits(&words));
    file.require(is_sound, "its words' tensors differ in shape")?;
    Ok(words.into())
}
