//! `mma` and `wmma.mma`, with which a warp computes `D = A × B + C` on tensor cores. A is `m` by `k`, and B is `k`
//! by `n`.
//!
//! PTX leaves the order and the rounding of the sums open. Here they are made in `f64` and rounded once, except for
//! `.f64`, which is defined as a chain of fused multiply-adds.
//!
//! A *sparse* A stores half of each row. Two bits of *metadata* for each stored unit say which of four places it has.

use super::decode::{Argument, Decoded, WORD, results, sources};
use super::fp::Mode;
use super::fragment::{Element, LANES, QUAD, TILE_ROWS, position};
use super::machine::Machine;
use super::mnemonic::Mnemonic;
use super::program::Operation;
use super::rounding::Rounding;
use super::thread::Thread;
use super::wmma;
use crate::float::Format;
use crate::unwritten::Bits;
use crate::{Fault, Rule};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Dense,
    /// That of [`wmma`].
    Opaque,
    /// With the number that says which threads of a quad give the metadata.
    Sparse {
        selector: usize,
    },
    /// Volta's `m8n8k4` on `f16`. Each pair of quads, 16 lanes apart, computes a product of its own.
    QuadPairs {
        a_by_rows: bool,
        b_by_rows: bool,
    },
}

/// One `mma` instruction. Its sources are the registers of A, B and C, and then any metadata.
pub(super) struct Product {
    m: usize,
    n: usize,
    k: usize,
    a: Element,
    b: Element,
    c: Element,
    d: Element,
    form: Form,
    rounding: Rounding,
    /// `.satfinite`
    saturates: bool,
    /// `.xor`: single bits are compared rather than multiplied.
    compares: bool,
}

/// Takes `.sync.aligned` and a shape such as `.m16n8k32`, and gives its sizes.
pub(super) fn take_shape(mnemonic: &mut Mnemonic) -> Option<[usize; 3]> {
    mnemonic.take_one_of(&["sync"])?;
    mnemonic.take_one_of(&["aligned"])?;
    let size =
        |digits: &str| digits.parse::<u16>().ok().filter(|size| size.is_power_of_two()).map(usize::from);
    mnemonic.take_with(|shape| {
        let (m, rest) = shape.strip_prefix('m')?.split_once('n')?;
        let (n, k) = rest.split_once('k')?;
        Some([size(m)?, size(n)?, size(k)?])
    })
}

pub(super) fn decode(mnemonic: &mut Mnemonic, arguments: &[Argument]) -> Option<Decoded> {
    let [m, n, k] = take_shape(mnemonic)?;
    let a_by_rows = mnemonic.take_one_of(&["row", "col"])? == "row";
    let b_by_rows = mnemonic.take_one_of(&["row", "col"])? == "row";
    let is_opaque = mnemonic.name == "wmma";
    let half = Element::Float(Format::F16);
    let [d, a, b, c] = match [(); 4].map(|()| mnemonic.take_with(Element::named)) {
        [d, c, None, None] if is_opaque => [d?, half, half, c?],
        [d, a, b, c] => [d?, a?, b?, c?],
    };
    let (fragments, rest) = arguments.split_first_chunk::<4>()?;
    let (form, metadata) = match (mnemonic.take_one_of(&["sp", "sp::ordered_metadata"]), rest) {
        (None, []) if is_opaque => (Form::Opaque, None),
        _ if is_opaque || n != 8 => return None,
        (None, []) if (m, k, a) == (8, 4, half) => (Form::QuadPairs { a_by_rows, b_by_rows }, None),
        _ if !a_by_rows || b_by_rows => return None,
        (None, []) => (Form::Dense, None),
        (Some(_), [metadata, selector]) => {
            (Form::Sparse { selector: selector.integer()? as u8 as usize }, Some(metadata.source(WORD)?))
        }
        _ => return None,
    };
    let is_double = a == Element::Float(Format::F64);
    let rounding = if is_double { Rounding::take(mnemonic) } else { None }.unwrap_or(Rounding::Nearest);
    let saturates = matches!(d, Element::Integer(_)) && mnemonic.take("satfinite");
    let compares =
        a.bits() == 1 && mnemonic.take_one_of(&["xor", "and"]).filter(|_| mnemonic.take("popc"))? == "xor";
    let product = Product { m, n, k, a, b, c, d, form, rounding, saturates, compares };
    if !product.exists() {
        return None;
    }
    let written = results(fragments[0].elements(product.sum_elements() / d.per_register())?)?;
    let mut read = Vec::new();
    for ((fragment, count), element) in fragments[1..].iter().zip(product.source_registers()).zip([a, b, c]) {
        read.extend(sources(fragment.elements(count)?, element.register_type())?);
    }
    read.extend(metadata);
    Some((Operation::Multiply(Box::new(product)), written, read))
}

