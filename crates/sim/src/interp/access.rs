//! Interprets loads, stores, atomics and memory intrinsics, for one lane.
//!
//! Each access happens whole and at once, so memory is sequentially consistent, and orderings and fences need
//! no work.

use smallvec::{SmallVec, smallvec};
use wavelift_ir::{AddrSpace, AtomicOp, Flags, Op, Type, Value};

use super::cell::{Cell, any_undefined, for_each_leaf, repack};
use super::frame::Frame;
use super::setup::{Machine, Program};
use super::{fp, integer};
use crate::memory::{Block, Flat};
use crate::{Fault, Rule};

/// Something for each byte of an access.
type PerByte<T> = SmallVec<[T; 16]>;

/// The memory that one work-item sees.
pub(super) struct Memory<'a> {
    program: &'a Program<'a>,
    machine: &'a mut Machine,
    scratch: &'a mut Block,
}

/// What an atomic does with its operand.
#[derive(Clone, Copy)]
pub(super) enum Modification {
    /// Combines it with the old value.
    Apply(AtomicOp),
    /// Stores this if the old value equals it.
    SwapIfEqual(Cell),
}

pub(super) fn advanced(address: Flat, bytes: u64) -> Flat {
    match address {
        Flat::Global(address) => Flat::Global(address.wrapping_add(bytes)),
        Flat::Lds(offset) => Flat::Lds(offset.wrapping_add(bytes as u32)),
        Flat::Scratch(offset) => Flat::Scratch(offset.wrapping_add(bytes as u32)),
    }
}

impl<'a> Memory<'a> {
    pub fn new(program: &'a Program, machine: &'a mut Machine, scratch: &'a mut Block) -> Self {
        Self { program, machine, scratch }
    }

    /// Where a pointer into `space` points.
    pub fn resolve(space: AddrSpace, pointer: Cell) -> Result<Flat, Fault> {
        if !pointer.is_defined() {
            return Err(Fault::new(Rule::Unwritten, "an undefined value is used as an address"));
        }
        match space {
            AddrSpace::GENERIC => Ok(Flat::of(pointer.bits as u64)),
            AddrSpace::LOCAL => Ok(Flat::Lds(pointer.bits as u32)),
            AddrSpace::PRIVATE => Ok(Flat::Scratch(pointer.bits as u32)),
            _ => Ok(Flat::Global(pointer.bits as u64)),
        }
    }

    /// Runs the memory instruction `value` in `lane`, and appends what it gives to `results`.
    pub fn execute(
        &mut self,
        frame: &Frame,
        value: Value,
        lane: usize,
        results: &mut Vec<Cell>,
    ) -> Result<(), Fault> {
        let func = frame.layout.func;
        let inst = &func[value];
        let args = func.args(value);
        let pointer = |arg: Value| {
            Self::resolve(func[arg].ty.space().unwrap_or(AddrSpace::GENERIC), frame.scalar(arg, lane))
        };
        let length = || match frame.scalar(args[2], lane) {
            length if length.is_defined() => Ok(u64::try_from(length.bits).unwrap_or(u64::MAX)),
            _ => Err(Fault::new(Rule::Unwritten, "an undefined value is used as a length")),
        };
        match inst.op {
            Op::Load => self.load(pointer(args[0])?, inst.ty, results),
            Op::Store => self.store(pointer(args[0])?, func[args[1]].ty, frame.get(args[1], lane)),
            Op::MemCopy | Op::MemMove | Op::MemSet if length()? == 0 => Ok(()),
            Op::MemCopy | Op::MemMove => self.copy(pointer(args[0])?, pointer(args[1])?, length()?),
            Op::MemSet => {
                let start = pointer(args[0])?;
                let byte = frame.get(args[1], lane);
                for offset in 0..length()? {
                    self.write(advanced(start, offset), byte)?;
                }
                Ok(())
            }
            _ => self.atomic(pointer(args[0])?, frame, value, lane, results),
        }
    }

    /// Runs an `atomicrmw` or a `cmpxchg`, and appends the old contents of memory to `results`.
    fn atomic(
        &mut self,
        address: Flat,
        frame: &Frame,
        value: Value,
        lane: usize,
        results: &mut Vec<Cell>,
    ) -> Result<(), Fault> {
        let inst = &frame.layout.func[value];
        let args = frame.layout.func.args(value);
        let operand = frame.get(args[1], lane);
        let modification = match inst.op {
            Op::AtomicRmw(op) => Modification::Apply(op),
            _ => Modification::SwapIfEqual(frame.scalar(args[2], lane)),
        };
        self.modify(address, inst.ty, modification, operand, results)
    }

    /// Changes the value of type `ty` at `address` in one step, and appends the old one to `results`.
    pub fn modify(
        &mut self,
        address: Flat,
        ty: Type,
        modification: Modification,
        operand: &[Cell],
        results: &mut Vec<Cell>,
    ) -> Result<(), Fault> {
        if !address.address().is_multiple_of(ty.bytes().into()) {
            return Err(Fault::new(Rule::Misaligned, "an atomic's address is not a multiple of its size"));
        }
        let first = results.len();
        self.load(address, ty, results)?;
        let mut stored = Vec::new();
        for (&old, &operand) in results[first..].iter().zip(operand) {
            let new = match modification {
                Modification::Apply(op) => modified(op, ty.element(), old, operand),
                Modification::SwapIfEqual(new) => {
                    let chosen = if old.bits == operand.bits { new } else { old };
                    chosen.undefined_if(any_undefined(&[old, operand]))
                }
            };
            stored.push(new.truncate(ty.element_bits()));
        }
        self.store(address, ty, &stored)
    }

