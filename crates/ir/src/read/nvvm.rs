//! What IR for `nvptx64` says in its own way: annotations, launch bounds and `llvm.nvvm` intrinsics.

use super::Reader;
use super::call::Callee;
use super::cursor::{Name, Parsed, refuse, shown};
use super::outline::Symbol;
use crate::{Access, AtomicOp, Attributes, Dialect, Flags, Inst, IntPred, Intrinsic, Loc, Op, Ordering};
use crate::{Promises, Scope, Type, Value};

/// An `llvm.nvvm` intrinsic that other operations stand for.
#[derive(Clone, Copy)]
pub(super) enum Nvvm {
    /// This operation, which may be neither fused nor approximated.
    Exact(Op),
    /// This operation, which may be approximated.
    Rough(Op),
    /// An approximation of one over the square root.
    InverseRoot,
    /// `__syncthreads`, or the barrier whose number is given.
    Barrier,
    /// This reducing barrier, in the older form that takes and gives an `i32`.
    OldReduction(Intrinsic),
    Fence(Scope),
    /// A relaxed read-modify-write or compare-and-swap.
    Atomic(Op, Scope),
    /// A load from memory that does not change.
    ReadOnlyLoad,
}

const fn own(intrinsic: Intrinsic) -> Callee {
    Callee::Op(Op::Intrinsic(intrinsic))
}

const fn exact(op: Op) -> Callee {
    Callee::Nvvm(Nvvm::Exact(op))
}

const fn rough(op: Op) -> Callee {
    Callee::Nvvm(Nvvm::Rough(op))
}

const fn atomic(op: AtomicOp, scope: Scope) -> Callee {
    Callee::Nvvm(Nvvm::Atomic(Op::AtomicRmw(op), scope))
}