/// A matrix by rows; `None` is an unwritten element.
type Matrix = Vec<Vec<Option<f64>>>;

impl Product {
    /// Whether PTX has this shape for these types.
    fn exists(&self) -> bool {
        use Element::*;
        use Format::*;
        let types_agree = match (self.a, self.b, self.c, self.d) {
            (Float(F16), Float(F16), Float(F16 | F32), Float(F16 | F32)) => true,
            (Float8(_), Float8(_), Float(F16 | F32), Float(F16 | F32)) => true,
            (Float(Bf16) | Tf32, b, Float(F32), Float(F32)) | (Float(F64), b, Float(F64), Float(F64)) => {
                b == self.a
            }
            (Integer(a), Integer(b), Integer(c), Integer(d)) => {
                a.bits == b.bits && a.bits <= 8 && c == d && d.bits == 32
            }
            _ => false,
        };
        let tile_columns = QUAD * self.a.per_register();
        let tiles_across = if self.stored_columns().is_multiple_of(tile_columns) {
            self.stored_columns() / tile_columns
        } else {
            0
        };
        let shape_exists = match (self.form, self.m, self.a) {
            (Form::QuadPairs { .. }, ..) => true,
            (Form::Opaque, ..) => wmma::has_shape([self.m, self.n, self.k], self.a),
            (Form::Sparse { selector }, 16, a) => {
                matches!(a.bits(), 4..=32)
                    && matches!(tiles_across, 1 | 2)
                    && selector < QUAD / self.metadata_threads()
            }
            (Form::Dense, 8, Float(F64) | Integer(_)) => tiles_across == 1,
            (Form::Dense, 16, Float(F64)) => matches!(tiles_across, 1 | 2 | 4),
            (Form::Dense, 16, _) => matches!(tiles_across, 1 | 2),
            _ => false,
        };
        types_agree && shape_exists
    }

    /// How many threads share one product.
    fn threads(&self) -> usize {
        if let Form::QuadPairs { .. } = self.form { 2 * QUAD } else { LANES }
    }

    /// The columns of A that are stored.
    fn stored_columns(&self) -> usize {
        if let Form::Sparse { .. } = self.form { self.k / 2 } else { self.k }
    }

    /// The elements in a fragment of C or D.
    fn sum_elements(&self) -> usize {
        self.m * self.n / self.threads()
    }

    /// The registers in a fragment of A, of B and of C.
    fn source_registers(&self) -> [usize; 3] {
        let factors = [(self.m * self.stored_columns(), self.a), (self.k * self.n, self.b)];
        let [a, b] = factors.map(|(elements, element)| match self.form {
            Form::Opaque => wmma::factor_elements(elements, element) / element.per_register(),
            _ => elements / self.threads() / element.per_register(),
        });
        [a, b, self.sum_elements() / self.c.per_register()]
    }

    /// Where element `index` of a factor's fragment lies. B counts as transposed, so that its rows are `k` long too.
    fn factor_position(&self, is_a: bool, thread: usize, index: usize) -> (usize, usize) {
        let rows = if is_a { self.m } else { self.n };
        match self.form {
            Form::Opaque => wmma::position([rows, self.k], thread, index),
            Form::QuadPairs { a_by_rows, .. } if is_a && a_by_rows => (thread, index),
            Form::QuadPairs { b_by_rows, .. } if !is_a && !b_by_rows => (thread, index),
            Form::QuadPairs { .. } => (thread / QUAD * QUAD + index, thread % QUAD),
            _ => position(rows, self.a.per_register(), thread, index),
        }
    }

    /// Where element `index` of a fragment of C or D lies.
    fn sum_position(&self, element: Element, thread: usize, index: usize) -> (usize, usize) {
        match self.form {
            Form::Opaque => wmma::position([self.m, self.n], thread, index),
            Form::QuadPairs { .. } if element.bits() == 16 => (thread, index),
            // Bit 1 of the thread and bit 1 of the index change places.
            Form::QuadPairs { .. } => (thread & !2 | index & 2, index & !2 | thread & 2),
            _ => position(self.m, 2, thread, index),
        }
    }

    /// The bits of A that two bits of metadata place: an element, half of a `tf32`, or two 4-bit integers.
    fn unit_bits(&self) -> usize {
        self.a.bits().clamp(8, 16)
    }

    /// How many threads of a quad give the metadata of its two rows. Each gives that of 16 units.
    fn metadata_threads(&self) -> usize {
        2 * self.stored_columns() * self.a.bits() / self.unit_bits() / 16
    }

