//! Interprets the WMMA and MFMA intrinsics: `D = A × B + C`, for matrices that are spread over the lanes of a
//! wave. A and B are the *factors*, and each lane holds a *fragment* of each matrix.
//!
//! The lanes come in *groups*, as many in each as the result has rows. Lane `n` of a group holds part of row `n` of A,
//! of column `n` of B, and of column `n` of the result.
//!
//! Each sum is taken in double precision and rounded once. The hardware may round more often.

use wavelift_ir::{MatrixOperands, Module, Number, Product, Value};

use super::cell::{Cell, repack};
use super::fp::Mode;
use super::frame::Frame;
use super::numbers::{Codec, scale_factor};
use crate::float8::Variant;
use crate::{Fault, Rule};

const A: usize = 0;
const B: usize = 1;

/// How many consecutive terms share a scale.
const SCALE_BLOCK: usize = 32;

/// The wave size that the module's first WMMA was written for.
pub(super) fn implied_wave_size(module: &Module) -> Option<u32> {
    let mut insts = module.functions.values().flat_map(|func| {
        func.blocks.values().flat_map(|block| &block.insts).map(move |&value| (func, value))
    });
    insts.find_map(|(func, value)| {
        let MatrixOperands { product, factors, .. } = MatrixOperands::of(func, value)?;
        let is_padded = !product.is_sparse() && func[factors[A]].ty.bits() == 256;
        let bits_per_sum = if is_padded { 32 } else { product.sum.bits() };
        let sums = func[value].ty.bits() / bits_per_sum;
        product.is_wmma().then_some(if sums == 8 { 32 } else { 64 })
    })
}

/// A row of A or a column of B.
struct Line {
    terms: Vec<f64>,
    is_undefined: bool,
}

struct Multiplication<'a> {
    operands: MatrixOperands,
    product: Product,
    frame: &'a Frame<'a>,
    wave_size: usize,
    variant: Variant,
}

impl Multiplication<'_> {
    /// What `lane` holds of `value`, cut into fields of so many bits.
    fn fields(&self, value: Value, lane: usize, bits: u32) -> Vec<Cell> {
        let ty = self.frame.layout.func[value].ty;
        repack(self.frame.get(value, lane), ty.element_bits(), bits, (ty.bits() / bits) as usize).collect()
    }

    /// How many elements of a factor a lane holds.
    fn fragment_length(&self, factor: usize) -> usize {
        let bits = if self.product.is_wmma() {
            self.frame.layout.func[self.operands.factors[factor]].ty.bits()
        } else {
            self.product.factor_bits(64)[factor]
        };
        (bits / self.product.factors[factor].bits()) as usize
    }

    /// How many groups share one line of a factor. RDNA 3 has the whole of it in each.
    fn holders(&self, factor: usize) -> usize {
        let stored =
            if factor == A && self.product.is_sparse() { self.product.depth / 2 } else { self.product.depth };
        stored as usize / self.fragment_length(factor)
    }

    /// Whether the operands have the sizes that this wave needs.
    fn fits(&self, result_bits: u32) -> bool {
        let lanes = self.wave_size as u32;
        if !self.product.is_wmma() {
            return lanes == 64;
        }
        let sizes = self.operands.factors.map(|factor| self.frame.layout.func[factor].ty.bits());
        let sums = self.product.sums(lanes);
        let is_shared_out = sizes == self.product.factor_bits(lanes).map(|bits| bits.max(32));
        let is_repeated = sizes == self.product.factor_bits(16) && !self.product.is_sparse();
        is_shared_out && result_bits == sums * self.product.sum.bits()
            || is_repeated && result_bits == sums * 32
    }

    /// Which term of its line the element `index` of a fragment is, in holder number `holder`.
    fn term_of(&self, factor: usize, holder: usize, index: usize) -> usize {
        let length = self.fragment_length(factor);
        let holders = self.holders(factor);
        if self.product.is_wmma() {
            let part = if holders == 4 { wmma_order(holder) } else { holder };
            return part * length + index;
        }
        // A fragment of eight words is two of four, one in each half of the line.
        let run =
            if length as u32 * self.product.factors[factor].bits() == 256 { length / 2 } else { length };
        (index / run * holders + holder) * run + index % run
    }

    /// The lane that is holder number `holder` of a line of a block.
    fn lane_of(&self, factor: usize, block: usize, line: usize, holder: usize) -> usize {
        let size = self.product.size as usize;
        let blocks = self.product.blocks as usize;
        let lane = |block: usize| line + size * (block + blocks * holder);
        let [broadcast, chosen, pattern] = self.operands.controls.map(|field| field as usize);
        match factor {
            _ if self.product.is_sparse() || self.product.sum == Number::F64 => lane(block),
            A => {
                let within = (1 << broadcast.min(4)) - 1;
                lane((block & !within | chosen & within) % blocks)
            }
            _ => rearranged(pattern, lane(block)),
        }
    }

    fn line(&self, factor: usize, block: usize, line: usize) -> Line {
        let number = self.product.factors[factor];
        let codec = Codec::new(number, self.variant);
        let mut terms = vec![0.0; self.product.depth as usize];
        let mut is_undefined = false;
        for holder in 0..self.holders(factor) {
            let lane = self.lane_of(factor, block, line, holder);
            let fragment = self.fields(self.operands.factors[factor], lane, number.bits());
            let places = self.operands.indices.filter(|_| factor == A).map(|word| self.places(word, lane));
            for (index, cell) in fragment[..self.fragment_length(factor)].iter().enumerate() {
                let mut term = self.term_of(factor, holder, index);
                if let Some(places) = &places {
                    term = term / 2 * 4 + places[index].bits as usize;
                    is_undefined |= !places[index].is_defined();
                }
                let is_signed = self.operands.is_signed[factor];
                terms[term] += if is_signed { codec.decode(cell.bits as u64) } else { cell.bits as f64 };
                is_undefined |= !cell.is_defined();
            }
        }
        if let Some(scales) = self.operands.scales {
            for (holder, terms) in terms.chunks_mut(SCALE_BLOCK).enumerate() {
                let lane = self.lane_of(factor, block, line, holder);
                let scale = self.fields(scales[factor].word, lane, 8)[scales[factor].byte as usize];
                for term in terms {
                    *term *= scale_factor(scale.bits as u8);
                }
                is_undefined |= !scale.is_defined();
            }
        }
        Line { terms, is_undefined }
    }

    /// For each element of the fragment of a sparse A in `lane`, its place among four terms.
    ///
    /// The word has room for several sets of them. Unless `cbsz` is set, `abid` chooses one.
    fn places(&self, word: Value, lane: usize) -> Vec<Cell> {
        let [broadcast, chosen, _] = self.operands.controls;
        let set = if broadcast & 3 == 0 { chosen as usize } else { 0 };
        let mut places = self.fields(word, lane, 2);
        let first = set * self.fragment_length(A) % places.len();
        places.split_off(first)
    }

    /// The block and the row of sum number `index` in `lane`.
    fn place_of_sum(&self, lane: usize, index: usize) -> (usize, usize) {
        let size = self.product.size as usize;
        let groups = self.wave_size / size;
        let group = lane / size;
        if self.product.is_wmma() {
            let row = match groups {
                _ if self.holders(B) == 1 => index * groups + group,
                4 => wmma_order(group) * 4 + index,
                _ => group * 8 + index,
            };
            return (0, row);
        }
        if self.product.sum == Number::F64 {
            let blocks = self.product.blocks as usize;
            return (group % blocks, index * groups + group / blocks);
        }
        // An MFMA's rows come in runs of four.
        let run = index / 4 * groups + group;
        (run / (size / 4), run % (size / 4) * 4 + index % 4)
    }

    /// `addend` plus the dot product of two lines.
    fn sum(&self, addend: Cell, row: &Line, column: &Line) -> Cell {
        let number = self.product.sum;
        // For doubles, the three bits of `blgp` negate A, B and C.
        let negations = if number == Number::F64 { self.operands.controls[2] } else { 0 };
        let sign = |bit: u32| if negations >> bit & 1 == 1 { -1.0 } else { 1.0 };
        let mut sum = sign(2) * Codec::new(number, self.variant).decode(addend.bits as u64);
        for (&a, &b) in row.terms.iter().zip(&column.terms) {
            sum = libm::fma(sign(0) * a, sign(1) * b, sum);
        }
        let cell = match number {
            Number::I32 if self.operands.clamps => Cell::of(sum as i32 as u32),
            Number::I32 => Cell::of(sum as i64 as u32),
            _ => Mode::of(number.ty()).encode(sum),
        };
        cell.undefined_if(!addend.is_defined() || row.is_undefined || column.is_undefined)
            .truncate(number.bits())
    }
}

