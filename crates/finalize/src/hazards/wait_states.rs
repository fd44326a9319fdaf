//! Hazards that time cures: a consumer must come a number of wait states after its producer, and every
//! instruction in between is one.
//!
//! The model is a window of recent [`Event`]s. The table of [`RULES`] says who must keep away from each.

use bitflags::bitflags;
use wavelift_isa::{
    Encoding, File, Flags, Format, Hazards, Inst, Opcode, OperandType, Reg, Select, Target, Unit,
};

use super::{matrix, unite};
use Opcode::*;

bitflags! {
    /// What a producer did to a register.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Kind: u32 {
        /// Anything wrote a vector register.
        const VGPR = 1 << 0;
        /// The vector ALU, the matrix core aside, wrote a vector register.
        const VALU_VGPR = 1 << 1;
        /// The vector ALU wrote a scalar register.
        const VALU_SGPR = 1 << 2;
        /// The vector ALU wrote EXEC.
        const VALU_EXEC = 1 << 3;
        const TRANS = 1 << 4;
        /// Part of a register was written, or all of it by packed arithmetic.
        const PART = 1 << 5;
        const DOT = 1 << 6;
        /// A vector memory instruction is still reading over 64 bits of data.
        const STORE_DATA = 1 << 7;
        const SALU_M0 = 1 << 8;
        const SETREG = 1 << 9;
        const FLOAT_ATOMIC = 1 << 10;
        const MFMA_RESULT = 1 << 11;
        /// An MFMA is still reading its accumulator.
        const MFMA_ACCUMULATOR = 1 << 12;
        const MFMA_F64 = 1 << 13;
        const AGPR_READ = 1 << 14;
        const AGPR_WRITE = 1 << 15;
        const DPP = 1 << 16;
    }
}

/// Something that a recent instruction did.
#[derive(Clone, Copy)]
pub(super) struct Event {
    kind: Kind,
    pub opcode: Opcode,
    pub reg: Reg,
    /// Wait states since.
    age: u8,
    /// The age at which it troubles no one.
    lifetime: u8,
}

struct Rule {
    /// The processors that it holds on.
    hazard: Hazards,
    producer: Kind,
    /// The most wait states that it asks for.
    reach: u8,
    /// The wait states that it asks for before this instruction.
    states: fn(&Event, &Inst, Target) -> u8,
}

/// A rule that asks for a fixed number of wait states before the instructions that meet a condition.
macro_rules! rule {
    ($hazard:ident, $producer:ident, $states:literal, |$event:pat_param, $inst:ident| $condition:expr) => {
        Rule {
            hazard: Hazards::$hazard,
            producer: Kind::$producer,
            reach: $states,
            states: |$event, $inst, _| if $condition { $states } else { 0 },
        }
    };
}

