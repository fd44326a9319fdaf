//! Selects accesses through a buffer descriptor: four scalar words that give a base, a size and a format.

use wavelift_ir::{AtomicOp, BufferAccess, BufferOperation, Flags, Op, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Cache, Features, Generation, OperandType, Reg, is_inline};
use wavelift_mir::program::Note;
use wavelift_mir::{Bank, Order, Word};

use super::Selector;
use super::memory::Words;
use super::value::Val;

/// The load and the store of so many bytes.
fn plain_opcodes(bytes: u32) -> [Opcode; 2] {
    match bytes {
        1 => [BufferLoadU8, BufferStoreB8],
        2 => [BufferLoadU16, BufferStoreB16],
        4 => [BufferLoadB32, BufferStoreB32],
        8 => [BufferLoadB64, BufferStoreB64],
        12 => [BufferLoadB96, BufferStoreB96],
        _ => [BufferLoadB128, BufferStoreB128],
    }
}

/// The formatted load and store of one to four components.
const FORMATTED: [[Opcode; 2]; 4] = [
    [BufferLoadFormatX, BufferStoreFormatX],
    [BufferLoadFormatXy, BufferStoreFormatXy],
    [BufferLoadFormatXyz, BufferStoreFormatXyz],
    [BufferLoadFormatXyzw, BufferStoreFormatXyzw],
];

/// The opcodes of an atomic on one word and, if there is one, on two.
fn atomic_opcodes(op: AtomicOp) -> &'static [Opcode] {
    use AtomicOp::*;
    match op {
        Xchg => &[BufferAtomicSwapB32, BufferAtomicSwapB64],
        Add => &[BufferAtomicAddU32, BufferAtomicAddU64],
        Sub => &[BufferAtomicSubU32, BufferAtomicSubU64],
        SMin => &[BufferAtomicMinI32, BufferAtomicMinI64],
        UMin => &[BufferAtomicMinU32, BufferAtomicMinU64],
        SMax => &[BufferAtomicMaxI32, BufferAtomicMaxI64],
        UMax => &[BufferAtomicMaxU32, BufferAtomicMaxU64],
        And => &[BufferAtomicAndB32, BufferAtomicAndB64],
        Or => &[BufferAtomicOrB32, BufferAtomicOrB64],
        Xor => &[BufferAtomicXorB32, BufferAtomicXorB64],
        UIncWrap => &[BufferAtomicIncU32, BufferAtomicIncU64],
        UDecWrap => &[BufferAtomicDecU32, BufferAtomicDecU64],
        FAdd => &[BufferAtomicAddF32, BufferAtomicAddF64],
        FMin => &[BufferAtomicMinF32, BufferAtomicMinF64],
        FMax => &[BufferAtomicMaxF32, BufferAtomicMaxF64],
        USubCond => &[BufferAtomicCondSubU32],
        USubSat => &[BufferAtomicCsubU32],
        FAddHalves => &[BufferAtomicPkAddF16],
        FAddBfloats => &[BufferAtomicPkAddBf16],
        Nand | FSub | FMaximum | FMinimum | FMaximumNum | FMinimumNum => &[],
    }
}

fn opcode_of(access: BufferAccess) -> Option<Opcode> {
    let extra_words = access.bytes.div_ceil(4) as usize - 1;
    Some(match access.operation {
        BufferOperation::Load => plain_opcodes(access.bytes)[0],
        BufferOperation::Store(_) => plain_opcodes(access.bytes)[1],
        BufferOperation::LoadFormat => FORMATTED[extra_words][0],
        BufferOperation::StoreFormat(_) => FORMATTED[extra_words][1],
        BufferOperation::Atomic(op, _) => *atomic_opcodes(op).get(extra_words)?,
        BufferOperation::CompareSwap { .. } => [BufferAtomicCmpswapB32, BufferAtomicCmpswapB64][extra_words],
        BufferOperation::LoadToLds(_) => super::lds_transfers::opcodes(access.bytes)[1],
    })
}