    /// Appends the cells of the value of type `ty` at `address`.
    pub fn load(&self, address: Flat, ty: Type, results: &mut Vec<Cell>) -> Result<(), Fault> {
        let mut outcome = Ok(());
        for_each_leaf(self.program.module, ty, 0, &mut |leaf, offset| {
            let loaded = self.read(advanced(address, offset), leaf.bytes().into());
            match loaded {
                Ok(bytes) => results.extend(repack(&bytes, 8, leaf.element_bits(), leaf.lanes() as usize)),
                Err(fault) => outcome = Err(fault),
            }
        });
        outcome
    }

    pub fn store(&mut self, address: Flat, ty: Type, mut cells: &[Cell]) -> Result<(), Fault> {
        let mut outcome = Ok(());
        for_each_leaf(self.program.module, ty, 0, &mut |leaf, offset| {
            let own = cells.split_off(..leaf.lanes() as usize).unwrap_or_default();
            let bytes: PerByte<_> = repack(own, leaf.element_bits(), 8, leaf.bytes() as usize).collect();
            if outcome.is_ok() {
                outcome = self.write(advanced(address, offset), &bytes);
            }
        });
        outcome
    }

    /// Copies `length` bytes. As with `memmove`, the two ranges may overlap.
    pub fn copy(&mut self, to: Flat, from: Flat, length: u64) -> Result<(), Fault> {
        let (block, offset) = self.block(from)?;
        if offset.saturating_add(length) > block.bytes().len() as u64 {
            let message = format!("a copy of {length} bytes runs past the end of its source");
            return Err(Fault::new(Rule::OutOfBounds, message));
        }
        for step in 0..length {
            let offset = if to.address() > from.address() { length - 1 - step } else { step };
            let byte = self.read(advanced(from, offset), 1)?;
            self.write(advanced(to, offset), &byte)?;
        }
        Ok(())
    }

    fn block(&self, address: Flat) -> Result<(&Block, u64), Fault> {
        match address {
            Flat::Global(address) => self.machine.global.block(address),
            Flat::Lds(offset) => Ok((&self.machine.lds, offset.into())),
            Flat::Scratch(offset) => Ok((self.scratch, offset.into())),
        }
    }

    /// A cell for each byte.
    fn read(&self, address: Flat, length: u64) -> Result<PerByte<Cell>, Fault> {
        let mut bytes: PerByte<u8> = smallvec![0; length as usize];
        let mut masks = bytes.clone();
        let (block, offset) = self.block(address)?;
        block.load(offset, &mut bytes, &mut masks)?;
        let cell = |(&byte, &mask): (&u8, &u8)| Cell { bits: byte.into(), undefined: mask.into() };
        Ok(bytes.iter().zip(&masks).map(cell).collect())
    }

    fn write(&mut self, address: Flat, bytes: &[Cell]) -> Result<(), Fault> {
        let (block, offset) = match address {
            Flat::Global(_) if self.program.options.defined_stores && any_undefined(bytes) => {
                return Err(Fault::new(Rule::Unwritten, "an undefined value is stored to global memory"));
            }
            Flat::Global(address) => self.machine.global.block_mut(address)?,
            Flat::Lds(offset) => (&mut self.machine.lds, offset.into()),
            Flat::Scratch(offset) => (&mut *self.scratch, offset.into()),
        };
        let (bits, undefined): (PerByte<u8>, PerByte<u8>) =
            bytes.iter().map(|byte| (byte.bits as u8, byte.undefined as u8)).unzip();
        block.store(offset, &bits, &undefined)
    }
}

/// What an `atomicrmw` stores.
fn modified(op: AtomicOp, ty: Type, old: Cell, operand: Cell) -> Cell {
    use AtomicOp::*;
    let both = [old, operand];
    let int = |op| integer::compute(op, Flags::empty(), ty.bits(), &both);
    let float = |op| fp::compute(op, fp::Mode::of(ty), &both);
    let number = |bits| Cell::of(bits).undefined_if(any_undefined(&both));
    let a = old.bits;
    let b = operand.bits;
    match op {
        Xchg => operand,
        Add => int(Op::Add),
        Sub => int(Op::Sub),
        And => int(Op::And),
        Nand => Cell { bits: !(a & b), ..int(Op::And) },
        Or => int(Op::Or),
        Xor => int(Op::Xor),
        SMax => int(Op::SMax),
        SMin => int(Op::SMin),
        UMax => int(Op::UMax),
        UMin => int(Op::UMin),
        USubSat => int(Op::USubSat),
        FAdd => float(Op::FAdd),
        FSub => float(Op::FSub),
        FMax | FMaximumNum => float(Op::MaxNum),
        FMin | FMinimumNum => float(Op::MinNum),
        FMaximum => float(Op::Maximum),
        FMinimum => float(Op::Minimum),
        FAddHalves => add_pairs(Type::F16, old, operand),
        FAddBfloats => add_pairs(Type::BF16, old, operand),
        UIncWrap => number(if a >= b { 0 } else { a + 1 }),
        UDecWrap => number(if a == 0 || a > b { b } else { a - 1 }),
        USubCond => number(if a >= b { a - b } else { a }),
    }
}

/// Adds two words that each hold a pair of the 16-bit type `element`.
fn add_pairs(element: Type, a: Cell, b: Cell) -> Cell {
    let sum_at = |shift: u32| {
        let terms = [a, b].map(|word| Cell::of(word.bits >> shift).truncate(16));
        fp::compute(Op::FAdd, fp::Mode::of(element), &terms).bits << shift
    };
    Cell::of(sum_at(0) | sum_at(16)).undefined_if(any_undefined(&[a, b]))
}
