use super::*;
use crate::files::{FileError, Source};

fn read(text: &str) -> Result<Vec<(String, f64)>, FileError> {
    let source = Source { origin: "a.csv".into(), text: text.into() };
    let table = source.table(&["name", "value"], &[])?;
    let mut rows = Vec::new();
    for row in table.rows() {
        let value = row.number_within("value", 0.0..=2000.0)?.unwrap();
        rows.push((row.text("name").unwrap().into(), value));
    }
    Ok(rows)
}

#[test]
fn spreadsheet_forms_give_the_clean_result() {
    for text in [
        "name,value\nA,0.5\nB,1.25\n",
        "My data;;\r\n;;\r\nValue;note;NAME\r\n0,5;x;A\r\n;;\r\n1,250;;B\r\n",
        "name\tvalue\n A \t 0.5\n\nB\t1.25",
    ] {
        assert_eq!(read(text).unwrap(), [("A".into(), 0.5), ("B".into(), 1.25)], "{text}");
    }
}

#[test]
fn ambiguous_commas_and_open_quotes_are_refused_with_their_line() {
    for text in [
        "name,value\nA,0,5\n",
        "name;value\nA;1,250\n",
        "name;value\nA;1.250\nB;0,5",
        "name,value,note\nA,1,\"so\nB,2,\n",
    ] {
        assert!(read(text).unwrap_err().problem.starts_with("line 2"), "{text}");
    }
}

#[test]
fn formulas_stay_text() {
    assert_eq!(as_text_cell("=1+1"), "'=1+1");
    assert_eq!(as_text_cell("bin 2"), "bin 2");
}

fn source(text: &str) -> Source {
    Source { origin: "a.csv".into(), text: text.into() }
}

#[test]
fn the_usual_spellings_of_an_empty_cell_are_empty_but_stay_names() {
    for spelling in
        ["NA", "n/a", "NaN", "nan", "NULL", "None", "#N/A", "#NV", "<NA>", ".", "-", "\u{2013}"]
    {
        let source = source(&format!("name,value,flag\n{spelling},{spelling},{spelling}\n"));
        let table = source.table(&["name", "value", "flag"], &[]).unwrap();
        let row = table.rows().next().unwrap();
        assert_eq!(row.text("name"), Some(spelling));
        assert_eq!(row.number_within("value", 0.0..=1.0).unwrap(), None, "{spelling}");
        assert_eq!(row.whole("value", 0..=1).unwrap(), None, "{spelling}");
        assert_eq!(row.flag("flag").unwrap(), None, "{spelling}");
    }
}

#[test]
fn a_broken_formula_or_an_infinity_is_no_empty_cell() {
    for cell in ["#DIV/0!", "#REF!", "inf", "n"] {
        let problem = read(&format!("name,value\nA,{cell}\n")).unwrap_err().problem;
        assert!(problem.contains("use a number"), "{problem}");
    }
}

#[test]
fn stray_quotes_are_refused_with_the_line_on_which_they_open() {
    for (rows, line) in [
        // Two marks in one column, in neighbouring rows and further apart.
        ("name,value,note|A,1,\"dark|B,2,5\"|C,3,", 2),
        ("name,value,note|A,1,||B,2,\"dark|C,3,|D,4,5\"|", 4),
        // Ditto marks.
        ("name,value,note|A,1,dark|B,2,\"|C,3,\"|", 3),
        // The second mark is in another column, or opens a proper quotation.
        ("note,name,value|\"dark,A,1|,B\",2|,C,3", 2),
        ("name,value,note|A,1,\"dark|B,2,\"so, so\"|C,3,", 2),
        // The swallowed row lacks its last, empty cell.
        ("name,value,note|A,1,\"dark|B,2", 2),
        // In the header, and in the last row, where only cells are swallowed.
        ("name,value,\"note|A,1,5\"|B,2,", 1),
        ("name,note,value|A,,1|B,\"dark,2|", 3),
    ] {
        for line_end in ["\n", "\r\n", "\r"] {
            let problem = read(&rows.replace('|', line_end)).unwrap_err().problem;
            let expected = format!("line {line}: a quotation mark");
            assert!(problem.starts_with(&expected), "{rows} {line_end:?}: {problem}");
        }
    }
}

#[test]
fn notes_may_hold_lines_commas_and_inches() {
    for text in [
        "name,value,note\nA,0.5,\"dark,\nthen light, he said\"\nB,1.25,kerb of 5\"\n",
        "note,name,value\n\"one\ntwo\",A,0.5\n\"a \"\"b\"\", c\",B,1.25\n",
    ] {
        assert_eq!(read(text).unwrap(), [("A".into(), 0.5), ("B".into(), 1.25)], "{text}");
    }
}

#[test]
fn a_workbook_is_called_one_whatever_its_name() {
    let zip = b"PK\x03\x04\x14\0";
    let old_excel = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
    for (name, bytes) in
        [("a.xlsx", &zip[..]), ("a.ODS", zip), ("renamed.csv", zip), ("a.xls", old_excel)]
    {
        let problem = Source::decode(name.as_ref(), bytes).unwrap_err().problem;
        assert!(problem.contains("workbook") && problem.contains("CSV"), "{name}: {problem}");
    }
    assert!(Source::decode("a.zip".as_ref(), zip).unwrap_err().problem.contains("unpack"));
}
