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
use crate::{Access, Attributes, Contents, Effect, Flags, GlobalId, Loc, Op, Param, Type};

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

/// The `i32` and `i64` constants below this are found without hashing.
const SMALL_INTEGERS: usize = 128;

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

    /// Gives it new operands. If they are too many, they go into `pool`.
    #[inline]
    fn set_args(&mut self, args: &[Value], pool: &mut Vec<Value>) {
        let none = Value::reserved_value();
        self.inline = match *args {
            [] => [none; INLINE_ARGS],
            [a] => [a, none, none],
            [a, b] => [a, b, none],
            [a, b, c] => [a, b, c],
            _ => return self.set_pooled_args(args, pool),
        };
        self.inline_count = args.len() as u16;
    }

    fn set_pooled_args(&mut self, args: &[Value], pool: &mut Vec<Value>) {
        if self.inline_count == POOLED && args.len() <= self.pooled_args().len() {
            pool[self.pooled_args()][..args.len()].copy_from_slice(args);
        } else {
            self.inline[0] = Value(pool.len() as u32);
            pool.extend_from_slice(args);
        }
        self.inline[1] = Value(args.len() as u32);
        self.inline_count = POOLED;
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
    /// A cache before `interned`: the small `i32` constants, and then the small `i64` ones.
    small_integers: Vec<PackedOption<Value>>,
    contents: Contents,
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
        let insts: PrimaryMap<Value, Inst> =
            numbered.map(|(param, number)| Inst::new(Op::Param, param.ty).with_imm(number)).collect();
        let contents = insts.values().map(Contents::of).collect();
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
            small_integers: Vec::new(),
            contents,
        }
    }

    /// Whether it may have any of these. If not, it certainly has none.
    pub fn may_contain(&self, any_of: Contents) -> bool {
        self.contents.intersects(any_of)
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
        self.contents |= Contents::of(&inst);
        let mut inst = Inst { inline_count: 0, ..inst };
        inst.set_args(args, &mut self.arg_pool);
        self.insts.push(inst)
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
        self.insts[value].set_args(args, &mut self.arg_pool);
    }

    /// The constant of type `ty` with these bits, cut to the type's width.
    #[inline]
    pub fn constant(&mut self, ty: Type, bits: u128) -> Value {
        let cached = small_integer_index(ty, bits).and_then(|index| self.small_integers.get(index)?.expand());
        cached.unwrap_or_else(|| self.intern_constant(ty, bits))
    }

    fn intern_constant(&mut self, ty: Type, bits: u128) -> Value {
        let mask = u128::MAX.checked_shr(128 - ty.element_bits()).unwrap_or(0);
        let bits = bits & mask;
        let hash = KeyHash::of((ty, bits));
        let insts = &self.insts;
        let pool = &self.constant_bits;
        let same =
            |v: Value| insts[v].op == Op::Const && insts[v].ty == ty && pool[insts[v].imm as usize] == bits;
        if let Some(value) = self.interned.find_unique(hash, same) {
            return value;
        }
        let value = self.create(Inst::new(Op::Const, ty).with_imm(self.constant_bits.len() as u32), &[]);
        self.constant_bits.push(bits);
        self.interned.insert(hash, value);
        if let Some(index) = small_integer_index(ty, bits) {
            self.small_integers.resize(2 * SMALL_INTEGERS, None.into());
            self.small_integers[index] = value.into();
        }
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
        if let Some(value) = self.interned.find_unique(hash, same) {
            return value;
        }
        let value = self.create(Inst::new(op, ty).with_imm(imm), &[]);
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
        let bits = self.as_const(value)?;
        match self.insts[value].ty.element_bits().max(1) {
            width @ ..=64 => Some((bits as i64) << (64 - width) >> (64 - width)),
            width => i64::try_from((bits as i128) << (128 - width) >> (128 - width)).ok(),
        }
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

/// Where a constant belongs in [`Function::small_integers`], if it does.
#[inline]
fn small_integer_index(ty: Type, bits: u128) -> Option<usize> {
    match ty {
        _ if bits >= SMALL_INTEGERS as u128 => None,
        Type::I32 => Some(bits as usize),
        Type::I64 => Some(SMALL_INTEGERS + bits as usize),
        _ => None,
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
