//! Interprets the WMMA and MFMA intrinsics: `D = A × B + C`, for matrices that are spread over the lanes of a
//! wave. A and B are the *factors*, and each lane holds a *fragment* of each matrix.
//!
//! Each sum is taken in double precision and rounded once. The hardware may round more often.

use wavelift_ir::{Float8, Intrinsic, MfmaShape, Module, Op, Type, Value};

use super::cell::{Cell, Signedness, any_undefined, repack};
use super::fp::Mode;
use super::frame::Frame;
use crate::float8::{Format8, Variant};
use crate::mask::lanes_of;
use crate::{Fault, Rule};

pub(super) fn is_matrix(intrinsic: Intrinsic) -> bool {
    wmma_types(intrinsic).is_some() || intrinsic.mfma_shape().is_some()
}

/// The wave size that the module's first WMMA was written for.
pub(super) fn implied_wave_size(module: &Module) -> Option<u32> {
    let mut insts = module.functions.values().flat_map(|func| {
        func.blocks.values().flat_map(|block| &block.insts).map(move |&value| (func, value))
    });
    insts.find_map(|(func, value)| {
        let Op::Intrinsic(intrinsic) = func[value].op else { return None };
        let (_, sum) = wmma_types(intrinsic)?;
        let is_padded = sum.bits() == 16 && func[func.arg(value, 0)].ty.bits() == 256;
        let bits_per_sum = if is_padded { 32 } else { sum.bits() };
        let sums = func[value].ty.bits() / bits_per_sum;
        Some(if sums == 8 { 32 } else { 64 })
    })
}

/// The elements of the factors, and of the sums.
fn wmma_types(intrinsic: Intrinsic) -> Option<(Type, Type)> {
    match intrinsic {
        Intrinsic::WmmaF32F16 => Some((Type::F16, Type::F32)),
        Intrinsic::WmmaF32Bf16 => Some((Type::BF16, Type::F32)),
        Intrinsic::WmmaF16F16 => Some((Type::F16, Type::F16)),
        Intrinsic::WmmaBf16Bf16 => Some((Type::BF16, Type::BF16)),
        Intrinsic::WmmaI32Iu8 => Some((Type::I8, Type::I32)),
        Intrinsic::WmmaF32Fp8Fp8
        | Intrinsic::WmmaF32Fp8Bf8
        | Intrinsic::WmmaF32Bf8Fp8
        | Intrinsic::WmmaF32Bf8Bf8 => Some((Type::I8, Type::F32)),
        _ => None,
    }
}

/// One operand: for each lane, its elements.
struct Fragments {
    lanes: Vec<Vec<Cell>>,
    element: Type,
    signedness: Signedness,
    /// The format of the elements, if they are 8-bit floats.
    float8: Option<Format8>,
}

impl Fragments {
    fn new(frame: &Frame, value: Value, element: Type, signedness: Signedness) -> Self {
        let ty = frame.layout.func[value].ty;
        let count = (ty.bits() / element.bits()) as usize;
        let elements =
            |lane| repack(frame.get(value, lane), ty.element_bits(), element.bits(), count).collect();
        Self { lanes: lanes_of(frame.active).map(elements).collect(), element, signedness, float8: None }
    }

    fn per_lane(&self) -> usize {
        self.lanes[0].len()
    }

    /// The value of one element. It is exact, for the integers too.
    fn number(&self, cell: Cell) -> f64 {
        if let Some(format) = self.float8 {
            return format.decode(cell.bits as u8);
        }
        if self.element.is_float() {
            Mode::of(self.element).decode(cell)
        } else {
            self.signedness.extend(cell.bits, self.element.bits()) as f64
        }
    }
}

struct Product {
    a: Fragments,
    b: Fragments,
    c: Fragments,
    saturate: bool,
}

impl Product {
    /// `addend` plus the dot product of what each pair of lanes holds of A and of B.
    fn sum(&self, addend: Cell, holders: impl Iterator<Item = (usize, usize)>) -> Cell {
        let mut sum = self.c.number(addend);
        let mut is_undefined = !addend.is_defined();
        for (row, column) in holders.map(|(row, column)| (&self.a.lanes[row], &self.b.lanes[column])) {
            sum += row.iter().zip(column).map(|(&a, &b)| self.a.number(a) * self.b.number(b)).sum::<f64>();
            is_undefined |= any_undefined(row) || any_undefined(column);
        }
        let cell = match self.c.element {
            ty if ty.is_float() => Mode::of(ty).encode(sum),
            _ if self.saturate => Cell::of(sum as i32 as u32),
            _ => Cell::of(sum as i64 as u32),
        };
        cell.undefined_if(is_undefined).truncate(self.c.element.bits())
    }