impl Selector<'_> {
    /// Selects `value`, if the target has the instruction.
    pub(super) fn buffer_access(&mut self, value: Value, access: BufferAccess) -> Option<Val> {
        let opcode = opcode_of(access).filter(|&opcode| self.target.has(opcode))?;
        if !self.require_uniform(value) {
            return Some(Val::NONE);
        }
        let words = access.bytes.div_ceil(4) as usize;
        let cache = self.stated_cache_policy(opcode, access.policy);
        let result = match access.operation {
            BufferOperation::Load | BufferOperation::LoadFormat => {
                let result = self.fresh_tuple(Bank::Vector, words);
                self.emit_buffer_access(opcode, access, &result, &[]);
                Val::of_tuple(&result)
            }
            BufferOperation::Store(data) | BufferOperation::StoreFormat(data) => {
                let data = self.tuple_in(Bank::Vector, data);
                self.before_plain_store(cache);
                self.emit_buffer_access(opcode, access, &[], &data);
                Val::NONE
            }
            BufferOperation::Atomic(_, operand) => self.buffer_atomic(value, opcode, access, &[operand])?,
            BufferOperation::CompareSwap { new, expected } => {
                self.buffer_atomic(value, opcode, access, &[new, expected])?
            }
            BufferOperation::LoadToLds(transfer) => {
                self.buffer_load_to_lds(opcode, access, transfer);
                return Some(Val::NONE);
            }
        };
        self.describe_stated_access(value, access.policy, cache);
        Some(result)
    }

    /// Whether all lanes agree on those operands of the intrinsic `value` that go in scalar registers. Refuses it if not.
    pub(super) fn require_uniform(&mut self, value: Value) -> bool {
        let Op::Intrinsic(intrinsic) = self.func[value].op else { return true };
        let is_uniform =
            intrinsic.uniform_operands().all(|at| !self.uniformity.is_divergent(self.func.arg(value, at)));
        if !is_uniform {
            self.refuse("an access whose descriptor or scalar offset may differ between lanes".into());
        }
        is_uniform
    }

    /// Gives the last instruction its cache bits and its order, where the program states a `policy` for the `access`.
    pub(super) fn describe_stated_access(&mut self, access: Value, policy: u32, cache: Cache) {
        let is_volatile = policy & BufferAccess::VOLATILE != 0;
        let order = if is_volatile { Order::Fence } else { self.classes.order(self.func, access) };
        let inst = self.last();
        inst.mods.cache = cache;
        inst.order = order;
        inst.note = if is_volatile { Note::Volatile } else { Note::None };
    }

    /// The words of a descriptor or a sampler, in scalar registers.
    pub(super) fn descriptor(&mut self, descriptor: Value) -> Words {
        self.words_of(descriptor).into_iter().map(|word| self.in_scalar(word.into()).low()).collect()
    }

    /// The old value takes the place of the operands, so it is asked for only if something uses it.
    fn buffer_atomic(
        &mut self,
        value: Value,
        opcode: Opcode,
        access: BufferAccess,
        operands: &[Value],
    ) -> Option<Val> {
        let words: Words = operands.iter().flat_map(|&operand| self.words_of(operand)).collect();
        if self.uses[value].count == 0 {
            let data: Words = words.into_iter().map(|word| self.word_in(Bank::Vector, word)).collect();
            self.emit_buffer_access(opcode, access, &[], &data);
            return Some(Val::NONE);
        }
        let adds_floats = opcode.info().is(wavelift_isa::Flags::FLOAT_ADD);
        if adds_floats && !self.target.supports(Features::RETURNING_FLOAT_ATOMICS) {
            return None;
        }
        let data: Words = words.into_iter().map(|word| self.copy(Bank::Vector, word)).collect();
        let result = self.fresh_tuple(Bank::Vector, data.len());
        self.emit_buffer_access(opcode, access, &result, &[]);
        self.tie_last_to(&data);
        Some(Val::of_tuple(&result[..data.len() / operands.len()]))
    }

    fn emit_buffer_access(&mut self, opcode: Opcode, access: BufferAccess, result: &[Word], data: &[Word]) {
        let offset = self.split_buffer_offset(opcode, access.offset);
        self.emit_at_offset(opcode, access, offset, result, data);
    }

    /// Emits `access` with another offset: a part for a register, if any, and a part for the instruction.
    pub(super) fn emit_at_offset(
        &mut self,
        opcode: Opcode,
        access: BufferAccess,
        (variable, constant): (Option<Word>, i32),
        result: &[Word],
        data: &[Word],
    ) {
        let descriptor = self.descriptor(access.descriptor);
        let scalar_offset = self.scalar_buffer_offset(access.scalar_offset);
        let parts = access.index.map(|index| self.word(index)).into_iter().chain(variable);
        let address: Words = parts.map(|word| self.in_vector(word.into()).low()).collect();
        let inst = self.emit(opcode, &[result], &[&address, data, &descriptor, &scalar_offset]);
        inst.mods.idxen = access.index.is_some();
        inst.mods.offen = variable.is_some();
        inst.mods.offset = constant;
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
