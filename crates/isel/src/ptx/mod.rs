//! Instruction selection for PTX: one or a few instructions for each of the IR's, in one walk.
//!
//! Needs legal types, and only the operations that [`wavelift_opt::ptx::expand`] leaves. Anything
//! else is refused. Every value is computed where it stands, even if its users go on to fold it in, as
//! an access does a constant offset. Dead code elimination then drops what nobody reads.

mod assembly;
mod calls;
mod control;
mod dead_code;
mod escapes;
mod float;
mod integer;
mod intrinsics;
mod layout;
mod memory;

use cranelift_entity::EntityRef;
use wavelift_ir::cfg::{Cfg, EdgeIndices};
use wavelift_ir::{Block, Error, Function, Loc, Module, Op, Type, Value};
use wavelift_isa::ptx::{Processor, Version};
use wavelift_mir::ptx::{Class, Inst, Kernel, Operand, Prefix, Reg};

use crate::uses::Uses;
use escapes::Escapes;

/// Translates a kernel of `module`, whose shape is `cfg`. Its inline assembly is written for `assembly_version`.
pub fn select(
    module: &Module,
    func: &Function,
    cfg: &Cfg,
    processor: Processor,
    assembly_version: Version,
) -> Result<Kernel, Error> {
    let uses = Uses::new(func, cfg);
    let expected = uses.instruction_count + uses.instruction_count / 2;
    let kernel = Kernel {
        name: func.name.clone(),
        loc: func.loc,
        attributes: func.attributes.clone(),
        version: processor.version,
        registers: Vec::with_capacity(expected),
        insts: Vec::with_capacity(expected),
        mnemonics: String::with_capacity(10 * expected),
        operands: Vec::with_capacity(3 * expected),
        ..Kernel::default()
    };
    let vals = vec![Val::Bits(0); func.value_count()];
    let labels = cfg.order.len() as u32;
    let mut selector = Selector {
        module,
        func,
        cfg,
        edges: EdgeIndices::new(func),
        processor,
        assembly_version,
        uses,
        escapes: Escapes::new(func, cfg),
        kernel,
        vals,
        tuples: vec![],
        labels,
        loc: Loc::NONE,
    };
    selector.start()?;
    for &block in &cfg.order {
        selector.block(block)?;
    }
    dead_code::eliminate(&mut selector.kernel, selector.labels);
    Ok(selector.kernel)
}

/// Where a value is. An `i8` or `i16` may have anything above its own bits, unless it was loaded.
#[derive(Clone, Copy, PartialEq)]
enum Val {
    Reg(Reg),
    /// A constant. What is undefined is zero.
    Bits(u64),
    /// Words, from this place in [`Selector::tuples`] on.
    Tuple(u32),
}

struct Selector<'a> {
    module: &'a Module,
    func: &'a Function,
    /// Where the instruction being selected came from.
    loc: Loc,
    cfg: &'a Cfg,
    edges: EdgeIndices,
    processor: Processor,
    assembly_version: Version,
    uses: Uses,
    escapes: Escapes,
    kernel: Kernel,
    vals: Vec<Val>,
    tuples: Vec<Val>,
    /// How many labels there are. A block's is its position.
    labels: u32,
}

fn class_of(ty: Type) -> Class {
    match ty {
        Type::I1 => Class::Pred,
        Type::F16 => Class::B16,
        _ if ty.bits() == 64 => Class::B64,
        _ => Class::B32,
    }
}

/// The type suffix of instructions that only move bits.
fn untyped(class: Class) -> &'static str {
    [".pred", ".b16", ".b32", ".b64", ".b128"][class as usize]
}

impl Selector<'_> {
    fn block(&mut self, block: Block) -> Result<(), Error> {
        self.loc = Loc::NONE;
        self.place_label(self.cfg.position(block));
        let insts = &self.func.blocks[block].insts;
        for (place, &value) in insts.iter().enumerate().skip(self.func.phis(block).len()) {
            self.loc = self.func[value].loc;
            let selected = match self.func[value].op {
                Op::Alloca => Some(self.stack_slot(value)?),
                Op::InlineAsm(_) => Some(self.assembly(value)?),
                Op::Fence => Some(self.fence_at(insts, place)),
                op if op.is_terminator() => self.terminator(block, value),
                _ => self.instruction(value),
            };
            self.vals[value.index()] = selected.ok_or_else(|| self.refusal(value))?;
            crate::check_size(self.kernel.insts.len(), self.func, self.loc)?;
        }
        Ok(())
    }

    /// `None` if PTX has nothing for it.
    fn instruction(&mut self, value: Value) -> Option<Val> {
        use Op::*;
        let inst = &self.func[value];
        let args = self.func.args(value);
        Some(match inst.op {
            Bitcast if self.ty(args[0]) == Type::I16 => self.compute(Class::B16, &["cvt.u16.u32"], args),
            Bitcast | PtrToInt | IntToPtr | Freeze | PerLane => self.val(args[0]),
            Select => self.choose(inst.ty, args),
            BuildVector => {
                let start = self.tuples.len() as u32;
                self.tuples.extend(args.iter().map(|word| self.vals[word.index()]));
                Val::Tuple(start)
            }
            ExtractElement => self.word(self.val(args[0]), self.func.as_const(args[1])? as u32),
            AddrSpaceCast => self.cast_space(args[0], inst.ty.space()?),
            Call => self.call(value),
            DynamicAlloca | StackSave | StackRestore => self.dynamic_stack(value)?,
            Load => self.load(value)?,
            Store => self.store(value)?,
            AtomicRmw(_) | CmpXchg => self.atomic(value)?,
            Intrinsic(intrinsic) => self.intrinsic(value, intrinsic)?,
            _ if inst.ty.is_float() || self.ty(*args.first()?).is_float() => self.float(value)?,
            _ => self.integer(value)?,
        })
    }

    fn choose(&mut self, ty: Type, args: &[Value]) -> Val {
        let class = class_of(ty);
        let test = self.bits(args[0]);
        let yes = self.bits(args[1]);
        let no = self.bits(args[2]);
        if class != Class::Pred {
            return self.emit(class, &["selp", untyped(class)], &[yes, no, test]).into();
        }
        let fails = self.emit(class, &["not.pred"], &[test]);
        let parts = [[test, yes], [fails, no]].map(|pair| self.emit(class, &["and.pred"], &pair));
        self.emit(class, &["or.pred"], &parts).into()
    }

    fn refusal(&self, value: Value) -> Error {
        let inst = &self.func[value];
        let args = self.func.args(value);
        let types: Vec<_> = args.iter().map(|&arg| self.ty(arg).to_string()).collect();
        let what = format!("`{} {}({})`", inst.ty, inst.op.name(), types.join(", "));
        let is_access = matches!(inst.op, Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg);
        let detail =
            if is_access { format!(" with alignment {}", inst.access().align()) } else { String::new() };
        Error::new(inst.loc, format!("{what}{detail} is not supported on {}", self.processor.name))
    }
}

