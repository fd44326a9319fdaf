//! The hazards of RDNA. LLVM handles each in a `fix...Hazard` method of its `GCNHazardRecognizer`.
//!
//! RDNA interlocks ordinary dependences. The few that it misses are not resolved by nops, but last until a particular
//! kind of instruction is issued, most often an `s_waitcnt_depctr`. `docs/hazards.md` has each trigger and workaround.

use bitflags::bitflags;
use wavelift_isa::{
    Counter, Dependences, Encoding, File, Flags, Format, Hazards, Inst, Opcode, Operand, OperandType, Reg,
    Target, Unit, Wait,
};

use super::join::{unite, unite_lists};

/// The hazards that concern the order of memory instructions and scalar writes, all of them gfx1010's.
const ORDERING: Hazards = Hazards::VMEM_TO_SCALAR_WRITE
    .union(Hazards::SMEM_TO_VECTOR_WRITE)
    .union(Hazards::EXEC_WRITE_AFTER_READ)
    .union(Hazards::LDS_BRANCH_VMEM);
/// The hazards of a rewritten SGPR that the vector ALU has read.
const STALE_SGPRS: Hazards = Hazards::MASK_WRITE.union(Hazards::SGPR_READ);

/// Every hazard of this model.
pub(super) const HAZARDS: Hazards = ORDERING
    .union(STALE_SGPRS)
    .union(Hazards::CMPX_TO_PERMLANE)
    .union(Hazards::TRANS_USE)
    .union(Hazards::PARTIAL_FORWARDING)
    .union(Hazards::WMMA_RESULT);

/// The hazards that few instructions can start.
pub(super) const RARE: Hazards =
    Hazards::CMPX_TO_PERMLANE.union(Hazards::TRANS_USE).union(Hazards::WMMA_RESULT);

/// Whether `inst` may start one of those.
pub(super) fn is_rare_trigger(inst: &Inst, target: Target) -> bool {
    match inst.opcode.info().unit {
        Unit::Trans | Unit::Matrix => true,
        Unit::Valu => inst.writes(target.exec()),
        _ => false,
    }
}

/// A mask with a bit for each scalar register.
type Sgprs = u128;

const VCC: Sgprs = 3 << Reg::VCC_LO.index;
const EXEC: Sgprs = 3 << Reg::EXEC_LO.index;
/// The numbered SGPRs and VCC.
const GENERAL: Sgprs = (1 << Reg::VCC_HI.end()) - 1;

fn sgprs(regs: impl Iterator<Item = Reg>) -> Sgprs {
    let mut set = 0;
    for reg in regs {
        if reg.file == File::Scalar && !reg.has_any_width() {
            set |= ((1 << reg.count) - 1) << reg.index;
        }
    }
    set
}

/// The aligned pairs of general registers that `set` touches.
fn pairs(set: Sgprs) -> Sgprs {
    const EVEN: Sgprs = 0x5555_5555_5555_5555_5555_5555_5555_5555;
    let even = (set | set >> 1) & EVEN;
    (even | even << 1) & GENERAL
}

bitflags! {
    /// Instructions that have been issued and not yet made harmless.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Seen: u8 {
        const CMPX = 1 << 0;
        const EXEC_READ = 1 << 1;
        const LDS = 1 << 2;
        const VMEM = 1 << 3;
        const LDS_THEN_BRANCH = 1 << 4;
        const VMEM_THEN_BRANCH = 1 << 5;
    }
}

/// A recent result of the vector ALU.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Write {
    reg: Reg,
    /// Vector ALU instructions since.
    age: u8,
    /// In `trans_results`, transcendental instructions since; in `forwarded_results`, scalar writes of EXEC since.
    events: u8,
}

/// What earlier instructions have left that may still cause a hazard.
#[derive(Default)]
pub(super) struct InFlight {
    seen: Seen,
    /// For [`Hazards::TRANS_USE`].
    trans_results: Vec<Write>,
    /// For [`Hazards::PARTIAL_FORWARDING`].
    forwarded_results: Vec<Write>,
    /// For [`Hazards::WMMA_RESULT`].
    wmma_results: Vec<Reg>,
    read_by_vmem: Sgprs,
    read_by_smem: Sgprs,
    /// SGPRs that go stale if they are written, and those that the scalar and the vector ALU then wrote.
    watched: Sgprs,
    stale_from_salu: Sgprs,
    stale_from_valu: Sgprs,
    /// The lane mask of the last vector instruction to read any SGPR. Every write of it goes stale.
    latest_mask: Sgprs,
}

