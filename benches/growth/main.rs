//! How the time and memory of a compile grow with its input, and how its time falls with a second thread.
//!
//! `cargo bench --bench growth [CPU]` prints the table. Each figure comes from a process of its own, which
//! is this program again. Linux reports the memory. The inputs are left in `target/tmp/growth`.
//!
//! If `BENCH_ASSEMBLER` names LLVM's assembler, such as `llvm-as-22`, the inputs are bitcode. `BENCH_ROUNDS` trades
//! precision for time.

mod shapes;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use wavelift::{Options, Target, compile};

/// As in the `wavelift` command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const LARGEST: usize = 200_000;
const SIZES: [usize; 3] = [LARGEST / 100, LARGEST / 10, LARGEST];
const DEFAULT_ROUNDS: usize = 9;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, Default)]
struct Cost {
    milliseconds: f64,
    megabytes: f64,
}

fn main() -> Result<()> {
    let args: Vec<_> = env::args().skip(1).filter(|arg| arg != "--bench").collect();
    match &args[..] {
        [cpu, input] => compile_once(cpu, input),
        [cpu] => print_table(cpu),
        _ => print_table("gfx1100"),
    }
}

fn print_table(cpu: &str) -> Result<()> {
    fs::create_dir_all(folder())?;
    println!("{:8}{:>13}{:>9}{:>8}{:>7}{:>8}", "shape", "instructions", "ms", "growth", "MB", "growth");
    for (name, generate) in shapes::SHAPES.into_iter().chain(shapes::ASSEMBLY_SHAPES) {
        SIZES.iter().try_for_each(|&size| write_input(&input(name, size), &generate(size)))?;
        let costs = match measure(cpu, name, &SIZES.map(|size| (size, 1))) {
            Ok(costs) => costs,
            Err(refusal) => {
                println!("{name:8} {}", refusal.to_string().lines().next().unwrap_or_default());
                continue;
            }
        };
        let mut smaller: Option<Cost> = None;
        for (size, cost @ Cost { milliseconds, megabytes }) in SIZES.into_iter().zip(costs) {
            let before = smaller.replace(cost);
            let [slower, larger] =
                [|cost: Cost| cost.milliseconds, |cost: Cost| cost.megabytes].map(|part| {
                    before.map_or(String::new(), |before| format!("{:.1}x", part(cost) / part(before)))
                });
            println!("{name:8}{size:13}{milliseconds:9.1}{slower:>8}{megabytes:7.0}{larger:>8}");
        }
    }
    let costs = measure(cpu, "kernels", &[(LARGEST, 1), (LARGEST, 2)])?;
    let speedup = costs[0].milliseconds / costs[1].milliseconds;
    println!("two threads compile the kernels {speedup:.2} times as fast as one");
    Ok(())
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("growth")
}

fn input(name: &str, size: usize) -> PathBuf {
    folder().join(format!("{name}-{size}.ir"))
}

/// Writes `text`, or its bitcode.
fn write_input(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text)?;
    if let Some(assembler) = env::var_os("BENCH_ASSEMBLER")
        && !Command::new(assembler).arg(path).arg("-o").arg(path).status()?.success()
    {
        return Err("the assembler has failed".into());
    }
    Ok(())
}

/// The mean time and the greatest memory for each size and count of threads.
///
/// A shared machine changes its speed from moment to moment, and a short run can dodge a slow spell where a long
/// one cannot. So the cases take turns, and a smaller one is repeated up to ten times in its turn.
fn measure(cpu: &str, shape: &str, cases: &[(usize, usize)]) -> Result<Vec<Cost>> {
    let mut costs = vec![Cost::default(); cases.len()];
    let rounds = env::var("BENCH_ROUNDS").map_or(Ok(DEFAULT_ROUNDS), |rounds| rounds.parse())?;
    for _ in 0..rounds {
        for (&(size, threads), cost) in cases.iter().zip(&mut costs) {
            let repeats = (LARGEST / size).min(10);
            for _ in 0..repeats {
                let run = in_a_process(cpu, &input(shape, size), threads)?;
                cost.milliseconds += run.milliseconds / (rounds * repeats) as f64;
                cost.megabytes = cost.megabytes.max(run.megabytes);
            }
        }
    }
    Ok(costs)
}

fn in_a_process(cpu: &str, input: &Path, threads: usize) -> Result<Cost> {
    let mut child = Command::new(env::current_exe()?);
    let output = child.arg(cpu).arg(input).env("RAYON_NUM_THREADS", threads.to_string()).output()?;
    let report = String::from_utf8(output.stdout)?;
    let (time, memory) = report.trim().split_once(' ').ok_or(String::from_utf8(output.stderr)?)?;
    Ok(Cost { milliseconds: time.parse()?, megabytes: memory.parse()? })
}

/// Prints the time from the file to the bytes, and the most memory that the process has held.
fn compile_once(cpu: &str, input: &str) -> Result<()> {
    let mut options = Options::new(Target::parse(cpu, "")?);
    options.parallel = rayon::current_num_threads() > 1;
    let start = Instant::now();
    compile(fs::read(input)?, &options).map_err(|error| error.message().to_owned())?;
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    let status = fs::read_to_string("/proc/self/status")?;
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).ok_or("no peak of memory")?;
    let kilobytes: f64 = peak.trim_end_matches("kB").trim().parse()?;
    println!("{milliseconds} {}", kilobytes * 1.024e-3);
    Ok(())
}
