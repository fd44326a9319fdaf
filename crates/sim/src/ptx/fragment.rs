//! How a matrix is spread over the registers of a warp, and the instructions that move one in that layout. A thread's
//! share is its *fragment*.
//!
//! Every layout is made of *tiles* of 8 rows, each of which takes one register of every thread. A row is held by a
//! *quad*, four neighbouring threads.

use wavelift_isa::ptx::WARP_SIZE;

use super::access::SHARED;
use super::convert::{TF32_UNUSED, float8};
use super::decode::{Argument, Decoded, WORD, ordinary, results, sources};
use super::machine::Machine;
use super::mnemonic::{Mnemonic, Type};
use super::program::{Address, Operation, Space};
use super::thread::Thread;
use crate::float::Format;
use crate::float8::Format8;
use crate::memory::Flat;
use crate::unwritten::Bits;
use crate::{Fault, Rule};

pub(super) const TILE_ROWS: usize = 8;
pub(super) const QUAD: usize = 4;
pub(super) const LANES: usize = WARP_SIZE as usize;

/// The type of a matrix's elements.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Element {
    Float(Format),
    Tf32,
    Float8(Format8),
    Integer(Type),
}

impl Element {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "tf32" => Self::Tf32,
            "e4m3" | "e5m2" => Self::Float8(float8(name)?.0),
            "b1" => Self::Integer(Type::unsigned(1)),
            "u4" | "s4" => Self::Integer(Type { is_signed: name == "s4", ..Type::unsigned(4) }),
            "u8" | "s8" | "s32" => Self::Integer(Type::named(name)?),
            _ => Self::Float(Type::named(name)?.single_format()?),
        })
    }

    pub fn bits(self) -> usize {
        match self {
            Self::Float(format) => format.bits() as usize,
            Self::Tf32 => 32,
            Self::Float8(_) => 8,
            Self::Integer(ty) => ty.bits as usize,
        }
    }

    pub fn per_register(self) -> usize {
        (32 / self.bits()).max(1)
    }

    /// Element `index` of a fragment; `None` if a bit of it is unwritten. Every element is exact as an `f64`.
    pub fn read(self, registers: &[Bits], index: usize) -> Option<f64> {
        let mask = u64::MAX >> (64 - self.bits());
        let start = index % self.per_register() * self.bits();
        let Bits { value, unwritten } =
            registers[index / self.per_register()].map(|word| word >> start & mask);
        (unwritten == 0).then(|| match self {
            Self::Float(format) => format.decode(value),
            Self::Tf32 => Format::F32.decode(value & !TF32_UNUSED),
            Self::Float8(format) => format.decode(value as u8),
            Self::Integer(ty) => ty.number(value) as f64,
        })
    }

    /// The type of a constant that stands for a register of these.
    pub fn register_type(self) -> Type {
        match self {
            Self::Float(format @ (Format::F32 | Format::F64)) => Type { format: Some(format), ..WORD },
            _ => WORD,
        }
    }
}

/// The row and column of element `index` of `lane`'s fragment, in a matrix of `rows` rows whose tiles give each thread
/// `run` neighbouring elements. The tiles go down the matrix first.
pub(super) fn position(rows: usize, run: usize, lane: usize, index: usize) -> (usize, usize) {
    let tile = index / run;
    let tiles_down = rows / TILE_ROWS;
    let row = tile % tiles_down * TILE_ROWS + lane / QUAD;
    let column = (tile / tiles_down * QUAD + lane % QUAD) * run + index % run;
    (row, column)
}

/// An instruction that moves tiles of 8 by 8 elements of 16 bits.
#[derive(Clone, Copy)]
pub(super) struct Transfer {
    direction: Direction,
    is_transposed: bool,
}

/// Row `r` of tile `t` lies at the address that lane `8t + r` gives.
#[derive(Clone, Copy)]
enum Direction {
    Load(Address),
    Store(Address),
    BetweenRegisters,
}

const HALF: Type = Type::unsigned(16);

pub(super) fn decode_transfer(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    for required in ["sync", "aligned", "m8n8", "b16"] {
        mnemonic.take_one_of(&[required])?;
    }
    let is_transposed = mnemonic.take("trans");
    let operation = |direction| Operation::Transfer(Transfer { direction, is_transposed });
    if mnemonic.name == "movmatrix" {
        return ordinary(operation(Direction::BetweenRegisters), arguments, 1, WORD)
            .filter(|_| is_transposed);
    }
    let tiles = mnemonic.take_one_of(&["x1", "x2", "x4"])?[1..].parse().ok()?;
    let space = if mnemonic.take_one_of(SHARED).is_some() { Space::Shared } else { Space::Generic };
    match (mnemonic.name, arguments) {
        ("ldmatrix", [loaded, address]) => Some((
            operation(Direction::Load(address.address(space)?)),
            results(loaded.elements(tiles)?)?,
            vec![],
        )),
        ("stmatrix", [address, stored]) => {
            let stored = sources(stored.elements(tiles)?, WORD)?;
            Some((operation(Direction::Store(address.address(space)?)), vec![], stored))
        }
        _ => None,
    }
}

impl Transfer {
    /// The row and column of a tile that the low or the high `half` of `lane`'s register stands for.
    fn element(self, lane: usize, half: usize) -> (usize, usize) {
        let (row, column) = position(TILE_ROWS, 2, lane, half);
        if self.is_transposed { (column, row) } else { (row, column) }
    }

    /// Runs it for a whole warp, and gives each lane's results.
    pub fn run(self, warp: &mut [Thread], machine: &mut Machine) -> Result<Vec<Vec<Bits>>, Fault> {
        let instruction = warp[0].instruction();
        let tiles = instruction.results.len().max(instruction.sources.len());
        let rows = match self.direction {
            Direction::Load(address) | Direction::Store(address) => {
                let givers = &warp[..tiles * TILE_ROWS];
                givers.iter().map(|giver| row_address(giver, address, machine)).collect::<Result<_, _>>()?
            }
            Direction::BetweenRegisters => Vec::new(),
        };
        let mut results = vec![vec![Bits::default(); tiles]; LANES];
        for (lane, registers) in results.iter_mut().enumerate() {
            for (tile, half) in (0..tiles).flat_map(|tile| [(tile, 0), (tile, 1)]) {
                let (row, column) = self.element(lane, half);
                let element = match self.direction {
                    Direction::Load(_) => {
                        warp[lane].load(rows[tile * TILE_ROWS + row], column as u32, HALF, machine)?
                    }
                    Direction::Store(_) => {
                        let element = warp[lane].sync_operands[tile].map(|word| word >> (16 * half));
                        warp[lane].store(
                            rows[tile * TILE_ROWS + row],
                            column as u32,
                            HALF,
                            element,
                            machine,
                        )?;
                        continue;
                    }
                    Direction::BetweenRegisters => {
                        let holder = &warp[row * QUAD + column / 2];
                        holder.sync_operands[0].map(|word| HALF.extend(word >> (16 * (column % 2))))
                    }
                };
                registers[tile].value |= element.value << (16 * half);
                registers[tile].unwritten |= element.unwritten << (16 * half);
            }
        }
        Ok(results)
    }
}

fn row_address(giver: &Thread, address: Address, machine: &Machine) -> Result<Flat, Fault> {
    match giver.resolve(address, HALF.bytes() * TILE_ROWS as u32, machine)? {
        place @ Flat::Lds(_) => Ok(place),
        _ => Err(Fault::new(Rule::UndefinedBehavior, "the rows of a matrix must lie in shared memory")),
    }
}
