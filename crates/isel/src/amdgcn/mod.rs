//! Instruction selection for GCN, CDNA and RDNA.
//!
//! Needs legal, structured IR. Gives machine IR in SSA form on the same graph, with block `n` for
//! position `n` of the order and with critical edges split.
//!
//! One walk goes through the blocks in order and maps each value to a `Val`: a word or two, each a
//! scalar register, a vector register or a constant. An operation runs on the scalar ALU exactly if
//! it can and all its operands are there. That keeps uniform values in scalar registers with no
//! further analysis, since only phis and conditions have to ask what is divergent. A pattern looks
//! back at the instructions that made its operands; those that it folds in are left dead, and removed at the end.

mod address;
mod assembly;
mod atomics;
mod buffer;
mod bytes;
mod calls;
mod classes;
mod conditions;
mod control;
mod dead_code;
mod descriptors;
mod float;
mod halves;
mod hidden;
mod hints;
mod image;
mod indexing;
mod integer;
mod intrinsics;
mod lanes;
mod launch;
mod layout;
mod lds_pairs;
mod lds_transfers;
mod matrix;
mod memory;
mod memory_model;
mod narrow_floats;
mod operands;
mod packed;
mod reductions;
mod sequencer;
mod single_asm;
mod value;
mod wave_atomics;
mod whole_wave;
mod wide;

pub use atomics::atomic_support;
pub use calls::occupancy_limits;
use cranelift_entity::SecondaryMap;
pub use layout::{data, number_variables};
pub use packed::vector_support;
use wavelift_ir::cfg::Cfg;
use wavelift_ir::collections::Lookup;
use wavelift_ir::{Block, Effect, Error, Function, Loc, Module, Op, Type, Value};
use wavelift_isa::{Dpp, Features, Target};
use wavelift_mir::program::Interface;
use wavelift_mir::{self as mir, Bank, MaskOps, Pressure, VReg, Word};
use wavelift_opt::Uniformity;
use wavelift_opt::facts::{Fact, Facts};

use self::calls::Linkage;
use self::classes::MemoryClasses;
use self::launch::LaunchValues;
use self::operands::Reusable;
use self::single_asm::Singles;
use self::value::Val;
use crate::uses::Uses;

/// Selects the instructions of `kernel`, a function of `module` with the shape `cfg`. No function may use more
/// registers than `register_caps`.
pub fn select(
    module: &Module,
    kernel: &Function,
    cfg: &Cfg,
    facts: &Facts,
    uniformity: &Uniformity,
    register_caps: Pressure,
    target: Target,
) -> Result<(mir::Function, Interface), Error> {
    let mut selector = Selector {
        module,
        func: kernel,
        cfg,
        uniformity,
        facts,
        classes: MemoryClasses::new(module, kernel, cfg),
        uses: Uses::new(kernel, cfg),
        target,
        register_caps,
        masks: MaskOps::new(target),
        code: mir::Function::default(),
        interface: layout::interface(module, kernel)?,
        launch: LaunchValues::default(),
        linkage: None,
        singles: Singles::default(),
        has_mutable_scalar_load: false,
        vals: SecondaryMap::with_default(Val::NONE),
        reusable: Lookup::default(),
        dpp_moves: Lookup::default(),
        scalar_constants: Lookup::default(),
        block: Block::ENTRY,
        insts: Vec::new(),
        loc: kernel.loc,
        refusal: None,
    };
    selector.vals.resize(kernel.value_count());
    selector.code.words.reserve(6 * selector.uses.instruction_count);
    selector.code.banks.reserve(2 * selector.uses.instruction_count);
    selector.start()?;
    for &block in &cfg.order {
        selector.select_block(block);
        if let Some(error) = selector.refusal.take() {
            return Err(error);
        }
    }
    for &block in &cfg.order {
        selector.connect_phis(block);
    }

    let Selector { mut code, interface, .. } = selector;
    dead_code::eliminate(&mut code);
    descriptors::separate(&mut code, cfg);
    lds_pairs::pair_accesses(&mut code);
    code.split_critical_edges();
    Ok((code, interface))
}

