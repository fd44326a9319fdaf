//! A function: one dense array of instructions, and blocks that list them in order.
//!
//! An instruction that no block lists is dead, and simply stays in the array. So a pass edits a
//! block by building a new list, and a side table is a vector indexed by [`Value`]. Cranelift's
//! `DataFlowGraph` is the model. Unlike LLVM, there are no use lists; a pass that needs uses counts them.
//!
//! Parameters, constants and addresses of globals are *floating* values: no block lists them, and they are available
//! everywhere.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use crate::cfg::Graph;
use crate::collections::{Interner, KeyHash};
use crate::{Access, Attributes, Effect, Flags, GlobalId, Loc, Op, Param, Type};

/// Names an instruction, and the value that it gives.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "%v");

/// Names a basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

impl Block {
    /// Where a function starts. No edge leads to it.
    pub const ENTRY: Self = Self(0);
}

/// How many operands an [`Inst`] holds itself.
const INLINE_ARGS: usize = 3;
/// Stands for the number of operands of an [`Inst`] that does not.
const POOLED: u16 = u16::MAX;

/// An instruction: 32 bytes, whatever it is. [`Function::args`] gives its operands.
#[derive(Clone, Copy, Debug)]
pub struct Inst {
    /// What it does.
    pub op: Op,
    /// What it promises or allows.
    pub flags: Flags,
    /// The type of its result.
    pub ty: Type,
    /// A number whose meaning [`Op`] gives.
    pub imm: u32,
    /// Where it came from.
    pub loc: Loc,
    /// How many operands it has, or [`POOLED`] if there are more than fit.
    inline_count: u16,
    /// The operands if they fit. Otherwise the first says where they start in the function's pool, and the second how
    /// many they are.
    inline: [Value; INLINE_ARGS],
}

const _: () = assert!(size_of::<Inst>() == 32);

impl Inst {
    /// An instruction without flags, location or operands.
    #[inline]
    pub fn new(op: Op, ty: Type) -> Self {
        let inline = [Value::reserved_value(); INLINE_ARGS];
        Self { op, flags: Flags::empty(), ty, imm: 0, loc: Loc::NONE, inline_count: 0, inline }
    }

    /// The same, with these flags.
    pub fn with_flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// The same, with this immediate.
    pub fn with_imm(self, imm: u32) -> Self {
        Self { imm, ..self }
    }

    /// The same, from this place in the source.
    pub fn at(self, loc: Loc) -> Self {
        Self { loc, ..self }
    }

    /// Whether the two do the same, as far as can be told without the function's pool of operands.
    #[doc(hidden)]
    pub fn is_trivially_equal(&self, other: &Self) -> bool {
        // `&` in place of `&&` saves branches.
        self.inline == other.inline
            && (self.inline_count == other.inline_count) & (self.ty == other.ty) & (self.imm == other.imm)
            && (self.flags == other.flags) & (self.inline_count != POOLED)
            && self.op == other.op
    }

    /// Where its operands are in the pool, if they are there.
    #[inline]
    fn pooled_args(&self) -> std::ops::Range<usize> {
        let start = self.inline[0].0 as usize;
        start..start + self.inline[1].0 as usize
    }

    /// The details of a memory instruction.
    #[inline]
    pub fn access(&self) -> Access {
        Access::from_imm(self.imm)
    }

    /// How freely it may be moved, merged or dropped.
    #[inline(always)]
    pub fn effect(&self) -> Effect {
        if self.op == Op::Load && (self.flags.contains(Flags::VOLATILE) || self.access().is_atomic()) {
            return Effect::Writes;
        }
        self.op.effect()
    }
}

/// A basic block.
#[derive(Clone, Debug, Default)]
pub struct BlockData {
    /// Its phis, then its other instructions, then its terminator.
    pub insts: Vec<Value>,
    /// The terminator's targets. One block may appear twice.
    pub succs: SmallVec<[Block; 4]>,
    /// The blocks that lead here, each once. A phi's operands follow this order.
    pub preds: SmallVec<[Block; 4]>,
}