impl InFlight {
    pub fn reset(&mut self) {
        self.trans_results.clear();
        self.forwarded_results.clear();
        self.wmma_results.clear();
        self.seen = Seen::empty();
        self.read_by_vmem = 0;
        self.read_by_smem = 0;
        self.watched = 0;
        self.stale_from_salu = 0;
        self.stale_from_valu = 0;
        self.latest_mask = 0;
    }

    pub fn join(&mut self, other: &InFlight) -> bool {
        unite(&mut self.seen, other.seen)
            | unite_lists(&mut self.trans_results, &other.trans_results)
            | unite_lists(&mut self.forwarded_results, &other.forwarded_results)
            | unite_lists(&mut self.wmma_results, &other.wmma_results)
            | unite(&mut self.read_by_vmem, other.read_by_vmem)
            | unite(&mut self.read_by_smem, other.read_by_smem)
            | unite(&mut self.watched, other.watched)
            | unite(&mut self.stale_from_salu, other.stale_from_salu)
            | unite(&mut self.stale_from_valu, other.stale_from_valu)
            | unite(&mut self.latest_mask, other.latest_mask)
    }

    /// Whether no instruction needs a workaround. An SGPR that is only watched does no harm yet.
    pub fn is_harmless(&self) -> bool {
        self.seen.is_empty()
            && self.trans_results.is_empty()
            && self.forwarded_results.is_empty()
            && self.wmma_results.is_empty()
            && self.read_by_vmem | self.read_by_smem | self.stale_from_salu | self.stale_from_valu == 0
    }

    /// The next instruction that must come before `inst`, if any.
    pub fn workaround(&self, inst: &Inst, target: Target) -> Option<Inst> {
        let info = inst.opcode.info();
        let mut waits = Dependences::empty();
        if info.is_valu() {
            if self.seen.contains(Seen::CMPX) && info.is(Flags::PERMLANE) {
                let self_move = Inst::new(Opcode::VMovB32, &inst.srcs[..1], &inst.srcs[..1], target);
                return Some(Inst { encoding: Encoding::E32, ..self_move });
            }
            // The indices of a sparse product count as a factor.
            let is_factor =
                |&result: &Reg| [0, 1, 3].iter().any(|&source| inst.srcs[source].overlaps(result));
            if info.is(Flags::WMMA) && self.wmma_results.iter().any(is_factor) {
                return Some(Inst { encoding: Encoding::E32, ..Inst::new(Opcode::VNop, &[], &[], target) });
            }
            let uses_trans = self.trans_results.iter().any(|write| inst.reads(write.reg));
            waits.set(Dependences::VA_VDST, uses_trans || self.is_partly_forwarded(inst));
        }
        if self.stale_from_salu | self.stale_from_valu != 0 {
            waits |= self.stale_sgpr_waits(inst, target);
        }
        if target.suffers(ORDERING)
            && let Some(workaround) = self.ordering_workaround(inst, target)
        {
            return Some(workaround);
        }
        if waits.is_empty() { None } else { Some(waits.instruction(target)) }
    }

    /// The next instruction that must come before code that is not known, if any.
    pub fn resolve_any(&self, target: Target) -> Option<Inst> {
        if self.seen.contains(Seen::CMPX) || !self.wmma_results.is_empty() {
            let first = [Reg::vgpr(0).into()];
            return Some(Inst {
                encoding: Encoding::E32,
                ..Inst::new(Opcode::VMovB32, &first, &first, target)
            });
        }
        let null = [Reg::NULL.into()];
        if self.seen.intersects(Seen::LDS | Seen::VMEM) {
            return Some(Inst::new(Opcode::SWaitcntVscnt, &[], &null, target));
        }
        if self.read_by_smem != 0 {
            return Some(Inst::new(Opcode::SMovB32, &null, &[Operand::Const(0)], target));
        }
        let mut waits = Dependences::empty();
        waits.set(Dependences::VA_VDST, !self.trans_results.is_empty() || !self.forwarded_results.is_empty());
        waits.set(Dependences::VM_VSRC, self.read_by_vmem != 0);
        waits.set(Dependences::SA_SDST, self.stale_from_salu != 0 || self.seen.contains(Seen::EXEC_READ));
        waits.set(Dependences::VA_VCC, self.stale_from_valu & VCC != 0);
        waits.set(Dependences::VA_SDST, self.stale_from_valu & !VCC != 0);
        if waits.is_empty() { None } else { Some(waits.instruction(target)) }
    }

