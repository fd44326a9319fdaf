//! Prints a function's body: its blocks, instructions and operands.

use std::fmt::{Display, Formatter, Result};

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Named, Quoted, TypeText, write_list};
use crate::cfg::Cfg;
use crate::spelling::{self, FAST};
use crate::{Access, Aggregate, Block, Flags, FloatPred, FuncId, Function, GlobalId, Inst, Promises};
use crate::{Module, Op, Scope, Type, Value};

pub(super) struct BodyText<'a> {
    module: &'a Module,
    func: &'a Function,
    cfg: Cfg,
    /// The number by which the text calls each value.
    numbers: SecondaryMap<Value, Option<u32>>,
    /// The source of each edge into a block, in the order of printing, with its place among the
    /// block's predecessors. A phi lists a value for each edge.
    incoming: SecondaryMap<Block, Vec<(Block, usize)>>,
}

/// An operand, with or without its type in front.
struct Operand<'a> {
    body: &'a BodyText<'a>,
    value: Value,
    typed: bool,
}

impl<'a> BodyText<'a> {
    pub fn new(module: &'a Module, func: &'a Function) -> Self {
        let cfg = Cfg::new(func);
        let params = (0..func.params.len()).map(Value::new);
        let nameless_params = params.filter(|param| func.params[param.index()].name.is_empty());
        let insts = cfg.order.iter().flat_map(|&block| &func.blocks[block].insts).copied();
        let results = insts.filter(|&value| func[value].ty != Type::VOID);
        let mut numbers = SecondaryMap::new();
        for (value, number) in nameless_params.chain(results).zip(0..) {
            numbers[value] = Some(number);
        }
        let mut incoming = SecondaryMap::<Block, Vec<_>>::new();
        for &from in &cfg.order {
            for &to in &func.blocks[from].succs {
                if !func.phis(to).is_empty()
                    && let Some(position) = func.blocks[to].preds.iter().position(|&pred| pred == from)
                {
                    incoming[to].push((from, position));
                }
            }
        }
        Self { module, func, cfg, numbers, incoming }
    }

