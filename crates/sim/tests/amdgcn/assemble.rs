//! Just enough of an assembler to write tests as text.
//!
//! Instructions are separated by `;`, have their gfx11 mnemonic on every processor, and list their operands in
//! the order of the opcode's signature. `wait load:0 lds:1` stands for the processor's own wait instructions.

use wavelift_ir::Loc;
use wavelift_isa::{Counter, Dpp, Encoding, File, Inst, Opcode, Operand, Reg, Select, Target, Unused, Wait};
use wavelift_mir::program::{
    Argument, ArgumentKind, Block, Inputs, Instruction, Interface, Kernel, PointerSpace,
};
use wavelift_sim::amdgcn::{CodeObject, Options};
use wavelift_sim::{Arg, Error, Fault, Launch};

/// Leaves the address of the buffer in `s[2:3]`, and four times the work-item id in `v1`.
const PROLOGUE: &str = "s_load_b64 s[2:3] s[0:1] off; v_lshlrev_b32 v1 2 v0; wait scalar:0; s_nop 7";

/// The words in the buffer. Word `n` starts out as `100 + n`.
const WORDS: u32 = 256;

/// A processor's name, with `/64` after it for wave64.
pub fn target(cpu: &str) -> Target {
    let (name, mattr) = cpu.strip_suffix("/64").map_or((cpu, ""), |name| (name, "+wavefrontsize64"));
    Target::parse(name, mattr).unwrap()
}

/// A code object whose kernel `test` takes one buffer, and has 1024 bytes of LDS and 16 of scratch.
pub fn object(cpu: &str, body: &str) -> Vec<u8> {
    let target = target(cpu);
    let text = format!("{PROLOGUE}; {body}; s_endpgm");
    let insts = text.split(';').flat_map(|line| instructions(line, target));
    let buffer = ArgumentKind::Buffer(PointerSpace::Global);
    let interface = Interface {
        name: "test".into(),
        arguments: vec![Argument { name: "data".into(), offset: 0, size: 8, kind: buffer }],
        kernarg_bytes: 8,
        kernarg_align: 8,
        lds_bytes: 1024,
        scratch_bytes: 16,
        max_workgroup_size: 256,
        inputs: Inputs { kernarg_ptr: true, scratch_setup: true, ..Inputs::default() },
        ..Interface::default()
    };
    let blocks = vec![Block { insts: insts.map(|inst| Instruction::new(inst, Loc::NONE)).collect() }];
    let code = wavelift_emit::encode(&Kernel { interface, blocks }, target)
        .unwrap_or_else(|error| panic!("{body}: {error:?}"));
    wavelift_emit::link(&[code], &Default::default(), target).unwrap()
}

/// One workgroup of `items` work-items.
pub fn launch(items: u32) -> Launch {
    let buffer = (0..WORDS).flat_map(|n| (100 + n).to_le_bytes()).collect();
    Launch::new("test", &[items], &[items], vec![Arg::Buffer(buffer)]).unwrap()
}

/// The buffer after a run of `file`.
pub fn run_object(file: &[u8], items: u32) -> Result<Vec<u32>, Error> {
    let mut launch = launch(items);
    let mut options = Options::default();
    options.step_limit = 100_000;
    CodeObject::parse(file)?.run(&mut launch, &mut options)?;
    Ok(launch.buffer(0).unwrap().as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect())
}

/// The buffer after `waves` full waves have run `body`.
pub fn run(cpu: &str, waves: u32, body: &str) -> Result<Vec<u32>, Fault> {
    run_object(&object(cpu, body), waves * target(cpu).wave_size()).map_err(|error| match error {
        Error::Fault(fault) => fault,
        other => panic!("{body}: {other}"),
    })
}