/// On RDNA 4, the four groups of a wave of 64 hold the first, third, second and fourth quarter.
fn wmma_order(group: usize) -> usize {
    group % 2 * 2 + group / 2
}

/// The lane from which an MFMA's `blgp` field has `lane` take its part of B.
fn rearranged(pattern: usize, lane: usize) -> usize {
    match pattern & 7 {
        0 => lane,
        1 => lane % 32,
        2 => lane % 32 + 32,
        3 => (lane + 16) % 64,
        quarter => lane % 16 + 16 * (quarter - 4),
    }
}

/// Appends the cells of `value` for every lane.
pub(super) fn multiply(
    operands: MatrixOperands,
    frame: &Frame,
    value: Value,
    wave_size: usize,
    variant: Variant,
    results: &mut Vec<Cell>,
) -> Result<(), Fault> {
    if frame.active.count_ones() as usize != wave_size {
        let message = format!("a matrix intrinsic needs all {wave_size} lanes of its wave");
        return Err(
            Fault::new(Rule::UndefinedBehavior, message).with_cure("check the wave size and the workgroup")
        );
    }
    let ty = frame.layout.func[value].ty;
    let product = operands.product;
    let this = Multiplication { operands, product, frame, wave_size, variant };
    if !this.fits(ty.bits()) {
        let message = format!("these operands do not suit a wave of {wave_size} lanes");
        return Err(Fault::new(Rule::IllegalOperands, message).with_cure("name the processor with --mcpu"));
    }
    let size = product.size as usize;
    let lines = |factor| -> Vec<Line> {
        (0..size * product.blocks as usize).map(|line| this.line(factor, line / size, line % size)).collect()
    };
    let rows = lines(A);
    let columns = lines(B);

    let bits = product.sum.bits();
    let count = product.sums(wave_size as u32) as usize;
    for lane in 0..wave_size {
        let addends = this.fields(operands.addend, lane, bits);
        // RDNA 3 gives a 16-bit sum a whole word, and uses one half of it.
        let stride = addends.len() / count;
        let half = usize::from(operands.uses_upper_halves && stride == 2);
        let mut sums = addends.clone();
        if !operands.keeps_other_halves {
            sums.fill(Cell::UNDEFINED.truncate(bits));
        }
        for index in 0..count {
            let (block, row) = this.place_of_sum(lane, index);
            let at = index * stride + half;
            sums[at] = this.sum(addends[at], &rows[block * size + row], &columns[block * size + lane % size]);
        }
        results.extend(repack(&sums, bits, ty.element_bits(), ty.lanes() as usize));
    }
    Ok(())
}
