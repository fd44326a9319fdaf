//! Evaluates the pure operations, whose result depends on their operands alone, for one lane.
//!
//! [`evaluate`] handles those that rearrange vectors and aggregates. The rest work element by element, through
//! [`scalar`].

use wavelift_ir::{AddrSpace, Flags, Inst, Op, Reduction, Type, Value};

use super::cell::{Cell, any_undefined, cell_count, repack, sign_extend};
use super::frame::Frame;
use super::mode::ModeRegister;
use super::setup::Program;
use super::{fp, integer};
use crate::memory::Flat;

/// Appends the cells of `value`.
pub(super) fn evaluate(program: &Program, frame: &Frame, value: Value, lane: usize, results: &mut Vec<Cell>) {
    let func = frame.layout.func;
    let inst = &func[value];
    let args = func.args(value);
    let arg = |index: usize| frame.get(args[index], lane);
    let source = func[args[0]].ty;
    let width = inst.ty.element_bits();
    let first = results.len();
    let index_in = |cells: &[Cell], index: Cell| {
        usize::try_from(index.bits).ok().filter(|&at| index.is_defined() && at < cells.len())
    };
    let member_start = || {
        let members = (0..inst.imm).filter_map(|index| program.module.member(source, index.into()));
        members.map(|(member, _)| cell_count(program.module, member)).sum::<usize>()
    };
    match inst.op {
        Op::PerLane => results.extend(arg(0)),
        Op::Freeze => results.extend(arg(0).iter().map(|cell| Cell::of(cell.bits))),
        Op::BuildVector => results.extend(args.iter().map(|&member| frame.scalar(member, lane))),
        Op::Bitcast => results.extend(repack(arg(0), source.element_bits(), width, inst.ty.lanes() as usize)),
        Op::Select => {
            // A scalar condition serves every element.
            let conditions = arg(0).iter().cycle();
            for ((&if_true, &if_false), &condition) in arg(1).iter().zip(arg(2)).zip(conditions) {
                results.push(select(condition, if_true, if_false));
            }
        }
        Op::ExtractElement => {
            results.push(index_in(arg(0), arg(1)[0]).map_or(Cell::UNDEFINED.truncate(width), |at| arg(0)[at]))
        }
        Op::InsertElement => {
            results.extend(arg(0));
            match index_in(arg(0), arg(2)[0]) {
                Some(at) => results[first + at] = arg(1)[0],
                None => results[first..].fill(Cell::UNDEFINED.truncate(width)),
            }
        }
        Op::ShuffleVector => {
            let both = [arg(0), arg(1)].concat();
            for &index in arg(2) {
                results.push(index_in(&both, index).map_or(Cell::UNDEFINED.truncate(width), |at| both[at]));
            }
        }
        Op::ExtractValue => results.extend(&arg(0)[member_start()..][..frame.layout.slot(value).cells]),
        Op::InsertValue => {
            results.extend(arg(0));
            results[first + member_start()..][..arg(1).len()].copy_from_slice(arg(1));
        }
        Op::Reduce(how) => {
            let step = Inst::new(combining(how), inst.ty);
            let terms = args.iter().flat_map(|&operand| frame.get(operand, lane)).copied();
            let total = terms
                .reduce(|sum, term| scalar(frame.mode, &step, [inst.ty; 2], &[sum, term]).truncate(width));
            results.extend(total);
        }
        Op::Frexp => {
            let mode = frame.mode.of(source);
            let power = program.module.member(inst.ty, 1);
            let width = power.map_or(0, |(ty, _)| ty.element_bits());
            for &cell in arg(0) {
                let (fraction, _) = fp::split(mode.decode(cell));
                results.push(
                    mode.encode(fraction).undefined_if(!cell.is_defined()).truncate(source.element_bits()),
                );
            }
            for &cell in arg(0) {
                let (_, power) = fp::split(mode.decode(cell));
                results.push(Cell::of(power as u128).undefined_if(!cell.is_defined()).truncate(width));
            }
        }
        Op::UAddOverflow | Op::SAddOverflow => {
            with_overflow(Op::Add, inst, source, [arg(0), arg(1)], results)
        }
        Op::USubOverflow | Op::SSubOverflow => {
            with_overflow(Op::Sub, inst, source, [arg(0), arg(1)], results)
        }
        Op::UMulOverflow | Op::SMulOverflow => {
            with_overflow(Op::Mul, inst, source, [arg(0), arg(1)], results)
        }
        _ => {
            let types = [source.element(), func[args[args.len() - 1]].ty.element()];
            for element in 0..inst.ty.lanes() as usize {
                let mut cells = [Cell::default(); 3];
                for (index, cell) in cells[..args.len()].iter_mut().enumerate() {
                    // A scalar operand serves every element.
                    *cell = *arg(index).get(element).unwrap_or(&arg(index)[0]);
                }
                results.push(scalar(frame.mode, inst, types, &cells[..args.len()]).truncate(width));
            }
        }
    }
}

/// With an undefined condition, the bits on which both choices agree are still defined.
fn select(condition: Cell, if_true: Cell, if_false: Cell) -> Cell {
    let chosen = if condition.bits == 1 { if_true } else { if_false };
    if condition.is_defined() {
        return chosen;
    }
    let differing = if_true.bits ^ if_false.bits;
    Cell { bits: chosen.bits, undefined: differing | if_true.undefined | if_false.undefined }
}

