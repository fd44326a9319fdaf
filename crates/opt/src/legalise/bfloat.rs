//! Legalises `bfloat`, which is moved as 16 bits and computed as `float`. LLVM calls this *soft promotion*.
//!
//! `float` has more than twice its precision, so a sum, product, quotient or root that is rounded
//! to `float` first still comes out right (Figueroa, *When is Double Rounding Innocuous?*). Wider
//! results are *rounded to odd* on the way: cut towards zero, with the last bit set if they are inexact.

use wavelift_ir::{Flags, Intrinsic, Op, Type};

use super::scalars::{Extension, Scalars};
use crate::expand::Signedness;
use crate::expand::convert::{float_rounded_to_odd, int_to_double_with_sticky};
use crate::rewrite::{Outcome, Term, Terms};

const SIGN: u32 = 0x8000;
const QUIET: u32 = 1 << 22;

impl Scalars {
    /// Rewrites an instruction with a `bfloat` operand or result. `None` means that it is not supported.
    pub(super) fn bfloat(&mut self, term: Term) -> Option<Outcome> {
        use Op::*;
        let emitter = term.emitter;
        let mut inst = term.inst();
        let bits = |index| self.promoted(term.arg(index), Extension::Any);
        let float = |index| (bits(index) << 16).bitcast(Type::F32);
        let result = match inst.op {
            Load => emitter.load_part(inst, term.arg(0), 0, Type::I16).resize(Type::I32),
            Store => {
                emitter.store_part(inst, term.arg(0), 0, bits(1).resize(Type::I16));
                return Some(Outcome::Drop);
            }
            Bitcast if term.ty == Type::F16 => return Some(bits(0).dword_to(term.ty).into()),
            Bitcast if term.arg(0).ty == Type::F16 => term.arg(0).to_dword(),
            Bitcast => bits(0),
            Select => term.arg(0).select(bits(1), bits(2)),
            FNeg => bits(0) ^ SIGN,
            FAbs => bits(0) & !SIGN,
            CopySign => (bits(0) & !SIGN) | (bits(1) & SIGN),
            FPExt => return Some(float(0).convert(term.ty).into()),
            FPTrunc => self.round(term.arg(0)),
            UIToFP | SIToFP if term.arg(0).width() <= 24 => self.round(term.arg(0).cast(inst.op, Type::F32)),
            UIToFP | SIToFP => self.round(int_to_double_with_sticky(term.arg(0), Signedness::of(inst.op))),
            FMulAdd => return Some((term.arg(0) * term.arg(1) + term.arg(2)).into()),
            Fma => self.round(fma_rounded_to_odd([0, 1, 2].map(|index| float(index).convert(Type::F64)))),
            // An intrinsic takes and gives the bits.
            Intrinsic(_) => {
                let operand = |(index, arg): (usize, Term<'_>)| {
                    if arg.ty == Type::BF16 { bits(index) } else { term.arg(index) }
                };
                let args: Terms = term.args().into_iter().enumerate().map(operand).collect();
                if term.ty != Type::BF16 {
                    return Some(emitter.emit(inst, &args).into());
                }
                inst.ty = Type::I32;
                emitter.emit(inst, &args)
            }
            _ => {
                let operand = |(index, arg): (usize, Term<'_>)| {
                    if arg.ty == Type::BF16 { float(index) } else { term.arg(index) }
                };
                let args: Terms = term.args().into_iter().enumerate().map(operand).collect();
                if term.ty != Type::BF16 {
                    return Some(emitter.emit(inst, &args).into());
                }
                inst.ty = Type::F32;
                self.round(emitter.emit(inst.with_flags(inst.flags - Flags::CONTRACT), &args))
            }
        };
        Some(self.define(term, result))
    }

    /// The bits of the nearest `bfloat`. Adding just under half a unit, plus the last bit kept, sends ties to even.
    fn round<'e>(&self, number: Term<'e>) -> Term<'e> {
        let number = if number.ty == Type::F64 { float_rounded_to_odd(number) } else { number };
        if self.vector_support.rounds_to_bfloat && number.op() != Op::Const {
            return number.emitter.intrinsic(Intrinsic::CvtPkBf16, Type::I32, &[number, number.like(0.0)]);
        }
        let bits = number.to_dword();
        let rounded = number.unordered(number).select(bits | QUIET, bits + ((bits >> 16) & 1) + 0x7fff);
        rounded >> 16
    }
}

/// `a * b + addend` in `double`, rounded to odd. The product is exact, and Knuth's two-sum finds the error of the
/// sum. If there is one, an even sum moves one step towards it.
fn fma_rounded_to_odd([a, b, addend]: [Term; 3]) -> Term {
    let product = a * b;
    let sum = product + addend;
    let added = sum - product;
    let lost = (product - (sum - added)) + (addend - added);
    let bits = sum.to_int();
    let inexact = lost.differs(0.0);
    let too_large = (bits ^ lost.to_int()) >> 63;
    inexact.select((bits - too_large) | 1, bits).bitcast(Type::F64)
}
