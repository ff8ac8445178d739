//! A folder for TensorBoard's embedding projector: vectors, labels, and a file that names both.

use super::text::{format_numbers, write_lines};
use crate::base::{atomic, control, error::Result};
use crate::input::cell::is_number;
use crate::model::vectors::Vectors;
use std::path::Path;

const CONFIG: &str = r#"embeddings {
  tensor_name: "wordvec"
  tensor_path: "vectors.tsv"
  metadata_path: "metadata.tsv"
}
"#;

pub fn save(vectors: &Vectors, path: &Path) -> Result<()> {
    let pool = control::pool()?;
    atomic::write_folder(path, |folder| {
        atomic::write(&folder.join("vectors.tsv"), |out| {
            write_lines(vectors, out, &pool, |row, text| {
                format_numbers(&vectors.table.row(row), b'\t', text)
            })
        })?;
        atomic::write(&folder.join("metadata.tsv"), |out| {
            let mut labels = vectors.keys.iter().map(label);
            // The projector expects a header only over two or more columns.
            let Some(counts) = vectors.counts() else {
                return labels.try_for_each(|label| writeln!(out, "{label}"));
            };
            writeln!(out, "word\tcount")?;
            labels.zip(counts).try_for_each(|(label, count)| writeln!(out, "{label}\t{count}"))
        })?;
        atomic::write(&folder.join("projector_config.pbtxt"), |out| {
            out.write_all(CONFIG.as_bytes())
        })
    })
}

/// A word as one visible UTF-8 field. The projector skips blank lines, which would shift all labels.
fn label(word: &[u8]) -> String {
    let mut label = String::new();
    for chunk in word.utf8_chunks() {
        for letter in chunk.valid().chars() {
            match letter.is_control() {
                true => label.extend(letter.escape_default()),
                false => label.push(letter),
            }
        }
        label.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    let is_blank = label.chars().all(|letter| letter.is_whitespace() || letter == '\u{feff}');
    // A spreadsheet would run these, and the projector knows no quoting.
    let is_formula = label.len() > 1 && label.starts_with(['=', '+', '-', '@']) && !is_number(word);
    match (is_blank, is_formula) {
        (true, _) => format!("{label:?}"),
        (_, true) => format!("'{label}"),
        _ => label,
    }
}
