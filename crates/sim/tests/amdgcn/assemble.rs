//! Builds and runs a kernel from assembly text.
//!
//! For brevity `;` separates instructions, and `wait load:0 lds:1` stands for the processor's own wait instructions.
//! A case for several processors has the mnemonics of gfx11, which the assembler knows on all of them.

use wavelift_ir::Loc;
use wavelift_isa::{Assembler, Counter, Inst, Target, Wait};
use wavelift_mir::program::{
    Argument, ArgumentKind, Block, Inputs, Instruction, Interface, Kernel, PointerSpace,
};
use wavelift_sim::amdgcn::{CodeObject, Options};
use wavelift_sim::{Arg, Error, Fault, Launch};

/// Leaves the address of the buffer in `s[2:3]`, and four times the work-item id in `v1`.
const PROLOGUE: &str = "s_load_b64 s[2:3], s[0:1], 0; v_lshlrev_b32 v1, 2, v0; wait scalar:0; s_nop 7";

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
    let insts = instructions(&text, target).into_iter();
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

/// The instructions of `text`, legal or not.
pub fn instructions(text: &str, target: Target) -> Vec<Inst> {
    let assembler = Assembler::new(target);
    let mut insts = Vec::new();
    for line in text.split(';').map(str::trim).filter(|line| !line.is_empty()) {
        if let Some(counts) = line.strip_prefix("wait ") {
            wait(counts, target).instructions(target, |inst| insts.push(inst));
        } else {
            let parsed =
                assembler.unchecked_instruction(line).unwrap_or_else(|error| panic!("{line}: {error}"));
            insts.push(parsed.inst);
            insts.extend(parsed.second);
        }
    }
    insts
}

fn wait(counts: &str, target: Target) -> Wait {
    let mut wait = Wait::NONE;
    for (name, count) in counts.split_whitespace().map(|word| word.split_once(':').unwrap()) {
        let counter = ["load", "store", "lds", "scalar"].iter().position(|&known| known == name).unwrap();
        wait.require(target.counter(Counter::ALL[counter]), count.parse().unwrap());
    }
    wait
}