#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule!(WAIT_STATES, VALU_SGPR, 5, |e, i| is_vmem(i) && i.reads(e.reg)),
    rule!(WAIT_STATES, VALU_EXEC, 5, |_, i| is_vmem(i) || is_dpp(i)),
    rule!(WAIT_STATES, VALU_SGPR, 4, |e, i| matches!(i.opcode, VReadlaneB32 | VWritelaneB32) && i.srcs[1].overlaps(e.reg)),
    rule!(WAIT_STATES, VALU_SGPR, 4, |e, i| matches!(i.opcode, VDivFmasF32 | VDivFmasF64) && i.srcs[3].overlaps(e.reg)),
    rule!(WAIT_STATES, VGPR, 2, |e, i| is_dpp(i) && touches(i, e.reg)),
    rule!(WAIT_STATES, STORE_DATA, 1, |e, i| is_valu(i) && i.writes(e.reg)),
    rule!(WAIT_STATES, SETREG, 2, |_, i| matches!(i.opcode, SGetregB32 | SSetregB32 | SSetregImm32B32)),
    rule!(WAIT_STATES, SALU_M0, 1, |_, i| !is_valu(i) && i.opcode.info().srcs.contains(&OperandType::M0)),

    rule!(FORWARDING, VALU_SGPR, 2, |e, i| is_valu(i) && i.reads(e.reg)),
    rule!(FORWARDING, VALU_EXEC, 4, |_, i| i.opcode.info().is(Flags::CROSS_LANE)),
    rule!(FORWARDING, VALU_VGPR, 1, |e, i| matches!(i.opcode, VReadlaneB32 | VReadfirstlaneB32) && i.reads(e.reg)),
    rule!(FORWARDING, VALU_VGPR, 2, |e, i| matches!(i.opcode, VPermlane16SwapB32 | VPermlane32SwapB32) && i.reads(e.reg)),
    rule!(FORWARDING, STORE_DATA, 2, |e, i| is_valu(i) && i.writes(e.reg)),
    rule!(FORWARDING, TRANS, 1, |e, i| is_valu(i) && i.opcode.info().unit != Unit::Trans && i.reads(e.reg)),
    rule!(FORWARDING, PART, 1, |e, i| is_valu(i) && touches(i, e.reg)),

    rule!(DOT_RESULT, DOT, 3, |e, i| match i.opcode == e.opcode {
        true => i.srcs[0].overlaps(e.reg) || i.srcs[1].overlaps(e.reg),
        false => touches(i, e.reg),
    }),

    rule!(MATRIX_CORE, VALU_VGPR, 2, |e, i| is_mfma(i) && i.reads(e.reg)),
    rule!(MATRIX_CORE, VALU_EXEC, 4, |_, i| is_mfma(i) || i.opcode == VAccvgprWriteB32),
    // One state here is enough to keep a memory read two away from a write that came before the MFMA.
    rule!(MATRIX_CORE, MFMA_F64, 1, |_, i| i.opcode.info().is_memory()),
    rule!(MATRIX_CORE, MFMA_F64, 2, |_, i| matches!(i.opcode, VFmaF64 | VFmacF64)),
    Rule { hazard: Hazards::MATRIX_CORE, producer: Kind::MFMA_RESULT, reach: 20, states: |e, i, target| matrix::after_result(e.opcode, e.reg, i, target) },
    Rule { hazard: Hazards::MATRIX_CORE, producer: Kind::MFMA_ACCUMULATOR, reach: 15, states: |e, i, target| matrix::after_accumulator(e.opcode, e.reg, i, target) },

    rule!(AGPR_MOVES, VALU_VGPR, 2, |e, i| i.opcode == VAccvgprWriteB32 && i.reads(e.reg)),
    rule!(AGPR_MOVES, AGPR_WRITE, 3, |e, i| i.srcs[0].overlaps(e.reg) || i.srcs[1].overlaps(e.reg)),
    rule!(AGPR_MOVES, AGPR_READ, 2, |e, i| i.opcode.info().is_memory() && i.reads(e.reg)),
    rule!(AGPR_MOVES, AGPR_READ, 1, |_, i| i.opcode.info().is_memory()),
    rule!(AGPR_MOVES, AGPR_WRITE, 1, |_, i| i.opcode.info().is_memory()),

    rule!(ATOMIC_TO_DENORM_MODE, FLOAT_ATOMIC, 3, |_, i| i.opcode == SDenormMode),
    rule!(VOPD_AFTER_DPP, DPP, 26, |e, i| matches!(i.encoding, Encoding::DualX | Encoding::DualY) && i.reads(e.reg)),
];

/// The kinds with a rule whose consumer need not name the event's register.
const UNTARGETED: Kind = Kind::VALU_EXEC
    .union(Kind::SETREG)
    .union(Kind::FLOAT_ATOMIC)
    .union(Kind::MFMA_F64)
    .union(Kind::AGPR_READ)
    .union(Kind::AGPR_WRITE);

/// What most instructions leave behind. No rule about it concerns an [ordinary](is_ordinary) consumer.
const PLAIN_WRITE: Kind = Kind::VGPR.union(Kind::VALU_VGPR);