/// Appends the results of an `llvm.*.with.overflow`, and then its overflow flags.
fn with_overflow(op: Op, inst: &Inst, ty: Type, [left, right]: [&[Cell]; 2], results: &mut Vec<Cell>) {
    let width = ty.element_bits();
    let is_signed = matches!(inst.op, Op::SAddOverflow | Op::SSubOverflow | Op::SMulOverflow);
    for (&a, &b) in left.iter().zip(right) {
        results.push(integer::compute(op, Flags::empty(), width, &[a, b]).truncate(width));
    }
    for (&a, &b) in left.iter().zip(right) {
        let result = integer::with_overflow(op, width, a, b);
        let overflows = if is_signed { result.signed_overflow } else { result.unsigned_overflow };
        results.push(Cell::of(overflows).undefined_if(any_undefined(&[a, b])).truncate(1));
    }
}

/// One element of an elementwise operation, given the types of its first and last operands.
fn scalar(mode: ModeRegister, inst: &Inst, [from, last]: [Type; 2], args: &[Cell]) -> Cell {
    let a = args[0];
    let b = args[args.len() - 1];
    let to = inst.ty.element();
    let nuw = inst.flags.contains(Flags::NUW);
    let nsw = inst.flags.contains(Flags::NSW);
    let number = |cell| mode.of(from).decode(cell);
    let power = || b.signed(last.bits()).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
    let is_negative = || a.is_defined() && a.signed(from.bits()) < 0;
    // The arms that return early track undefined bits themselves. In the rest, any such bit affects them all.
    let result = match inst.op {
        Op::ICmp(pred) => return integer::compare(pred, from.bits(), a, b),
        Op::PtrAdd => return integer::compute(Op::Add, Flags::empty(), to.bits(), args),
        Op::PtrToInt | Op::IntToPtr => return a,
        Op::ZExt => return a.undefined_if(nuw && is_negative()),
        Op::SExt => return a.map(|bits| sign_extend(bits, from.bits()) as u128),
        Op::Trunc => {
            let broken =
                nuw && a.truncate(to.bits()) != a || nsw && a.signed(to.bits()) != a.signed(from.bits());
            return a.undefined_if(broken && a.is_defined());
        }
        Op::Pack16 | Op::Pack32 => {
            return a.truncate(to.bits() / 2).join(b, |low, high| low | high << (to.bits() / 2));
        }

        Op::UCmp => Cell::of(a.bits.cmp(&b.bits) as i128 as u128),
        Op::SCmp => Cell::of(a.signed(from.bits()).cmp(&b.signed(from.bits())) as i128 as u128),
        Op::FCmp(pred) => Cell::of(fp::compare(pred, number(a), number(b))),
        Op::IsFpClass => Cell::of(mode.of(from).format.class(a.bits as u64) & inst.imm != 0),
        Op::Ldexp => mode.of(to).encode(libm::scalbn(number(a), power())),
        Op::Powi => mode.of(to).encode(libm::pow(number(a), power().into())),
        Op::FPTrunc | Op::FPExt => mode.of(to).encode(number(a)),
        Op::FPToUISat => fp::to_unsigned(number(a), to.bits()).0,
        Op::FPToSISat => fp::to_signed(number(a), to.bits()).0,
        Op::FPToUI => {
            let (cell, fits) = fp::to_unsigned(number(a), to.bits());
            cell.undefined_if(!fits)
        }
        Op::FPToSI => {
            let (cell, fits) = fp::to_signed(number(a), to.bits());
            cell.undefined_if(!fits)
        }
        Op::UIToFP => {
            Cell::of(mode.of(to).format.of_integer(false, a.bits)).undefined_if(nuw && is_negative())
        }
        Op::SIToFP => {
            Cell::of(mode.of(to).format.of_integer(is_negative(), a.signed(from.bits()).unsigned_abs()))
        }
        Op::AddrSpaceCast => Cell::of(cast_pointer(a.bits as u64, from, to)),
        op if to.is_float() => return fp::compute(op, mode.of(to), args),
        op => return integer::compute(op, inst.flags, to.bits(), args),
    };
    result.undefined_if(any_undefined(args))
}

/// Offset 0 is a real place in local and private memory, so there a null pointer becomes all ones.
fn cast_pointer(pointer: u64, from: Type, to: Type) -> u64 {
    let generic = match from.space() {
        _ if from.bits() == 32 && pointer == u64::from(u32::MAX) => 0,
        Some(AddrSpace::LOCAL) => Flat::Lds(pointer as u32).address(),
        Some(AddrSpace::PRIVATE) => Flat::Scratch(pointer as u32).address(),
        _ => pointer,
    };
    if generic == 0 && to.bits() == 32 { u32::MAX.into() } else { generic }
}

/// The operation that a reduction applies to two elements.
fn combining(how: Reduction) -> Op {
    match how {
        Reduction::Add => Op::Add,
        Reduction::Mul => Op::Mul,
        Reduction::And => Op::And,
        Reduction::Or => Op::Or,
        Reduction::Xor => Op::Xor,
        Reduction::SMin => Op::SMin,
        Reduction::SMax => Op::SMax,
        Reduction::UMin => Op::UMin,
        Reduction::UMax => Op::UMax,
        Reduction::FAdd => Op::FAdd,
        Reduction::FMul => Op::FMul,
        Reduction::MinNum => Op::MinNum,
        Reduction::MaxNum => Op::MaxNum,
        Reduction::Minimum => Op::Minimum,
        Reduction::Maximum => Op::Maximum,
    }
}