/// By the name behind `llvm.nvvm.`.
pub(super) const REWRITTEN: &[(&str, Callee)] = &[
    ("read.ptx.sreg.tid.x", own(Intrinsic::WorkItemIdX)),
    ("read.ptx.sreg.tid.y", own(Intrinsic::WorkItemIdY)),
    ("read.ptx.sreg.tid.z", own(Intrinsic::WorkItemIdZ)),
    ("read.ptx.sreg.ctaid.x", own(Intrinsic::WorkgroupIdX)),
    ("read.ptx.sreg.ctaid.y", own(Intrinsic::WorkgroupIdY)),
    ("read.ptx.sreg.ctaid.z", own(Intrinsic::WorkgroupIdZ)),
    ("read.ptx.sreg.ntid.x", own(Intrinsic::WorkgroupSizeX)),
    ("read.ptx.sreg.ntid.y", own(Intrinsic::WorkgroupSizeY)),
    ("read.ptx.sreg.ntid.z", own(Intrinsic::WorkgroupSizeZ)),
    ("read.ptx.sreg.nctaid.x", own(Intrinsic::WorkgroupCountX)),
    ("read.ptx.sreg.nctaid.y", own(Intrinsic::WorkgroupCountY)),
    ("read.ptx.sreg.nctaid.z", own(Intrinsic::WorkgroupCountZ)),
    ("read.ptx.sreg.warpsize", own(Intrinsic::WavefrontSize)),
    ("exit", own(Intrinsic::Exit)),
    ("isspacep.shared", own(Intrinsic::IsShared)),
    ("isspacep.local", own(Intrinsic::IsPrivate)),
    // To be aligned is a promise that nothing needs to rely on.
    ("barrier.cta.sync.aligned.all", Callee::Nvvm(Nvvm::Barrier)),
    ("barrier.cta.sync.aligned.count", own(Intrinsic::CountedBarrier)),
    ("barrier.cta.arrive.aligned.count", own(Intrinsic::BarrierArrive)),
    ("barrier.cta.red.popc.aligned.all", own(Intrinsic::BarrierPopc)),
    ("barrier.cta.red.and.aligned.all", own(Intrinsic::BarrierAnd)),
    ("barrier.cta.red.or.aligned.all", own(Intrinsic::BarrierOr)),
    ("barrier0", Callee::Nvvm(Nvvm::Barrier)),
    ("bar.sync", Callee::Nvvm(Nvvm::Barrier)),
    ("barrier.sync", own(Intrinsic::NamedBarrier)),
    ("barrier.sync.cnt", own(Intrinsic::CountedBarrier)),
    ("barrier0.popc", Callee::Nvvm(Nvvm::OldReduction(Intrinsic::BarrierPopc))),
    ("barrier0.and", Callee::Nvvm(Nvvm::OldReduction(Intrinsic::BarrierAnd))),
    ("barrier0.or", Callee::Nvvm(Nvvm::OldReduction(Intrinsic::BarrierOr))),
    ("membar.cta", Callee::Nvvm(Nvvm::Fence(Scope::Workgroup))),
    ("membar.gl", Callee::Nvvm(Nvvm::Fence(Scope::Agent))),
    ("membar.sys", Callee::Nvvm(Nvvm::Fence(Scope::System))),
    ("ldg.global.i", Callee::Nvvm(Nvvm::ReadOnlyLoad)),
    ("ldg.global.f", Callee::Nvvm(Nvvm::ReadOnlyLoad)),
    ("ldg.global.p", Callee::Nvvm(Nvvm::ReadOnlyLoad)),
    ("atomic.load.inc.32", atomic(AtomicOp::UIncWrap, Scope::Agent)),
    ("atomic.load.dec.32", atomic(AtomicOp::UDecWrap, Scope::Agent)),
    ("atomic.add.gen.i.cta", atomic(AtomicOp::Add, Scope::Workgroup)),
    ("atomic.add.gen.i.sys", atomic(AtomicOp::Add, Scope::System)),
    ("atomic.add.gen.f.cta", atomic(AtomicOp::FAdd, Scope::Workgroup)),
    ("atomic.add.gen.f.sys", atomic(AtomicOp::FAdd, Scope::System)),
    ("atomic.exch.gen.i.cta", atomic(AtomicOp::Xchg, Scope::Workgroup)),
    ("atomic.exch.gen.i.sys", atomic(AtomicOp::Xchg, Scope::System)),
    ("atomic.min.gen.i.cta", atomic(AtomicOp::SMin, Scope::Workgroup)),
    ("atomic.min.gen.i.sys", atomic(AtomicOp::SMin, Scope::System)),
    ("atomic.max.gen.i.cta", atomic(AtomicOp::SMax, Scope::Workgroup)),
    ("atomic.max.gen.i.sys", atomic(AtomicOp::SMax, Scope::System)),
    ("atomic.inc.gen.i.cta", atomic(AtomicOp::UIncWrap, Scope::Workgroup)),
    ("atomic.inc.gen.i.sys", atomic(AtomicOp::UIncWrap, Scope::System)),
    ("atomic.dec.gen.i.cta", atomic(AtomicOp::UDecWrap, Scope::Workgroup)),
    ("atomic.dec.gen.i.sys", atomic(AtomicOp::UDecWrap, Scope::System)),
    ("atomic.and.gen.i.cta", atomic(AtomicOp::And, Scope::Workgroup)),
    ("atomic.and.gen.i.sys", atomic(AtomicOp::And, Scope::System)),
    ("atomic.or.gen.i.cta", atomic(AtomicOp::Or, Scope::Workgroup)),
    ("atomic.or.gen.i.sys", atomic(AtomicOp::Or, Scope::System)),
    ("atomic.xor.gen.i.cta", atomic(AtomicOp::Xor, Scope::Workgroup)),
    ("atomic.xor.gen.i.sys", atomic(AtomicOp::Xor, Scope::System)),
    ("atomic.cas.gen.i.cta", Callee::Nvvm(Nvvm::Atomic(Op::CmpXchg, Scope::Workgroup))),
    ("atomic.cas.gen.i.sys", Callee::Nvvm(Nvvm::Atomic(Op::CmpXchg, Scope::System))),
    ("mulhi.i", exact(Op::SMulHi)),
    ("mulhi.ll", exact(Op::SMulHi)),
    ("mulhi.ui", exact(Op::UMulHi)),
    ("mulhi.ull", exact(Op::UMulHi)),
    ("mul24.i", own(Intrinsic::MulI24)),
    ("mul24.ui", own(Intrinsic::MulU24)),
    ("fabs", exact(Op::FAbs)),
    ("fabs.f", exact(Op::FAbs)),
    ("fabs.d", exact(Op::FAbs)),
    ("fmin.f", exact(Op::MinNum)),
    ("fmin.d", exact(Op::MinNum)),
    ("fmax.f", exact(Op::MaxNum)),
    ("fmax.d", exact(Op::MaxNum)),
    ("floor.f", exact(Op::Floor)),
    ("floor.d", exact(Op::Floor)),
    ("ceil.f", exact(Op::Ceil)),
    ("ceil.d", exact(Op::Ceil)),
    ("trunc.f", exact(Op::FTrunc)),
    ("trunc.d", exact(Op::FTrunc)),
    ("add.rn.f", exact(Op::FAdd)),
    ("add.rn.d", exact(Op::FAdd)),
    ("mul.rn.f", exact(Op::FMul)),
    ("mul.rn.d", exact(Op::FMul)),
    ("fma.rn.f", exact(Op::Fma)),
    ("fma.rn.d", exact(Op::Fma)),
    ("div.rn.f", exact(Op::FDiv)),
    ("div.rn.d", exact(Op::FDiv)),
    ("sqrt.f", exact(Op::Sqrt)),
    ("sqrt.rn.f", exact(Op::Sqrt)),
    ("sqrt.rn.d", exact(Op::Sqrt)),
    ("div.approx.f", rough(Op::FDiv)),
    ("sqrt.approx.f", rough(Op::Sqrt)),
    ("ex2.approx", rough(Op::Exp2)),
    ("ex2.approx.f", rough(Op::Exp2)),
    ("lg2.approx.f", rough(Op::Log2)),
    ("sin.approx.f", rough(Op::Sin)),
    ("cos.approx.f", rough(Op::Cos)),
    ("rsqrt.approx.f", Callee::Nvvm(Nvvm::InverseRoot)),
    ("rcp.approx.ftz.f", own(Intrinsic::Rcp)),
    ("rsqrt.approx.ftz.f", own(Intrinsic::Rsq)),
    ("sqrt.approx.ftz.f", own(Intrinsic::Sqrt)),
    ("ex2.approx.ftz", own(Intrinsic::Exp2)),
    ("ex2.approx.ftz.f", own(Intrinsic::Exp2)),
    ("lg2.approx.ftz.f", own(Intrinsic::Log2)),
];

