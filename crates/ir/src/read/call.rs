//! Calls, of functions and of intrinsics.

use smallvec::SmallVec;

use super::Reader;
use super::cursor::{Name, Parsed, refuse};
use super::nvvm::{self, Nvvm};
use super::outline::{Symbol, is_reserved};
use crate::{Access, BufferAccess, Flags, FuncId, Inst, Intrinsic, Op, Type, Value, spelling};

/// What a call turns into.
#[derive(Clone, Copy)]
pub(super) enum Callee {
    Function(FuncId),
    Op(Op),
    /// Nothing: the call only advises an optimiser or a debugger.
    Hint,
    /// Its first argument.
    Identity,
    /// `false`.
    Never,
    /// A null pointer. A kernel has no caller, and all that it calls is inlined.
    NoFrame,
    /// A trap, whose argument is only a note.
    NumberedTrap,
    /// The answer for an object whose size is not known.
    UnknownSize,
    /// This rounding, then a conversion to an integer.
    RoundToInteger(Op),
    /// This minimum or maximum, of operands whose NaNs are made quiet first.
    QuietBound(Op),
    /// A pointer with some bits cleared.
    PointerMask,
    /// A load through a buffer descriptor.
    BufferLoad {
        is_indexed: bool,
    },
    /// A store through one.
    BufferStore {
        is_indexed: bool,
    },
    /// The four words of a descriptor.
    BufferDescriptor,
    /// The ballot of a comparison.
    CompareLanes,
    /// A lane's own bit of a mask.
    OwnBit,
    /// What one of NVIDIA's intrinsics stands for.
    Nvvm(Nvvm),
}

