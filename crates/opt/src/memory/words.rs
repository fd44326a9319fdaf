//! Builds the code around a merged access: extracts the original values from its 32-bit words, or packs them in.

use wavelift_ir::{Function, Inst, Loc, Op, Type, Value};

use crate::edit::Values;

/// Whether a value of this type can be cut out of words, and put into them.
pub(super) fn fits_words(ty: Type) -> bool {
    ty.element() == Type::I32
        || matches!(ty, Type::I8 | Type::I16 | Type::F16 | Type::F32 | Type::I64 | Type::F64)
}

/// The type of `count` words.
pub(super) fn words_type(count: u32) -> Type {
    if count == 1 { Type::I32 } else { Type::I32.vector(count) }
}

/// Creates instructions, and collects them in order.
pub(super) struct Sequence<'a> {
    pub func: &'a mut Function,
    pub loc: Loc,
    pub list: &'a mut Vec<Value>,
}

impl Sequence<'_> {
    pub fn push(&mut self, inst: Inst, args: &[Value]) -> Value {
        let value = self.func.create(inst.at(self.loc), args);
        self.list.push(value);
        value
    }

    fn op(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.push(Inst::new(op, ty), args)
    }

    fn with_number(&mut self, op: Op, ty: Type, value: Value, number: u32) -> Value {
        let number = self.func.int(ty, number.into());
        self.op(op, ty, &[value, number])
    }

    fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        if self.func[value].ty == ty { value } else { self.op(Op::Bitcast, ty, &[value]) }
    }

    fn word(&mut self, words: Value, index: u32) -> Value {
        if self.func[words].ty.is_vector() {
            self.with_number(Op::ExtractElement, Type::I32, words, index)
        } else {
            words
        }
    }

    /// The value of type `ty` that starts `offset` bytes into `words`.
    pub fn extract(&mut self, words: Value, offset: u32, ty: Type) -> Value {
        let parts: Values =
            (0..ty.bytes().div_ceil(4)).map(|index| self.word(words, offset / 4 + index)).collect();
        let bits = match ty.bytes() {
            _ if ty.is_vector() => return self.op(Op::BuildVector, ty, &parts),
            8 => self.op(Op::Pack32, Type::I64, &parts),
            4 => parts[0],
            _ => {
                let lowered = self.with_number(Op::LShr, Type::I32, parts[0], offset % 4 * 8);
                self.op(Op::Trunc, Type::int(ty.bits()), &[lowered])
            }
        };
        self.bitcast(bits, ty)
    }

    /// The words that `values` fill when they lie end to end.
    pub fn pack(&mut self, values: &[Value]) -> Value {
        let mut words = Values::new();
        // A byte and a half word that still wait for their upper neighbours.
        let mut byte = None;
        let mut half = None;
        for &value in values {
            let ty = self.func[value].ty;
            if ty.is_vector() {
                words.extend((0..ty.lanes()).map(|index| self.word(value, index)));
                continue;
            }
            let mut bits = self.bitcast(value, Type::int(ty.bits()));
            if ty.bytes() == 8 {
                let high = self.with_number(Op::LShr, Type::I64, bits, 32);
                words.extend([bits, high].map(|part| self.op(Op::Trunc, Type::I32, &[part])));
                continue;
            }
            if ty.bytes() < 4 {
                bits = self.op(Op::ZExt, Type::I32, &[bits]);
            }
            // Two bytes make a half, and two halves a word.
            if ty.bytes() == 1 {
                let Some(low) = pair_up(&mut byte, bits) else { continue };
                let high = self.with_number(Op::Shl, Type::I32, bits, 8);
                bits = self.op(Op::Or, Type::I32, &[low, high]);
            }
            if ty.bytes() <= 2 {
                let Some(low) = pair_up(&mut half, bits) else { continue };
                bits = self.op(Op::Pack16, Type::I32, &[low, bits]);
            }
            words.push(bits);
        }
        if let [word] = words[..] {
            word
        } else {
            self.op(Op::BuildVector, words_type(words.len() as u32), &words)
        }
    }
}

/// Gives the value that was waiting for a partner, or lets `value` wait.
fn pair_up(waiting: &mut Option<Value>, value: Value) -> Option<Value> {
    let partner = waiting.take();
    if partner.is_none() {
        *waiting = Some(value);
    }
    partner
}
