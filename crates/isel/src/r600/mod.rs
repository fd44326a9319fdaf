//! Instruction selection for R600.
//!
//! Needs legal IR with a reducible graph, in which [`is_native`] operations may remain. Gives SSA machine
//! IR on the same blocks. Every value becomes 32-bit words, and every word is held by each lane, so there
//! is no uniformity to think about.

mod address;
mod builder;
mod dead_code;
mod float;
mod fold;
mod frame;
mod integer;
mod launch;
mod memory;
mod structurize;

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};
use wavelift_ir::cfg::{Cfg, EdgeIndices};
use wavelift_ir::{Block, Error, Function, Intrinsic, Module, Op, Type, Value};
use wavelift_isa::r600::{AluOp, Chip};
use wavelift_mir::VReg;
use wavelift_mir::r600::{self as mir, Effect, Frame, Inst, Location, Phi, Src};
use wavelift_opt::facts::{Fact, Facts};

use address::Origin;
use builder::{Builder, KnownBits};
pub use launch::{number_variables, variables};
pub use structurize::structurize;

/// What selection saves first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Any earlier result may be used again.
    FewInstructions,
    /// Only recent results are, which keeps live ranges short.
    FewRegisters,
}

/// How many of the latest registers may be used again under [`Goal::FewRegisters`].
const REUSE_WINDOW: u32 = 24;

/// The words of a value, lowest first.
type Words = SmallVec<[Src; 4]>;

/// Whether selection has a better way to do `op` than its general expansion.
pub fn is_native(op: Op) -> bool {
    matches!(op, Op::FDiv | Op::Sqrt | Op::FMulAdd)
}

/// Selects the instructions of `func`, whose shape is `cfg`.
///
/// # Errors
/// At the first thing that `chip` cannot do.
pub fn select(
    module: &Module,
    func: &Function,
    cfg: &Cfg,
    facts: &Facts,
    chip: &Chip,
    goal: Goal,
) -> Result<mir::Function, Error> {
    let mut is_used = SecondaryMap::new();
    let mut size = 0;
    is_used.resize(func.value_count());
    for &value in cfg.order.iter().flat_map(|&block| &func.blocks[block].insts) {
        for &arg in func.args(value) {
            is_used[arg] = true;
        }
        size += 1;
    }
    let used: Vec<_> = is_used.iter().filter(|&(_, &is_used)| is_used).map(|(value, _)| value).collect();
    let leaves = |op| used.iter().copied().filter(move |&value| func[value].op == op);
    let mut selector = Selector {
        module,
        func,
        chip,
        edges: EdgeIndices::new(func),
        facts,
        b: Builder::new(cfg, size, if goal == Goal::FewRegisters { REUSE_WINDOW } else { u32::MAX }),
        is_used,
        places: SecondaryMap::with_capacity(func.value_count()),
        pool: Vec::with_capacity(size),
        fetched_from: SecondaryMap::new(),
        lowest_load: SecondaryMap::new(),
        origins: SecondaryMap::new(),
        has_constant_arguments: launch::has_constant_arguments(func, &used),
        parameter_offsets: launch::parameter_offsets(module, func)?,
        ids: Default::default(),
        frame: Frame::default(),
        last_tuple: ((Block::ENTRY, Words::new()), SmallVec::new()),
    };
    let lds_bytes = selector.place_globals(leaves(Op::GlobalAddr).collect())?;
    selector.place_slots(&func.blocks[Block::ENTRY].insts)?;
    for param in leaves(Op::Param) {
        selector.read_parameter(param);
    }

    let mut blocks = func.blocks.keys().map(|block| selector.start_block(block)).collect();
    for &block in &cfg.order {
        selector.select_block(block, &mut blocks)?;
    }
    let name = func.name.clone();
    let frame = selector.frame;
    let regs = selector.b.into_locations();
    let mut code =
        mir::Function { name, loc: func.loc, blocks, regs, frame, lds_bytes, ..Default::default() };
    dead_code::eliminate(&mut code);
    Ok(code)
}

type Blocks = cranelift_entity::PrimaryMap<Block, mir::BlockData>;

struct Selector<'a> {
    module: &'a Module,
    func: &'a Function,
    chip: &'a Chip,
    edges: EdgeIndices,
    facts: &'a Facts,
    b: Builder<'a>,
    is_used: SecondaryMap<Value, bool>,
    /// Where the words of each value start in `pool`.
    places: SecondaryMap<Value, u32>,
    pool: Vec<Src>,
    /// The buffer that each load has read.
    fetched_from: SecondaryMap<Value, Option<u8>>,
    /// What is known so far of the buffers that pointers lead into.
    origins: SecondaryMap<Value, Origin>,
    /// For a pointer, the latest block to load near it, and the lowest offset at which that does.
    lowest_load: SecondaryMap<Value, (Option<Block>, i32)>,
    /// Whether a pointer to constant memory may come from the launch, rather than from the module.
    has_constant_arguments: bool,
    parameter_offsets: Vec<u32>,
    /// The registers of the local and the group ids, once they are used.
    ids: [[Option<VReg>; 3]; 2],
    frame: Frame,
    /// The latest data that was put together for a store, in case the next one stores the same.
    last_tuple: ((Block, Words), SmallVec<[VReg; 4]>),
}

