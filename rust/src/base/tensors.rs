//! The container of every native file: safetensors, with a kind, a version and a checksum.
//!
//! The header's one metadata entry, `wordvec`, holds sorted JSON. The last tensor, `checksum`, is
//! the XXH3-64 of every byte before it. The same content always gives the same bytes.

use super::atomic;
use super::{buffer::Buffer, ending::check_native_name};
use crate::base::error::{Error, Result};
use crate::base::memory;
use bytemuck::Pod;
use safetensors::tensor::{Dtype, Metadata, SafeTensors, TensorInfo};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::{borrow::Cow, cmp::Reverse, fs::File};
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

const SIGNATURE: &[u8] = br#"{"__metadata__":{"wordvec":"#;
const CHECKSUM_BYTES: usize = 8;
/// Files up to this size are verified whenever they are opened: it takes a few milliseconds.
const ALWAYS_VERIFIED: usize = 32 << 20;

const _: () = assert!(cfg!(target_endian = "little"), "files are mapped as little-endian");

/// docs/formats.md says what each version holds.
const VERSION: u64 = 2;

/// A number type that a tensor can hold.
pub trait Element: Pod {
    const DTYPE: Dtype;
}

macro_rules! elements {
    ($($type:ty => $dtype:ident),*) => {
        $(impl Element for $type { const DTYPE: Dtype = Dtype::$dtype; })*
    };
}
elements!(u8 => U8, i8 => I8, i16 => I16, half::f16 => F16, u32 => U32, f32 => F32, u64 => U64, f64 => F64);

/// Whether a file that starts with `head` is one of these containers.
pub fn has_signature(head: &[u8]) -> bool {
    head.get(8..).is_some_and(|rest| rest.starts_with(SIGNATURE))
}

/// The checksum at the end of a newly opened file, if it is one of these containers.
pub fn stated_checksum(mut file: &File) -> Option<u64> {
    let mut head = [0; 8 + SIGNATURE.len()];
    let mut tail = [0; CHECKSUM_BYTES];
    file.read_exact(&mut head).ok()?;
    file.seek(SeekFrom::End(-(CHECKSUM_BYTES as i64))).ok()?;
    file.read_exact(&mut tail).ok()?;
    has_signature(&head).then(|| u64::from_le_bytes(tail))
}

/// Collects borrowed tensors and metadata, then writes them.
pub struct TensorWriter<'a> {
    fields: Map<String, Value>,
    tensors: Vec<Entry<'a>>,
}

/// A tensor that is to be written. Its bytes come in pieces, so that they need not all exist at once.
struct Entry<'a> {
    name: String,
    dtype: Dtype,
    shape: Vec<usize>,
    pieces: Box<dyn Iterator<Item = Cow<'a, [u8]>> + 'a>,
}

impl Entry<'_> {
    fn bytes(&self) -> usize {
        self.shape.iter().product::<usize>() * self.dtype.bitsize() / 8
    }
}

impl<'a> TensorWriter<'a> {
    pub fn new(kind: &str) -> Self {
        let mut writer = Self { fields: Map::new(), tensors: Vec::new() };
        writer.field("kind", &kind);
        writer.field("version", &VERSION);
        writer
    }

    pub fn field(&mut self, name: &str, value: &impl Serialize) {
        let value = serde_json::to_value(value).expect("metadata is plain data");
        self.fields.insert(name.into(), value);
    }

    pub fn list<T: Element>(&mut self, name: &str, values: &'a [T]) {
        self.pieces(name, vec![values.len()], std::iter::once(values.into()));
    }

    pub fn matrix<T: Element>(&mut self, name: &str, values: &'a [T], columns: usize) {
        self.pieces(name, vec![values.len() / columns, columns], std::iter::once(values.into()));
    }

    /// A tensor whose values are made while it is written.
    pub fn pieces<T: Element>(
        &mut self,
        name: &str,
        shape: Vec<usize>,
        pieces: impl Iterator<Item = Cow<'a, [T]>> + 'a,
    ) {
        let pieces = Box::new(pieces.map(|piece| match piece {
            Cow::Borrowed(values) => Cow::Borrowed(bytemuck::cast_slice(values)),
            Cow::Owned(values) => Cow::Owned(bytemuck::cast_slice(&values).to_vec()),
        }));
        self.tensors.push(Entry { name: name.into(), dtype: T::DTYPE, shape, pieces });
    }

    pub fn save(self, path: &Path) -> Result<()> {
        check_native_name(path)?;
        atomic::write(path, |out| self.write(out))
    }

