use super::*;

/// The names and then each row, with `/` between cells. A row starts with its line.
fn read(text: &str, options: &TableOptions, header: Header) -> Result<String> {
    let mut table = Table::open(Box::new(text.as_bytes()), Path::new("t"), options, header)?;
    let show = |row: &Row| row.cells().map(String::from_utf8_lossy).collect::<Vec<_>>().join("/");
    let mut shown = show(table.names());
    let mut row = Row::default();
    while table.next(&mut row)? {
        shown += &format!(" {}:{}", row.line(), show(&row));
    }
    Ok(shown)
}

fn has_no_number(row: &Row) -> bool {
    !row.cells().any(|cell| cell.last().is_some_and(u8::is_ascii_digit))
}

#[test]
fn tables_with_a_named_column() {
    for (text, expected) in [
        ("\ttext\n0\tthe cat\n", "/text 2:0/the cat"),
        ("\u{feff}sep=;\r\n;text\r\n0;a, b\r\n", "/text 3:0/a, b"),
        ("Tales\n\n,text\n0,a\n,\n1,b", "/text 4:0/a 6:1/b"),
        ("\"text\"\n\"1\" \"a \\\"b\\\" c\"\n\"2\" NA\n", "/text 2:1/a \"b\" c 3:2/NA"),
        ("text\tyear\nx\ta\t1\ny\tb\t2\n", "/text/year 2:x/a/1 3:y/b/2"),
        ("text\nwell, yes\noh, no\n", "text 2:well, yes 3:oh, no"),
        ("id\ttext\r\n1\t\"a\r\n2\tb\r\n3\t\"c\" d", "id/text 2:1/\"a 3:2/b 4:3/\"c\" d"),
        ("", ""),
    ] {
        let header = Header::Naming(Some("text"));
        assert_eq!(read(text, &TableOptions::default(), header).unwrap(), expected);
    }
}

#[test]
fn tables_that_may_have_no_header() {
    for (text, expected) in [
        ("a b  1\nc\td 2\n", "0/1/2 1:a/b/1 2:c/d/2"),
        ("a;b;1,5\nc;d;2,5\n", "0/1/2 1:a/b/1,5 2:c/d/2,5"),
        ("new york,b,1\n", "0/1/2 1:new york/b/1"),
        ("My list\nx,y,score\na,b,1\n", "x/y/score 3:a/b/1"),
        (",x0,x1\nu,.1,.2\n", "/x0/x1 2:u/.1/.2"),
        ("\"V1\" \"V2\"\n\"u\" 1 2\n\"v\" 3 4\n", "/V1/V2 2:u/1/2 3:v/3/4"),
    ] {
        let header = Header::If(&has_no_number);
        assert_eq!(read(text, &TableOptions::default(), header).unwrap(), expected);
    }
}

#[test]
fn options_settle_an_ambiguous_table() {
    let text = "a,b;c\nd,e;f\n";
    let header = Header::If(&has_no_number);
    let error = read(text, &TableOptions::default(), header).unwrap_err();
    assert!(error.to_string().contains("set separator"));
    let options = TableOptions { separator: Some(";".into()), header: Some(false) };
    assert_eq!(read(text, &options, header).unwrap(), "0/1 1:a,b/c 2:d,e/f");
}