/// For each bit of [`Kind`], the set of rules about it and the longest reach among them.
const BY_KIND: [(u32, u8); Kind::all().bits().count_ones() as usize] = {
    let mut table = [(0, 0); _];
    let mut at = 0;
    while at < RULES.len() {
        let (rules, reach) = &mut table[RULES[at].producer.bits().trailing_zeros() as usize];
        *rules |= 1 << at;
        if *reach < RULES[at].reach {
            *reach = RULES[at].reach;
        }
        at += 1;
    }
    table
};

fn is_valu(inst: &Inst) -> bool {
    inst.opcode.info().is_valu()
}

fn is_vmem(inst: &Inst) -> bool {
    inst.opcode.info().is_vmem()
}

fn is_mfma(inst: &Inst) -> bool {
    inst.opcode.info().is(Flags::MFMA)
}

fn is_dpp(inst: &Inst) -> bool {
    matches!(inst.encoding, Encoding::Dpp | Encoding::E64Dpp)
}

fn is_ordinary(inst: &Inst) -> bool {
    !is_dpp(inst)
        && !inst.opcode.info().is(Flags::CROSS_LANE | Flags::MFMA)
        && inst.opcode != VAccvgprWriteB32
}

fn touches(inst: &Inst, reg: Reg) -> bool {
    inst.reads(reg) || inst.writes(reg)
}

/// The positions of the bits that are set.
fn ones(bits: u32) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// The events that may still trouble an instruction.
#[derive(Default)]
pub(super) struct Window {
    events: Vec<Event>,
    /// VCC was last written by halves, which leaves the flag that `s_cbranch_vccz` tests stale.
    has_stale_vccz: bool,
}

impl Window {
    pub fn reset(&mut self) {
        self.events.clear();
        self.has_stale_vccz = false;
    }

    /// The one cure of gfx9 that is not a nop.
    pub fn cure(&self, inst: &Inst, target: Target) -> Option<Inst> {
        let vcc = [target.vcc().into()];
        let tests_vccz = matches!(inst.opcode, SCbranchVccz | SCbranchVccnz);
        (self.has_stale_vccz && tests_vccz).then(|| Inst::new(SMovB64, &vcc, &vcc, target))
    }

    /// How many more wait states must pass before `inst`.
    pub fn missing_states(&self, inst: &Inst, target: Target) -> u32 {
        let mut missing = 0;
        let harmless = if is_ordinary(inst) { PLAIN_WRITE } else { Kind::empty() };
        let events = self.events.iter().filter(|event| !harmless.contains(event.kind));
        for event in events.filter(|event| event.kind.intersects(UNTARGETED) || touches(inst, event.reg)) {
            let rules = ones(event.kind.bits()).fold(0, |rules, kind| rules | BY_KIND[kind].0);
            for rule in ones(rules).map(|at| &RULES[at]) {
                if rule.reach > event.age + missing && target.hazards.contains(rule.hazard) {
                    missing = missing.max((rule.states)(event, inst, target).saturating_sub(event.age));
                }
            }
        }
        missing.into()
    }