/// The annotations that make a variable or a parameter into one of the driver's own objects.
const REFUSED_ANNOTATIONS: [&[u8]; 7] =
    [b"managed", b"texture", b"surface", b"sampler", b"rdoimage", b"wroimage", b"rdwrimage"];

/// A kernel's launch bounds, whether attributes or annotations give them.
#[derive(Clone, Copy, Default)]
pub(super) struct LaunchBounds {
    most: Option<[u32; 3]>,
    required: Option<[u32; 3]>,
    workgroups: Option<u32>,
    registers: Option<u32>,
}

impl LaunchBounds {
    /// Takes an annotation such as `maxntidx`. Others are skipped.
    fn annotate(&mut self, key: &[u8], number: u32) {
        let along = |shape: &mut Option<[u32; 3]>, axis: u8| {
            shape.get_or_insert([1; 3])[usize::from(axis - b'x')] = number
        };
        match key.split_last() {
            Some((&axis @ b'x'..=b'z', b"maxntid")) => along(&mut self.most, axis),
            Some((&axis @ b'x'..=b'z', b"reqntid")) => along(&mut self.required, axis),
            _ if key == b"minctasm" => self.workgroups = Some(number),
            _ if key == b"maxnreg" => self.registers = Some(number),
            _ => {}
        }
    }

    /// Takes an attribute such as `"nvvm.maxntid"="16,16"`, by its key behind `nvvm.`.
    pub fn attribute(&mut self, loc: Loc, key: &[u8], value: &[u8]) -> Parsed<()> {
        let suffixes: &[&[u8]] = match key {
            b"maxntid" | b"reqntid" => &[b"x", b"y", b"z"],
            _ => &[b""],
        };
        for (index, text) in String::from_utf8_lossy(value).split(',').enumerate() {
            let (Some(suffix), Ok(number)) = (suffixes.get(index), text.trim().parse()) else {
                return refuse(loc, "a launch bound must be a number, or one for each axis");
            };
            self.annotate(&[key, suffix].concat(), number);
        }
        Ok(())
    }

    pub fn apply(self, attributes: &mut Attributes) {
        // Only the product of the three limits binds a launch.
        let most = self.most.map(|shape| shape.into_iter().fold(1, u32::saturating_mul));
        attributes.max_workgroup_size = most.or(attributes.max_workgroup_size);
        attributes.required_workgroup = self.required.or(attributes.required_workgroup);
        attributes.min_workgroups = self.workgroups;
        attributes.max_registers = self.registers;
    }
}