fn word_count(ty: Type) -> usize {
    ty.bits().div_ceil(32) as usize
}

impl Selector<'_> {
    fn define(&mut self, value: Value, words: &[Src]) {
        self.places[value] = self.pool.len() as u32;
        self.pool.extend_from_slice(words);
    }

    fn nth_word(&self, value: Value, index: usize) -> Src {
        match (self.func[value].op, self.func[value].ty) {
            (Op::Undef, _) => Src::ZERO,
            (Op::Const, ty) => {
                let bits = self.func.as_const(value).and_then(|bits| bits.checked_shr(32 * index as u32));
                let word = bits.unwrap_or(0) as u32;
                if ty == Type::I1 { word.wrapping_neg() } else { word }.into()
            }
            _ => self.pool[self.places[value] as usize + index],
        }
    }

    /// The lowest word.
    fn word(&self, value: Value) -> Src {
        self.nth_word(value, 0)
    }

    fn pair(&self, value: Value) -> [Src; 2] {
        [0, 1].map(|index| self.nth_word(value, index))
    }

    fn words(&self, value: Value) -> Words {
        (0..word_count(self.func[value].ty)).map(|index| self.nth_word(value, index)).collect()
    }

    fn fact(&self, value: Value) -> Fact {
        self.facts.of(self.func, value)
    }

    fn refuse<T>(&self, message: &str) -> Result<T, Error> {
        Err(Error::new(self.b.loc.get(), message))
    }

    fn unsupported<T>(&self, value: Value) -> Result<T, Error> {
        let name = self.func[value].op.name();
        let aside = if name == "llvm.trap" { ", which a call through a pointer needs too" } else { "" };
        self.refuse(&format!("{} cannot do `{name}`{aside}", self.chip.name))
    }

    fn read_parameter(&mut self, param: Value) {
        let ty = self.func[param].ty;
        let offset = self.parameter_offsets[self.func[param].imm as usize];
        let high =
            if ty.bits() == 64 && ty.space().is_none() { self.parameter(offset + 4) } else { Src::ZERO };
        self.define(param, &[self.parameter(offset), high]);
    }

    /// A block with its phis, whose inputs its predecessors fill in.
    fn start_block(&mut self, block: Block) -> mir::BlockData {
        let func = self.func;
        let mut phis = Vec::new();
        let preds = func.blocks[block].preds.clone();
        for &phi in func.phis(block) {
            let first = phis.len();
            let bits = KnownBits { is_mask: func[phi].ty == Type::I1, ..KnownBits::ANY };
            self.b.block.set(block);
            phis.extend((0..word_count(func[phi].ty)).map(|_| Phi {
                def: self.b.fresh(Location::default(), bits),
                inputs: smallvec![Src::ZERO; preds.len()],
            }));
            self.define(phi, &phis[first..].iter().map(|phi| phi.def.into()).collect::<Words>());
        }
        mir::BlockData { phis, preds, ..Default::default() }
    }

    fn select_block(&mut self, block: Block, blocks: &mut Blocks) -> Result<(), Error> {
        let func = self.func;
        let terminator = self.func.terminator(block);
        let data = &func.blocks[block];
        self.b.block.set(block);
        self.b.reserve(data.insts.len() + data.insts.len() / 2);
        self.find_lowest_loads(&data.insts);
        for &value in &data.insts[func.phis(block).len()..data.insts.len() - 1] {
            self.b.loc.set(func[value].loc);
            if func[value].op != Op::Alloca {
                let words = self.select_value(value)?;
                self.define(value, &words);
                crate::check_size(self.b.register_count(), func, func[value].loc)?;
            }
        }
        self.b.loc.set(func[terminator].loc);
        let mut succs = data.succs.clone();
        succs.dedup();
        for &succ in &succs {
            let index = self.edges.of(block, succ);
            let inputs = func.phis(succ).iter().flat_map(|&phi| self.words(func.arg(phi, index)));
            for (phi, input) in blocks[succ].phis.iter_mut().zip(inputs) {
                phi.inputs[index] = self.b.plain(input);
            }
        }
        if succs.len() == 2 {
            self.test(self.word(func.arg(terminator, 0)));
        }
        blocks[block].insts = self.b.take_insts();
        blocks[block].succs = succs;
        Ok(())
    }

    /// Ends a block with the test of a boolean. A comparison of integers is done by the test itself.
    fn test(&self, condition: Src) {
        let direct =
            |(op, [x, y, _]): (AluOp, [Src; 3])| Some((mir::TESTS.iter().find(|row| row.0 == op)?.1, x, y));
        let (op, x, y) = match self.b.definition(condition) {
            Some((AluOp::NotInt, [opposite, ..])) => (AluOp::PredSeteInt, opposite, Src::ZERO),
            definition => definition.and_then(direct).unwrap_or((AluOp::PredSetneInt, condition, Src::ZERO)),
        };
        self.b.push(self.b.inst(mir::Op::Alu(op), &[x, y]));
    }

    fn select_value(&mut self, value: Value) -> Result<Words, Error> {
        let func = self.func;
        let b = &self.b;
        let inst = &func[value];
        let args = func.args(value);
        let first_ty = args.first().map_or(Type::VOID, |&first| func[first].ty);
        let word = match inst.op {
            Op::InlineAsm(_) => return self.refuse("R600 has no inline assembly"),
            Op::Load => return self.load(value),
            Op::Store => return self.store(value).map(|()| Words::new()),
            Op::AtomicRmw(_) | Op::CmpXchg => Some(self.atomic(value)?),
            Op::Fence => {
                self.fence();
                return Ok(Words::new());
            }
            Op::Bitcast | Op::Freeze | Op::PtrToInt | Op::IntToPtr | Op::Trunc => {
                return Ok(self.words(args[0]));
            }
            Op::BuildVector | Op::Pack32 => return Ok(args.iter().map(|&arg| self.word(arg)).collect()),
            Op::ExtractElement => func.as_const(args[1]).map(|index| self.nth_word(args[0], index as usize)),
            Op::ZExt | Op::SExt => {
                let low = self.extended(args[0], crate::Extension::of(inst.op));
                let has_sign = inst.op == Op::SExt && inst.ty == Type::I64;
                return Ok(smallvec![low, if has_sign { b.ashr(low, 31u32) } else { Src::ZERO }]);
            }
            Op::Select => {
                let choose = |index| {
                    b.select(self.word(args[0]), self.nth_word(args[1], index), self.nth_word(args[2], index))
                };
                return Ok((0..word_count(inst.ty)).map(choose).collect());
            }
            Op::PtrAdd => {
                let mut words = self.words(args[0]);
                words[0] = b.add(words[0], self.word(args[1]));
                return Ok(words);
            }
            Op::AddrSpaceCast => return Ok(smallvec![self.cast_space(value), Src::ZERO]),
            Op::ICmp(predicate) => Some(self.compare_integers(predicate, args[0], args[1])),
            Op::FNeg | Op::FAbs | Op::CopySign if inst.ty == Type::F64 => {
                let [low, high] = self.pair(args[0]);
                return Ok(smallvec![low, self.with_sign(inst.op, high, args, 1)]);
            }
            _ if inst.ty == Type::F64 || first_ty == Type::F64 => {
                return self.refuse("R600 has no arithmetic on `double`; it can only move one");
            }
            _ if inst.ty.is_float() || first_ty.is_float() => self.float(inst, args),
            Op::Intrinsic(intrinsic) => {
                let result = self.intrinsic(intrinsic, inst.ty, args);
                return result.map_or_else(|| self.unsupported(value), |word| Ok(smallvec![word, Src::ZERO]));
            }
            _ if args.is_empty() || inst.ty == Type::I64 && args.len() < 2 => None,
            op if inst.ty == Type::I64 => {
                let result = self.wide(op, self.pair(args[0]), self.pair(args[1]));
                return result.map_or_else(|| self.unsupported(value), |pair| Ok(Words::from_slice(&pair)));
            }
            op => self.integer(op, args),
        };
        word.map_or_else(|| self.unsupported(value), |word| Ok(smallvec![word]))
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, args: &[Value]) -> Option<Src> {
        let op = match intrinsic {
            Intrinsic::Barrier => {
                self.fence();
                self.b.push(Inst {
                    effect: Effect::Barrier,
                    ..self.b.inst(mir::Op::Alu(AluOp::GroupBarrier), &[])
                });
                return Some(Src::ZERO);
            }
            Intrinsic::WaveBarrier | Intrinsic::WaitCount => {
                self.fence();
                return Some(Src::ZERO);
            }
            _ if intrinsic.is_hint() => return Some(Src::ZERO),
            Intrinsic::UBfe if ty == Type::I32 => AluOp::BfeUint,
            Intrinsic::SBfe if ty == Type::I32 => AluOp::BfeInt,
            Intrinsic::AlignByte => AluOp::ByteAlignInt,
            Intrinsic::MulU24 if ty == Type::I32 => AluOp::MulUint24,
            _ => return self.launch_value(intrinsic),
        };
        Some(self.b.op(op, [0, 1, 2].map(|index| args.get(index).map_or(Src::ZERO, |&arg| self.word(arg)))))
    }
}