/// The intrinsics that are no operation of the IR.
const REWRITTEN: &[(&str, Callee)] = &[
    ("llvm.lifetime.start", Callee::Hint),
    ("llvm.lifetime.end", Callee::Hint),
    ("llvm.invariant.start", Callee::Hint),
    ("llvm.invariant.end", Callee::Hint),
    ("llvm.assume", Callee::Hint),
    ("llvm.experimental.noalias.scope.decl", Callee::Hint),
    ("llvm.dbg.declare", Callee::Hint),
    ("llvm.dbg.value", Callee::Hint),
    ("llvm.dbg.assign", Callee::Hint),
    ("llvm.dbg.label", Callee::Hint),
    ("llvm.donothing", Callee::Hint),
    ("llvm.sideeffect", Callee::Hint),
    ("llvm.fake.use", Callee::Hint),
    ("llvm.prefetch", Callee::Hint),
    ("llvm.var.annotation", Callee::Hint),
    ("llvm.amdgcn.sched.barrier", Callee::Hint),
    ("llvm.amdgcn.sched.group.barrier", Callee::Hint),
    ("llvm.amdgcn.iglp.opt", Callee::Hint),
    ("llvm.stackrestore", Callee::Hint),
    ("llvm.stacksave", Callee::NoFrame),
    ("llvm.returnaddress", Callee::NoFrame),
    ("llvm.frameaddress", Callee::NoFrame),
    ("llvm.ubsantrap", Callee::NumberedTrap),
    ("llvm.amdgcn.unreachable", Callee::Hint),
    ("llvm.ptr.annotation", Callee::Identity),
    ("llvm.annotation", Callee::Identity),
    ("llvm.expect", Callee::Identity),
    ("llvm.expect.with.probability", Callee::Identity),
    ("llvm.launder.invariant.group", Callee::Identity),
    ("llvm.strip.invariant.group", Callee::Identity),
    ("llvm.is.constant", Callee::Never),
    ("llvm.objectsize", Callee::UnknownSize),
    ("llvm.lround", Callee::RoundToInteger(Op::Round)),
    ("llvm.llround", Callee::RoundToInteger(Op::Round)),
    ("llvm.lrint", Callee::RoundToInteger(Op::RoundEven)),
    ("llvm.llrint", Callee::RoundToInteger(Op::RoundEven)),
    ("llvm.minimumnum", Callee::QuietBound(Op::MinNum)),
    ("llvm.maximumnum", Callee::QuietBound(Op::MaxNum)),
    ("llvm.ptrmask", Callee::PointerMask),
    ("llvm.amdgcn.raw.buffer.load", Callee::BufferLoad { is_indexed: false }),
    ("llvm.amdgcn.raw.buffer.store", Callee::BufferStore { is_indexed: false }),
    ("llvm.amdgcn.raw.ptr.buffer.load", Callee::BufferLoad { is_indexed: false }),
    ("llvm.amdgcn.raw.ptr.buffer.store", Callee::BufferStore { is_indexed: false }),
    ("llvm.amdgcn.struct.buffer.load", Callee::BufferLoad { is_indexed: true }),
    ("llvm.amdgcn.struct.buffer.store", Callee::BufferStore { is_indexed: true }),
    ("llvm.amdgcn.struct.ptr.buffer.load", Callee::BufferLoad { is_indexed: true }),
    ("llvm.amdgcn.struct.ptr.buffer.store", Callee::BufferStore { is_indexed: true }),
    ("llvm.amdgcn.make.buffer.rsrc", Callee::BufferDescriptor),
    ("llvm.amdgcn.icmp", Callee::CompareLanes),
    ("llvm.amdgcn.fcmp", Callee::CompareLanes),
    ("llvm.amdgcn.inverse.ballot", Callee::OwnBit),
    ("llvm.r600.read.tidig.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdX))),
    ("llvm.r600.read.tidig.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdY))),
    ("llvm.r600.read.tidig.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdZ))),
    ("llvm.r600.read.tgid.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdX))),
    ("llvm.r600.read.tgid.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdY))),
    ("llvm.r600.read.tgid.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdZ))),
    ("llvm.r600.read.local.size.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupSizeX))),
    ("llvm.r600.read.local.size.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupSizeY))),
    ("llvm.r600.read.local.size.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupSizeZ))),
    ("llvm.r600.read.ngroups.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupCountX))),
    ("llvm.r600.read.ngroups.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupCountY))),
    ("llvm.r600.read.ngroups.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupCountZ))),
    ("llvm.r600.group.barrier", Callee::Op(Op::Intrinsic(Intrinsic::Barrier))),
    ("llvm.r600.recipsqrt.ieee", Callee::Op(Op::Intrinsic(Intrinsic::Rsq))),
    ("llvm.wavelift.workitem.id.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdX))),
    ("llvm.wavelift.workitem.id.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdY))),
    ("llvm.wavelift.workitem.id.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkItemIdZ))),
    ("llvm.wavelift.workgroup.id.x", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdX))),
    ("llvm.wavelift.workgroup.id.y", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdY))),
    ("llvm.wavelift.workgroup.id.z", Callee::Op(Op::Intrinsic(Intrinsic::WorkgroupIdZ))),
    ("llvm.wavelift.barrier", Callee::Nvvm(Nvvm::Barrier)),
];

/// The intrinsic called `name`. The types behind the name are ignored, since the call states them too.
fn find_intrinsic(mut name: &str) -> Option<Callee> {
    loop {
        let own = name.strip_prefix("llvm.").and_then(Intrinsic::from_name).map(Op::Intrinsic);
        if let Some(op) = own.or(spelling::called::parse(name.as_bytes())) {
            return Some(Callee::Op(op));
        }
        let (table, key) =
            name.strip_prefix("llvm.nvvm.").map_or((REWRITTEN, name), |key| (nvvm::REWRITTEN, key));
        if let Some(&(_, callee)) = table.iter().find(|&&(known, _)| known == key) {
            return Some(callee);
        }
        (name, _) = name.rsplit_once('.').filter(|(_, suffix)| is_type_suffix(suffix))?;
    }
}

fn is_type_suffix(suffix: &str) -> bool {
    matches!(suffix, "half" | "bfloat" | "float" | "double" | "f16" | "bf16" | "f32" | "f64")
        || matches!(suffix.as_bytes(), [b'i' | b'p' | b'v', b'0'..=b'9', ..])
}

type Arguments = SmallVec<[Value; 8]>;

impl Reader<'_> {
    pub(super) fn call(&mut self) -> Parsed<Value> {
        let flags = self.flags();
        self.skip_to_type()?;
        let ty = self.any_type()?;
        let callee = self.callee()?;
        let (args, align) = match callee {
            Callee::Hint => self.text.skip_item().map(|()| (Arguments::new(), 1))?,
            _ => self.arguments()?,
        };
        self.text.skip_attributes()?;
        if self.text.peek() == b'[' {
            if !matches!(callee, Callee::Hint) {
                return refuse(
                    self.text.loc(),
                    "an operand bundle is supported only on a hint such as `llvm.assume`",
                );
            }
            self.text.skip_item()?;
        }

        let inst = |op| Inst::new(op, ty).with_flags(flags);
        match (callee, &args[..]) {
            (Callee::Function(id), _) => Ok(self.body.emit(inst(Op::Call).with_imm(id.as_u32()), &args)),
            (Callee::Op(op), _) => self.operation(inst(op), &args, align),
            (Callee::Hint, _) => Ok(self.body.func.undef(ty)),
            (Callee::Never, _) if ty == Type::I1 => Ok(self.body.func.int(ty, 0)),
            (Callee::NoFrame, _) if ty.space().is_some() => Ok(self.body.func.int(ty, 0)),
            (Callee::NumberedTrap, _) => Ok(self.body.emit(inst(Op::Intrinsic(Intrinsic::Trap)), &[])),
            (Callee::UnknownSize, &[_, wants_least, ..]) if matches!(ty, Type::I32 | Type::I64) => {
                let size = if self.body.func.as_const(wants_least) == Some(0) { -1 } else { 0 };
                Ok(self.body.func.int(ty, size))
            }
            (Callee::Identity, &[first, ..]) if self.type_of(first) == ty => Ok(self.body.copy_of(first)),
            (Callee::RoundToInteger(op), &[number]) => {
                let rounded = self.body.emit(Inst::new(op, self.type_of(number)), &[number]);
                Ok(self.body.emit(Inst::new(Op::FPToSI, ty), &[rounded]))
            }
            (Callee::QuietBound(op), &[a, b]) => {
                let quiet = [a, b].map(|arg| self.body.emit(inst(Op::Canonicalize), &[arg]));
                Ok(self.body.emit(inst(op), &quiet))
            }
            (Callee::PointerMask, &[pointer, mask]) => {
                let integer = |op| Inst::new(op, self.type_of(mask));
                let [to_integer, and, sub] = [Op::PtrToInt, Op::And, Op::Sub].map(integer);
                let address = self.body.emit(to_integer, &[pointer]);
                let masked = self.body.emit(and, &[address, mask]);
                let change = self.body.emit(sub, &[masked, address]);
                // The text may give a pointer into LDS or the stack 64 bits, where the IR has 32.
                let change = self.converted(Op::Trunc, change, ty.with_element(Type::int(ty.element_bits())));
                Ok(self.body.emit(Inst::new(Op::PtrAdd, ty), &[pointer, change]))
            }
            (Callee::BufferLoad { is_indexed }, _) => self.buffer_load(ty, &args, is_indexed),
            (Callee::BufferStore { is_indexed }, &[data, ref rest @ ..]) if ty == Type::VOID => {
                self.buffer_store(data, rest, is_indexed)
            }
            (Callee::BufferDescriptor, &[base, stride, records, flags]) if ty == BufferAccess::DESCRIPTOR => {
                Ok(self.buffer_descriptor([base, stride, records, flags]))
            }
            (Callee::CompareLanes, &[left, right, how]) => self.compare_lanes(ty, [left, right, how]),
            (Callee::OwnBit, &[mask]) if ty == Type::I1 => Ok(self.own_bit(mask)),
            (Callee::Nvvm(callee), _) => {
                self.nvvm_call(callee, ty, &args).map_or_else(|| self.miscalled(), Ok)
            }
            _ => self.miscalled(),
        }
    }

    fn miscalled(&self) -> Parsed<Value> {
        refuse(self.body.loc, "this intrinsic is called with the wrong types")
    }

    /// Passes linkage, a calling convention and the attributes of a result.
    pub(super) fn skip_to_type(&mut self) -> Parsed<()> {
        while !self.at_type() || matches!(self.text.peek(), b'(' | b'"' | b'=' | b'!') {
            self.text.skip_item()?;
        }
        Ok(())
    }

    fn callee(&mut self) -> Parsed<Callee> {
        let loc = self.text.loc();
        let name = match self.text.peek() {
            b'@' => self.text.name(b'@')?,
            _ if self.text.at_word("asm") => return refuse(loc, "inline assembly is not supported"),
            _ if self.text.at_word("bitcast")
                && let Some(name) = self.elsewhere(self.text.offset(), Self::name_behind_bitcasts)? =>
            {
                self.text.skip_constant()?;
                name
            }
            _ if self.at_operand() => return refuse(loc, "indirect calls are not supported"),
            _ => return self.text.expected("the function to call"),
        };
        if self.text.peek() != b'(' {
            return self.text.expected("`(`");
        }
        match (self.symbol(name), name) {
            (Some(Symbol::Intrinsic(callee)), _) => Ok(callee),
            (Some(Symbol::Function(place)), _) => Ok(Callee::Function(self.want_function(place))),
            (Some(_), _) => refuse(loc, format!("`@{name}` is not a function")),
            (None, Name::Text(text)) if is_reserved(name) => {
                let Some(callee) = str::from_utf8(text).ok().and_then(find_intrinsic) else {
                    return refuse(loc, format!("unknown or unsupported intrinsic `@{name}`"));
                };
                match callee {
                    Callee::Op(Op::Intrinsic(Intrinsic::ImplicitArgPtr)) => {
                        self.check_hidden_argument_layout(loc)?
                    }
                    Callee::Op(Op::Intrinsic(Intrinsic::KernargPtr)) => self.check_argument_layout(loc)?,
                    _ => {}
                }
                self.outline.symbols.insert(name, Symbol::Intrinsic(callee));
                Ok(callee)
            }
            (None, _) => refuse(loc, format!("the function `@{name}` is not defined")),
        }
    }

    /// The arguments, and the alignment that all pointers among them are promised to have.
    fn arguments(&mut self) -> Parsed<(Arguments, u64)> {
        let mut args = Arguments::new();
        let mut least_align = u64::MAX;
        self.text.expect(b'(')?;
        self.list(b')', |this| {
            let ty = this.ty()?;
            let mut align = 1;
            while !this.at_operand() {
                if this.text.eat_word("align") {
                    align = this.alignment()?;
                } else {
                    this.text.skip_attribute()?;
                }
            }
            if ty.space().is_some() {
                least_align = least_align.min(align);
            }
            this.operand(ty).map(|arg| args.push(arg))
        })?;
        Ok((args, least_align))
    }

    /// An intrinsic that is one operation. Some have a last argument that is no operand of it.
    fn operation(&mut self, mut inst: Inst, mut args: &[Value], align: u64) -> Parsed<Value> {
        let is_bulk = matches!(inst.op, Op::MemCopy | Op::MemMove | Op::MemSet);
        if is_bulk || matches!(inst.op, Op::Abs | Op::Ctlz | Op::Cttz | Op::IsFpClass) {
            let Some(last) = args.split_off_last().and_then(|&last| self.body.func.as_const(last)) else {
                return refuse(
                    self.body.loc,
                    format!("the last argument of `{}` must be a constant", inst.op.name()),
                );
            };
            if is_bulk {
                inst.flags.set(Flags::VOLATILE, last != 0);
                inst.imm = Access::aligned(align).to_imm();
            } else if inst.op == Op::IsFpClass {
                inst.imm = last as u32;
            }
        }
        self.arithmetic(inst, args)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_documentation_lists_exactly_the_intrinsics_that_are_read() {
        let page = include_str!("../../../../docs/ir.md");
        let section = page.split("\n## ").find(|section| section.starts_with("Intrinsics")).unwrap();
        // A row is: what they are, a prefix, and the names behind that prefix.
        let rows = section.lines().filter(|line| line.starts_with('|'));
        let mut listed: Vec<String> = Vec::new();
        for mut quoted in rows.map(|row| row.split('`').skip(1).step_by(2)) {
            let prefix = quoted.next().unwrap_or_default();
            listed.extend(quoted.map(|name| format!("{prefix}{name}")));
        }

        let generic =
            spelling::called::WORDS.iter().map(|(word, _)| String::from_utf8_lossy(word).into_owned());
        let own = Intrinsic::ALL.iter().map(|&intrinsic| Op::Intrinsic(intrinsic).name());
        let nvidia = nvvm::REWRITTEN.iter().map(|(name, _)| format!("llvm.nvvm.{name}"));
        let rewritten = REWRITTEN.iter().map(|&(name, _)| name.to_owned()).chain(nvidia);
        let known: Vec<_> = generic.chain(own).chain(rewritten).collect();
        let missing: Vec<_> = known.iter().filter(|name| !listed.contains(name)).collect();
        let unknown: Vec<_> = listed.iter().filter(|name| !known.contains(name)).collect();
        assert!(missing.is_empty() && unknown.is_empty(), "not listed: {missing:?}; not read: {unknown:?}");
    }
}