impl Reader<'_> {
    /// Reads `!nvvm.annotations`, with which older front ends mark kernels and give their bounds.
    pub(super) fn read_annotations(&mut self) -> Parsed<()> {
        let Some(&list) = self.outline.metadata.get(&Name::Text(b"nvvm.annotations")) else { return Ok(()) };
        // Some front ends write these for other targets too.
        if !self.outline.target.has_triple {
            self.module.dialect = Dialect::Nvptx;
        }
        self.elsewhere(list, |this| this.metadata_members(Self::annotation))
    }

    /// `!{ptr @function, !"key", i32 1, ...}`
    fn annotation(&mut self) -> Parsed<()> {
        let mut function = None::<usize>;
        let mut key = &b""[..];
        self.metadata_members(|this| {
            if this.text.rest().starts_with(b"!\"") {
                this.text.advance(1);
                let loc = this.text.loc();
                key = this.text.string()?;
                if REFUSED_ANNOTATIONS.contains(&key) {
                    return refuse(loc, format!("the annotation `{}` is not supported", shown(key)));
                }
            } else if let Some(id) = function.filter(|_| this.text.eat_word("i32")) {
                let loc = this.text.loc();
                let number = u32::try_from(this.text.number()?).unwrap_or(u32::MAX);
                if key.starts_with(b"cluster_dim") {
                    return refuse(loc, "clusters of workgroups are not supported");
                }
                let place = &mut this.functions[id];
                place.kernel |= key == b"kernel" && number == 1 && place.body_length != 0;
                place.bounds.annotate(key, number);
            }
            while !matches!(this.text.peek(), b',' | b'}') {
                if this.text.peek() != b'@' {
                    this.text.skip_item()?;
                    continue;
                }
                let name = this.text.name(b'@')?;
                if let Some(Symbol::Function(id)) = this.symbol(name) {
                    function = Some(id);
                }
            }
            Ok(())
        })
    }

    /// The operations that a call of `callee` stands for; `None` if its types are wrong.
    pub(super) fn nvvm_call(&mut self, callee: Nvvm, ty: Type, args: &[Value]) -> Option<Value> {
        let rough = |op| Inst::new(op, ty).with_flags(Flags::AFN);
        Some(match (callee, args) {
            (Nvvm::Exact(op), _) => self.body.emit(Inst::new(op, ty), args),
            (Nvvm::Rough(op), _) => self.body.emit(rough(op), args),
            (Nvvm::InverseRoot, &[number]) if ty == Type::F32 => {
                let one = self.body.func.constant(ty, 1f32.to_bits().into());
                let root = self.body.emit(rough(Op::Sqrt), &[number]);
                self.body.emit(rough(Op::FDiv), &[one, root])
            }
            (Nvvm::Barrier, &[number]) if self.body.func.as_const(number) != Some(0) => {
                self.body.emit(Inst::new(Op::Intrinsic(Intrinsic::NamedBarrier), ty), args)
            }
            (Nvvm::Barrier, [] | [_]) if ty == Type::VOID => self.workgroup_barrier(),
            (Nvvm::OldReduction(intrinsic), &[vote]) if ty == Type::I32 => {
                let zero = self.body.func.int(Type::I32, 0);
                let holds = self.body.emit(Inst::new(Op::ICmp(IntPred::Ne), Type::I1), &[vote, zero]);
                let result = if intrinsic == Intrinsic::BarrierPopc { ty } else { Type::I1 };
                let outcome = self.body.emit(Inst::new(Op::Intrinsic(intrinsic), result), &[zero, holds]);
                self.converted(Op::ZExt, outcome, ty)
            }
            (Nvvm::Fence(scope), []) if ty == Type::VOID => self.plain_fence(Ordering::SeqCst, scope),
            (Nvvm::Atomic(op, scope), _) => {
                let aligned = Access::aligned(self.module.align_of(ty));
                // These name an instruction, so they have its limits.
                let promises = Promises::IGNORES_DENORMALS | Promises::NOT_PRIVATE;
                let access = Access { ordering: Ordering::Monotonic, scope, promises, ..aligned };
                self.body.emit(Inst::new(op, ty).with_imm(access.to_imm()), args)
            }
            (Nvvm::ReadOnlyLoad, &[address, align]) => {
                let align = u32::try_from(self.body.func.as_const(align)?).ok()?;
                let access = Access::aligned(align.is_power_of_two().then_some(align)?.into());
                let load = Inst::new(Op::Load, ty).with_flags(Flags::INVARIANT).with_imm(access.to_imm());
                self.body.emit(load, &[address])
            }
            _ => return None,
        })
    }

    /// Waits for the whole workgroup, and shows each work-item what the others have stored.
    fn workgroup_barrier(&mut self) -> Value {
        self.plain_fence(Ordering::Release, Scope::Workgroup);
        self.body.emit(Inst::new(Op::Intrinsic(Intrinsic::Barrier), Type::VOID), &[]);
        self.plain_fence(Ordering::Acquire, Scope::Workgroup)
    }

    fn plain_fence(&mut self, ordering: Ordering, scope: Scope) -> Value {
        let access = Access { ordering, scope, ..Access::default() };
        self.body.emit(Inst::new(Op::Fence, Type::VOID).with_imm(access.to_imm()), &[])
    }
}