    fn bare(&self, value: Value) -> Operand<'_> {
        Operand { body: self, value, typed: false }
    }

    fn typed(&self, value: Value) -> Operand<'_> {
        Operand { body: self, value, typed: true }
    }

    fn all_typed(&self, values: &[Value]) -> impl Iterator<Item = Operand<'_>> {
        values.iter().map(|&value| self.typed(value))
    }

    fn label(&self, block: Block) -> String {
        format!("%b{}", self.cfg.position(block))
    }

    fn instruction(&self, out: &mut Formatter, block: Block, value: Value) -> Result {
        let inst = &self.func[value];
        let args = self.func.args(value);
        let name = inst.op.name();
        let flags = flag_words(inst);
        let ty = TypeText(self.module, inst.ty);
        match (inst.op, args) {
            (Op::ICmp(pred), &[left, right]) => {
                let pred = spelling::int_pred::spell(pred).unwrap_or_default();
                write!(out, "icmp{flags} {pred} {}, {}", self.typed(left), self.bare(right))
            }
            (Op::FCmp(FloatPred(pred)), &[left, right]) => {
                let pred = FloatPred::NAMES[usize::from(pred & 15)];
                write!(out, "fcmp{flags} {pred} {}, {}", self.typed(left), self.bare(right))
            }
            (op, &[left, right]) if spelling::binary::spell(op).is_some() => {
                write!(out, "{name}{flags} {}, {}", self.typed(left), self.bare(right))
            }
            (op, &[source]) if spelling::cast::spell(op).is_some() => {
                write!(out, "{name}{flags} {} to {ty}", self.typed(source))
            }
            (op, _) if spelling::listed::spell(op).is_some() => {
                write_list(out, &format!("{name}{flags} "), self.all_typed(args), "")
            }
            (Op::PtrAdd, _) => write_list(out, &format!("{name}{flags} i8, "), self.all_typed(args), ""),
            (Op::ExtractValue | Op::InsertValue, _) => {
                write_list(out, &format!("{name} "), self.all_typed(args), &format!(", {}", inst.imm))
            }
            (Op::Phi, _) => {
                let incoming = self.incoming[block].iter().filter_map(|&(from, position)| {
                    Some(format!("[ {}, {} ]", self.bare(*args.get(position)?), self.label(from)))
                });
                write_list(out, &format!("phi{flags} {ty} "), incoming, "")
            }
            (Op::Alloca, &[size]) => {
                write!(
                    out,
                    "alloca [{} x i8], align {}, addrspace(5)",
                    self.bare(size),
                    inst.access().align()
                )
            }
            (Op::DynamicAlloca, &[size]) => {
                write!(out, "alloca i8, {}, align {}, addrspace(5)", self.typed(size), inst.access().align())
            }
            (Op::InlineAsm(_), _) => self.inline_asm(out, inst, args),
            (Op::Load | Op::Store | Op::AtomicRmw(_) | Op::CmpXchg | Op::Fence, _) => {
                self.access(out, inst, args)
            }
            (op, _) if op.is_terminator() => self.terminator(out, op, args, &self.func.blocks[block].succs),
            _ => self.call(out, inst, args),
        }
    }

    fn access(&self, out: &mut Formatter, inst: &Inst, args: &[Value]) -> Result {
        let access = inst.access();
        let atomic = if access.is_atomic() { " atomic" } else { "" };
        let volatile = if inst.flags.contains(Flags::VOLATILE) { " volatile" } else { "" };
        let start = match inst.op {
            Op::Load => format!("load{atomic}{volatile} {}, ", TypeText(self.module, inst.ty)),
            Op::Store => format!("store{atomic}{volatile} "),
            Op::AtomicRmw(op) => {
                format!("atomicrmw{volatile} {} ", spelling::atomic_op::spell(op).unwrap_or_default())
            }
            Op::CmpXchg => format!("wavelift.cmpxchg{volatile} "),
            _ => return write!(out, "fence{}", ordering_words(access)),
        };
        let mut args = args.to_vec();
        if inst.op == Op::Store {
            args.reverse();
        }
        write_list(
            out,
            &start,
            self.all_typed(&args),
            &format!("{}, align {}", ordering_words(access), access.align()),
        )
    }

    fn terminator(&self, out: &mut Formatter, op: Op, args: &[Value], succs: &[Block]) -> Result {
        let mut labels = succs.iter().map(|&succ| format!("label {}", self.label(succ)));
        let mut operands = self.all_typed(args).map(|operand| operand.to_string());
        match op {
            Op::Unreachable => out.write_str("unreachable"),
            Op::Return if args.is_empty() => out.write_str("ret void"),
            Op::Switch => {
                write_list(out, "switch ", operands.next().into_iter().chain(labels.next()), " [\n")?;
                for (case, label) in operands.zip(labels) {
                    writeln!(out, "    {case}, {label}")?;
                }
                out.write_str("  ]")
            }
            _ => write_list(out, &format!("{} ", op.name()), operands.chain(labels), ""),
        }
    }

    /// A packed result has the type that it stands for behind the constraints.
    fn inline_asm(&self, out: &mut Formatter, inst: &Inst, args: &[Value]) -> Result {
        let asm = &self.module.assembly[inst.imm as usize];
        let volatile = if asm.is_volatile { " sideeffect" } else { "" };
        write!(out, "call {} asm{volatile} ", TypeText(self.module, inst.ty))?;
        write!(out, "{}, {}", Quoted(asm.template.as_bytes()), Quoted(asm.constraints.as_bytes()))?;
        if inst.ty != asm.result {
            write!(out, " packs({})", TypeText(self.module, asm.result))?;
        }
        write_list(out, "(", self.all_typed(args), ")")
    }

    fn call(&self, out: &mut Formatter, inst: &Inst, args: &[Value]) -> Result {
        let callee = match self.module.functions.get(FuncId::from_u32(inst.imm)) {
            Some(callee) if inst.op == Op::Call => callee.name.clone(),
            _ => inst.op.name(),
        };
        let is_bulk = matches!(inst.op, Op::MemCopy | Op::MemMove | Op::MemSet);
        let arguments = args.iter().map(|&arg| match self.func[arg].ty {
            ty if is_bulk && ty.space().is_some() => {
                format!("{ty} align {} {}", inst.access().align(), self.bare(arg))
            }
            _ => self.typed(arg).to_string(),
        });
        // LLVM's form of these has one more argument.
        let close = match inst.op {
            Op::Abs | Op::Ctlz | Op::Cttz => ", i1 false)".to_owned(),
            Op::IsFpClass => format!(", i32 {})", inst.imm),
            _ if is_bulk => format!(", i1 {})", inst.flags.contains(Flags::VOLATILE)),
            _ => ")".to_owned(),
        };
        let open =
            format!("call{} {} {}(", flag_words(inst), TypeText(self.module, inst.ty), Named('@', &callee));
        write_list(out, &open, arguments, &close)
    }
}

