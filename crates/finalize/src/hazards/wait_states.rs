//! Hazards that are resolved by *wait states*: a consumer must come a number of them after its producer, and every
//! instruction in between is one. AMD's manuals list these under "Manually Inserted Wait States".
//!
//! The model is a window of recent [`Event`]s. The table of [`RULES`] says which instructions must wait for each.

use bitflags::bitflags;
use cranelift_bitset::ScalarBitSet;
use wavelift_isa::{
    Encoding, File, Flags, Format, Hazards, Inst, Opcode, OperandType, Reg, Select, Target, Unit,
};

use super::join::unite;
use super::matrix;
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
struct Event {
    kind: Kind,
    opcode: Opcode,
    reg: Reg,
    /// Wait states since.
    age: u8,
    /// The age from which no rule applies to it.
    lifetime: u8,
}

/// How long some instructions must wait after one kind of event.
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

/// The columns are the hazard, the producer, the wait states, and a condition on the event `e` and the consumer `i`.
#[rustfmt::skip]
const RULES: &[Rule] = &[
    rule!(WAIT_STATES, VALU_SGPR, 5, |e, i| is_vmem(i) && i.reads(e.reg)),
    rule!(WAIT_STATES, VALU_EXEC, 5, |_, i| is_vmem(i) || i.encoding.is_dpp()),
    rule!(WAIT_STATES, VALU_SGPR, 4, |e, i| matches!(i.opcode, VReadlaneB32 | VWritelaneB32) && i.srcs[1].overlaps(e.reg)),
    rule!(WAIT_STATES, VALU_SGPR, 4, |e, i| matches!(i.opcode, VDivFmasF32 | VDivFmasF64) && i.srcs[3].overlaps(e.reg)),
    rule!(WAIT_STATES, VGPR, 2, |e, i| i.encoding.is_dpp() && touches(i, e.reg)),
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

    rule!(DOT_RESULT, DOT, 3, |e, i| if i.opcode == e.opcode { reads_factor(i, e.reg) } else { touches(i, e.reg) }),

    rule!(MATRIX_CORE, VALU_VGPR, 2, |e, i| is_mfma(i) && i.reads(e.reg)),
    rule!(MATRIX_CORE, VALU_EXEC, 4, |_, i| is_mfma(i) || i.opcode == VAccvgprWriteB32),
    // One state here is enough to keep a memory read two away from a write that came before the MFMA.
    rule!(MATRIX_CORE, MFMA_F64, 1, |_, i| i.opcode.info().is_memory()),
    rule!(MATRIX_CORE, MFMA_F64, 2, |_, i| matches!(i.opcode, VFmaF64 | VFmacF64)),
    Rule { hazard: Hazards::MATRIX_CORE, producer: Kind::MFMA_RESULT, reach: 20, states: |e, i, target| matrix::after_result(e.opcode, e.reg, i, target) },
    Rule { hazard: Hazards::MATRIX_CORE, producer: Kind::MFMA_ACCUMULATOR, reach: 15, states: |e, i, target| matrix::after_accumulator(e.opcode, e.reg, i, target) },

    rule!(AGPR_MOVES, VALU_VGPR, 2, |e, i| i.opcode == VAccvgprWriteB32 && i.reads(e.reg)),
    rule!(AGPR_MOVES, AGPR_WRITE, 3, |e, i| reads_factor(i, e.reg)),
    rule!(AGPR_MOVES, AGPR_READ, 2, |e, i| i.opcode.info().is_memory() && i.reads(e.reg)),
    rule!(AGPR_MOVES, AGPR_READ, 1, |_, i| i.opcode.info().is_memory()),
    rule!(AGPR_MOVES, AGPR_WRITE, 1, |_, i| i.opcode.info().is_memory()),

    rule!(ATOMIC_TO_DENORM_MODE, FLOAT_ATOMIC, 3, |_, i| i.opcode == SDenormMode),
    rule!(VOPD_AFTER_DPP, DPP, 26, |e, i| i.encoding.is_dual() && i.reads(e.reg)),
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

/// The rules about one kind of event.
#[derive(Clone, Copy)]
struct RuleSet {
    /// A bit for each element of [`RULES`].
    rules: u32,
    /// The longest reach among them.
    reach: u8,
}

/// An index of [`RULES`], by the bits of [`Kind`].
const BY_KIND: [RuleSet; Kind::all().bits().count_ones() as usize] = {
    let mut table = [RuleSet { rules: 0, reach: 0 }; _];
    let mut at = 0;
    while at < RULES.len() {
        let set = &mut table[RULES[at].producer.bits().trailing_zeros() as usize];
        set.rules |= 1 << at;
        if set.reach < RULES[at].reach {
            set.reach = RULES[at].reach;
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

/// Whether `inst` can use a [plain write](PLAIN_WRITE) at once.
fn is_ordinary(inst: &Inst) -> bool {
    !inst.encoding.is_dpp()
        && !inst.opcode.info().is(Flags::CROSS_LANE | Flags::MFMA)
        && inst.opcode != VAccvgprWriteB32
}

fn touches(inst: &Inst, reg: Reg) -> bool {
    inst.reads(reg) || inst.writes(reg)
}

/// Whether `reg` is one of the first two sources, rather than the accumulator.
fn reads_factor(inst: &Inst, reg: Reg) -> bool {
    inst.srcs[0].overlaps(reg) || inst.srcs[1].overlaps(reg)
}

/// The elements of [`BY_KIND`] for each bit of `kind`.
fn rules_about(kind: Kind) -> impl Iterator<Item = &'static RuleSet> {
    ScalarBitSet(kind.bits()).iter().map(|bit| &BY_KIND[usize::from(bit)])
}

/// The events that a rule may still apply to.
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

    pub fn is_empty(&self) -> bool {
        self.events.is_empty() && !self.has_stale_vccz
    }

    /// The one workaround of gfx9 that is not a nop: a write of all of VCC before a branch on it.
    pub fn workaround(&self, inst: &Inst, target: Target) -> Option<Inst> {
        if !self.has_stale_vccz || !matches!(inst.opcode, SCbranchVccz | SCbranchVccnz) {
            return None;
        }
        let vcc = [target.vcc().into()];
        Some(Inst::new(SMovB64, &vcc, &vcc, target))
    }

    /// How many more wait states must pass before no rule can apply to any instruction.
    pub fn longest_reach(&self) -> u32 {
        self.events.iter().map(|event| event.lifetime.saturating_sub(event.age)).max().unwrap_or(0).into()
    }

    /// How many more wait states must pass before `inst`.
    pub fn missing_states(&self, inst: &Inst, target: Target) -> u32 {
        let mut missing = 0;
        let harmless = if is_ordinary(inst) { PLAIN_WRITE } else { Kind::empty() };
        for event in &self.events {
            let may_apply = !harmless.contains(event.kind)
                && (event.kind.intersects(UNTARGETED) || touches(inst, event.reg));
            if !may_apply {
                continue;
            }
            let rules = rules_about(event.kind).fold(0, |rules, set| rules | set.rules);
            for index in ScalarBitSet(rules).iter() {
                let rule = &RULES[usize::from(index)];
                if rule.reach > event.age + missing && target.hazards.contains(rule.hazard) {
                    let needed = (rule.states)(event, inst, target);
                    missing = missing.max(needed.saturating_sub(event.age));
                }
            }
        }
        missing.into()
    }

    /// Ages the events by `inst`, and adds its own.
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
            let lifetime = rules_about(kind).map(|set| set.reach).max().unwrap_or(0);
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
            if let Some(accumulator) = inst.srcs[2].reg()
                && inst.srcs[2] != inst.defs[0]
            {
                add(Kind::MFMA_ACCUMULATOR, accumulator);
            }
        } else if info.is_vmem()
            && info.is(Flags::STORE)
            && let Some(data) = inst.srcs[1].reg()
        {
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

    /// Adds the events of `other`. Of two that are alike, the younger counts.
    pub fn join(&mut self, other: &Window) -> bool {
        let mut grew = unite(&mut self.has_stale_vccz, other.has_stale_vccz);
        for new in &other.events {
            let is_same =
                |old: &Event| old.kind == new.kind && old.opcode == new.opcode && old.reg == new.reg;
            match self.events.iter_mut().find(|old| is_same(old)) {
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
    if !info.is_valu() {
        return Kind::VGPR;
    }
    if info.is(Flags::MFMA) {
        return if info.is_f64_mfma() { Kind::MFMA_RESULT | Kind::MFMA_F64 } else { Kind::MFMA_RESULT };
    }
    let mods = &inst.mods;
    let is_part = match info.format {
        // LLVM treats a packed result so, though AMD's manuals do not ask for it.
        Format::Packed => mods.op_sel_hi & 1 == 1 || info.tied.is_some(),
        _ => {
            mods.op_sel >> Inst::OP_SEL_RESULT & 1 == 1
                || mods.sdwa.dst != Select::Dword
                || matches!(inst.opcode, VCvtPkFp8F32 | VCvtPkBf8F32)
                || info.is(Flags::BYTE_RESULT)
        }
    };
    let mut kind = Kind::VGPR | Kind::VALU_VGPR;
    match inst.opcode {
        VAccvgprReadB32 => kind |= Kind::AGPR_READ,
        VAccvgprWriteB32 => kind |= Kind::AGPR_WRITE,
        _ => kind.set(Kind::PART, is_part),
    }
    kind.set(Kind::TRANS, info.unit == Unit::Trans);
    kind.set(Kind::DOT, info.is(Flags::DOT));
    kind.set(Kind::DPP, inst.encoding.is_dpp() && target.suffers(Hazards::VOPD_AFTER_DPP));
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
            srcs: [reg.into(); _],
            defs: [reg.into(); 3],
            ..Inst::bare(opcode)
        });
        for inst in users.filter(is_ordinary) {
            let mut rules = RULES.iter().filter(|rule| PLAIN_WRITE.contains(rule.producer));
            assert!(rules.all(|rule| (rule.states)(&event, &inst, target) == 0), "{:?}", inst.opcode);
        }
    }
}