struct Selector<'a> {
    module: &'a Module,
    func: &'a Function,
    cfg: &'a Cfg,
    uniformity: &'a Uniformity,
    facts: &'a Facts,
    classes: MemoryClasses,
    uses: Uses,
    target: Target,
    register_caps: Pressure,
    masks: MaskOps,

    code: mir::Function,
    interface: Interface,
    launch: LaunchValues,
    /// Present in a subroutine.
    linkage: Option<Linkage>,
    singles: Singles,
    /// Whether a scalar load has read memory that the kernel writes later.
    has_mutable_scalar_load: bool,
    /// What each selected value became. Of a longer tuple, the first two words; the rest follow in number.
    vals: SecondaryMap<Value, Val>,
    reusable: Lookup<Reusable, (Block, Val)>,
    /// The block's DPP moves that write every lane: for each result, the source and the pattern.
    dpp_moves: Lookup<Word, (Word, Dpp)>,
    /// Constants in scalar registers, by the block that makes them, their bits and their words.
    scalar_constants: Lookup<(Block, u64, usize), Val>,

    /// The block being selected, its instructions so far, and the source of the current one.
    block: Block,
    insts: Vec<mir::Inst>,
    loc: Loc,
    refusal: Option<Error>,
}

impl<'a> Selector<'a> {
    fn val(&self, value: Value) -> Val {
        self.vals[value]
    }

    /// The low word of `value`.
    fn word(&self, value: Value) -> Word {
        self.vals[value].low()
    }

    fn fact(&self, value: Value) -> Fact {
        self.facts.of(self.func, value)
    }

    fn words_in(&self, ty: Type) -> usize {
        if ty == Type::I1 { self.target.mask_words().into() } else { ty.bits().div_ceil(32) as usize }
    }

    /// Whether `value` is computed in the current block.
    fn is_local(&self, value: Value) -> bool {
        self.uses[value].defined_in == Some(self.block)
    }

    /// The operation and operands of `value`, if its only user, the current one, may fold it in.
    fn foldable(&self, value: Value) -> Option<(Op, &'a [Value])> {
        let uses = &self.uses[value];
        if uses.count != 1 || uses.is_fused || !self.is_local(value) {
            return None;
        }
        Some((self.func[value].op, self.func.args(value)))
    }

    /// Notes that `value` has folded an operand in, which would be needed again if `value` were folded too.
    fn mark_as_fused(&mut self, value: Value) {
        self.uses[value].is_fused = true;
    }

    /// Ends the selection, after this block, with a complaint about the current instruction.
    fn refuse(&mut self, what: String) {
        let mut message = format!("{what} is not supported on {}", self.target.name);
        // Only where there is a choice can the size of a wave be the cause.
        if self.target.supports(Features::WAVE32) {
            message += &format!(" with {} lanes a wave", self.target.wave_size());
        }
        self.refusal.get_or_insert(Error::new(self.loc, message));
    }

    fn select_block(&mut self, block: Block) {
        let data = &self.func.blocks[block];
        self.block = block;
        self.dpp_moves = Lookup::default();
        self.insts.reserve(data.insts.len() + data.insts.len() / 2);
        for &value in &data.insts {
            self.loc = self.func[value].loc;
            if self.func[value].op.is_terminator() {
                self.terminate(value);
            } else {
                self.vals[value] = self.select_value(value);
            }
            if self.refusal.is_some() {
                return;
            }
        }
        let data = mir::BlockData {
            phis: Vec::new(),
            insts: std::mem::take(&mut self.insts),
            succs: data.succs.iter().map(|&succ| self.machine_block(succ)).collect(),
            preds: data.preds.iter().map(|&pred| self.machine_block(pred)).collect(),
        };
        self.code.blocks.push(data);
    }

