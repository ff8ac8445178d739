//! Streams one file out of a zip.

use crate::base::control;
use crate::base::error::{Error, Result};
use std::io::Read;
use std::{fs::File, io::BufReader, path::Path};
use zip::{CompressionMethod, ZipArchive, result::ZipError};

const LISTED_MEMBERS: usize = 20;

/// Calls `read` with the content of `member`, or of the only member, and a name for errors.
pub fn with_member<T>(
    file: File,
    path: &Path,
    member: Option<&str>,
    read: impl FnOnce(&mut dyn Read, &Path) -> Result<T>,
) -> Result<T> {
    let unreadable = |cause: ZipError| {
        let fault = match cause {
            ZipError::UnsupportedArchive(_) => {
                format!("this kind of zip is not supported ({cause}): unpack it first")
            }
            _ => format!("the zip is cut off or damaged ({cause}): copy it again"),
        };
        Error::in_file(path, fault)
    };
    let mut archive = ZipArchive::new(BufReader::new(file)).map_err(unreadable)?;
    let names = archive.file_names().map(|name| name.map(String::from));
    let names = names.collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
    let index = choose(&names, member).map_err(|fault| Error::in_file(path, fault))?;
    let mut entry = archive.by_index(index).map_err(unreadable)?;
    if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.compression()) {
        return Err(unreadable(ZipError::UnsupportedArchive("it is neither stored nor deflated")));
    }
    control::begin("reading", "bytes", Some(entry.size()));
    let name = format!("{}/{}", path.display(), names[index].escape_debug());
    read(&mut entry, Path::new(&name))
}

fn choose(names: &[String], member: Option<&str>) -> Result<usize, String> {
    // macOS adds a file of attributes for each real one.
    let is_content = |name: &str| !name.ends_with('/') && !name.starts_with("__MACOSX/");
    let files = Vec::from_iter((0..names.len()).filter(|&index| is_content(&names[index])));
    let mut listed = Vec::from_iter(
        files.iter().take(LISTED_MEMBERS).map(|&index| format!("{:?}", names[index])),
    );
    if files.len() > LISTED_MEMBERS {
        listed.push(format!("and {} more", files.len() - LISTED_MEMBERS));
    }
    let listed = listed.join(", ");
    let holds = |end: &str| names.iter().any(|name| name.ends_with(end));
    if holds("xl/workbook.xml") {
        return Err("this is an Excel workbook: save the sheet as CSV".into());
    }
    if holds("/data.pkl") {
        let fix = "load it with torch, and give its words and matrix to Vectors";
        return Err(format!("this is a PyTorch checkpoint, which holds a pickle: {fix}"));
    }
    match (member, &files[..]) {
        (_, []) => Err("the zip holds no files".into()),
        (None, &[only]) => Ok(only),
        (None, _) => Err(format!(
            "the zip holds several files; unpack it, or to load vectors name one as member: {listed}"
        )),
        (Some(member), _) => (files.iter().copied().find(|&index| names[index] == member))
            .ok_or_else(|| format!("the zip has no member {member:?}; it holds {listed}")),
    }
}
