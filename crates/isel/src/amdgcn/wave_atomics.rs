//! Turns an atomic on a uniform address into one atomic for the whole wave.
//!
//! Memory would otherwise serve the lanes one after another. The wave combines its operands instead, and
//! its first lane applies their total. Each lane's old value is then the one that came back, combined with
//! the operands of the lanes before it: just what it would have seen in a queue. That is an exclusive prefix
//! scan. LLVM's counterpart is `AMDGPUAtomicOptimizer`.

use wavelift_ir::{AddrSpace, AtomicOp, Flags, IntPred, Op, Type, Value};
use wavelift_isa::Generation;
use wavelift_isa::Opcode::{self, *};
use wavelift_mir::{self as mir, Bank, Word};

use super::Selector;
use super::memory::Words;
use super::operands::Reusable;
use super::value::{Val, srcs};

const ZERO: Word = Word::Const(0);
const ROW_LANES: u32 = 16;

/// How operands combine.
#[derive(Clone, Copy)]
pub struct Combination {
    op: Op,
    /// The operand that changes nothing.
    pub identity: u32,
    /// Flipping the bits of the identity in every operand turns `op` into this, whose identity is zero.
    flipped: (Op, Opcode),
}

const ADD: (Op, Opcode) = (Op::Add, VAddNcU32);

pub fn combination(op: AtomicOp) -> Option<Combination> {
    let or = (Op::Or, VOrB32);
    let greatest = (Op::UMax, VMaxU32);
    let (op, identity, flipped) = match op {
        AtomicOp::Add | AtomicOp::Sub => (Op::Add, 0, ADD),
        AtomicOp::Xor => (Op::Xor, 0, (Op::Xor, VXorB32)),
        AtomicOp::Or => (Op::Or, 0, or),
        AtomicOp::And => (Op::And, u32::MAX, or),
        AtomicOp::UMax => (Op::UMax, 0, greatest),
        AtomicOp::UMin => (Op::UMin, u32::MAX, greatest),
        AtomicOp::SMax => (Op::SMax, i32::MIN as u32, greatest),
        AtomicOp::SMin => (Op::SMin, i32::MAX as u32, greatest),
        _ => return None,
    };
    Some(Combination { op, identity, flipped })
}

/// The operands of all running lanes combined, and for each lane those of the lanes before it.
#[derive(Clone, Copy)]
pub struct Scan<T> {
    pub total: T,
    before: T,
}

/// Which results of a [`Scan`] are needed. The other is zero.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Total,
    Both,
}

/// The running lanes.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub mask: Val,
    /// For each, how many come before it.
    rank: Word,
    all_but_first: Val,
}