    /// The column of a sparse A in which a stored element belongs. Each thread's metadata is its last source.
    fn dense_column(
        &self,
        selector: usize,
        (row, column): (usize, usize),
        threads: &[Vec<Bits>],
    ) -> Result<usize, Fault> {
        let unit = column * self.a.bits() / self.unit_bits();
        let lower = row / TILE_ROWS;
        // With 16-bit units a thread has a part of both rows, and with 8-bit units a part of one.
        let (giver, field) = match self.unit_bits() {
            16 => (unit / 8, lower * 8 + unit % 8),
            _ => (unit / 16 * 2 + lower, unit % 16),
        };
        let giver = &threads[row % TILE_ROWS * QUAD + selector * self.metadata_threads() + giver];
        let metadata = giver[giver.len() - 1].require("the metadata of a sparse matrix")? as usize;
        let place = |field: usize| metadata >> (2 * field) & 3;
        let is_split_tf32 =
            self.a == Element::Tf32 && !matches!((place(field), place(field ^ 1)), (0, 1) | (2, 3));
        if place(field) == place(field ^ 1) || is_split_tf32 {
            return Err(Fault::new(
                Rule::UndefinedBehavior,
                format!("{metadata:#x} is not valid as metadata"),
            ));
        }
        let bit =
            (unit / 2 * 4 + place(field)) * self.unit_bits() + column * self.a.bits() % self.unit_bits();
        Ok(bit / self.a.bits())
    }

    /// Runs it for a whole warp, and gives each lane's results.
    pub fn run(&self, warp: &[Thread], machine: &Machine) -> Result<Vec<Vec<Bits>>, Fault> {
        let sources = &warp[0].instruction().sources;
        let mut results = vec![Vec::new(); LANES];
        for product in 0..LANES / self.threads() {
            let takes_part = |lane: &usize| self.threads() == LANES || lane / QUAD % QUAD == product;
            let lanes = (0..LANES).filter(takes_part);
            let read = |lane: usize| sources.iter().map(|&source| warp[lane].read(source, machine)).collect();
            let sums = self.multiply(&lanes.clone().map(read).collect::<Vec<_>>())?;
            for (thread, lane) in lanes.enumerate() {
                results[lane] = self.fragment_of(&sums, thread);
            }
        }
        Ok(results)
    }

    /// D before it is rounded, from the sources of each thread.
    fn multiply(&self, threads: &[Vec<Bits>]) -> Result<Matrix, Fault> {
        let [a_registers, b_registers, _] = self.source_registers();
        // Each row of A lists its stored elements, with their columns.
        let mut a = vec![vec![(0, None); self.stored_columns()]; self.m];
        let mut b: Matrix = vec![vec![None; self.k]; self.n];
        let mut sums: Matrix = vec![vec![None; self.n]; self.m];
        for (thread, registers) in threads.iter().enumerate() {
            for index in 0..a_registers * self.a.per_register() {
                let (row, stored) = self.factor_position(true, thread, index);
                let column = match self.form {
                    Form::Sparse { selector } => self.dense_column(selector, (row, stored), threads)?,
                    _ => stored,
                };
                a[row][stored] = (column, self.a.read(registers, index));
            }
            for index in 0..b_registers * self.b.per_register() {
                let (column, row) = self.factor_position(false, thread, index);
                b[column][row] = self.b.read(&registers[a_registers..], index);
            }
            for index in 0..self.sum_elements() {
                let (row, column) = self.sum_position(self.c, thread, index);
                sums[row][column] = self.c.read(&registers[a_registers + b_registers..], index);
            }
        }
        for (a_row, sum_row) in a.iter().zip(&mut sums) {
            for (b_column, sum) in b.iter().zip(sum_row) {
                for &(k, factor) in a_row {
                    *sum = self.accumulate(factor, b_column[k], *sum);
                }
            }
        }
        Ok(sums)
    }

    fn accumulate(&self, a: Option<f64>, b: Option<f64>, sum: Option<f64>) -> Option<f64> {
        let [a, b, sum] = [a?, b?, sum?];
        Some(match self.a {
            Element::Float(Format::F64) => self.rounding.fma(Format::F64, [a, b, sum]),
            _ if self.compares => sum + f64::from(u8::from(a != b)),
            _ => sum + a * b,
        })
    }

    /// The registers in which `thread` receives its part of D.
    fn fragment_of(&self, sums: &Matrix, thread: usize) -> Vec<Bits> {
        let mask = u64::MAX >> (64 - self.d.bits());
        let mut registers = vec![Bits::default(); self.sum_elements() / self.d.per_register()];
        for index in 0..self.sum_elements() {
            let (row, column) = self.sum_position(self.d, thread, index);
            let register = &mut registers[index / self.d.per_register()];
            let start = index % self.d.per_register() * self.d.bits();
            match (sums[row][column], self.d) {
                (None, _) => register.unwritten |= mask << start,
                (Some(sum), Element::Float(format)) => {
                    register.value |= Mode::plain(format).write(sum) << start
                }
                (Some(sum), _) if self.saturates => register.value = sum as i32 as u64,
                (Some(sum), _) => register.value = sum as i64 as u64,
            }
        }
        registers
    }
}
