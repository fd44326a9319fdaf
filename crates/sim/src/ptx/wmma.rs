//! `wmma`, the older interface to tensor cores, and its loads and stores. `mma` has its product.
//!
//! Its fragments are *opaque*: PTX does not say which thread holds which element. Here the elements are dealt to the
//! threads one by one, row by row, and so code that counts on a real GPU's layout goes wrong.

use super::access::SHARED;
use super::decode::{Argument, Decoded, WORD, results, sources};
use super::fragment::{Element, LANES};
use super::machine::Machine;
use super::mma;
use super::mnemonic::{Mnemonic, Type};
use super::program::{Address, Operand, Operation, Space};
use super::thread::Thread;
use crate::float::Format;
use crate::unwritten::Bits;
use crate::{Fault, Rule};

/// What the address of each row or column in memory must be a multiple of.
const LINE_ALIGN: u64 = 16;

/// Whether `wmma` has this shape for factors of this type.
pub(super) fn has_shape(shape: [usize; 3], factor: Element) -> bool {
    match factor {
        Element::Float8(_) => false,
        _ if matches!(factor.bits(), 8 | 16) => matches!(shape, [16, 16, 16] | [8, 32, 16] | [32, 8, 16]),
        Element::Tf32 => shape == [16, 16, 8],
        _ => matches!((factor.bits(), shape), (64, [8, 8, 4]) | (4, [8, 8, 32]) | (1, [8, 8, 128])),
    }
}

/// The elements in each fragment of a factor that has so many in all. Those of `f16` hold copies to make up 16.
pub(super) fn factor_elements(all: usize, element: Element) -> usize {
    if element == Element::Float(Format::F16) { 16 } else { all / LANES }
}

/// The row and column of element `index` of `lane`'s fragment.
pub(super) fn position([rows, columns]: [usize; 2], lane: usize, index: usize) -> (usize, usize) {
    let dealt = (index * LANES + lane) % (rows * columns);
    (dealt / columns, dealt % columns)
}

/// `wmma.load` or `wmma.store`. Its sources are any fragment, and then the stride.
pub(super) struct Access {
    address: Address,
    element: Element,
    /// The rows and columns of the matrix. B counts as transposed, as it does in `mma`.
    size: [usize; 2],
    /// Whether the elements of such a row are neighbours in memory.
    by_rows: bool,
    fragment_elements: usize,
}

pub(super) fn decode(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    let action = mnemonic.take_one_of(&["load", "store", "mma"])?;
    if action == "mma" {
        return mma::decode(mnemonic, arguments);
    }
    let matrix = mnemonic.take_one_of(if action == "load" { &["a", "b", "c"] } else { &["d"] })?;
    let shape @ [m, n, k] = mma::take_shape(mnemonic)?;
    let by_rows = (mnemonic.take_one_of(&["row", "col"])? == "row") != (matrix == "b");
    let space = match mnemonic.take_one_of(SHARED) {
        Some(_) => Space::Shared,
        None if mnemonic.take("global") => Space::Global,
        None => Space::Generic,
    };
    let element = mnemonic.take_with(Element::named)?;
    let (size, fragment_elements) = match matrix {
        "a" if has_shape(shape, element) => ([m, k], factor_elements(m * k, element)),
        "b" if has_shape(shape, element) => ([n, k], factor_elements(n * k, element)),
        "c" | "d" if element.bits() >= 16 && matches!(m * n, 64 | 256) => ([m, n], m * n / LANES),
        _ => return None,
    };
    let registers = fragment_elements / element.per_register();
    let ([first, second], stride) = arguments.split_first_chunk()?;
    let (address, written, mut read) = if action == "load" {
        (second, results(first.elements(registers)?)?, Vec::new())
    } else {
        (first, Vec::new(), sources(second.elements(registers)?, element.register_type())?)
    };
    read.push(match stride {
        [] => Operand::Constant(size[usize::from(by_rows)] as u64),
        [stride] => stride.source(WORD)?,
        _ => return None,
    });
    let access = Access { address: address.address(space)?, element, size, by_rows, fragment_elements };
    Some((Operation::OpaqueAccess(Box::new(access)), written, read))
}

impl Access {
    /// Moves the fragment of one thread, and gives what it has loaded.
    pub fn run(&self, thread: &mut Thread, machine: &mut Machine) -> Result<Vec<Bits>, Fault> {
        let instruction = thread.instruction();
        let mut stored: Vec<Bits> =
            instruction.sources.iter().map(|&source| thread.read(source, machine)).collect();
        let stride = stored.pop().unwrap_or_default().require("the stride of a matrix")? as u32 as usize;
        let bits = self.element.bits();
        let line_bytes = (self.size[usize::from(self.by_rows)] * bits / 8) as u64;
        let align = LINE_ALIGN.min(line_bytes);
        if !((stride * bits) as u64).is_multiple_of(8 * align) {
            let message = format!("a stride of {stride} elements is not a multiple of {align} bytes");
            return Err(Fault::new(Rule::Misaligned, message));
        }
        let unit = Type::unsigned(bits.max(8) as u32);
        let mask = Type::unsigned(bits as u32).mask();
        let mut loaded = vec![Bits::default(); instruction.results.len()];
        for index in 0..self.fragment_elements {
            let (row, column) = position(self.size, thread.index as usize % LANES, index);
            let (line, place) = if self.by_rows { (row, column) } else { (column, row) };
            let offset = self.address.offset.wrapping_add((line * stride * bits / 8) as u64);
            let line = thread.resolve(Address { offset, ..self.address }, align as u32, machine)?;
            let unit_index = (place * bits) as u32 / unit.bits;
            let register = index / self.element.per_register();
            let start = index % self.element.per_register() * bits;
            if let Some(source) = stored.get(register) {
                thread.store(line, unit_index, unit, source.map(|word| word >> start), machine)?;
            } else {
                let word = thread.load(line, unit_index, unit, machine)?;
                let element = word.map(|word| (word >> (place * bits % 8) & mask) << start);
                loaded[register].value |= element.value;
                loaded[register].unwritten |= element.unwritten;
            }
        }
        Ok(loaded)
    }
}
