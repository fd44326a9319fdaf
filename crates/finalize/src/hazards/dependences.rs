//! The hazards of RDNA. Ordinary dependences interlock there; the few that do not last until a particular kind
//! of instruction comes by, most often an `s_waitcnt_depctr`.

use bitflags::bitflags;
use wavelift_isa::{
    Counter, Dependences, Encoding, File, Flags, Format, Hazards, Inst, Opcode, Operand, OperandType, Reg,
    Target, Unit, Wait,
};

use super::{unite, unite_lists};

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

/// A bit for each scalar register.
type Sgprs = u128;

const VCC: Sgprs = 3 << Reg::VCC_LO.index;
const EXEC: Sgprs = 3 << Reg::EXEC_LO.index;
/// The numbered SGPRs and VCC.
const GENERAL: Sgprs = (1 << Reg::VCC_HI.end()) - 1;

fn sgprs(regs: impl Iterator<Item = Reg>) -> Sgprs {
    let scalars = regs.filter(|reg| reg.file == File::Scalar && !reg.has_any_width());
    scalars.fold(0, |set, reg| set | ((1 << reg.count) - 1) << reg.index)
}

/// The aligned pairs of general registers that `set` touches.
fn pairs(set: Sgprs) -> Sgprs {
    let even = (set | set >> 1) & (Sgprs::MAX / 3);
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
    /// Transcendental instructions since, or scalar writes of EXEC, as the list that holds it counts.
    marks: u8,
}

/// What may still trouble an instruction.
#[derive(Default)]
pub(super) struct InFlight {
    seen: Seen,
    trans_results: Vec<Write>,
    forwarded_results: Vec<Write>,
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

    /// The next instruction that must come before `inst`, if any.
    pub fn cure(&self, inst: &Inst, target: Target) -> Option<Inst> {
        let info = inst.opcode.info();
        let mut waits = Dependences::empty();
        if info.is_valu() {
            if self.seen.contains(Seen::CMPX) && info.is(Flags::PERMLANE) {
                let keep = Inst::new(Opcode::VMovB32, &inst.srcs[..1], &inst.srcs[..1], target);
                return Some(Inst { encoding: Encoding::E32, ..keep });
            }
            let is_factor = |&result: &Reg| inst.srcs[0].overlaps(result) || inst.srcs[1].overlaps(result);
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
            && let Some(cure) = self.ordering_cure(inst, target)
        {
            return Some(cure);
        }
        (!waits.is_empty()).then(|| waits.instruction(target))
    }

    /// Whether `inst` reads two results from either side of a write of EXEC.
    fn is_partly_forwarded(&self, inst: &Inst) -> bool {
        let read = || self.forwarded_results.iter().filter(|write| inst.reads(write.reg));
        read().any(|a| a.marks > 0 && read().any(|b| a.marks > b.marks && b.age <= 4 && a.age <= b.age + 3))
    }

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

    fn ordering_cure(&self, inst: &Inst, target: Target) -> Option<Inst> {
        let info = inst.opcode.info();
        let written = sgprs(inst.written());
        let null = [Reg::NULL.into()];
        let passes = match info.unit {
            Unit::Ds => Seen::VMEM_THEN_BRANCH,
            Unit::Vmem => Seen::LDS_THEN_BRANCH,
            Unit::Flat => Seen::VMEM_THEN_BRANCH | Seen::LDS_THEN_BRANCH,
            _ => Seen::empty(),
        };
        if self.seen.intersects(passes) {
            Some(Inst::new(Opcode::SWaitcntVscnt, &[], &null, target))
        } else if !info.is_valu() {
            (written & self.read_by_vmem != 0).then(|| Dependences::VM_VSRC.instruction(target))
        } else if written & self.read_by_smem != 0 {
            Some(Inst::new(Opcode::SMovB32, &null, &[Operand::Const(0)], target))
        } else {
            (written & EXEC != 0 && self.seen.contains(Seen::EXEC_READ))
                .then(|| Dependences::SA_SDST.instruction(target))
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
        } else if self.forwarded_results.iter().any(|write| write.marks == 0) && inst.writes(target.exec()) {
            self.forwarded_results.iter_mut().for_each(|write| write.marks = write.marks.saturating_add(1));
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
            (write.age, write.marks) = (write.age + step, write.marks + u8::from(is_trans));
            write.age <= 5 && write.marks <= 1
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
        for reg in inst.written().filter(|reg| reg.file == File::Vector) {
            let write = Write { reg, age: 0, marks: 0 };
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
        let is_forever = target.suffers(Hazards::SGPR_READ);
        let flushes = is_forever && matches!(info.format, Format::Smem | Format::Buffer);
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
        let watches = match (info.is_valu(), is_forever) {
            (false, _) => 0,
            (true, true) => pairs(sgprs(inst.read())),
            (true, false) => {
                sgprs((0..info.srcs.len()).filter(is_mask).filter_map(|at| inst.srcs[at].reg())) & GENERAL
            }
        };
        let written = sgprs(inst.written());
        if target.suffers(Hazards::MASK_REWRITE) && info.is_valu() && sgprs(inst.read()) & GENERAL != 0 {
            self.latest_mask = watches;
        }
        let stale = written & (self.watched | watches | self.latest_mask);
        // No wait makes the vector ALU forget a lane mask. Of an older one, only the first write goes unseen.
        self.watched = if is_forever { self.watched } else { self.watched & !written } | watches;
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