impl Display for BodyText<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        for (position, &block) in self.cfg.order.iter().enumerate() {
            writeln!(out, "b{position}:")?;
            for &value in &self.func.blocks[block].insts {
                out.write_str("  ")?;
                if let Some(number) = self.numbers[value] {
                    write!(out, "%{number} = ")?;
                }
                self.instruction(out, block, value)?;
                write_attachments(out, &self.func[value])?;
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

/// The flags, wishes and promises that are written as metadata.
fn write_attachments(out: &mut Formatter, inst: &Inst) -> Result {
    for flag in inst.flags.iter() {
        let contents = match flag {
            Flags::LOOSE_ULP => "float 2.5",
            Flags::NONTEMPORAL => "i32 1",
            _ => "",
        };
        if let Some(kind) = spelling::attachment::spell(flag) {
            write!(out, ", !{kind} !{{{contents}}}")?;
        }
    }
    if matches!(inst.op, Op::Jump | Op::Branch)
        && let Some(property) = crate::Unrolling::from_imm(inst.imm).property()
    {
        write!(out, ", !llvm.loop !{{!{{{property}}}}}")?;
    }
    if matches!(inst.op, Op::AtomicRmw(_) | Op::CmpXchg) {
        for promise in inst.access().promises.iter() {
            let contents = if promise == Promises::NOT_PRIVATE { "i32 5, i32 6" } else { "" };
            write!(out, ", !{} !{{{contents}}}", spelling::promise::spell(promise).unwrap_or_default())?;
        }
    }
    Ok(())
}

impl Display for Operand<'_> {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let BodyText { module, func, numbers, .. } = self.body;
        let inst = &func[self.value];
        let members = func.args(self.value);
        if self.typed {
            write!(out, "{} ", TypeText(module, inst.ty))?;
        }
        match (inst.op, numbers[self.value]) {
            (_, Some(number)) => write!(out, "%{number}"),
            (Op::Param, _) => write!(out, "{}", Named('%', &func.params[inst.imm as usize].name)),
            (Op::Undef, _) => out.write_str("undef"),
            (Op::GlobalAddr, _) => match module.globals.get(GlobalId::from_u32(inst.imm)) {
                Some(global) => write!(out, "{}", Named('@', &global.name)),
                None => write!(out, "@{}", inst.imm),
            },
            (Op::Const, _) => write_constant(out, inst.ty, func.as_const(self.value).unwrap_or(0)),
            (Op::ConstList, _) => {
                let (open, members, close) = match module.aggregate(inst.ty) {
                    Some(Aggregate::Array { .. }) => ("[", members, "]"),
                    Some(Aggregate::Struct { packed: true, .. }) => ("<{ ", members, " }>"),
                    Some(_) => ("{ ", members, " }"),
                    None if members.len() > 1 && members.iter().all(|&element| element == members[0]) => {
                        ("splat (", &members[..1], ")")
                    }
                    None => ("<", members, ">"),
                };
                write_list(out, open, self.body.all_typed(members), close)
            }
            _ => write!(out, "%unlisted.{}", self.value.index()),
        }
    }
}

fn write_constant(out: &mut Formatter, ty: Type, bits: u128) -> Result {
    match ty {
        _ if ty.is_vector() || ty.is_aggregate() => out.write_str("zeroinitializer"),
        Type::I1 => write!(out, "{}", bits != 0),
        Type::F16 => write!(out, "0xH{bits:04X}"),
        Type::BF16 => write!(out, "0xR{bits:04X}"),
        Type::F32 => match f32::from_bits(bits as u32) {
            // The text has it as a `double`. A conversion might change the payload, so the bits are moved by hand.
            nan if nan.is_nan() => {
                let sign = bits >> 31 << 63;
                let exponent = 0x7ff << 52;
                let payload = (bits & 0x7f_ffff) << 29;
                write!(out, "0x{:X}", sign | exponent | payload)
            }
            number => write_double(out, number.into()),
        },
        Type::F64 => write_double(out, f64::from_bits(bits as u64)),
        _ if ty.space().is_some() && bits == 0 => out.write_str("null"),
        _ if ty.space().is_some() => write!(out, "inttoptr (i{} {bits} to {ty})", ty.bits()),
        _ => {
            let unused = 128 - ty.bits().max(1);
            write!(out, "{}", (bits << unused) as i128 >> unused)
        }
    }
}

/// LLVM takes a decimal only if it has a point.
fn write_double(out: &mut Formatter, number: f64) -> Result {
    let decimal = format!("{number:?}");
    if decimal.contains('.') { out.write_str(&decimal) } else { write!(out, "0x{:016X}", number.to_bits()) }
}

/// The flags that stand behind the instruction's name, each with a space in front.
fn flag_words(inst: &Inst) -> String {
    let mut flags = inst.flags - Flags::VOLATILE;
    // Some operations have a word of their own for a set of flags.
    let (special_flags, special_word) = match inst.op {
        Op::Or => (Flags::NSW | Flags::NUW, " disjoint"),
        Op::ZExt | Op::UIToFP => (Flags::NUW, " nneg"),
        Op::PtrAdd => (Flags::NSW, " nusw"),
        _ => (FAST, " fast"),
    };
    let mut words = String::new();
    if flags.contains(special_flags) {
        flags -= special_flags;
        words.push_str(special_word);
    }
    for word in flags.iter().filter_map(spelling::flag::spell) {
        words.push(' ');
        words.push_str(word);
    }
    words
}

fn ordering_words(access: Access) -> String {
    match (spelling::ordering::spell(access.ordering), access.scope) {
        (None, _) => String::new(),
        (Some(ordering), Scope::System) => format!(" {ordering}"),
        (Some(ordering), scope) => {
            format!(" syncscope(\"{}\") {ordering}", spelling::scope::spell(scope).unwrap_or_default())
        }
    }
}
