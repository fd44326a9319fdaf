//! The tables, and the translations between instructions, bytes and text. None of this needs LLVM.

mod assembler;
mod tables;

use wavelift_isa::*;

/// A linear congruential generator.
struct Random(u64);

impl Random {
    fn word(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 32) as u32
    }

    fn below(&mut self, end: usize) -> usize {
        self.word() as usize % end
    }
}

fn target(name: &str) -> Target {
    Target::parse(name, "").unwrap()
}

/// Every processor at each of its wave sizes.
fn targets() -> impl Iterator<Item = Target> {
    let at = |mattr| PROCESSORS.iter().filter_map(move |processor| Target::parse(processor.name, mattr).ok());
    at("+wavefrontsize32").chain(at("+wavefrontsize64"))
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn s(index: u16) -> Operand {
    Reg::sgpr(index).into()
}

fn v(index: u16) -> Operand {
    Reg::vgpr(index).into()
}

/// An instruction with plain, legal operands.
fn example(opcode: Opcode, target: Target) -> Inst {
    use OperandType::*;
    let info = opcode.info();
    let image = ImageControl { dmask: 4, ..ImageControl::default() };
    let operand = |ty: OperandType, at: u16, is_source: bool| {
        let words = ty.words(target);
        let is_scalar = !info.is_vector()
            || info.format == Format::Image
            || info.format == Format::Buffer && is_source && at > 2;
        match ty {
            Off | Base => Operand::None,
            Coordinates if at > 1 => Operand::None,
            Coordinates => Reg::vgprs(8, image.address_words(opcode)).into(),
            Texel => Reg::vgprs(0, image.data_words(opcode)).into(),
            Vgpr => v(32 * at),
            Address if info.format == Format::Buffer => Operand::None,
            Address if info.format == Format::Scratch => v(1),
            Literal16 | Literal32 | Simm16 | Uimm16 => Operand::Const(0x1234),
            Mask => target.vcc().into(),
            Sgpr => s(4),
            Agpr => Reg::agprs(at, 1).into(),
            _ if is_scalar => ty.fixed(target).unwrap_or(Reg::sgprs(16 * at, words)).into(),
            _ if info.is(Flags::MFMA) => Reg::agprs(32 * at, words).into(),
            _ => ty.fixed(target).unwrap_or(Reg::vgprs(32 * at, words)).into(),
        }
    };
    let defs: Vec<_> = info.defs.iter().map(|&ty| operand(ty, 0, false)).collect();
    let srcs: Vec<_> = info.srcs.iter().zip(1..).map(|(&ty, at)| operand(ty, at, true)).collect();
    let mut inst = Inst::new(opcode, &defs, &srcs, target);
    if info.format == Format::Image {
        inst.mods.imm = image.pack();
    }
    if info.is(Flags::ATOMIC) && info.is_vmem() {
        inst.defs[0] = Operand::None;
    }
    if let Some(tied) = info.tied {
        inst.srcs[usize::from(tied)] = inst.defs[0];
    }
    if info.is(Flags::SWAP) {
        inst.defs[1] = inst.srcs[0];
    }
    inst
}