/// A function. One that is only declared has no blocks; one that no kernel reaches has only its name.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its name.
    pub name: String,
    /// Its parameters. Value number `n` is parameter number `n`.
    pub params: Vec<Param>,
    /// The type of its result.
    pub result: Type,
    /// What changes its code.
    pub attributes: Attributes,
    /// Where it is defined.
    pub loc: Loc,
    /// Its blocks. Some may be unreachable.
    pub blocks: PrimaryMap<Block, BlockData>,
    insts: PrimaryMap<Value, Inst>,
    /// The operands of the instructions that have more than [`INLINE_ARGS`].
    arg_pool: Vec<Value>,
    /// The bits of each `Op::Const`, by its immediate.
    constant_bits: Vec<u128>,
    /// Scalar constants, undefined values and addresses of globals, so that equal ones are one value.
    interned: Interner<Value>,
}

impl Default for Function {
    /// A declaration without a name, to leave in the place of a function that is taken away.
    fn default() -> Self {
        Self::new(String::new(), Vec::new(), Type::VOID)
    }
}

impl Function {
    /// A function without blocks.
    pub fn new(name: String, params: Vec<Param>, result: Type) -> Self {
        let numbered = params.iter().zip(0..);
        let insts = numbered.map(|(param, number)| Inst::new(Op::Param, param.ty).with_imm(number)).collect();
        Self {
            name,
            params,
            result,
            attributes: Attributes::default(),
            loc: Loc::NONE,
            blocks: PrimaryMap::new(),
            insts,
            arg_pool: Vec::new(),
            constant_bits: Vec::new(),
            interned: Interner::default(),
        }
    }

    /// The length of a side table indexed by [`Value`].
    pub fn value_count(&self) -> usize {
        self.insts.len()
    }

    /// Makes room for `additional` more values.
    pub fn reserve(&mut self, additional: usize) {
        self.insts.reserve(additional);
    }

    /// Makes an instruction that no block lists yet.
    #[inline]
    pub fn create(&mut self, inst: Inst, args: &[Value]) -> Value {
        let value = self.insts.push(Inst { inline_count: 0, ..inst });
        self.set_args(value, args);
        value
    }

    /// Makes an instruction at the end of `block`.
    pub fn append(&mut self, block: Block, inst: Inst, args: &[Value]) -> Value {
        let value = self.create(inst, args);
        self.blocks[block].insts.push(value);
        value
    }

