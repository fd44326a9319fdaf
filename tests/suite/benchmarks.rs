//! The benchmarks' way into the compiler. Nothing is timed here.

use wavelift::Options;
use wavelift::bench::Program;

use crate::everywhere::target;

#[test]
fn each_pass_can_run_alone() {
    for (cpu, hottest) in [("gfx1100", "schedule"), ("cypress", "packetize"), ("sm_90", "select")] {
        let program =
            Program::new(include_bytes!("../../examples/scale.ll"), Options::new(target(cpu))).unwrap();
        let passes = program.passes();
        assert!(passes.contains(&hottest) && passes.contains(&"link"));
        for pass in passes {
            program.prepare(pass)();
        }
    }
}
