//! Selects packed math: arithmetic on `<2 x half>` and `<2 x i16>`, which fill a word, and on `<2 x float>`.

use smallvec::SmallVec;
use wavelift_ir::{Op, Type, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Modifiers, Target};
use wavelift_mir::Word;
use wavelift_opt::VectorSupport;

use super::Selector;
use super::float::{Arithmetic, Signed};
use super::value::{Src, Val};

/// A source of packed math: what its low half reads, and what its high half does. Both are parts of one operand.
pub type Pair = [Src; 2];

/// What `target` does to vectors in one instruction.
pub fn vector_support(target: Target) -> VectorSupport {
    VectorSupport {
        packed_halves: target.has(VPkAddF16),
        packed_floats: target.has(VPkAddF32),
        rounds_to_bfloat: target.has(VCvtPkBf16F32),
        relative_addressing: true,
    }
}

pub fn half_opcode(op: Op) -> Opcode {
    match op {
        Op::FAdd => VPkAddF16,
        Op::FMul => VPkMulF16,
        Op::MinNum => VPkMinF16,
        Op::MaxNum => VPkMaxF16,
        _ => VPkFmaF16,
    }
}

/// The packed and the plain instruction.
fn float_opcodes(op: Op) -> [Opcode; 2] {
    match op {
        Op::FAdd => [VPkAddF32, VAddF32],
        Op::FMul => [VPkMulF32, VMulF32],
        _ => [VPkFmaF32, VFmaF32],
    }
}

fn integer_opcode(op: Op) -> Opcode {
    match op {
        Op::Add | Op::UAddSat => VPkAddU16,
        Op::Sub | Op::USubSat => VPkSubU16,
        Op::SAddSat => VPkAddI16,
        Op::SSubSat => VPkSubI16,
        Op::Mul => VPkMulLoU16,
        Op::Shl => VPkLshlrevB16,
        Op::LShr => VPkLshrrevB16,
        Op::AShr => VPkAshrrevI16,
        Op::SMin => VPkMinI16,
        Op::SMax => VPkMaxI16,
        Op::UMin => VPkMinU16,
        _ => VPkMaxU16,
    }
}

/// Both halves of `word`, in their order.
pub fn halves_of(word: Word) -> Pair {
    [word.into(), Src { high: true, ..word.into() }]
}

impl Selector<'_> {
    /// Selects `value`, which is arithmetic on vectors of two elements.
    pub(super) fn packed(&mut self, value: Value, args: &[Value]) -> Val {
        match (self.arithmetic(value), self.func[value].ty.element()) {
            (None, Type::I16) => self.packed_integers(self.func[value].op, args).into(),
            (None, Type::F16) => self.int32(Op::Xor, self.word(args[0]), Word::Const(0x8000_8000)).into(),
            (None, _) => {
                let words = self.words_of(args[0]);
                Val::from_fn(2, |index| self.int32(Op::Xor, words[index], Word::Const(1 << 31)))
            }
            (Some(arithmetic), Type::F16) => {
                let pairs: SmallVec<[Pair; 3]> =
                    arithmetic.operands.iter().map(|&operand| self.pair(operand)).collect();
                self.on_pairs(half_opcode(arithmetic.op), &pairs, Modifiers::default()).low().into()
            }
            (Some(arithmetic), _) => self.packed_floats(&arithmetic),
        }
    }

    /// A packed instruction, with `op_sel` and the negations that its sources ask for.
    pub(super) fn on_pairs(&mut self, opcode: Opcode, pairs: &[Pair], mut mods: Modifiers) -> Val {
        let mut sources = SmallVec::<[Src; 3]>::new();
        for (index, [low, high]) in pairs.iter().enumerate() {
            mods.op_sel |= u8::from(low.high) << index;
            mods.op_sel_hi |= u8::from(high.high) << index;
            mods.neg_hi |= u8::from(high.neg) << index;
            sources.push(Src { neg: low.neg, ..low.val.into() });
        }
        self.valu_with(opcode, &mut sources, mods)[0]
    }

    fn without_negations(&self, mut operand: Signed) -> Signed {
        while self.func[operand.value].op == Op::FNeg {
            operand = Signed { value: self.func.arg(operand.value, 0), negated: !operand.negated };
        }
        operand
    }

    /// Two 16-bit elements as a source. If they are halves of one word, any order of them is free.
    fn pair(&self, operand: Signed) -> Pair {
        let Signed { value, negated } = self.without_negations(operand);
        let mut halves = halves_of(self.word(value));
        if let (Op::Bitcast, &[word]) = (self.func[value].op, self.func.args(value))
            && let (Op::Pack16, &[low, high]) = (self.func[word].op, self.func.args(word))
            && self.half(low).val == self.half(high).val
        {
            halves = [self.half(low), self.half(high)];
        }
        halves.map(|half| Src { neg: negated, ..half })
    }

    fn packed_integers(&mut self, op: Op, args: &[Value]) -> Word {
        let pair = |value| self.pair(Signed { value, negated: false });
        let first = pair(args[0]);
        let (opcode, pairs) = match (op, args.get(1).map(|&second| pair(second))) {
            (Op::Shl | Op::LShr | Op::AShr, Some(count)) => (integer_opcode(op), [count, first]),
            (_, Some(second)) => (integer_opcode(op), [first, second]),
            // The magnitude is the greater of a number and its negation.
            (_, None) => {
                let negation =
                    self.on_pairs(VPkSubU16, &[halves_of(Word::Const(0)), first], Modifiers::default());
                (VPkMaxI16, [first, halves_of(negation.low())])
            }
        };
        let clamp = matches!(op, Op::UAddSat | Op::USubSat | Op::SAddSat | Op::SSubSat);
        self.on_pairs(opcode, &pairs, Modifiers { clamp, ..Modifiers::default() }).low()
    }

    /// One instruction if every source lies in a pair of registers anyway, and else two.
    fn packed_floats(&mut self, arithmetic: &Arithmetic) -> Val {
        let mut operands = SmallVec::<[Src; 3]>::new();
        for &operand in &arithmetic.operands {
            let Signed { value, negated } = self.without_negations(operand);
            operands.push(Src { neg: negated, ..Val::of_tuple(&self.words_of(value)).into() });
        }
        let [packed, plain] = float_opcodes(arithmetic.op);
        // Plain arithmetic runs in the shadow of a matrix instruction, and packed arithmetic does not.
        if !self.uses.has_matrix_product(self.block) && operands.iter().all(|src| is_free_pair(src.val)) {
            let pairs: SmallVec<[Pair; 3]> =
                operands.iter().map(|&src| [src, Src { high: true, ..src }]).collect();
            return self.on_pairs(packed, &pairs, Modifiers::default());
        }
        Val::from_fn(2, |index| {
            let mut sources: SmallVec<[Src; 3]> =
                operands.iter().map(|&src| Src { val: src.val[index].into(), ..src }).collect();
            match sources[..] {
                [a, b] if plain == VAddF32 => self.add_floats(Type::F32, a, b).low(),
                _ => self.valu_with(plain, &mut sources, Modifiers::default())[0].low(),
            }
        })
    }
}

/// Whether two words need no vector instruction to become a tuple. Those that were made together are likely neighbours.
fn is_free_pair(val: Val) -> bool {
    match (val.low().reg(), val.high().reg()) {
        (Some(low), Some(high)) if val.is_vector() => {
            low.bank == high.bank && low.id.as_u32() + 1 == high.id.as_u32()
        }
        _ => !val.is_vector(),
    }
}