    /// The file's bytes, in memory from which its tensors can be viewed without a copy.
    pub fn into_buffer(self) -> Result<Buffer<u8>> {
        let tensors: usize = self.tensors.iter().map(Entry::bytes).sum();
        // Escaping can double the fields. Pages that stay unused cost nothing.
        let header = 2 * Value::Object(self.fields.clone()).to_string().len() + (1 << 20);
        let mut pages = memory::pages((tensors + header) as u128)?;
        let mut out = io::Cursor::new(&mut pages[..]);
        self.write(&mut out).map_err(Error::file("write", Path::new("<memory>")))?;
        let len = out.position() as usize;
        Ok(Buffer::from_pages(pages, len))
    }

    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        // Widest first, so that each tensor is aligned without gaps, which the format forbids.
        self.tensors.sort_by_key(|tensor| (Reverse(tensor.dtype.bitsize()), tensor.name.clone()));
        let mut infos = Vec::new();
        let mut end = 0;
        let mut describe = |name: &str, dtype, shape: &[usize], bytes| {
            let info = TensorInfo { dtype, shape: shape.into(), data_offsets: (end, end + bytes) };
            infos.push((name.to_owned(), info));
            end += bytes;
        };
        for tensor in &self.tensors {
            describe(&tensor.name, tensor.dtype, &tensor.shape, tensor.bytes());
        }
        describe("checksum", Dtype::U8, &[CHECKSUM_BYTES], CHECKSUM_BYTES);
        let mut fields = Value::Object(self.fields);
        fields.sort_all_objects();
        let entry = [("wordvec".to_owned(), fields.to_string())];
        let metadata = Metadata::new(Some(entry.into()), infos).map_err(io::Error::other)?;
        let mut header = serde_json::to_vec(&metadata)?;
        header.resize((header.len() + 8).next_multiple_of(64) - 8, b' ');

        let length = (header.len() as u64).to_le_bytes();
        let mut hash = Xxh3::new();
        let tensors = self.tensors.into_iter().flat_map(|tensor| tensor.pieces);
        for part in [length.to_vec(), header].map(Cow::Owned).into_iter().chain(tensors) {
            // In pieces, so that each is still in the cache when it is written.
            for piece in part.chunks(1 << 20) {
                hash.update(piece);
                out.write_all(piece)?;
            }
        }
        out.write_all(&hash.digest().to_le_bytes())
    }
}

/// An open container, whose tensors are views of its bytes.
pub struct TensorFile {
    path: PathBuf,
    bytes: Buffer<u8>,
    data_start: usize,
    metadata: Metadata,
    fields: Map<String, Value>,
}

impl TensorFile {
    pub fn open(path: &Path, kind: &'static str) -> Result<Self> {
        let bytes = File::open(path).and_then(|file| Buffer::map(&file));
        Self::new(bytes.map_err(Error::file("read", path))?, path, kind)
    }

    /// `path` names the bytes in errors.
    pub fn new(bytes: Buffer<u8>, path: &Path, kind: &'static str) -> Result<Self> {
        if !has_signature(&bytes) {
            return Err(Error::in_file(path, format!("this is not a wordvec {kind} file")));
        }
        let file = Self::of_any_kind(bytes, path)?;
        let found: String = file.field("kind")?;
        if found != kind {
            return Err(Error::WrongKind { path: path.into(), found, wanted: kind });
        }
        Ok(file)
    }

    /// For bytes that [have the signature](has_signature).
    pub fn of_any_kind(bytes: Buffer<u8>, path: &Path) -> Result<Self> {
        let (header_len, metadata) =
            SafeTensors::read_metadata(&bytes).map_err(|cause| damaged(path, cause))?;
        let entry = metadata.metadata().as_ref().and_then(|entries| entries.get("wordvec"));
        let fields = serde_json::from_str(entry.map_or("", String::as_str))
            .map_err(|cause| damaged(path, cause))?;
        let file = Self { path: path.into(), bytes, data_start: header_len + 8, metadata, fields };
        let version: u64 = file.field("version")?;
        if version > VERSION {
            let fault =
                format!("format version {version} is newer than {VERSION}: upgrade wordvec");
            return Err(Error::in_file(path, fault));
        }
        if file.bytes.len() <= ALWAYS_VERIFIED {
            file.verify()?;
        }
        Ok(file)
    }

    /// The checksum that the file states.
    pub fn checksum(&self) -> u64 {
        self.bytes.last_chunk().map_or(0, |&bytes| u64::from_le_bytes(bytes))
    }

    pub fn verify(&self) -> Result<()> {
        let content = &self.bytes[..self.bytes.len() - CHECKSUM_BYTES];
        self.require(xxh3_64(content) == self.checksum(), "the checksum does not match")
    }

    /// Calls the file damaged unless `condition` holds.
    pub fn require(&self, condition: bool, fault: &str) -> Result<()> {
        if condition { Ok(()) } else { Err(damaged(&self.path, fault)) }
    }

    /// A metadata field; an absent one reads as JSON's null.
    pub fn field<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        T::deserialize(self.fields.get(name).unwrap_or(&Value::Null))
            .map_err(|cause| damaged(&self.path, format!("{name}: {cause}")))
    }

    pub fn has(&self, name: &str) -> bool {
        self.metadata.info(name).is_some()
    }

    pub fn list<T: Element>(&self, name: &str) -> Result<Buffer<T>> {
        Ok(self.matrix(name)?.0)
    }

    /// A tensor's values and the length of its last axis.
    pub fn matrix<T: Element>(&self, name: &str) -> Result<(Buffer<T>, usize)> {
        let info = self.metadata.info(name).filter(|info| info.dtype == T::DTYPE);
        let tensor = info.and_then(|info| {
            let (start, end) = info.data_offsets;
            let values = self.bytes.part(self.data_start + start..self.data_start + end)?;
            Some((values, *info.shape.last()?))
        });
        tensor.ok_or_else(|| damaged(&self.path, format!("no tensor {name}")))
    }
}

fn damaged(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::in_file(path, format!("the file is cut off or damaged ({cause}): copy or save it again"))
}
