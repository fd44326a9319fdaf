//! What the simulators load is refused, or else it prints, and runs to its end or to a fault.

use std::hint::black_box;

use wavelift::sim::{Arg, Error, Launch, Options, Program};
use wavelift_isa as isa;
use wavelift_sim::amdgcn::CodeObject;
use wavelift_sim::{ptx, r600};

use super::Verdict;

const STEP_LIMIT: u64 = 2000;

/// Contents that are neither an ELF file nor PTX are taken as bare instructions.
pub fn check(contents: &[u8]) -> Verdict {
    if !CodeObject::is_elf(contents) && !ptx::Program::is_ptx(contents) {
        decode_r600(contents);
        return decode_amdgcn(contents);
    }
    black_box(CodeObject::parse(contents).map(|object| object.disassembly().to_string()).ok());
    black_box(r600::Object::parse(contents).map(|object| object.disassembly().to_string()).ok());
    Program::load(contents).iter().for_each(run);
    Ok(())
}

/// Runs the first kernel, if it takes a few buffers and then a few words.
pub(super) fn run(program: &Program) {
    let Some(&kernel) = program.kernels().first() else { return };
    let shapes = (0..3).flat_map(|words| (0..6).map(move |buffers| (buffers, words)));
    for (buffers, words) in shapes {
        let args = [vec![Arg::Buffer(vec![1; 4096]); buffers], vec![Arg::Bytes(vec![3, 0, 0, 0]); words]];
        let mut launch = Launch::new(kernel, &[2], &[2], args.concat()).unwrap();
        let mut options = Options::default();
        options.step_limit = STEP_LIMIT;
        match program.run(&mut launch, &mut options) {
            Err(Error::Launch(_)) => {}
            outcome => return drop(black_box(outcome.map_err(|error| error.to_string()))),
        }
    }
}

fn decode_amdgcn(bytes: &[u8]) -> Verdict {
    for target in isa::PROCESSORS.iter().map(isa::Target::new) {
        for start in (0..bytes.len().min(64)).step_by(4) {
            let decoded = isa::decode(&bytes[start..], target);
            if decoded.is_ok_and(|decoded| decoded.display(target).to_string().is_empty()) {
                return Err(format!("the instruction at byte {start} has no text on {target}"));
            }
        }
    }
    Ok(())
}

fn decode_r600(bytes: &[u8]) {
    for chip in isa::r600::CHIPS {
        let Ok(code) = isa::r600::decode(bytes, chip) else { continue };
        let kernel = isa::r600::Kernel { name: String::new(), resources: Default::default(), code };
        black_box(kernel.listing(chip).to_string());
    }
}