/// The one instruction that `line` spells, or the waits that it stands for.
pub fn instructions(line: &str, target: Target) -> Vec<Inst> {
    let mut words = line.split_whitespace();
    let Some(name) = words.next() else { return Vec::new() };
    let (modifiers, operands): (Vec<_>, Vec<_>) =
        words.partition(|word| word.contains(':') && !word.contains('['));
    let modifiers =
        modifiers.iter().filter_map(|word| word.split_once(':')).map(|(key, value)| (key, number(value)));
    if name == "wait" {
        return waits(modifiers, target);
    }
    let opcode =
        *Opcode::ALL.iter().find(|opcode| opcode.info().name == name).unwrap_or_else(|| panic!("no {name}"));
    let operands: Vec<_> = operands.iter().map(|word| operand(word, target)).collect();
    let mut inst = match (name, &operands[..]) {
        ("s_nop", &[Operand::Const(count)]) => Inst::with_imm(opcode, count as u16, target),
        _ => {
            let named_results = opcode.info().defs.iter().filter(|ty| ty.fixed(target).is_none()).count();
            let (defs, srcs) = operands.split_at(named_results);
            Inst::new(opcode, defs, srcs, target)
        }
    };
    if (0..inst.srcs.len()).any(|n| inst.needs_literal(n, target)) && opcode == Opcode::VMovB32 {
        inst.encoding = Encoding::E32;
    }
    modifiers.for_each(|(key, value)| modify(&mut inst, key, value));
    vec![inst]
}

fn waits<'a>(counts: impl Iterator<Item = (&'a str, i64)>, target: Target) -> Vec<Inst> {
    let mut wait = Wait::NONE;
    let mut insts = Vec::new();
    for (key, count) in counts {
        let counter = ["load", "store", "lds", "scalar"].iter().position(|name| *name == key).unwrap();
        wait.require(target.counter(Counter::ALL[counter]), count as u8);
    }
    wait.instructions(target, |inst| insts.push(inst));
    insts
}

fn modify(inst: &mut Inst, key: &str, value: i64) {
    use Select::*;
    let select = || [Byte0, Byte1, Byte2, Byte3, Word0, Word1, Dword][value as usize];
    let mods = &mut inst.mods;
    match key {
        "imm" => mods.imm = value as u16,
        "offset" => mods.offset = value as i32,
        "offset1" => mods.offset1 = value as u8,
        "offen" => mods.offen = true,
        "neg" => mods.neg = value as u8,
        "neg_hi" => mods.neg_hi = value as u8,
        "abs" => mods.abs = value as u8,
        "op_sel" => mods.op_sel = value as u8,
        "op_sel_hi" => mods.op_sel_hi = value as u8,
        "clamp" => mods.clamp = true,
        "omod" => mods.omod = value as u8,
        "e32" => inst.encoding = Encoding::E32,
        "dual" => inst.encoding = [Encoding::DualX, Encoding::DualY][value as usize],
        "dpp" => {
            (inst.encoding, mods.dpp) =
                (Encoding::Dpp, Dpp { control: value as u32, row_mask: 15, bank_mask: 15, ..Dpp::default() })
        }
        "bound_ctrl" => mods.dpp.bound_ctrl = true,
        "dst_sel" => {
            (inst.encoding, mods.sdwa.dst, mods.sdwa.unused) = (Encoding::Sdwa, select(), Unused::Preserve)
        }
        "src0_sel" => (inst.encoding, mods.sdwa.src[0]) = (Encoding::Sdwa, select()),
        "sext" => mods.sdwa.sext = value as u8,
        _ => panic!("no modifier {key}"),
    }
}

fn number(text: &str) -> i64 {
    match text.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).unwrap() as i64,
        None => text.parse().unwrap_or_else(|_| panic!("bad number {text}")),
    }
}

fn operand(word: &str, target: Target) -> Operand {
    let file = match (word, word.as_bytes()[0]) {
        ("off", _) => return Operand::None,
        ("vcc", _) => return target.vcc().into(),
        ("vcc_lo", _) => return Reg::VCC_LO.into(),
        ("exec", _) => return target.exec().into(),
        ("m0", _) => return Reg::M0.into(),
        ("null", _) => return Reg::NULL.into(),
        ("shared_base", _) => return Reg::SHARED_BASE.into(),
        (_, b's') => File::Scalar,
        (_, b'v') => File::Vector,
        (_, b'a') => File::Accumulator,
        _ if word.contains('.') => return Operand::Const(word.parse::<f32>().unwrap().to_bits().into()),
        (_, b'-') => return Operand::Const((number(word) as u32).into()),
        _ => return Operand::Const(number(word) as u64),
    };
    let range = word[1..].trim_matches(['[', ']']);
    let (first, last) = range.split_once(':').unwrap_or((range, range));
    Reg::new(file, number(first) as u16, (number(last) - number(first) + 1) as u8).into()
}
