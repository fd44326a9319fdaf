//! Runs the conversions that scale or round stochastically: `v_cvt_scalef32_*` and `v_cvt_sr_*`.
//!
//! One converts from 1 to 32 elements in each lane, which lie packed in its registers. A scale is an f32 of which only
//! the exponent counts. Widening multiplies by it, and narrowing divides.

use wavelift_isa::{Flags, Inst, Operand, Target};

use crate::amdgcn::mode::Mode;
use crate::amdgcn::registers::Registers;
use crate::amdgcn::semantics::matrix::power_of_two;
use crate::amdgcn::semantics::next_random;
use crate::float::Format;
use crate::float8::{Format8, Narrowing, Variant};
use crate::mask::lanes_of;
use crate::unwritten::Bits;

/// The format of an element.
#[derive(Clone, Copy)]
enum Element {
    Wide(Format),
    Narrow(Format8),
}

impl Element {
    fn named(name: &str, target: Target) -> Option<Self> {
        Some(match name {
            "f32" => Element::Wide(Format::F32),
            "f16" => Element::Wide(Format::F16),
            "bf16" => Element::Wide(Format::Bf16),
            _ => Element::Narrow(Format8::named(name, Variant::of(target))?),
        })
    }

    fn bits(self) -> u32 {
        match self {
            Element::Wide(format) => format.bits(),
            Element::Narrow(format) => format.bits,
        }
    }

    fn decode(self, bits: u64) -> f64 {
        match self {
            Element::Wide(format) => format.decode(bits),
            Element::Narrow(format) => format.decode(bits as u8),
        }
    }

    fn encode(self, value: f64, narrowing: Narrowing) -> u64 {
        match self {
            Element::Wide(Format::F32) => Format::F32.encode(value),
            Element::Wide(format) => format.encode_with(value, narrowing),
            Element::Narrow(format) => format.encode_with(value, narrowing).into(),
        }
    }
}

/// A conversion, with its modifiers resolved.
pub struct Conversion {
    from: Element,
    to: Element,
    /// For each element, its source and its first bit there.
    elements: Vec<(usize, usize)>,
    /// The first bit of the result in its registers. The bits around it are kept.
    result_at: usize,
    /// The source with the random bits for the first element. Each later one takes the next random number.
    seed: Option<usize>,
    scale: Option<usize>,
    saturates: bool,
}

impl Conversion {
    pub fn plan(inst: &Inst, target: Target, mode: Mode) -> Option<Self> {
        let info = inst.opcode.info();
        let mods = &inst.mods;
        let words: Vec<&str> = info.name.strip_prefix("v_cvt_")?.split('_').collect();
        let [kinds @ .., to, from] = &words[..] else { return None };
        let is_scaled = kinds.contains(&"scalef32");
        let is_stochastic = kinds.contains(&"sr");
        if !is_scaled && !is_stochastic || mods.clamp || mods.omod != 0 || inst.encoding.is_dpp() {
            return None;
        }
        let (count, sources) = match kinds.last() {
            Some(&"pk32") => (32, 1),
            Some(&"2xpk16") => (32, 2),
            Some(&"pk") if *from == "f32" && !is_stochastic => (2, 2),
            Some(&"pk") => (2, 1),
            _ => (1, 1),
        };
        // A modifier on a source with several elements has no documented meaning.
        if count > sources && (mods.neg | mods.abs) & 1 != 0 {
            return None;
        }
        let from = Element::named(from, target)?;
        let op_sel = usize::from(mods.op_sel);
        let first = if info.is(Flags::BYTE_SOURCE) { 8 * (op_sel & 3) } else { 16 * (op_sel & 1) };
        Some(Self {
            from,
            to: Element::named(to, target)?,
            elements: (0..count).map(|n| (n % sources, first + n / sources * from.bits() as usize)).collect(),
            result_at: if info.is(Flags::BYTE_RESULT) { 8 * (op_sel >> 2) } else { 16 * (op_sel >> 3) },
            seed: is_stochastic.then_some(sources),
            scale: is_scaled.then_some(sources + usize::from(is_stochastic)),
            saturates: mode.saturates(),
        })
    }

    pub fn run(&self, inst: &Inst, registers: &mut Registers) {
        let Operand::Reg(result) = inst.defs[0] else { return };
        let width = self.to.bits();
        for lane in lanes_of(registers.exec()) {
            for (n, bits) in self.convert(inst, lane, registers).into_iter().enumerate() {
                registers.set_field(result, lane, self.result_at + n * width as usize, width, bits);
            }
        }
    }

    /// The elements of one lane's result.
    fn convert(&self, inst: &Inst, lane: usize, registers: &Registers) -> Vec<Bits> {
        const EXPONENT_OF_ONE: u64 = 127;
        let word = |source: usize| registers.in_lane(inst.srcs[source], lane);
        let seed = self.seed.map(word);
        let exponent = self
            .scale
            .map_or(Bits::known(EXPONENT_OF_ONE), |scale| word(scale).map(|bits| bits >> 23 & 0xff));
        let scale = power_of_two(exponent.value as u8);
        let factor = if self.to.bits() > self.from.bits() { scale } else { 1.0 / scale };
        let shared_unwritten = exponent.unwritten | seed.map_or(0, |seed| seed.unwritten);

        let mut narrowing =
            Narrowing { random: seed.map(|seed| seed.value as u32), saturates: self.saturates };
        let mut results = Vec::new();
        for &(source, at) in &self.elements {
            let bits = self.element(inst.srcs[source], lane, at, registers);
            let mut value = self.from.decode(bits.value);
            if inst.mods.abs >> source & 1 == 1 {
                value = value.abs();
            }
            if inst.mods.neg >> source & 1 == 1 {
                value = -value;
            }
            let unwritten = if bits.unwritten | shared_unwritten == 0 { 0 } else { u64::MAX };
            results.push(Bits { value: self.to.encode(value * factor, narrowing), unwritten });
            narrowing.random = narrowing.random.map(next_random);
        }
        results
    }

    /// A constant is one word, which is repeated as far as the source reaches.
    fn element(&self, operand: Operand, lane: usize, at: usize, registers: &Registers) -> Bits {
        let operand = match operand {
            Operand::Const(word) => Operand::Const(word >> (at % 32)),
            other => other,
        };
        registers.field(operand, lane, at, self.from.bits())
    }
}
