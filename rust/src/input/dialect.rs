//! What a user says of a file.

use crate::base::error::{Error, Result, ensure};
use crate::base::options::options;
use encoding_rs::Encoding;
use serde::Deserialize;

/// The name under which text is not decoded.
const BYTES: &str = "bytes";

options!(
    /// How a file is written, where it does not show that itself. Every reader takes one.
    #[derive(Clone, Debug, PartialEq, Deserialize)]
    #[serde(default)]
    pub struct Dialect {
        /// What stands between the cells of a table, such as "," or "::". A space stands for any
        /// run of spaces and tabs, and a line feed makes each row one cell.
        separator: Option<String>,
        /// Whether a table starts with the names of its columns. A column can always be named by
        /// its position too: "0", "1" and so on.
        header: Option<bool>,
        /// The encoding, such as "latin-1", if it is not UTF-8. A byte order mark overrules it.
        /// With "bytes", nothing is decoded.
        encoding: Option<String>,
        /// The cells, beside empty ones, that stand for a missing value, such as `["NA"]`.
        missing: Option<Vec<String>>,
    }
);

impl Dialect {
    pub(crate) fn check(&self) -> Result<()> {
        self.separator_bytes().and(self.named_encoding()).map(drop)
    }

    pub(crate) fn separator_bytes(&self) -> Result<Option<&[u8]>> {
        let Some(separator) = self.separator.as_deref() else { return Ok(None) };
        ensure!(
            !separator.is_empty() && !separator.contains(['"', '\r']),
            Setting,
            "separator must be text such as \",\" or \"\\t\", not {separator:?}"
        );
        Ok(Some(match separator {
            "\\t" => b"\t",
            "\\n" => b"\n",
            other => other.as_bytes(),
        }))
    }

    pub(crate) fn keeps_bytes(&self) -> bool {
        self.encoding.as_deref() == Some(BYTES)
    }

    /// The encoding that has the given name in Python or in the WHATWG standard.
    pub(crate) fn named_encoding(&self) -> Result<Option<&'static Encoding>> {
        let Some(name) = self.encoding.as_deref().filter(|&name| name != BYTES) else {
            return Ok(None);
        };
        let dashed = name.trim().to_ascii_lowercase().replace(['_', ' '], "-");
        let joined = dashed.replace('-', "");
        let alias = match joined.as_str() {
            // The standard takes ASCII for windows-1252, which would let every byte through.
            "utf8sig" | "u8" | "ascii" | "usascii" => "utf-8",
            "utf16" | "utf16le" => "utf-16le",
            "utf16be" => "utf-16be",
            "latin" => "latin1",
            "latin9" => "l9",
            "cp874" => "windows-874",
            "cp932" | "shiftjis" => "shift_jis",
            "cp936" => "gbk",
            "cp949" | "euckr" => "euc-kr",
            "cp950" => "big5",
            "eucjp" => "euc-jp",
            "iso2022jp" => "iso-2022-jp",
            "macroman" => "macintosh",
            "maccyrillic" => "x-mac-cyrillic",
            other => other,
        };
        let known = |label: &str| Encoding::for_label_no_replacement(label.as_bytes());
        known(alias).or_else(|| known(&dashed)).map(Some).ok_or_else(|| {
            Error::Setting(format!(
                "unknown encoding {name:?}: use a name such as utf-8, utf-16, latin-1, cp1252, \
             shift_jis or gb18030, or convert the file to UTF-8"
            ))
        })
    }
}