    /// Takes on what code that is not known may have left, and no instruction can resolve: it may have read any SGPR.
    pub fn assume_the_worst(&mut self, target: Target) {
        if target.suffers(STALE_SGPRS) {
            self.watched = GENERAL;
        }
        if target.suffers(Hazards::MASK_REWRITE) {
            self.latest_mask = GENERAL;
        }
    }

    /// Whether `inst` reads two results from either side of a write of EXEC.
    fn is_partly_forwarded(&self, inst: &Inst) -> bool {
        let read = || self.forwarded_results.iter().filter(|write| inst.reads(write.reg));
        let straddle_exec_write = |older: &Write, newer: &Write| {
            older.events > newer.events && newer.age <= 4 && older.age <= newer.age + 3
        };
        read().any(|older| older.events > 0 && read().any(|newer| straddle_exec_write(older, newer)))
    }

    /// What `inst` must wait for, if it reads an SGPR that has gone stale.
    fn stale_sgpr_waits(&self, inst: &Inst, target: Target) -> Dependences {
        let info = inst.opcode.info();
        let read = sgprs(inst.read());
        let any_reader = target.suffers(Hazards::MASK_WRITE);
        let from_salu = if any_reader || !info.is_memory() { read & self.stale_from_salu } else { 0 };
        let from_valu = if any_reader || info.is_valu() { read & self.stale_from_valu } else { 0 };
        let mut waits = Dependences::empty();
        waits.set(Dependences::SA_SDST, from_salu != 0);
        waits.set(Dependences::VA_VCC, from_valu & VCC != 0);
        waits.set(Dependences::VA_SDST, from_valu & !VCC != 0);
        waits
    }

    fn ordering_workaround(&self, inst: &Inst, target: Target) -> Option<Inst> {
        let info = inst.opcode.info();
        let written = sgprs(inst.written());
        let null = [Reg::NULL.into()];
        let conflicts = match info.unit {
            Unit::Ds => Seen::VMEM_THEN_BRANCH,
            Unit::Vmem => Seen::LDS_THEN_BRANCH,
            Unit::Flat => Seen::VMEM_THEN_BRANCH | Seen::LDS_THEN_BRANCH,
            _ => Seen::empty(),
        };
        if self.seen.intersects(conflicts) {
            Some(Inst::new(Opcode::SWaitcntVscnt, &[], &null, target))
        } else if !info.is_valu() && written & self.read_by_vmem != 0 {
            Some(Dependences::VM_VSRC.instruction(target))
        } else if info.is_valu() && written & self.read_by_smem != 0 {
            Some(Inst::new(Opcode::SMovB32, &null, &[Operand::Const(0)], target))
        } else if info.is_valu() && written & EXEC != 0 && self.seen.contains(Seen::EXEC_READ) {
            Some(Dependences::SA_SDST.instruction(target))
        } else {
            None
        }
    }

    pub fn issue(&mut self, inst: &Inst, target: Target) {
        let info = inst.opcode.info();
        let drained = Dependences::drained_by(inst);
        if info.is_valu() {
            self.issue_valu(inst, target);
        } else if info.is_vector() || drained.contains(Dependences::VA_VDST) {
            self.trans_results.clear();
            self.forwarded_results.clear();
        } else if self.forwarded_results.iter().any(|write| write.events == 0) && inst.writes(target.exec()) {
            for write in &mut self.forwarded_results {
                write.events = write.events.saturating_add(1);
            }
        }
        if target.suffers(STALE_SGPRS) {
            self.track_stale_sgprs(inst, drained, target);
        }
        if target.suffers(ORDERING) {
            self.track_ordering(inst, drained, target);
        }
    }

