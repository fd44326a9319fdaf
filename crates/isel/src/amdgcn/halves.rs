//! Two 16-bit values in one register: packing them, and arithmetic that needs no unpacking.
//!
//! Where a program computes halves one by one, a small SLP vectorizer finds the pairs. Where two halves are packed,
//! their expressions are walked side by side for as long as they agree (Larsen and Amarasinghe, *Exploiting
//! Superword Level Parallelism with Multimedia Instruction Sets*).

use smallvec::SmallVec;
use wavelift_ir::{Effect, Flags, Intrinsic, Op, Type, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Features, Inst, Modifiers};
use wavelift_mir::{self as mir, Bank, Word};

use super::Selector;
use super::float::{Arithmetic, Signed, one};
use super::packed::{Pair, half_opcode};
use super::value::{Src, srcs};

/// How many operations deep a pair of expressions is packed.
const DEPTH: u32 = 6;

/// How many instructions before their packing two loads may stand.
const LOAD_WINDOW: usize = 1024;

/// What packing two halves that lie in different registers saves: it takes an instruction.
const SAVED_BY_PACKING: i32 = -1;

/// Packing.
impl Selector<'_> {
    /// The word and the half of it that holds the low 16 bits of `value`.
    pub(super) fn half(&self, mut value: Value) -> Src {
        loop {
            match (self.same_low_half(value), self.func[value].op, self.func.args(value)) {
                (Some(source), ..) => value = source,
                (_, Op::LShr | Op::AShr, &[source, amount])
                    if self.func.as_const(amount) == Some(16) && self.word(source).is_vector() =>
                {
                    return Src { high: true, ..self.word(source).into() };
                }
                _ => return self.word(value).into(),
            }
        }
    }

    /// The operand of `value`, if both have the same low 16 bits.
    fn same_low_half(&self, value: Value) -> Option<Value> {
        match (self.func[value].op, self.func.args(value)) {
            (Op::Bitcast | Op::Trunc | Op::ZExt, &[source]) => {
                matches!(self.func[source].ty.bits(), 16 | 32).then_some(source)
            }
            (Op::And, &[source, mask]) => (self.func.as_const(mask) == Some(0xffff)).then_some(source),
            _ => None,
        }
    }

    /// What computes the low 16 bits of `value`, if nothing but the current instruction wants that.
    fn single_use_source(&self, mut value: Value) -> Option<Value> {
        loop {
            self.foldable(value)?;
            let Some(source) = self.same_low_half(value) else { return Some(value) };
            value = source;
        }
    }

    /// The word `packed`, which has these two halves.
    pub(super) fn pack_halves(&mut self, packed: Value, low: Value, high: Value) -> Word {
        let high_source = self.single_use_source(high);
        if let (Some(first), Some(second)) = (self.single_use_source(low), high_source)
            && let Some(word) = self
                .compute_both(first, second, DEPTH)
                .or_else(|| self.round_both(first, second))
                .or_else(|| self.load_both(first, second))
        {
            return word;
        }
        let has_bytes = [low, high].iter().any(|&half| self.func[half].op == Op::Or);
        if has_bytes && let Some(word) = self.permute_bytes(packed, 2) {
            return word;
        }
        let low = self.half(low);
        if !low.high
            && let Some(word) = high_source.and_then(|high| self.compute_into_high_half(high, low.val.low()))
        {
            return word;
        }
        self.pack(low, self.half(high))
    }

    /// Selects `value` again, to write the upper half of a copy of `low`.
    fn compute_into_high_half(&mut self, value: Value, low: Word) -> Option<Word> {
        let rounded = self.rounded_to_half(value);
        let is_plain = self.func[value].ty == Type::F16
            && matches!(self.func[value].op, Op::FPTrunc | Op::FAdd | Op::FSub | Op::FMul | Op::Fma)
            && self.target.supports(Features::HALF_REGISTER_NAMES);
        if rounded.is_none() && !is_plain {
            return None;
        }
        let old = self.copy(Bank::Vector, low);
        let word = match rounded {
            Some(arithmetic) => self.mixed(VFmaMixhiF16, &arithmetic),
            None => {
                let word = self.select_value(value).low();
                self.last().mods.op_sel |= 1 << Inst::OP_SEL_RESULT;
                word
            }
        };
        self.tie_last(old);
        Some(word)
    }

    /// Rounds two `float`s to 16 bits at once.
    fn round_both(&mut self, low: Value, high: Value) -> Option<Word> {
        let op = self.func[low].op;
        let opcode = match (op, self.func[low].ty) {
            (Op::FPTrunc, Type::F16)
                if self.target.has(VCvtPkF16F32) && self.rounded_to_half(high).is_none() =>
            {
                VCvtPkF16F32
            }
            (Op::Intrinsic(Intrinsic::CvtPkBf16), _) => VCvtPkBf16F32,
            _ => return None,
        };
        let are_alike = self.func[high].op == op && self.func[high].ty == self.func[low].ty;
        are_alike.then(|| self.apply(opcode, &[self.func.arg(low, 0), self.func.arg(high, 0)]).low())
    }

    /// Ignores the modifiers of its sources.
    fn pack(&mut self, low: Src, high: Src) -> Word {
        if let (Some(low), Some(high)) = (low.val.as_const(), high.val.as_const()) {
            return Word::Const((high << 16 | low & 0xffff) as u32);
        }
        if !low.val.is_vector() && !high.val.is_vector() {
            return self.salu(SPackLlB32B16, [low, high]).low();
        }
        // Bytes 0 to 3 are those of the second source, 4 to 7 those of the first.
        let bytes = |half: Src, first: u32| 0x0100 + 0x0101 * (first + 2 * u32::from(half.high));
        self.valu(VPermB32, srcs![high.val, low.val, bytes(high, 4) << 16 | bytes(low, 0)]).low()
    }

    /// Makes the later of two loads write its half of the register that the earlier has filled, with a `d16` load.
    /// Both are changed where they stand, so that neither can be read as a plain load afterwards.
    fn load_both(&mut self, low: Value, high: Value) -> Option<Word> {
        // Whole-wave mode may read both loads again.
        if self.target.supports(Features::D16_MAY_CLEAR) || self.uses.has_whole_wave {
            return None;
        }
        let [low_place, high_place] = [self.place_of_half_load(low)?, self.place_of_half_load(high)?];
        let opcodes = match [low_place, high_place].map(|place| self.insts[place].opcode()) {
            [Some(DsLoadU16), Some(DsLoadU16)] => [DsLoadU16D16, DsLoadU16D16Hi],
            // The second load must not wait for the first, and a replay would find its source overwritten.
            [Some(GlobalLoadU16), Some(GlobalLoadU16)]
                if self.target.supports(Features::ORDERED_LOAD_WRITES) && !self.target.xnack.may_be_on() =>
            {
                [GlobalLoadD16B16, GlobalLoadD16HiB16]
            }
            _ => return None,
        };
        self.insts[high_place].op = mir::Op::Machine(opcodes[1]);
        // If the low half comes first, a plain load serves for it.
        if high_place < low_place {
            self.insts[low_place].op = mir::Op::Machine(opcodes[0]);
        }
        let (earlier, later) = if low_place < high_place { (low, high) } else { (high, low) };
        let place = low_place.max(high_place);
        self.insts[place] = self.code.tie(&self.insts[place], &self.val(earlier));
        Some(self.word(later))
    }

    /// Where among the block's last instructions `load` stands, if it is a plain load of 16 bits.
    fn place_of_half_load(&self, load: Value) -> Option<usize> {
        let inst = &self.func[load];
        if inst.op != Op::Load || inst.ty.bits() != 16 || inst.effect() != Effect::Reads {
            return None;
        }
        let loaded = self.val(load);
        let mut recent = self.insts.iter().enumerate().rev().take(LOAD_WINDOW);
        recent.find(|(_, inst)| self.code.words[inst.defs()] == *loaded).map(|(place, _)| place)
    }
}