    /// The operands of `value`.
    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        let inst = &self.insts[value];
        let count = usize::from(inst.inline_count);
        if count <= INLINE_ARGS { &inst.inline[..count] } else { &self.arg_pool[inst.pooled_args()] }
    }

    /// The operands of `value`, to change in place.
    #[inline]
    pub fn args_mut(&mut self, value: Value) -> &mut [Value] {
        let inst = &mut self.insts[value];
        let count = usize::from(inst.inline_count);
        if count <= INLINE_ARGS { &mut inst.inline[..count] } else { &mut self.arg_pool[inst.pooled_args()] }
    }

    /// Operand number `index` of `value`.
    #[inline]
    pub fn arg(&self, value: Value, index: usize) -> Value {
        self.args(value)[index]
    }

    /// Gives `value` new operands, as many as needed.
    #[inline]
    pub fn set_args(&mut self, value: Value, args: &[Value]) {
        let inst = &mut self.insts[value];
        if args.len() <= INLINE_ARGS {
            inst.inline = std::array::from_fn(|i| args.get(i).copied().unwrap_or(Value::reserved_value()));
            inst.inline_count = args.len() as u16;
            return;
        }
        if inst.inline_count == POOLED && args.len() <= inst.pooled_args().len() {
            self.arg_pool[inst.pooled_args()][..args.len()].copy_from_slice(args);
        } else {
            inst.inline[0] = Value(self.arg_pool.len() as u32);
            self.arg_pool.extend_from_slice(args);
        }
        inst.inline[1] = Value(args.len() as u32);
        inst.inline_count = POOLED;
    }

    /// The constant of type `ty` with these bits, cut to the type's width.
    pub fn constant(&mut self, ty: Type, bits: u128) -> Value {
        let mask = u128::MAX.checked_shr(128 - ty.element_bits()).unwrap_or(0);
        let bits = bits & mask;
        let hash = KeyHash::of((ty, bits));
        let insts = &self.insts;
        let pool = &self.constant_bits;
        let same =
            |v: Value| insts[v].op == Op::Const && insts[v].ty == ty && pool[insts[v].imm as usize] == bits;
        if let Some(&mut value) = self.interned.find(hash, same) {
            return value;
        }
        let value = self.insts.push(Inst::new(Op::Const, ty).with_imm(self.constant_bits.len() as u32));
        self.constant_bits.push(bits);
        self.interned.insert(hash, value);
        value
    }

    /// The integer constant `number` of type `ty`.
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        self.constant(ty, i128::from(number) as u128)
    }

    /// An undefined value of type `ty`.
    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(Op::Undef, ty, 0)
    }

    /// The address of `global`, as a pointer of type `ty`.
    pub fn global_addr(&mut self, ty: Type, global: GlobalId) -> Value {
        self.intern(Op::GlobalAddr, ty, global.as_u32())
    }

    /// The one floating value with this operation, type and immediate.
    fn intern(&mut self, op: Op, ty: Type, imm: u32) -> Value {
        let hash = KeyHash::of((op, ty, imm));
        let insts = &self.insts;
        let same = |v: Value| insts[v].op == op && insts[v].ty == ty && insts[v].imm == imm;
        if let Some(&mut value) = self.interned.find(hash, same) {
            return value;
        }
        let value = self.insts.push(Inst::new(op, ty).with_imm(imm));
        self.interned.insert(hash, value);
        value
    }

    /// The bits of `value`, zero-extended, if it is an `Op::Const`.
    #[inline]
    pub fn as_const(&self, value: Value) -> Option<u128> {
        let inst = &self.insts[value];
        if inst.op == Op::Const { Some(self.constant_bits[inst.imm as usize]) } else { None }
    }

    /// `value` as a signed number, if it is an `Op::Const` that fits 64 bits.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        let unused = 128 - self.insts[value].ty.element_bits().max(1);
        let sign_extended = (self.as_const(value)? << unused) as i128 >> unused;
        i64::try_from(sign_extended).ok()
    }

    /// Makes an empty block.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// Gives `from` one more successor. If `to` gains a predecessor, its phis need one more operand.
    pub fn add_edge(&mut self, from: Block, to: Block) {
        if !self.blocks[to].preds.contains(&from) {
            self.blocks[to].preds.push(from);
        }
        self.blocks[from].succs.push(to);
    }

    /// The phis of `block`.
    pub fn phis(&self, block: Block) -> &[Value] {
        let insts = &self.blocks[block].insts;
        let count = insts.iter().take_while(|&&value| self.insts[value].op == Op::Phi).count();
        &insts[..count]
    }

    /// The last instruction of a finished block.
    #[inline]
    pub fn terminator(&self, block: Block) -> Value {
        *self.blocks[block].insts.last().expect("a finished block has a terminator")
    }

    /// The block that lists each value; none for floating and dead ones.
    pub fn value_blocks(&self) -> SecondaryMap<Value, PackedOption<Block>> {
        let mut block_of = SecondaryMap::new();
        block_of.resize(self.value_count());
        for (block, data) in self.blocks.iter() {
            for &value in &data.insts {
                block_of[value] = block.into();
            }
        }
        block_of
    }
}

impl Index<Value> for Function {
    type Output = Inst;

    #[inline]
    fn index(&self, value: Value) -> &Inst {
        &self.insts[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut Inst {
        &mut self.insts[value]
    }
}

impl Graph for Function {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn succs(&self, block: Block) -> &[Block] {
        &self.blocks[block].succs
    }

    fn preds(&self, block: Block) -> &[Block] {
        &self.blocks[block].preds
    }
}