    pub fn issue(&mut self, inst: &Inst, target: Target) {
        let states = match inst.opcode {
            SNop => (inst.mods.imm & 15) as u8 + 1,
            // A pair is one instruction.
            _ => u8::from(inst.encoding != Encoding::DualY),
        };
        self.events.retain_mut(|event| {
            event.age += states;
            event.age < event.lifetime
        });

        let info = inst.opcode.info();
        let mut add = |kind: Kind, reg: Reg| {
            let lifetime = ones(kind.bits()).map(|kind| BY_KIND[kind].1).max().unwrap_or(0);
            self.events.push(Event { kind, opcode: inst.opcode, reg, age: 0, lifetime });
        };
        for reg in inst.written() {
            match reg.file {
                File::Scalar if !info.is_valu() && reg == Reg::M0 => add(Kind::SALU_M0, reg),
                File::Scalar if !info.is_valu() => {}
                File::Scalar if reg.overlaps(target.exec()) => add(Kind::VALU_SGPR | Kind::VALU_EXEC, reg),
                File::Scalar => add(Kind::VALU_SGPR, reg),
                File::Vector | File::Accumulator => add(vector_write(inst, target), reg),
            }
            if reg.overlaps(target.vcc()) {
                self.has_stale_vccz = reg != target.vcc() && target.suffers(Hazards::WAIT_STATES);
            }
        }
        if info.is(Flags::MFMA) {
            // An accumulator that is also the result is covered by the longer wait for that.
            let accumulator = inst.srcs[2].reg().filter(|_| inst.srcs[2] != inst.defs[0]);
            accumulator.into_iter().for_each(|reg| add(Kind::MFMA_ACCUMULATOR, reg));
        } else if let Some(data) = inst.srcs[1].reg().filter(|_| info.is_vmem() && info.is(Flags::STORE)) {
            if data.count > 2 {
                add(Kind::STORE_DATA, data);
            }
            if info.is(Flags::FLOAT_ATOMIC) {
                add(Kind::FLOAT_ATOMIC, data);
            }
        } else if matches!(inst.opcode, SSetregB32 | SSetregImm32B32) {
            add(Kind::SETREG, Reg::NULL);
        }
    }

    pub fn join(&mut self, other: &Window) -> bool {
        let mut grew = unite(&mut self.has_stale_vccz, other.has_stale_vccz);
        for new in &other.events {
            match self
                .events
                .iter_mut()
                .find(|old| (old.kind, old.opcode, old.reg) == (new.kind, new.opcode, new.reg))
            {
                Some(old) if old.age <= new.age => continue,
                Some(old) => old.age = new.age,
                None => self.events.push(*new),
            }
            grew = true;
        }
        grew
    }
}

/// What kind of write `inst` makes to its vector registers.
fn vector_write(inst: &Inst, target: Target) -> Kind {
    let info = inst.opcode.info();
    let mods = &inst.mods;
    let is_part = match info.format {
        // LLVM treats a packed result so, though AMD's manuals do not ask for it.
        Format::Packed => mods.op_sel_hi & 1 == 1 || info.tied.is_some(),
        _ => {
            mods.op_sel & 8 != 0
                || mods.sdwa.dst != Select::Dword
                || matches!(inst.opcode, VCvtPkFp8F32 | VCvtPkBf8F32)
        }
    };
    let mut kind = Kind::VGPR | Kind::VALU_VGPR;
    match inst.opcode {
        _ if !info.is_valu() => return Kind::VGPR,
        _ if info.is_f64_mfma() => return Kind::MFMA_RESULT | Kind::MFMA_F64,
        _ if info.is(Flags::MFMA) => return Kind::MFMA_RESULT,
        VAccvgprReadB32 => kind |= Kind::AGPR_READ,
        VAccvgprWriteB32 => kind |= Kind::AGPR_WRITE,
        _ => kind.set(Kind::PART, is_part),
    }
    kind.set(Kind::TRANS, info.unit == Unit::Trans);
    kind.set(Kind::DOT, info.is(Flags::DOT));
    kind.set(Kind::DPP, is_dpp(inst) && target.suffers(Hazards::VOPD_AFTER_DPP));
    kind
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_rule_about_a_plain_write_concerns_an_ordinary_instruction() {
        let target = Target::parse("gfx950", "").unwrap();
        let reg = Reg::vgpr(0);
        let event = Event { kind: PLAIN_WRITE, opcode: VMovB32, reg, age: 0, lifetime: 1 };
        let users = Opcode::ALL.iter().map(|&opcode| Inst {
            srcs: [reg.into(); 4],
            defs: [reg.into(); 3],
            ..Inst::bare(opcode)
        });
        for inst in users.filter(is_ordinary) {
            let mut rules = RULES.iter().filter(|rule| PLAIN_WRITE.contains(rule.producer));
            assert!(rules.all(|rule| (rule.states)(&event, &inst, target) == 0), "{:?}", inst.opcode);
        }
    }
}