/// Packed arithmetic.
impl Selector<'_> {
    /// Both operations, if they are of one kind and doing them at once is no worse than packing their
    /// results, with the instructions that this saves.
    fn isomorphic(&self, low: Value, high: Value, depth: u32) -> Option<([Arithmetic; 2], i32)> {
        let of = |value| self.foldable(value).and_then(|_| self.arithmetic(value));
        if depth == 0 || self.func[low].ty != Type::F16 || self.func[high].ty != Type::F16 {
            return None;
        }
        let isomorphic = [of(low)?, of(high)?];
        if isomorphic[0].op != isomorphic[1].op {
            return None;
        }
        let mut saved = 1;
        for (first, second) in isomorphic[0].operands.iter().zip(&isomorphic[1].operands) {
            let a = self.float_src(first.value);
            let b = self.float_src(second.value);
            saved += match self.isomorphic(first.value, second.value, depth - 1) {
                Some((_, saved)) => saved,
                // Packed operands have no magnitude.
                None if a.abs || b.abs => return None,
                None if a.val == b.val || !a.val.is_vector() && !b.val.is_vector() => 0,
                None => SAVED_BY_PACKING,
            };
        }
        (saved > SAVED_BY_PACKING).then_some((isomorphic, saved))
    }

    fn compute_both(&mut self, low: Value, high: Value, depth: u32) -> Option<Word> {
        let ([first, second], _) = self.isomorphic(low, high, depth)?;
        let operands = first.operands.iter().zip(&second.operands);
        let pairs: SmallVec<[Pair; 3]> =
            operands.map(|(&low, &high)| self.in_one_word(low, high, depth - 1)).collect();
        Some(self.on_pairs(half_opcode(first.op), &pairs, Modifiers::default()).low())
    }

    /// Two operands as halves of the same word.
    fn in_one_word(&mut self, low: Signed, high: Signed, depth: u32) -> Pair {
        let a = self.signed_src(low);
        let b = self.signed_src(high);
        let (word, negations) = match self.compute_both(low.value, high.value, depth) {
            Some(word) => (word, [low.negated, high.negated]),
            None if a.val == b.val => return [a, b],
            None => (self.pack(a, b), [a.neg, b.neg]),
        };
        [0, 1].map(|half| Src { neg: negations[half], high: half == 1, ..word.into() })
    }
}