    fn issue_valu(&mut self, inst: &Inst, target: Target) {
        let info = inst.opcode.info();
        let is_trans = info.unit == Unit::Trans;
        // A pair is one instruction.
        let step = u8::from(inst.encoding != Encoding::DualY);
        self.trans_results.retain_mut(|write| {
            write.age += step;
            write.events += u8::from(is_trans);
            write.age <= 5 && write.events <= 1
        });
        self.forwarded_results.retain_mut(|write| {
            write.age += step;
            write.age <= 7
        });
        self.wmma_results.clear();
        if inst.opcode != Opcode::VNop {
            self.seen
                .set(Seen::CMPX, inst.writes(target.exec()) && target.suffers(Hazards::CMPX_TO_PERMLANE));
        }
        if !is_trans && !info.is(Flags::WMMA) && !target.suffers(Hazards::PARTIAL_FORWARDING) {
            return;
        }
        for reg in inst.written().filter(|reg| reg.file == File::Vector) {
            let write = Write { reg, age: 0, events: 0 };
            if is_trans && target.suffers(Hazards::TRANS_USE) {
                self.trans_results.push(write);
            }
            if target.suffers(Hazards::PARTIAL_FORWARDING) {
                self.forwarded_results.push(write);
            }
            if info.is(Flags::WMMA) {
                self.wmma_results.push(reg);
            }
        }
    }

    fn track_stale_sgprs(&mut self, inst: &Inst, drained: Dependences, target: Target) {
        let info = inst.opcode.info();
        // On gfx12 a register stays watched for the rest of the kernel.
        let is_permanent = target.suffers(Hazards::SGPR_READ);
        let flushes = is_permanent && matches!(info.format, Format::Smem | Format::Buffer);
        if flushes || drained.contains(Dependences::SA_SDST) {
            self.stale_from_salu = 0;
        }
        if flushes || drained.contains(Dependences::VA_VCC) {
            self.stale_from_valu &= !VCC;
        }
        if flushes || drained.contains(Dependences::VA_SDST) {
            self.stale_from_valu &= VCC;
        }

        let is_mask = |at: &usize| matches!(info.srcs[*at], OperandType::Mask | OperandType::Vcc);
        let newly_watched = match (info.is_valu(), is_permanent) {
            (false, _) => 0,
            (true, true) => pairs(sgprs(inst.read())),
            (true, false) => {
                sgprs((0..info.srcs.len()).filter(is_mask).filter_map(|at| inst.srcs[at].reg())) & GENERAL
            }
        };
        let written = sgprs(inst.written());
        if target.suffers(Hazards::MASK_REWRITE) && info.is_valu() && sgprs(inst.read()) & GENERAL != 0 {
            self.latest_mask = newly_watched;
        }
        let stale = written & (self.watched | newly_watched | self.latest_mask);
        // A wait does not end the watch on a lane mask. Its first write does, unless it is the latest mask.
        if !is_permanent {
            self.watched &= !written;
        }
        self.watched |= newly_watched;
        if info.is_valu() {
            self.stale_from_valu |= stale;
        } else if info.unit == Unit::Salu {
            self.stale_from_salu |= stale;
        }
    }

    fn track_ordering(&mut self, inst: &Inst, drained: Dependences, target: Target) {
        let info = inst.opcode.info();
        let read = sgprs(inst.read());
        let wait = Wait::of(inst, target).unwrap_or(Wait::NONE);
        if info.is_valu() || drained.contains(Dependences::VM_VSRC) {
            self.read_by_vmem = 0;
        } else if info.is_vector() {
            self.read_by_vmem |= read | EXEC;
        }

        let is_salu = info.unit == Unit::Salu && inst.opcode != Opcode::SWaitcntVscnt;
        if is_salu || wait.get(Counter::Lds) == Some(0) {
            self.read_by_smem = 0;
        } else if info.unit == Unit::Smem {
            self.read_by_smem |= read;
        }

        if info.is_valu() && sgprs(inst.written()) != 0 || drained.contains(Dependences::SA_SDST) {
            self.seen -= Seen::EXEC_READ;
        } else if !info.is_valu() && (info.is_vector() || read & EXEC != 0) {
            self.seen |= Seen::EXEC_READ;
        }

        match info.unit {
            _ if wait.get(Counter::Store) == Some(0) => self.seen &= Seen::CMPX | Seen::EXEC_READ,
            Unit::Ds => self.seen |= Seen::LDS,
            Unit::Vmem => self.seen |= Seen::VMEM,
            Unit::Flat => self.seen |= Seen::LDS | Seen::VMEM,
            Unit::Branch => {
                self.seen.set(Seen::LDS_THEN_BRANCH, self.seen.contains(Seen::LDS));
                self.seen.set(Seen::VMEM_THEN_BRANCH, self.seen.contains(Seen::VMEM));
            }
            _ => {}
        }
    }
}
