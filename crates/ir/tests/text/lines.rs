//! Locations and their lines.

use wavelift_ir::{Line, LineTable, Lines, Loc, Source};

/// A table as a reader without text would keep it: a location is an index into `rows`.
struct Rows {
    rows: Vec<Line>,
    paths: Vec<&'static str>,
}

impl LineTable for Rows {
    fn line(&mut self, loc: Loc) -> Option<Line> {
        self.rows.get(loc.offset()?).copied()
    }

    fn path(&self, file: u32) -> &str {
        self.paths[file as usize]
    }
}

#[test]
fn lines_need_no_text() {
    let rows = vec![Line { file: 2, line: 7, column: 3 }, Line { file: 0, line: 9, column: 0 }];
    let table = Rows { rows, paths: vec!["/build/a.cl", "unused.h", "/build/b.h"] };
    let prefixes = [("/build".to_owned(), "src".to_owned())];
    let mut lines = Lines::of_table(table, &prefixes);
    assert_eq!(lines.find(Loc::at(0)), Some(Line { file: 0, line: 7, column: 3 }));
    assert_eq!(lines.find(Loc::at(1)), Some(Line { file: 1, line: 9, column: 0 }));
    assert_eq!(lines.find(Loc::at(2)), None);
    assert_eq!(lines.find(Loc::NONE), None);
    assert_eq!(lines.files().collect::<Vec<_>>(), ["src/b.h", "src/a.cl"]);
}

#[test]
fn each_source_owns_a_range_of_locations() {
    let sources = [Source { name: "a", text: b"ab" }, Source { name: "b", text: b"c" }];
    let owners: Vec<_> = (0..6).map(|offset| Loc::at(offset).within(&sources)).collect();
    assert_eq!(owners, [Some((0, 0)), Some((0, 1)), Some((0, 2)), Some((1, 0)), Some((1, 1)), None]);
}
