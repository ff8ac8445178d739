//! Edge lists and adjacency lists.

use super::Graph;
use crate::Control;
use crate::error::{Error, Result, ensure, quote};
use crate::io::input;
use crate::io::table::{Header, Row, Table, TableOptions, is_named};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

const FIRST_COLUMN: [&str; 7] = ["source", "from", "src", "node1", "node_1", "id1", "id_1"];

/// How a graph's file is laid out. Lines at the top that start with `#` or `%` are comments.
#[derive(Clone, Debug, Default)]
pub struct GraphFile {
    is_adjacency: bool,
    table: TableOptions,
}

impl GraphFile {
    /// An edge list: each line has two nodes, and either all or none have a weight after them.
    /// Columns that are named `source`, `target` and `weight` may stand anywhere among others.
    pub fn edges() -> Self {
        Self::default()
    }

    /// An adjacency list: each line has a node and then its neighbours.
    pub fn adjacency() -> Self {
        Self { is_adjacency: true, ..Self::default() }
    }

    /// What stands between the cells. By default the file shows it.
    pub fn separator(mut self, separator: impl Into<String>) -> Self {
        self.table.separator = Some(separator.into());
        self
    }

    /// Whether the first line names the columns. By default it does if it starts with a name such
    /// as `source` or `from`, or has words above numbers.
    pub fn header(mut self, header: bool) -> Self {
        self.table.header = Some(header);
        self
    }

    /// Reads the graph.
    ///
    /// # Errors
    /// If the file cannot be read, a line is ragged or a weight negative. The message names the line.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Graph> {
        self.open_with(path, &Control::new())
    }

    /// As [`open`](Self::open), with progress, warnings and cancellation.
    ///
    /// # Errors
    /// The same, and what `control` stops it with.
    pub fn open_with(&self, path: impl AsRef<Path>, control: &Control) -> Result<Graph> {
        let path = path.as_ref();
        let mut stream = BufReader::new(input::open(path, control)?);
        let comments = skip_comments(&mut stream).map_err(Error::file("read", path))?;
        // Empty lines in their place keep the lines' numbers.
        let (head, stream) =
            input::peek(Box::new(io::repeat(b'\n').take(comments).chain(stream)), 1 << 16, path)?;
        let mut options = self.table.clone();
        if self.is_adjacency {
            let separator =
                [",", ";", "|"].into_iter().find(|own| head.contains(&own.as_bytes()[0]));
            options.separator.get_or_insert(separator.unwrap_or(" ").into());
            options.header.get_or_insert(false);
        }
        let last_line = head.trim_ascii().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let has_numbers = last_line.first().is_some_and(u8::is_ascii_digit);
        let is_header = |row: &Row| {
            let has_only_words =
                row.cells().all(|cell| cell.first().is_some_and(u8::is_ascii_alphabetic));
            FIRST_COLUMN.iter().any(|name| is_named(row.cell(0), name))
                || (has_numbers && has_only_words)
                || named_columns(row).is_some()
        };
        let mut table = Table::open(stream, path, &options, Header::If(&is_header))?;
        let mut graph = Graph::new();
        let mut row = Row::default();
        let first = usize::from(table.has_index());
        let width = table.names().width().saturating_sub(first);
        if let Some(title) = table.titles().first().filter(|_| !table.has_header()) {
            return Err(Error::at_line(
                path,
                title.line(),
                "this line is not like the edges below it: mend it, or start it with #",
            ));
        }
        // Beside only the two nodes, a column of any name is the weight.
        let named =
            named_columns(table.names()).filter(|(.., weight)| weight.is_some() || width != 3);
        while table.next_ragged(&mut row)? {
            let added = if self.is_adjacency {
                add_neighbors(&mut graph, &row)
            } else if let Some(columns) = named {
                add_named_edge(&mut graph, &row, columns, table.names().len())
            } else {
                add_edge(&mut graph, &row, first, width)
            };
            added.map_err(|error| error.on_line(path, row.line()))?;
        }
        table.warn_of_skipped_rows(control)?;
        Ok(graph)
    }
}

/// Where the source, the target and any weight are.
type Columns = (usize, usize, Option<usize>);

fn named_columns(names: &Row) -> Option<Columns> {
    let find = |role| names.cells().position(|name| is_named(name, role));
    Some((find("source")?, find("target")?, find("weight")))
}

fn skip_comments(stream: &mut impl BufRead) -> io::Result<u64> {
    let mut lines = 0;
    while matches!(stream.fill_buf()?.first(), Some(b'#' | b'%')) {
        stream.skip_until(b'\n')?;
        lines += 1;
    }
    Ok(lines)
}

fn add_neighbors(graph: &mut Graph, row: &Row) -> Result<()> {
    ensure!(!row.is_blank(0), Data, "the line has no node before its neighbours");
    graph.nodes.intern(row.trimmed(0));
    let mut neighbors = (1..row.len()).filter(|&at| !row.is_blank(at));
    neighbors.try_for_each(|at| graph.join(row.trimmed(0), row.trimmed(at), 1.0))
}

fn add_edge(graph: &mut Graph, row: &Row, first: usize, width: usize) -> Result<()> {
    ensure!(
        (2..=3).contains(&width)
            && row.width() == first + width
            && !row.is_blank(first)
            && !row.is_blank(first + 1),
        Data,
        "this line has {} cell(s), but each needs two nodes, and all or none a weight: \
         mend it, or set format to \"adjacency\" for lists of neighbours",
        row.width().saturating_sub(first)
    );
    graph.join(row.trimmed(first), row.trimmed(first + 1), weight_of(row.trimmed(first + 2))?)
}

fn add_named_edge(graph: &mut Graph, row: &Row, columns: Columns, width: usize) -> Result<()> {
    let (source, target, weight) = columns;
    let is_whole = [source, target].into_iter().chain(weight).all(|at| !row.is_blank(at));
    ensure!(
        is_whole && row.width() <= width,
        Data,
        "this line lacks a node or its weight, or has more cells than the header: mend it"
    );
    let weight = weight.map_or(Ok(1.0), |at| weight_of(row.trimmed(at)))?;
    graph.join(row.trimmed(source), row.trimmed(target), weight)
}

fn weight_of(written: &[u8]) -> Result<f32> {
    match written {
        // NetworkX writes this for an edge without attributes.
        b"" | b"{}" => Ok(1.0),
        _ => fast_float2::parse(written).map_err(|_| {
            Error::Data(format!("the weight {} is not a number like 1.5", quote(written)))
        }),
    }
}
