//! Finds the source line of an address in a code object's DWARF line tables, as `addr2line` does.

use gimli::{ColumnType, Dwarf, EndianSlice, LittleEndian, SectionId};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection};

use crate::SourceLine;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

/// `None` if `file` has no line for `address`, or its tables are damaged.
pub fn find(file: &[u8], address: u64) -> Option<SourceLine> {
    let elf = ElfFile64::<object::LittleEndian>::parse(file).ok()?;
    let section = |id: SectionId| {
        let bytes = elf.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
        bytes.map(|bytes| Bytes::new(bytes, LittleEndian))
    };
    let dwarf = Dwarf::load(section).ok()?;
    let mut headers = dwarf.units();
    while let Some(header) = headers.next().ok()? {
        if let Some(line) = find_in_unit(&dwarf, &dwarf.unit(header).ok()?, address) {
            return Some(line);
        }
    }
    None
}

/// A row of a line table covers the addresses up to the next row of its sequence.
fn find_in_unit<'a>(
    dwarf: &Dwarf<Bytes<'a>>,
    unit: &gimli::Unit<Bytes<'a>>,
    address: u64,
) -> Option<SourceLine> {
    let mut rows = unit.line_program.clone()?.rows();
    let mut last = None::<gimli::LineRow>;
    while let Some((header, next)) = rows.next_row().ok()? {
        let Some(row) = last.filter(|last| (last.address()..next.address()).contains(&address)) else {
            last = if next.end_sequence() { None } else { Some(*next) };
            continue;
        };
        let text = |value| Some(dwarf.attr_string(unit, value).ok()?.to_string_lossy().into_owned());
        let file = row.file(header)?;
        let folder = file.directory(header).and_then(text).unwrap_or_default();
        let column = if let ColumnType::Column(column) = row.column() { column.get() } else { 0 };
        let path = std::path::Path::new(&folder).join(text(file.path_name())?);
        return Some(SourceLine { path, line: row.line()?.get(), column });
    }
    None
}
