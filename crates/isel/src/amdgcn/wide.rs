//! Selects arithmetic on 64-bit integers and pointers, most of which is expanded into operations on two words.

use wavelift_ir::{Op, Type, Value};
use wavelift_isa::Modifiers;
use wavelift_isa::Opcode::*;
use wavelift_mir::Word;

use super::Selector;
use super::value::{Val, srcs};
use crate::Extension;

const ZERO: Word = Word::Const(0);

/// A product of two 32-bit factors.
struct Product {
    factors: [Word; 2],
    extension: Extension,
}

impl Selector<'_> {
    pub(super) fn binary64(&mut self, op: Op, first: Value, second: Value) -> Val {
        let a = self.val(first);
        let b = self.val(second);
        match op {
            Op::Add => self.add64_of(first, second),
            Op::Sub => self.carry_chain(Op::Sub, a, b),
            Op::Mul => match self.product(first, second) {
                Some(product) => self.multiply_add(product, Val::constant(0, 2)),
                None => self.multiply64(a, b),
            },
            Op::Shl | Op::LShr | Op::AShr => match b.low() {
                // The usual index: its upper word is only the sign.
                Word::Const(bits @ 1..32)
                    if op == Op::Shl && self.fits_word(first) == Some(Extension::Sign) =>
                {
                    let low = self.int32(Op::Shl, a.low(), b.low());
                    Val::pair(low, self.int32(Op::AShr, a.low(), Word::Const(32 - bits)))
                }
                amount => self.shift64(op, a, amount),
            },
            _ => Val::from_fn(2, |index| self.int32(op, a[index], b[index])),
        }
    }

    /// A sum, which in the vector ALU can include the scaling of an index.
    fn add64_of(&mut self, first: Value, second: Value) -> Val {
        for (scaled, other) in [(second, first), (first, second)] {
            let addend = self.val(other);
            if !self.val(scaled).is_vector() {
                continue;
            }
            let Some((op, &[left, right])) = self.foldable(scaled) else { continue };
            let shift = if op == Op::Shl { self.func.as_const(right) } else { None };
            if let Some(shift @ ..=4) = shift
                && self.target.has(VLshlAddU64)
                && self.func[left].op != Op::SExt
            {
                return self.valu(VLshlAddU64, srcs![self.val(left), shift as u32, addend]);
            }
            let product = match shift {
                Some(shift @ ..31) => self.fits_word(left).map(|extension| Product {
                    factors: [self.word(left), Word::Const(1 << shift)],
                    extension,
                }),
                _ if op == Op::Mul => self.product(left, right),
                _ => None,
            };
            if let Some(product) = product {
                return self.multiply_add(product, addend);
            }
        }
        self.add64(self.val(first), self.val(second))
    }

    pub(super) fn add64(&mut self, first: Val, second: Val) -> Val {
        // The instruction wants whole pairs, and a lone constant word would cost a move.
        let is_whole = |val: Val| {
            val.as_const().is_some()
                || val.low().reg().zip(val.high().reg()).is_some_and(|(low, high)| low.bank == high.bank)
        };
        if self.target.has(VLshlAddU64)
            && (first.is_vector() || second.is_vector())
            && is_whole(first)
            && is_whole(second)
        {
            return self.valu(VLshlAddU64, srcs![first, 0, second]);
        }
        self.carry_chain(Op::Add, first, second)
    }

    /// A 64-bit sum or difference, as two 32-bit ones with a carry between them.
    pub(super) fn carry_chain(&mut self, op: Op, first: Val, second: Val) -> Val {
        if second.low() == ZERO || op == Op::Add && first.low() == ZERO {
            return Val::from_fn(2, |index| self.int32(op, first[index], second[index]));
        }
        if first.is_vector() || second.is_vector() {
            let opcodes = if op == Op::Add { [VAddCoU32, VAddCoCiU32] } else { [VSubCoU32, VSubCoCiU32] };
            let [low, carry] =
                self.valu_with(opcodes[0], &mut srcs![first.low(), second.low()], Modifiers::default());
            return Val::pair(low, self.valu(opcodes[1], srcs![first.high(), second.high(), carry]));
        }
        let opcodes = if op == Op::Add { [SAddU32, SAddcU32] } else { [SSubU32, SSubbU32] };
        Val::from_fn(2, |index| self.salu(opcodes[index], srcs![first[index], second[index]]).low())
    }

    /// How `value` extends its low word, if that is all that it holds.
    fn fits_word(&self, value: Value) -> Option<Extension> {
        let fact = self.fact(value);
        if fact.fits_unsigned(32) {
            Some(Extension::Zero)
        } else {
            fact.fits_signed(32).then_some(Extension::Sign)
        }
    }

    fn product(&self, first: Value, second: Value) -> Option<Product> {
        let facts = [self.fact(first), self.fact(second)];
        let extension = if facts.iter().all(|fact| fact.fits_unsigned(32)) {
            Extension::Zero
        } else if facts.iter().all(|fact| fact.fits_signed(32)) {
            Extension::Sign
        } else {
            return None;
        };
        Some(Product { factors: [self.word(first), self.word(second)], extension })
    }

    fn multiply_add(&mut self, product: Product, addend: Val) -> Val {
        let [first, second] = product.factors;
        let signed = product.extension == Extension::Sign;
        if first.is_vector() || second.is_vector() {
            return self.valu(if signed { VMadI64I32 } else { VMadU64U32 }, srcs![first, second, addend]);
        }
        let ops = [Op::Mul, if signed { Op::SMulHi } else { Op::UMulHi }];
        let product = Val::from_fn(2, |index| self.int32(ops[index], first, second));
        self.carry_chain(Op::Add, product, addend)
    }

    pub(super) fn multiply64(&mut self, first: Val, second: Val) -> Val {
        let product = self.multiply_add(
            Product { factors: [first.low(), second.low()], extension: Extension::Zero },
            Val::constant(0, 2),
        );
        let mut high = product.high();
        for (left, right) in [(first.low(), second.high()), (first.high(), second.low())] {
            let cross = self.int32(Op::Mul, left, right);
            high = self.int32(Op::Add, high, cross);
        }
        Val::pair(product.low(), high)
    }

    fn shift64(&mut self, op: Op, val: Val, amount: Word) -> Val {
        let low = val.low();
        let high = val.high();
        match amount {
            Word::Const(0) => val,
            Word::Const(bits @ 32..) => {
                let rest = Word::Const(bits & 31);
                match op {
                    Op::Shl => Val::pair(ZERO, self.int32(op, low, rest)),
                    Op::LShr => Val::pair(self.int32(op, high, rest), ZERO),
                    _ => Val::pair(self.int32(op, high, rest), self.sign_of(high)),
                }
            }
            // Where the 64-bit shift runs at the full rate, one beats two. A constant word would need a move.
            Word::Const(_)
                if op == Op::Shl && self.target.has(VLshlAddU64) && low.is_vector() && high.is_vector() =>
            {
                self.valu(VLshlrevB64, srcs![amount, val])
            }
            // Two words apart need no pair of registers, and often only one of them is used.
            Word::Const(bits) if val.is_vector() || high == ZERO => match op {
                Op::Shl if high == ZERO => {
                    Val::pair(self.int32(op, low, amount), self.int32(Op::LShr, low, Word::Const(32 - bits)))
                }
                Op::Shl => Val::pair(
                    self.int32(op, low, amount),
                    self.funnel_right(high, low, Word::Const(32 - bits)),
                ),
                _ if high == ZERO => Val::pair(self.int32(Op::LShr, low, amount), ZERO),
                _ => Val::pair(self.funnel_right(high, low, amount), self.int32(op, high, amount)),
            },
            _ => {
                let (scalar, vector) = match op {
                    Op::Shl => (SLshlB64, VLshlrevB64),
                    Op::LShr => (SLshrB64, VLshrrevB64),
                    _ => (SAshrI64, VAshrrevI64),
                };
                if val.is_vector() || amount.is_vector() {
                    self.valu(vector, srcs![amount, val])
                } else {
                    self.salu(scalar, srcs![val, amount])
                }
            }
        }
    }

    fn sign_of(&mut self, word: Word) -> Word {
        self.int32(Op::AShr, word, Word::Const(31))
    }

    /// `zext` and `sext`.
    pub(super) fn extend(&mut self, value: Value, source: Value) -> Val {
        let extension = Extension::of(self.func[value].op);
        let signed = extension == Extension::Sign;
        let from = self.func[source].ty;
        match from {
            Type::I1 => self.choose(source, Val::from(if signed { u32::MAX } else { 1 }), ZERO.into()),
            Type::I32 if signed && self.fact(source).fits_signed(1) => {
                Val::pair(self.word(source), self.word(source))
            }
            Type::I32 if signed => Val::pair(self.word(source), self.sign_of(self.word(source))),
            Type::I32 => Val::pair(self.word(source), ZERO),
            // A narrow load extends by itself.
            _ if self.func[source].op == Op::Load && self.load_extension(source) == extension => {
                self.val(source)
            }
            _ => self.extract_bits(self.word(source), 0, from.bits(), extension).into(),
        }
    }
}
