//! Graphs from edge lists and adjacency lists.

use super::Graph;
use crate::base::error::{Error, Result, ensure};
use crate::base::{key::quote, memory, options::options};
use crate::corpus::encode::MAX_WORDS;
use crate::input;
use crate::input::cell::{Cell, is_number, number, refuse_grouping};
use crate::input::header::{Sample, Wanted};
use crate::input::table::{Column, Table};
use crate::input::{dialect::Dialect, rows::Row};
use serde::Deserialize;
use std::path::Path;

const SOURCE: &[&str] = &["source", "from", "src", "node1", "id1", "fromnodeid", "sourceid"];
const TARGET: &[&str] = &["target", "to", "dst", "node2", "id2", "tonodeid", "targetid"];
const WEIGHT: &[&str] = &["weight", "weights", "value", "count"];
/// The usual names of columns that hold neither nodes nor weights.
const OTHER: &[&str] =
    &["id", "index", "time", "timestamp", "ts", "unixts", "date", "year", "type"];
/// Seconds since 1970 reach this in 1973.
const LEAST_TIME: f64 = 1e8;

/// What the rows of a graph's table hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GraphFormat {
    /// Each is an edge.
    #[default]
    Edges,
    /// Each is a node and then its neighbours.
    Adjacency,
}

options!(
    /// How a graph is read. Without a header, an edge list must be laid out as SNAP, KONECT,
    /// NetworkX or Matrix Market has it. Comments start with `#` or `%`.
    #[derive(Clone, Debug, Deserialize)]
    #[serde(default)]
    pub struct GraphOptions {
        /// What the rows hold.
        format: GraphFormat,
        /// The file's separator, header, encoding and marks of missing values.
        #[serde(flatten)]
        dialect: Dialect,
        /// The column of each edge's first node. By default one such as `source`, or else the first.
        source: Option<String>,
        /// That of its second node. By default one such as `target`, or else the second.
        target: Option<String>,
        /// That of its weight. By default `weight`, `value` or `count`, or a third without a name.
        weight: Option<String>,
        /// Gives every edge the same weight, whatever the columns.
        unweighted: bool,
    }
);

impl GraphOptions {
    /// Reads a file.
    ///
    /// # Errors
    /// If it cannot be read, could be read in several ways, or has a bad line.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Graph> {
        let mut dialect = self.dialect.clone();
        let mut wanted = Wanted { marks: b"#%", is_ragged: true, ..Wanted::default() };
        let ends = self.ends();
        match self.format {
            GraphFormat::Adjacency => _ = dialect.header.get_or_insert(false),
            GraphFormat::Edges => {
                wanted = Wanted { columns: &ends, is_data: Some(&is_edge), ..wanted };
            }
        }
        input::read_table(path.as_ref(), &dialect, &wanted, |table| self.read(Graph::new(), table))
    }

    /// Adds the rows of a table to `graph`.
    ///
    /// # Errors
    /// If it could be read in several ways, or has a bad row.
    pub fn read(&self, mut graph: Graph, table: &mut dyn Table) -> Result<Graph> {
        if self.format == GraphFormat::Adjacency {
            table.each(0..table.names().len(), |row| add_neighbors(&mut graph, row))?;
        } else if !table.names().is_empty() {
            self.add_edges(&mut graph, table)?;
        }
        Ok(graph)
    }

    fn ends(&self) -> [Column<'_>; 2] {
        let source = Column::new("source", &self.source).or_usual(SOURCE);
        [source, Column::new("target", &self.target).or_usual(TARGET)]
    }

    fn add_edges(&self, graph: &mut Graph, table: &mut dyn Table) -> Result<()> {
        let [source, target] = self.ends();
        let ends = match (table.find(source)?, table.find(target)?, &table.others(&[])[..]) {
            (Some(source), Some(target), _) => [source, target],
            (None, None, &[first, second]) => [first, second],
            (None, None, &[first, second, _])
                if !is_other(table, first) && !is_other(table, second) =>
            {
                [first, second]
            }
            (None, None, &[first, second, _, _])
                if table.is_numbered(first) && table.place().path.is_some() =>
            {
                [first, second]
            }
            _ => [table.require(source)?, table.require(target)?],
        };
        let others = table.others(&ends);
        let (mut weight, mut width, mut is_first) = (None, table.names().len(), true);
        table.each(ends.iter().chain(&others).copied(), |row| {
            if std::mem::take(&mut is_first) {
                if let Some(has_values) = start_matrix(graph, row)? {
                    weight = (has_values && !self.unweighted).then_some(2);
                    width = 2 + usize::from(has_values);
                    return Ok(());
                }
                // Spreadsheets pad rows with separators.
                while width > 2
                    && row.is_numbered(width - 1)
                    && row.cell(width - 1) == Cell::Missing
                {
                    width -= 1;
                }
                let others = Vec::from_iter(others.iter().copied().filter(|&at| at < width));
                weight = if self.unweighted { None } else { self.weight_column(row, &others)? };
            }
            let [from, to] = ends.map(|end| row.cell(end));
            let is_whole = row.width() >= width
                && (width..row.width()).all(|at| row.cell(at) == Cell::Missing);
            let (Some(from), Some(to), true) = (from.name()?, to.name()?, is_whole) else {
                let fix = "mend it, or set format to \"adjacency\" for lists of neighbours";
                return Err(Error::Data(format!(
                    "each edge needs two nodes, and {width} cells in all: {fix}"
                )));
            };
            graph.join(&from, &to, weight.map_or(Ok(1.0), |at| self.weight_of(&row.cell(at)))?)
        })
    }

    /// Judged by the first row.
    fn weight_column(&self, row: &dyn Table, others: &[usize]) -> Result<Option<usize>> {
        if let Some(&at) =
            others.iter().find(|&&at| attributes(&row.cell(at)).is_some() && row.is_numbered(at))
        {
            return Ok(Some(at));
        }
        let named = row.find(Column::new("weight", &self.weight).or_usual(WEIGHT))?;
        let (None, Some(&third)) = (named, others.first()) else { return Ok(named) };
        let name = &row.names()[third];
        let value = row.cell(third).number("the weight");
        let is_doubtful = match row.is_numbered(third) {
            true => value?.is_some_and(|value| value >= LEAST_TIME),
            false if is_other(row, third) => false,
            false => others.len() == 1 && matches!(value, Ok(Some(_))),
        };
        if is_doubtful {
            let fix = format!("set weight to {name:?} if it does, or else to False (--no-weight)");
            return Err(Error::ambiguous(
                "weight",
                format!("column {name:?} may hold weights: {fix}"),
            ));
        }
        Ok(row.is_numbered(third).then_some(third))
    }

    fn weight_of(&self, cell: &Cell) -> Result<f32> {
        let text = cell.text().unwrap_or_default();
        if let Some(attributes) = attributes(cell) {
            let key = format!("'{}': ", self.weight.as_deref().unwrap_or("weight"));
            let Some((_, rest)) = attributes.split_once(&key) else { return Ok(1.0) };
            // NumPy writes its numbers as `np.float64(1.5)`.
            let value = rest.split([',', '}', ')']).next().and_then(|text| text.rsplit('(').next());
            let value = value.and_then(|text| number(text.as_bytes()));
            return value.ok_or_else(|| {
                Error::Data(format!("the weight in {} is no number", quote(&text)))
            });
        }
        refuse_grouping(&text)?;
        let weight = cell.number("the weight")?;
        Ok(weight.ok_or_else(|| Error::Data("the edge has no weight: give it one".into()))? as f32)
    }
}

