//! The PTX back end and the PTX interpreter.

mod assembly;
mod calls;
mod driver;
mod front_ends;
mod interpreter;
mod matrices;
mod nvvm;
mod refusals;
mod reproducible;
mod text;

use wavelift::{Family, Target};
use wavelift_sim::{Arg, Launch};

use crate::harness::execute::simulate;

pub fn targets() -> impl Iterator<Item = Target> + Clone {
    Target::all().filter(|target| target.family() == Family::Ptx)
}

fn try_compile(text: &str, cpu: &str) -> Result<String, String> {
    crate::everywhere::compile(text, Target::parse(cpu, "").unwrap())
        .map(|bytes| String::from_utf8(bytes).unwrap())
}

fn compile(text: &str, cpu: &str) -> String {
    try_compile(text, cpu).unwrap_or_else(|error| panic!("{error} in\n{text}"))
}

/// One workgroup of `threads`.
fn one_group(kernel: &str, threads: u32, args: Vec<Arg>) -> Launch {
    Launch::new(kernel, &[threads], &[threads], args).unwrap()
}

/// The words in the first argument.
fn words(launch: &Launch) -> Vec<i32> {
    launch.buffer(0).unwrap().chunks(4).map(|word| i32::from_le_bytes(word.try_into().unwrap())).collect()
}

/// The words that `launch` leaves in its first argument.
fn run(ptx: &str, launch: &Launch) -> Vec<i32> {
    words(&simulate(ptx.as_bytes(), launch).unwrap_or_else(|error| panic!("{error}\n{ptx}")))
}

fn bytes(words: impl IntoIterator<Item = i32>) -> Vec<u8> {
    words.into_iter().flat_map(i32::to_le_bytes).collect()
}

fn zeros(words: usize) -> Arg {
    Arg::Buffer(vec![0; 4 * words])
}

/// A module whose kernel `k` runs `body`, with its buffer in `%out` and its thread's index in `%id`.
fn module(body: &str, rest: &str) -> String {
    format!(
        "target triple = \"nvptx64-nvidia-cuda\"
         define ptx_kernel void @k(ptr %out) {{ %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
           {body}
           ret void
         }}
         {rest}"
    )
}

/// What each of so many `threads` has in the `i32` called `%r` at the end of `body`.
fn results(body: &str, rest: &str, cpu: &str, threads: u32) -> Vec<i32> {
    let body = format!("{body}\n%place = getelementptr i32, ptr %out, i32 %id\nstore i32 %r, ptr %place");
    run(&compile(&module(&body, rest), cpu), &one_group("k", threads, vec![zeros(threads as usize)]))
}
