//! Runs one kernel on every target, in the interpreter and as machine code.

use wavelift::{Family, OptLevel, Options, Target};
use wavelift_sim::{Arg, Launch};

use crate::harness::execute::{interpret, simulate};

/// The processors on which each kernel also runs at `-O0`.
const ALSO_UNOPTIMISED: [&str; 5] = ["gfx900", "gfx942", "gfx1201", "cypress", "sm_80"];

/// Every amdgcn processor, at each wave size that it has.
pub fn targets() -> impl Iterator<Item = Target> + Clone {
    crate::harness::targets(Family::Amdgcn)
}

pub fn describe(target: Target) -> String {
    format!("{} with {} lanes", target.name(), target.wave_size())
}

pub fn buffer(words: impl IntoIterator<Item = u32>) -> Arg {
    Arg::Buffer(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

pub fn compile(text: &str, target: Target) -> Result<Vec<u8>, String> {
    compile_at(OptLevel::Full, text, target)
}

pub fn compile_at(level: OptLevel, text: &str, target: Target) -> Result<Vec<u8>, String> {
    let mut options = Options::new(target);
    options.verify = true;
    options.opt_level = level;
    wavelift::compile(text, &options).map(|output| output.bytes).map_err(|error| error.to_string())
}

/// The words that `launch` leaves in its first argument, on which the interpreter and the simulator must agree.
pub fn results(text: &str, launch: &Launch, target: Target) -> Vec<u32> {
    let words = |outcome: Result<Launch, String>| {
        let launch = outcome.unwrap_or_else(|error| panic!("on {}: {error}\n{text}", describe(target)));
        let bytes = launch.buffer(0).unwrap();
        bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect::<Vec<_>>()
    };
    let simulated = words(compile(text, target).and_then(|object| simulate(&object, launch)));
    assert_eq!(
        simulated,
        words(interpret(text.as_bytes(), launch, target)),
        "on {}\n{text}",
        describe(target)
    );
    if ALSO_UNOPTIMISED.contains(&target.name()) {
        let object = compile_at(OptLevel::None, text, target);
        let unoptimised = words(object.and_then(|object| simulate(&object, launch)));
        assert_eq!(unoptimised, simulated, "with -O0 on {}\n{text}", describe(target));
    }
    simulated
}

pub fn check(text: &str, launch: &Launch, expected: &[u32]) {
    for target in targets() {
        assert_eq!(results(text, launch, target), expected, "on {}\n{text}", describe(target));
    }
}

/// As [`check`], on a few processors that stand for every family.
pub fn check_families(text: &str, launch: &Launch, expected: &[u32]) {
    for name in ["gfx900", "gfx942", "gfx1100", "gfx1201/64", "cypress", "cayman", "sm_80"] {
        assert_eq!(results(text, launch, target(name)), expected, "on {name}\n{text}");
    }
}

/// The assembly text of `text`.
pub fn listing(text: &str, target: Target) -> String {
    let mut options = Options::new(target);
    options.verify = true;
    options.file_type = wavelift::FileType::Assembly;
    String::from_utf8(wavelift::compile(text, &options).unwrap().bytes).unwrap()
}

/// The target with this name, which `/64` may follow for the wave size.
pub fn target(name: &str) -> Target {
    let wide = name.strip_suffix("/64");
    Target::parse(wide.unwrap_or(name), if wide.is_some() { "+wavefrontsize64" } else { "" }).unwrap()
}

/// How many instructions of `listing` start with `mnemonic`.
pub fn count(listing: &str, mnemonic: &str) -> usize {
    listing.lines().filter(|line| line.trim_start().starts_with(mnemonic)).count()
}

/// What the one kernel of `text` costs.
pub fn costs(text: &str, target: Target) -> wavelift::KernelStats {
    wavelift::compile(text, &Options::new(target)).unwrap().kernels.remove(0)
}

/// A kernel with the lane's number in `%lane`, and its word of `%out` at `%own`.
pub fn kernel(before: &str, body: &str) -> String {
    format!(
        "{before}
         define amdgpu_kernel void @k(ptr addrspace(1) %out) #0 {{
           %lane = call i32 @llvm.wavelift.workitem.id.x()
           %own = getelementptr i32, ptr addrspace(1) %out, i32 %lane
           {body}
           ret void
         }}"
    )
}

/// A launch of such a kernel, with a lane for each of `words`.
pub fn launch(words: &[u32]) -> Launch {
    let lanes = words.len() as u32;
    Launch::new("k", &[lanes], &[lanes], vec![buffer(words.iter().copied())]).unwrap()
}
