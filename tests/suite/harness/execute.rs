//! Runs a launch on IR or on compiled code, and compares what two runs leave.

use wavelift::Target;
use wavelift_sim::amdgcn::CodeObject;
use wavelift_sim::{Launch, interp, ptx, r600};

pub fn interpret(text: &[u8], launch: &Launch, target: Target) -> Result<Launch, String> {
    let module = wavelift_ir::read(text).map_err(|error| error.to_string())?;
    let mut options = interp::Options::default();
    options.wave_size = Some(target.wave_size());
    options.defined_stores = true;
    options.source = text;
    options.fnuz = target.name() == "gfx942";
    let mut launch = launch.clone();
    interp::run(&module, &mut launch, &options).map_err(|error| error.to_string())?;
    Ok(launch)
}

pub fn simulate(object: &[u8], launch: &Launch) -> Result<Launch, String> {
    let mut launch = launch.clone();
    if r600::Object::is_elf32(object) {
        let mut options = r600::Options::default();
        options.strictness = r600::Strictness::Pedantic;
        let run = r600::Object::parse(object).and_then(|object| object.run(&mut launch, &mut options));
        return run.map(|_| launch).map_err(|error| error.to_string());
    }
    if ptx::Program::is_ptx(object) {
        let run =
            ptx::Program::parse(object).and_then(|program| program.run(&mut launch, &mut Default::default()));
        return run.map(|_| launch).map_err(|error| error.to_string());
    }
    let run = CodeObject::parse(object).and_then(|object| object.run(&mut launch, &mut Default::default()));
    run.map(|_| launch).map_err(|error| error.to_string())
}

pub fn compare(expected: &Launch, found: &Launch) -> Result<(), String> {
    for index in 0..expected.args.len() {
        let Some((expected, found)) = expected.buffer(index).zip(found.buffer(index)) else { continue };
        if let Some(at) = expected.iter().zip(found).position(|(expected, found)| expected != found) {
            return Err(format!(
                "byte {at} of argument {index} is {:#04x}, not {:#04x}",
                found[at], expected[at]
            ));
        }
    }
    Ok(())
}
