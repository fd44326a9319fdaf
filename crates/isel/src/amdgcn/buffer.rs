//! Selects loads and stores through a buffer descriptor: four scalar words that give a base, a size and a format.

use wavelift_ir::{BufferAccess, Flags, Op, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Generation, OperandType, Reg, is_inline};
use wavelift_mir::program::Note;
use wavelift_mir::{Bank, Order, Word};

use super::Selector;
use super::memory::Words;
use super::value::Val;

/// The load and the store of so many bytes.
fn opcodes(bytes: u32) -> [Opcode; 2] {
    match bytes {
        1 => [BufferLoadU8, BufferStoreB8],
        2 => [BufferLoadU16, BufferStoreB16],
        4 => [BufferLoadB32, BufferStoreB32],
        8 => [BufferLoadB64, BufferStoreB64],
        12 => [BufferLoadB96, BufferStoreB96],
        _ => [BufferLoadB128, BufferStoreB128],
    }
}

impl Selector<'_> {
    /// A load gives its first two words; the others are the registers that follow.
    pub(super) fn buffer_access(&mut self, value: Value, access: BufferAccess) -> Val {
        for (operand, name) in [(access.descriptor, "descriptor"), (access.scalar_offset, "scalar offset")] {
            if self.uniformity.is_divergent(operand) {
                self.refuse(format!("a buffer access whose {name} may differ between lanes"));
                return Val::NONE;
            }
        }
        let [load, store] = opcodes(access.bytes);
        let opcode = if access.data.is_some() { store } else { load };
        let descriptor: Words = self
            .words_of(access.descriptor)
            .into_iter()
            .map(|word| self.in_scalar(word.into()).low())
            .collect();
        let scalar_offset = self.scalar_buffer_offset(access.scalar_offset);
        let (variable, constant) = self.split_buffer_offset(opcode, access.offset);
        let parts = access.index.map(|index| self.word(index)).into_iter().chain(variable);
        let address: Words = parts.map(|word| self.in_vector(word.into()).low()).collect();
        let (result, data) = match access.data {
            Some(data) => (Words::new(), self.tuple_in(Bank::Vector, data)),
            None => (self.fresh_tuple(Bank::Vector, access.bytes.div_ceil(4) as usize), Words::new()),
        };

        let is_volatile = access.policy & BufferAccess::VOLATILE != 0;
        let order = if is_volatile { Order::Fence } else { self.classes.order(self.func, value) };
        let cache = self.buffer_cache_policy(access);
        if access.data.is_some() {
            self.before_plain_store(cache);
        }
        let inst = self.emit(opcode, &[&result], &[&address, &data, &descriptor, &scalar_offset]);
        inst.mods.idxen = access.index.is_some();
        inst.mods.offen = variable.is_some();
        inst.mods.offset = constant;
        inst.mods.cache = cache;
        inst.order = order;
        inst.note = if is_volatile { Note::Volatile } else { Note::None };
        if result.is_empty() { Val::NONE } else { Val::from_fn(result.len().min(2), |index| result[index]) }
    }

    /// The part of `offset` for a register and the part for the instruction. The hardware's sum need
    /// not wrap around as the IR's does, so only one that cannot is taken apart.
    fn split_buffer_offset(&self, opcode: Opcode, offset: Value) -> (Option<Word>, i32) {
        let fitting = |value| {
            let constant = i32::try_from(self.func.as_const(value)?).ok()?;
            self.target.offsets(opcode).contains(&constant).then_some(constant)
        };
        if let Some(constant) = fitting(offset) {
            return (None, constant);
        }
        if let (Op::Add, &[base, step]) = (self.func[offset].op, self.func.args(offset))
            && let Some(constant) = fitting(step)
            && (self.func[offset].flags.contains(Flags::NUW) || self.fact(base).is_non_negative())
        {
            return (Some(self.word(base)), constant);
        }
        (Some(self.word(offset)), 0)
    }

    /// gfx12 has room for a register only, where the others also take an inline constant.
    fn scalar_buffer_offset(&mut self, offset: Value) -> Val {
        let val = self.val(offset);
        let takes_constant = self.target.generation() < Generation::Gfx12;
        match val.as_const() {
            Some(bits) if takes_constant && is_inline(bits, OperandType::B32, self.target) => val,
            Some(0) => Word::Fixed(Reg::NULL).into(),
            _ => self.in_scalar(val),
        }
    }
}