impl Selector<'_> {
    /// Selects `atomic`, if one lane can do it for all.
    pub(super) fn atomic_for_wave(&mut self, atomic: Value, pointer: Value, operand: Value) -> Option<Val> {
        let inst = self.func[atomic];
        let Op::AtomicRmw(op) = inst.op else { return None };
        // The halves of a 64-bit minimum or maximum cannot be found apart.
        let how = combination(op)?;
        if inst.ty != Type::I32 && how.flipped.0 == Op::UMax {
            return None;
        }
        let is_fit = matches!(self.space_of(pointer), AddrSpace::GLOBAL | AddrSpace::LOCAL)
            && !self.uniformity.is_divergent(pointer)
            && !inst.flags.contains(Flags::VOLATILE)
            && self.func.attributes.workgroup_limit() > 1;
        if !is_fit {
            return None;
        }
        let lanes = self.running_lanes();
        let wanted = if self.uses[atomic].count == 0 { Wanted::Total } else { Wanted::Both };
        let Scan { total, before } = self.scan(how, operand, lanes, wanted);
        let old = self.masked_atomic(lanes.all_but_first, atomic, &total);
        let old = self.in_scalar(old);
        Some(match (if op == AtomicOp::Sub { Op::Sub } else { how.op }, old.len()) {
            (op @ (Op::Add | Op::Sub), 2) => self.carry_chain(op, old, before),
            (op, words) => Val::from_fn(words, |index| self.int32(op, old[index], before[index])),
        })
    }

    pub(super) fn running_lanes(&mut self) -> Lanes {
        let mask = self.reuse(Reusable::RunningLanes, |this| this.salu(this.masks.mov, srcs![this.exec()]));
        let rank = self.reuse(Reusable::LaneRank, |this| this.count_lanes_below(mask));
        let all_but_first =
            self.reuse(Reusable::AllButFirstLane, |this| this.compare_integers(IntPred::Ne, rank, 0.into()));
        Lanes { mask, rank: rank.low(), all_but_first }
    }

    /// Combines `operand` across the running lanes. If it has 64 bits, `how` must be no minimum or maximum.
    pub(super) fn scan(
        &mut self,
        how: Combination,
        operand: Value,
        lanes: Lanes,
        wanted: Wanted,
    ) -> Scan<Val> {
        let val = self.val(operand);
        match val.len() {
            _ if !self.uniformity.is_divergent(operand) => self.repeat_for_lanes(how, val, lanes),
            2 if how.op == Op::Add => self.scan_wide_sum(val, lanes, wanted),
            _ => {
                let scans = self.scan_words(how, &val, lanes, wanted);
                let total = Val::from_fn(val.len(), |index| scans[index].total);
                Scan { total, before: Val::from_fn(val.len(), |index| scans[index].before) }
            }
        }
    }

    /// If all lanes have the same operand, only their number matters.
    fn repeat_for_lanes(&mut self, how: Combination, operand: Val, lanes: Lanes) -> Scan<Val> {
        if !matches!(how.op, Op::Add | Op::Xor) {
            let identity = Val::from_fn(operand.len(), |_| Word::Const(how.identity));
            return Scan { total: operand, before: self.blend(lanes.all_but_first, operand, identity) };
        }
        let count = self.salu(self.target.mask_opcode(SBcnt1I32B32, SBcnt1I32B64), srcs![lanes.mask]).low();
        let mut repeat = |mut times| {
            if how.op == Op::Xor {
                times = self.int32(Op::And, times, Word::Const(1));
            }
            match *operand {
                [word] => self.int32(Op::Mul, times, word).into(),
                _ => self.multiply64(Val::pair(times, ZERO), operand),
            }
        };
        Scan { total: repeat(count), before: repeat(lanes.rank) }
    }

    /// Sums of 16-bit pieces cannot overflow a word, so the carries can wait until after the scans.
    fn scan_wide_sum(&mut self, operand: Val, lanes: Lanes, wanted: Wanted) -> Scan<Val> {
        let how = Combination { op: Op::Add, identity: 0, flipped: ADD };
        let lowest = self.int32(Op::And, operand.low(), Word::Const(0xffff));
        let middle = self.int32(Op::LShr, operand.low(), Word::Const(16));
        let scans = self.scan_words(how, &[lowest, middle, operand.high()], lanes, wanted);
        let scans = [scans[0], scans[1], scans[2]];
        let mut join = |[lowest, middle, high]: [Word; 3]| {
            let middle_low = self.int32(Op::Shl, middle, Word::Const(16));
            let middle_high = self.int32(Op::LShr, middle, Word::Const(16));
            self.carry_chain(Op::Add, Val::pair(lowest, high), Val::pair(middle_low, middle_high))
        };
        Scan { total: join(scans.map(|scan| scan.total)), before: join(scans.map(|scan| scan.before)) }
    }

    /// `word`, combined across the running lanes.
    pub(super) fn total_of(&mut self, how: Combination, word: Word, lanes: Lanes) -> Word {
        self.scan_words(how, &[word], lanes, Wanted::Total)[0].total
    }

    /// Scans each of `words` within the rows, and then hands each row the total of those before it.
    fn scan_words(
        &mut self,
        how: Combination,
        words: &[Word],
        lanes: Lanes,
        wanted: Wanted,
    ) -> Vec<Scan<Word>> {
        let (op, opcode) = how.flipped;
        let flip = |this: &mut Self, word| this.int32(Op::Xor, word, Word::Const(how.identity));
        let flipped: Words = words.iter().map(|&word| flip(self, word)).collect();
        let (in_rows, totals) = self.scan_rows(opcode, &flipped, lanes, wanted);

        let mut scans = Vec::new();
        for (index, totals) in totals.chunks(totals.len() / words.len()).enumerate() {
            let mut total = totals[0];
            let mut in_earlier_rows = Val::from(0);
            for (&row_total, row) in totals[1..].iter().zip(1..) {
                let from_this_row = Val::constant(u64::MAX << (row * ROW_LANES), lanes.mask.len());
                in_earlier_rows = self.blend(from_this_row, total.into(), in_earlier_rows);
                total = self.int32(op, total, row_total);
            }
            let before = in_rows.get(index).map_or(ZERO, |&in_row| {
                let before = self.int32(op, in_earlier_rows.low(), in_row);
                flip(self, before)
            });
            scans.push(Scan { total: flip(self, total), before });
        }
        scans
    }

    /// For each of `words`: what the lanes before each lane in its row come to, if that is wanted; and the total of
    /// each row. Where DPP reaches from one row to the next, the whole wave counts as one row.
    pub(super) fn scan_rows(
        &mut self,
        opcode: Opcode,
        words: &[Word],
        lanes: Lanes,
        wanted: Wanted,
    ) -> (Words, Words) {
        let sources: Words = words.iter().map(|&word| self.word_in(Bank::Vector, word)).collect();
        let in_rows = self.fresh_tuple(Bank::Vector, if wanted == Wanted::Both { words.len() } else { 0 });
        let joins_rows = self.target.generation() == Generation::Gfx9;
        let rows = if joins_rows { 1 } else { self.target.wave_size() / ROW_LANES };
        let totals = self.fresh_tuple(Bank::Scalar, words.len() * rows as usize);
        let scan = self.code.create(
            mir::Op::RowScan(opcode),
            &[&in_rows, &totals],
            &[&sources, &lanes.mask],
            self.loc,
        );
        self.insts.push(scan);
        self.separate_tuples(scan);
        (in_rows, totals)
    }
}