impl From<Operand> for Val {
    fn from(operand: Operand) -> Self {
        match operand {
            Operand::Reg(reg) => Val::Reg(reg),
            Operand::Int(bits) => Val::Bits(bits as u64),
            _ => unreachable!("only registers and numbers are values"),
        }
    }
}

/// What an instruction without a result gives.
const NOTHING: Val = Val::Bits(0);

/// Operands.
impl Selector<'_> {
    fn ty(&self, value: Value) -> Type {
        self.func[value].ty
    }

    fn val(&self, value: Value) -> Val {
        self.vals[value.index()]
    }

    /// Word `index` of a tuple, or of a vector that is all zeros.
    fn word(&self, vector: Val, index: u32) -> Val {
        if let Val::Tuple(start) = vector { self.tuples[(start + index) as usize] } else { vector }
    }

    fn tuple(&mut self, words: &[Operand]) -> Val {
        self.tuples.extend(words.iter().map(|&word| Val::from(word)));
        Val::Tuple((self.tuples.len() - words.len()) as u32)
    }

    /// `value` as an operand of an instruction that takes integers or bits.
    fn bits(&mut self, value: Value) -> Operand {
        self.operand(self.val(value), class_of(self.ty(value)))
    }

    fn operand(&mut self, val: Val, class: Class) -> Operand {
        match (val, class) {
            (Val::Reg(reg), _) => Operand::Reg(reg),
            (Val::Bits(bits), Class::Pred) => self.emit(class, &["mov.pred"], &[Operand::Int(bits as i64)]),
            (Val::Bits(bits), Class::B32) => Operand::Int((bits as i32).into()),
            (Val::Bits(bits), _) => Operand::Int(bits as i64),
            (Val::Tuple(_), _) => unreachable!("a tuple is read a word at a time"),
        }
    }

    /// `value` as an operand of an instruction of its own type.
    fn typed(&mut self, value: Value) -> Operand {
        match (self.val(value), self.ty(value)) {
            (Val::Bits(bits), Type::F32) => Operand::F32(bits as u32),
            (Val::Bits(bits), Type::F64) => Operand::F64(bits),
            (_, Type::F16) => self.register(value),
            _ => self.bits(value),
        }
    }

    /// `value` where no constant may stand.
    fn register(&mut self, value: Value) -> Operand {
        let class = class_of(self.ty(value));
        match self.bits(value) {
            reg @ Operand::Reg(_) => reg,
            constant => self.emit(class, &["mov", untyped(class)], &[constant]),
        }
    }
}

/// Emitting.
impl Selector<'_> {
    fn fresh(&mut self, class: Class) -> Operand {
        self.kernel.registers.push(class);
        Operand::Reg(Reg(self.kernel.registers.len() as u32 - 1))
    }

    /// Adds an instruction without an effect. Its mnemonic is the `parts` joined.
    fn push(&mut self, parts: &[&str], results: &[Operand], sources: &[Operand]) -> &mut Inst {
        let Kernel { insts, mnemonics, operands, .. } = &mut self.kernel;
        let first_byte = mnemonics.len() as u32;
        let first_operand = operands.len() as u32;
        for part in parts {
            mnemonics.push_str(part);
        }
        operands.extend_from_slice(results);
        operands.extend_from_slice(sources);
        insts.push(Inst {
            prefix: Prefix::None,
            mnemonic: first_byte..mnemonics.len() as u32,
            operands: first_operand..operands.len() as u32,
            results: results.len() as u16,
            has_effect: false,
            loc: self.loc,
        });
        insts.last_mut().expect("one was just added")
    }

    /// Adds an instruction that writes one new register, and gives that.
    fn emit(&mut self, class: Class, parts: &[&str], sources: &[Operand]) -> Operand {
        let result = self.fresh(class);
        self.push(parts, &[result], sources);
        result
    }

    /// The same, with values of the IR as its sources.
    fn compute(&mut self, class: Class, parts: &[&str], args: &[Value]) -> Val {
        let mut sources = [Operand::Int(0); 3];
        for (source, &arg) in sources.iter_mut().zip(args) {
            *source = self.typed(arg);
        }
        self.emit(class, parts, &sources[..args.len()]).into()
    }

    /// Adds an instruction that is run for its effect alone.
    fn perform(&mut self, parts: &[&str], sources: &[Operand]) -> Val {
        self.push(parts, &[], sources).has_effect = true;
        NOTHING
    }

    fn require(&mut self, version: Version) {
        self.kernel.version = self.kernel.version.max(version);
    }
}