fn is_other(table: &dyn Table, column: usize) -> bool {
    Column::new("", &None).or_usual(OTHER).is_named(&table.names()[column])
}

/// Whether a row is an edge in a published layout. Only spaces set off names that could be a header.
fn is_edge(row: &Row, sample: &Sample) -> bool {
    let has_ids = |row: &Row| is_number(row.cell(0)) || is_number(row.cell(1));
    let is_plain = sample.separator == b" " && !row.raw().iter().any(|b| b"\t,;|\"".contains(b));
    let is_above_ids = sample.rows.len() > 1
        && sample.rows[1..].iter().all(|row| row.cells().take(2).all(is_number));
    let has_plain_names = is_plain && !is_above_ids && !sample.has_numbered_names(row);
    let is_konect = sample.comments.first().is_some_and(|comment| comment.raw().starts_with(b"%"));
    match row.width() {
        2 => has_ids(row) || has_plain_names,
        3 => is_number(row.cell(2)) || row.cell(2).starts_with(b"{"),
        4 => is_konect && row.cells().all(is_number),
        _ => false,
    }
}

/// If a Matrix Market banner stands above `row`, takes that row for the matrix's size, and says
/// whether its entries have values.
fn start_matrix(graph: &mut Graph, row: &dyn Table) -> Result<Option<bool>> {
    let banner =
        row.skipped().first().map(|line| String::from_utf8_lossy(line.raw()).to_lowercase());
    let Some(banner) = banner.filter(|line| line.contains("matrixmarket")) else { return Ok(None) };
    let [rows, columns] = [0, 1].map(|at| row.cell(at).number("the size"));
    let nodes = rows?.unwrap_or_default();
    let is_graph =
        banner.contains("coordinate") && Some(nodes) == columns? && nodes <= MAX_WORDS as f64;
    ensure!(is_graph, Data, "a graph's matrix must be square, and given by coordinates");
    memory::require_for_words(nodes as usize, 0)?;
    (1..=nodes as u64).for_each(|node| graph.node(node));
    graph.is_symmetric = banner.contains("symmetric");
    Ok(Some(!banner.contains("pattern")))
}

/// A cell such as `{'weight': 3}`.
fn attributes(cell: &Cell) -> Option<String> {
    cell.text()
        .filter(|text| text.starts_with(b"{"))
        .map(|text| String::from_utf8_lossy(&text).into())
}

fn add_neighbors(graph: &mut Graph, row: &dyn Table) -> Result<()> {
    let no_node = || Error::Data("the line has no node before its neighbours".into());
    let node = row.cell(0).name()?.ok_or_else(no_node)?.into_owned();
    graph.nodes.intern(&node);
    for neighbor in row.cells().skip(1) {
        neighbor.name()?.map_or(Ok(()), |neighbor| graph.join(&node, &neighbor, 1.0))?;
    }
    Ok(())
}
