//! Debug information for a code object: a DWARF 4 line table, which maps each instruction to its source line.

use gimli::write::{Address, AttributeValue, DwarfUnit, EndianVec, LineProgram, LineString, Sections};
use gimli::{Encoding, Format, LineEncoding, LittleEndian};
use wavelift_ir::{Error, Line, Lines, Loc};
use wavelift_isa::Target;
use wavelift_mir::program::Kernel;

use crate::code::origins;
use crate::image::{Image, Section};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// The source line of each stretch of each kernel's code.
pub struct LineTable {
    files: Vec<String>,
    /// For each kernel, the offsets at which the line changes.
    rows: Vec<Vec<(u32, Line)>>,
}

impl LineTable {
    /// An instruction without a source location belongs to the line before it, or at the start to the one after.
    pub fn new(kernels: &[Kernel], lines: &mut Lines, target: Target) -> Self {
        let rows_of = |kernel| {
            let known = origins(kernel, target).filter_map(|(offset, loc)| Some((offset, lines.find(loc)?)));
            let mut rows: Vec<_> = known.collect();
            rows.dedup_by_key(|row| row.1);
            if let Some((offset, _)) = rows.first_mut() {
                *offset = 0;
            }
            rows
        };
        let rows = kernels.iter().map(rows_of).collect();
        Self { files: lines.files().map(String::from).collect(), rows }
    }

    /// The contents of each of [`SECTIONS`], for code that lies as in `image`.
    pub(crate) fn dwarf(&self, image: &Image) -> Result<Vec<Vec<u8>>, Error> {
        let mut dwarf = DwarfUnit::new(ENCODING);
        let name = self.files.first().map_or("<unnamed>", String::as_str);
        dwarf.unit.line_program = self.program(name, image);

        let root = dwarf.unit.root();
        let mut describe = |tag, name: &str, start: u64, end: u64| {
            let id = if tag == gimli::DW_TAG_compile_unit { root } else { dwarf.unit.add(root, tag) };
            let entry = dwarf.unit.get_mut(id);
            entry.set(gimli::DW_AT_name, AttributeValue::String(name.into()));
            entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(start)));
            entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(end - start));
        };
        let start = image.addresses[Section::Text as usize];
        let mut end = start;
        for (index, code) in image.codes.iter().enumerate() {
            end = image.entry(index) + code.bytes.len() as u64;
            describe(gimli::DW_TAG_subprogram, &code.interface.name, image.entry(index), end);
        }
        describe(gimli::DW_TAG_compile_unit, name, start, end);
        dwarf.unit.get_mut(root).set(gimli::DW_AT_producer, AttributeValue::String("wavelift".into()));

        let mut sections = Sections::new(EndianVec::new(LittleEndian));
        dwarf.write(&mut sections).map_err(|error| Error::internal(Loc::NONE, error))?;
        let Sections { mut debug_abbrev, mut debug_info, mut debug_line, .. } = sections;
        Ok(vec![debug_abbrev.take(), debug_info.take(), debug_line.take()])
    }

    fn program(&self, name: &str, image: &Image) -> LineProgram {
        let text = |text: &str| LineString::String(text.into());
        let mut program =
            LineProgram::new(ENCODING, LineEncoding::default(), text("."), None, text(name), None);
        let folder = program.default_directory();
        let files: Vec<_> =
            self.files.iter().map(|path| program.add_file(text(path), folder, None)).collect();
        for (index, rows) in self.rows.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            program.begin_sequence(Some(Address::Constant(image.entry(index))));
            for &(offset, Line { file, line, column }) in rows {
                let row = program.row();
                row.address_offset = offset.into();
                row.file = files[file as usize];
                row.line = line.into();
                row.column = column.into();
                program.generate_row();
            }
            program.end_sequence(image.codes[index].bytes.len() as u64);
        }
        program
    }
}

/// The names of the sections that [`LineTable::dwarf`] fills, in its order.
pub(crate) const SECTIONS: [&str; 3] = [".debug_abbrev", ".debug_info", ".debug_line"];