/// Arithmetic on `float`s that converts from and to `half` on the way.
impl Selector<'_> {
    fn can_mix(&self, arithmetic: &Arithmetic) -> bool {
        matches!(arithmetic.op, Op::FAdd | Op::FMul | Op::Fma) && self.target.has(VFmaMixF32)
    }

    /// Whether mixing precisions would spare `arithmetic` the conversion of an operand.
    pub(super) fn reads_halves(&self, arithmetic: &Arithmetic) -> bool {
        let is_converted = |operand: &Signed| matches!(self.foldable(operand.value), Some((Op::FPExt, _)));
        arithmetic.operands.iter().any(is_converted) && self.can_mix(arithmetic)
    }

    /// The arithmetic whose result `value` rounds to a `half`, if one instruction may do both.
    pub(super) fn rounded_to_half(&self, value: Value) -> Option<Arithmetic> {
        let (Op::FPTrunc, Type::F16, &[source]) =
            (self.func[value].op, self.func[value].ty, self.func.args(value))
        else {
            return None;
        };
        if self.foldable(source).is_none() || !self.func[source].flags.contains(Flags::CONTRACT) {
            return None;
        }
        self.arithmetic(source).filter(|arithmetic| self.can_mix(arithmetic))
    }

    /// Multiplying by one and adding minus zero are exact, so every such operation is a multiply-add.
    pub(super) fn mixed(&mut self, opcode: Opcode, arithmetic: &Arithmetic) -> Word {
        let mut sources = [Src::from(0), one(Type::F32).into(), Src::from(0).negated()];
        let places: &[usize] = if arithmetic.op == Op::FAdd { &[0, 2] } else { &[0, 1, 2] };
        let mut mods = Modifiers::default();
        for (&place, &operand) in places.iter().zip(&arithmetic.operands) {
            let is_half = self.func[operand.value].op == Op::FPExt;
            let value = if is_half { self.func.arg(operand.value, 0) } else { operand.value };
            sources[place] = self.signed_src(Signed { value, ..operand });
            mods.op_sel_hi |= u8::from(is_half) << place;
        }
        self.valu_with(opcode, &mut sources, mods)[0].low()
    }
}