    fn select_value(&mut self, value: Value) -> Val {
        use Op::*;
        let inst = &self.func[value];
        let args = self.func.args(value);
        match inst.op {
            op if inst.ty.is_vector() && is_arithmetic(op) => self.packed(value, args),
            And | Or | Xor if inst.ty == Type::I1 => self.mask_logic(inst.op, args[0], args[1]),
            Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr if inst.ty == Type::I64 => {
                self.binary64(inst.op, args[0], args[1])
            }
            Add | Sub | Mul | And | Or | Xor | Shl | LShr | AShr | SMin | SMax | UMin | UMax | UMulHi
            | SMulHi => self.binary32(value, args[0], args[1]).into(),
            Abs | CtPop | Ctlz | Cttz | BSwap | BitReverse | FShr | UAddSat | USubSat | SAddSat | SSubSat => {
                self.special32(inst.op, args).into()
            }
            Pack16 => self.pack_halves(value, args[0], args[1]).into(),
            ZExt | SExt => self.extend(value, args[0]),
            Trunc => self.word(args[0]).into(),
            Pack32 => Val::pair(self.word(args[0]), self.word(args[1])),
            Bitcast | PtrToInt | IntToPtr | Freeze => self.val(args[0]),
            ICmp(_) | FCmp(_) => self.compare(inst.op, args),
            IsFpClass => self.test_class(args[0], inst.imm),
            Select => self.select(args[0], args[1], args[2]),
            Phi => self.phi(value),
            PerLane => self.per_lane(args[0]),
            // Its users take the elements one by one.
            BuildVector => Val::NONE,
            ExtractElement => self.read_element(args[0], args[1]).into(),
            InsertElement => self.write_element(args[0], args[1], args[2]),

            Alloca => self.stack_slot(value, args[0]),
            PtrAdd if self.uses.is_only_addressed(value) && self.constant_sum(value).is_some() => Val::NONE,
            PtrAdd if inst.ty.bits() == 64 => self.binary64(Add, args[0], args[1]),
            PtrAdd => self.binary32(value, args[0], args[1]).into(),
            AddrSpaceCast => self.cast_space(args[0], self.space_of(value)),
            Load => self.load(value, args[0]),
            Store => self.store(value, args[0], args[1]),
            AtomicRmw(_) | CmpXchg => self.atomic(value, args),
            Fence => self.fence(inst.access()),
            StackSave => self.start_dynamic_stack(),
            StackRestore => self.mark_stack(self.val(args[0])),
            Call => self.call(value),
            InlineAsm(traits) => self.inline_asm(value, traits),

            Intrinsic(intrinsic) => self.intrinsic(value, intrinsic, args).unwrap_or_else(|| {
                // The names of these in the IR are not LLVM's.
                self.refuse(if intrinsic.is_image_access() {
                    "this image instruction".into()
                } else {
                    format!("this form of `llvm.{}`", intrinsic.name())
                });
                Val::NONE
            }),
            op => {
                self.float(value, args).or_else(|| self.convert(value, *args.first()?)).unwrap_or_else(|| {
                    self.refuse(format!("`{op:?}`").to_lowercase());
                    Val::NONE
                })
            }
        }
    }

    /// `value` in vector registers. A tuple gets new ones, since its words must follow in number.
    fn per_lane(&mut self, value: Value) -> Val {
        if self.words_in(self.func[value].ty) == 1 || !self.func[value].ty.is_vector() {
            return self.in_vector(self.val(value));
        }
        let words = self.tuple_in(Bank::Vector, value);
        let copies: memory::Words = words.into_iter().map(|word| self.copy(Bank::Vector, word)).collect();
        Val::pair(copies[0], copies[1])
    }

    /// Word number `index` of a tuple.
    fn element_of(&self, tuple: Value, index: u32) -> Word {
        match self.word(tuple) {
            _ if self.func[tuple].op == Op::BuildVector => self.word(self.func.arg(tuple, index as usize)),
            _ if index == 1 => self.val(tuple).high(),
            Word::Reg(first) => {
                Word::Reg(mir::Reg { id: VReg::from_u32(first.id.as_u32() + index), ..first })
            }
            other => other,
        }
    }

    /// A register that the hardware has filled.
    fn input(&mut self, bank: Bank, reg: wavelift_isa::Reg) -> Val {
        Val::from_fn(reg.count.into(), |index| {
            let word = Word::Reg(mir::Reg { at: reg.index as u8 + index as u8, ..self.code.new_reg(bank) });
            let inst = self.code.create(mir::Op::Input, &[&[word]], &[], self.loc);
            self.insts.insert(0, inst);
            word
        })
    }
}

/// Whether `op` computes its result, if that is a vector. The others load, move or regroup words.
fn is_arithmetic(op: Op) -> bool {
    op.effect() == Effect::Pure
        && !matches!(op, Op::Bitcast | Op::BuildVector | Op::InsertElement | Op::Intrinsic(_))
}
