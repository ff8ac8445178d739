//! Changes to vectors that a model keeps, to repeat them on unseen words.

use super::Table;
use crate::base::tensors::{TensorFile, TensorWriter};
use crate::base::{error::Result, math::products};
use faer::MatRef;
use wordvec_kernels::dense;

#[derive(Clone)]
pub enum Step {
    /// Adds the table's one row.
    Add(Table),
    /// Multiplies from the right.
    Multiply(Table),
    Normalize,
}

impl Step {
    pub fn add(row: MatRef<f64>) -> Self {
        Self::Add(to_table(row))
    }

    pub fn multiply(matrix: MatRef<f64>) -> Self {
        Self::Multiply(to_table(matrix))
    }

    /// The width of what it makes from rows of `dim` numbers; `None` if it cannot take them.
    pub fn width(&self, dim: usize) -> Option<usize> {
        match self {
            Self::Add(shift) => ((shift.len(), shift.dim()) == (1, dim)).then_some(dim),
            Self::Multiply(matrix) => (matrix.len() == dim).then_some(matrix.dim()),
            Self::Normalize => Some(dim),
        }
    }

    /// Takes rows of `dim` numbers through each step in turn.
    pub fn apply(steps: &[Self], mut rows: Vec<f32>, mut dim: usize) -> Vec<f32> {
        for step in steps {
            match step {
                Self::Add(shift) => {
                    let shift = shift.row(0);
                    rows.chunks_mut(dim).for_each(|row| dense::add_scaled(row, 1.0, &shift));
                }
                Self::Multiply(matrix) => {
                    let mut out = vec![0.0; rows.len() / dim * matrix.dim()];
                    let right = matrix.all();
                    products::multiply(
                        &mut out,
                        products::view(&rows, dim),
                        products::view(&right, matrix.dim()),
                    );
                    rows = out;
                    dim = matrix.dim();
                }
                Self::Normalize => rows.chunks_mut(dim).for_each(dense::normalize),
            }
        }
        rows
    }

    pub fn write<'a>(steps: &'a [Self], out: &mut TensorWriter<'a>) {
        let mut names = Vec::new();
        for (number, step) in steps.iter().enumerate() {
            let (name, table) = match step {
                Self::Add(shift) => ("add", Some(shift)),
                Self::Multiply(matrix) => ("multiply", Some(matrix)),
                Self::Normalize => ("normalize", None),
            };
            names.push(name);
            table.iter().for_each(|table| table.write(&format!("steps.{number}"), out));
        }
        if !names.is_empty() {
            out.field("steps", &names);
        }
    }

    pub fn read(file: &TensorFile) -> Result<Vec<Self>> {
        let names = file.field::<Option<Vec<String>>>("steps")?.unwrap_or_default();
        let step = |(number, name): (usize, &String)| {
            let table = || Table::read(&format!("steps.{number}"), file);
            match name.as_str() {
                "add" => table().map(Self::Add),
                "multiply" => table().map(Self::Multiply),
                _ => {
                    file.require(name == "normalize", "a step is unknown").map(|()| Self::Normalize)
                }
            }
        };
        names.iter().enumerate().map(step).collect()
    }
}

fn to_table(matrix: MatRef<f64>) -> Table {
    let values = matrix.row_iter().flat_map(|row| row.iter().map(|&x| x as f32));
    Table::new(values.collect(), matrix.ncols())
}