    /// What `lane` gets from a WMMA. Lanes come in groups of 16, and each has one column of the result. On RDNA 3,
    /// `op_sel` says which half of its register a 16-bit sum takes.
    fn wmma(&self, lane: usize, op_sel: usize) -> Vec<Cell> {
        let groups = self.a.lanes.len() / 16;
        let group = lane / 16;
        let column = lane % 16;
        let stride = self.c.per_lane() * groups / 16;
        let mut sums = vec![Cell::UNDEFINED.truncate(self.c.element.bits()); self.c.per_lane()];
        for number in 0..16 / groups {
            // RDNA 3 repeats the factors in each group, and gives a 16-bit sum half a register.
            // RDNA 4 shares the factors out.
            let (row, sharing) = match self.a.per_lane() {
                16 => (number * groups + group, 1),
                _ => (group % 2 * 8 + group / 2 * 4 + number, groups),
            };
            let at = number * stride + usize::from(op_sel == 1 && stride == 2);
            let holders = (0..sharing).map(|group| (16 * group + row, 16 * group + column));
            sums[at] = self.sum(self.c.lanes[lane][at], holders);
        }
        sums
    }

    fn fits_wmma(&self) -> bool {
        let share = 256 / self.a.lanes.len();
        match self.a.per_lane() {
            16 => self.c.per_lane() * self.c.element.bits() as usize == 32 * share,
            factors => factors == share && self.c.per_lane() == share,
        }
    }

    /// What `lane` gets from an MFMA: one column, in runs of four rows. The last argument is its `cbsz`, `abid`
    /// and `blgp`.
    fn mfma(&self, lane: usize, shape: MfmaShape, [broadcast, chosen, pattern]: [usize; 3]) -> Vec<Cell> {
        let size = shape.size as usize;
        let blocks = shape.blocks as usize;
        let groups = 64 / size;
        let column = lane % size;
        let sums = self.c.lanes[lane].iter().enumerate().map(|(at, &addend)| {
            let run = at / 4 * groups + lane / size;
            let block = run / (size / 4);
            let row = run % (size / 4) * 4 + at % 4;
            let within = (1 << broadcast.min(4)) - 1;
            let a_block = (block & !within | chosen & within) % blocks;
            let holders = (0..groups / blocks).map(|part| {
                let b_lane = column + size * (block + blocks * part);
                (row + size * (a_block + blocks * part), rearranged(pattern, b_lane))
            });
            self.sum(addend, holders)
        });
        sums.collect()
    }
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
    intrinsic: Intrinsic,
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
    let func = frame.layout.func;
    let ty = func[value].ty;
    let args = func.args(value);
    let shape = intrinsic.mfma_shape();
    let field = |index: usize| args.get(index).and_then(|&arg| func.as_const(arg)).unwrap_or(0) as usize;
    let types = wmma_types(intrinsic).or(shape.map(|shape| (shape.element, shape.sum)));
    let (factor, sum) = types.expect("this is a matrix intrinsic");
    let formats = Float8::factors_of(func, value).map_err(|what| {
        Fault::new(
            Rule::UnknownInstruction,
            format!("`llvm.{}` with {what} cannot be interpreted", intrinsic.name()),
        )
    })?;
    let float8 = |index: usize| formats.map(|formats| Format8::new(formats[index], variant));
    let fragments =
        |index: usize, element, signedness| Fragments::new(frame, args[index], element, signedness);
    let product = if intrinsic == Intrinsic::WmmaI32Iu8 {
        Product {
            a: fragments(1, factor, Signedness::of_flag(field(0) as u64)),
            b: fragments(3, factor, Signedness::of_flag(field(2) as u64)),
            c: fragments(4, sum, Signedness::Signed),
            saturate: field(5) == 1,
        }
    } else {
        Product {
            a: Fragments { float8: float8(0), ..fragments(0, factor, Signedness::Signed) },
            b: Fragments { float8: float8(1), ..fragments(1, factor, Signedness::Signed) },
            c: fragments(2, sum, Signedness::Signed),
            saturate: false,
        }
    };
    let fits = match shape {
        Some(shape) => {
            let elements = shape.factor_elements() as usize;
            wave_size == 64 && product.a.per_lane() == elements && product.b.per_lane() == elements
        }
        None => product.fits_wmma(),
    };
    if !fits {
        let message = format!("these operands do not suit a wave of {wave_size} lanes");
        return Err(Fault::new(Rule::IllegalOperands, message).with_cure("name the processor with --mcpu"));
    }
    for lane in 0..wave_size {
        let sums = match shape {
            Some(shape) if intrinsic.is_scaled_mfma() => product.mfma(lane, shape, [0; 3]),
            Some(shape) => product.mfma(lane, shape, [3, 4, 5].map(field)),
            None => product.wmma(lane, field(3)),
        };
        results.extend(repack(&sums, sum.bits(), ty.element_bits(), ty.lanes() as usize));
    }
    Ok(())
}
