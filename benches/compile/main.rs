//! Times the whole compile, and each pass alone, in lines of IR a second.
//!
//! A benchmark is called `KERNEL/PROCESSOR/PASS`. The input of a pass is made afresh for each run, outside the
//! timed part. `BENCH_IR` names a file of IR to use in place of the built-in kernels, and `BENCH_CPU` a processor.

mod kernels;

use std::time::Duration;

use criterion::{BatchSize, Criterion, SamplingMode, Throughput};
use wavelift::bench::Program;
use wavelift::{Options, Target};

/// The command's allocator, with which the published speeds were measured.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// One processor of each family, and one with accumulator registers.
const PROCESSORS: &str = "gfx1100,gfx950,cypress,sm_90";

fn inputs() -> Vec<(&'static str, Vec<u8>)> {
    if let Some(path) = std::env::var_os("BENCH_IR") {
        return vec![("own", std::fs::read(path).expect("BENCH_IR names a readable file"))];
    }
    let gemm = kernels::raw_gemm(12).expect("writing to a string");
    let flow = kernels::divergent_loops(100).expect("writing to a string");
    vec![("gemm", gemm.into()), ("flow", flow.into())]
}

fn bench(criterion: &mut Criterion, name: &str, text: &[u8], processor: &str) {
    let options = Options::new(Target::parse(processor, "").expect("BENCH_CPU names processors"));
    if let Err(error) = wavelift::compile(text, &options) {
        eprintln!("{name}/{processor} is left out: {error}");
        return;
    }
    let mut group = criterion.benchmark_group(format!("{name}/{processor}"));
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Elements(text.split(|&byte| byte == b'\n').count() as u64));
    group.bench_function("all", |bencher| bencher.iter(|| wavelift::compile(text, &options)));
    group.bench_function("read", |bencher| {
        bencher.iter_batched(|| text, wavelift_ir::read, BatchSize::PerIteration)
    });

    let program = Program::new(text, options).expect("it has just compiled");
    for pass in program.passes() {
        group.bench_function(pass, |bencher| {
            bencher.iter_batched_ref(|| program.prepare(pass), |run| run(), BatchSize::PerIteration);
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let processors = std::env::var("BENCH_CPU").unwrap_or(PROCESSORS.into());
    for (name, text) in inputs() {
        for processor in processors.split(',') {
            bench(&mut criterion, name, &text, processor);
        }
    }
    criterion.final_summary();
}
