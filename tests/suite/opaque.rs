//! Opaque instructions: any number of operands, with constraints and clobbers, from text to running code.

use std::fmt::Write;

use wavelift::Options;
use wavelift_sim::Launch;

use crate::everywhere::buffer;
use crate::harness::execute::simulate;
use crate::machine_ir::stopped;

/// The registers of each bank that the random kernels may use, fix and clobber.
const REGISTERS: u32 = 40;
const STEPS: usize = 5;

fn kernel(cpu: &str, after: &str, body: &str) -> String {
    format!(
        r#"machine-ir 1
target {cpu}
after {after}
kernel {{"name": "k", "kernarg_bytes": 8, "max_workgroup_size": 64, "inputs": {{"kernarg_ptr": true, "scratch_setup": true}}}}
argument {{"offset": 0, "size": 8, "kind": {{"buffer": "global"}}}}
b0:
{body}
s_endpgm"#
    )
}

/// A virtual register, and the number that it must hold.
#[derive(Clone, Copy, PartialEq)]
struct Value {
    bank: char,
    id: u32,
    holds: u32,
}

/// What one opaque instruction is to do when it runs.
#[derive(Default)]
struct Body {
    clobbers: Vec<(char, u32)>,
    /// The results that are not tied.
    results: Vec<Value>,
}

/// Writes a random kernel that passes values through opaque instructions, and then stores them all.
struct Generator {
    seed: u64,
    banks: &'static [char],
    text: String,
    values: Vec<Value>,
    next_id: u32,
}

fn tuple(values: &[Value]) -> String {
    let names: Vec<_> = values.iter().map(|value| format!("%{}{}", value.bank, value.id)).collect();
    format!("[{}]", names.join(" "))
}

impl Generator {
    fn below(&mut self, sides: u32) -> u32 {
        self.seed = self.seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.seed >> 33) as u32 % sides
    }

    fn fresh(&mut self, bank: char) -> Value {
        self.next_id += 1;
        Value { bank, id: self.next_id, holds: 1000 + self.next_id }
    }

    fn define(&mut self, bank: char) {
        let value @ Value { id, holds, .. } = self.fresh(bank);
        match bank {
            's' => writeln!(self.text, "%s{id} = s_xor_b32 %s5, {holds}"),
            'v' => writeln!(self.text, "%v{id} = v_xor_b32 {holds}, %v0"),
            _ => {
                let via = self.fresh('v').id;
                writeln!(self.text, "%v{via} = v_xor_b32 {holds}, %v0\n%a{id} = v_accvgpr_write_b32 %v{via}")
            }
        }
        .unwrap();
        self.values.push(value);
    }

    /// Tuples share no word, but a single word may repeat any other.
    fn source(&mut self, bank: char, in_tuples: &mut Vec<Value>) -> Vec<Value> {
        let width = [1, 1, 2, 4][self.below(4) as usize];
        let mut choices: Vec<_> = self.values.iter().copied().filter(|value| value.bank == bank).collect();
        if width > 1 {
            choices.retain(|value| !in_tuples.contains(value));
        }
        let source: Vec<_> =
            (0..width).map(|_| choices.swap_remove(self.below(choices.len() as u32) as usize)).collect();
        if width > 1 {
            in_tuples.extend(&source);
        }
        source
    }

    fn opaque(&mut self) -> Body {
        let mut body = Body::default();
        let mut defs = Vec::new();
        let mut srcs = Vec::new();
        let mut constraints = String::new();
        for &bank in self.banks {
            // Each fixed operand has four registers to itself, below those that the others are left.
            let mut fixed = (0..)
                .step_by(4)
                .map(|first| move |width: usize| format!("{bank}[{first}:{}]", first + width - 1));
            let mut in_tuples = Vec::new();
            for _ in 0..1 + self.below(3) {
                let source = self.source(bank, &mut in_tuples);
                if self.below(2) == 0 {
                    write!(constraints, " src{}:{}", srcs.len(), fixed.next().unwrap()(source.len()))
                        .unwrap();
                }
                if self.below(2) == 0 {
                    write!(constraints, " def{}:src{}", defs.len(), srcs.len()).unwrap();
                    defs.push(
                        source.iter().map(|old| Value { holds: old.holds, ..self.fresh(bank) }).collect(),
                    );
                }
                srcs.push(source);
            }
            for _ in 0..self.below(3) {
                let result: Vec<_> = (0..1 + self.below(2)).map(|_| self.fresh(bank)).collect();
                if self.below(2) == 0 {
                    write!(constraints, " def{}:{}", defs.len(), fixed.next().unwrap()(result.len()))
                        .unwrap();
                }
                if self.below(2) == 0 {
                    write!(constraints, " def{}:early", defs.len()).unwrap();
                }
                body.results.extend(&result);
                defs.push(result);
            }
            for reg in (0..18).filter(|_| self.below(3) > 0) {
                write!(constraints, " clobber:{bank}{reg}").unwrap();
                body.clobbers.push((bank, reg));
            }
        }
        let list = |operands: &[Vec<Value>]| {
            operands.iter().map(|words| tuple(words)).collect::<Vec<_>>().join(", ")
        };
        writeln!(self.text, "{} = opaque {}{constraints}", list(&defs), list(&srcs)).unwrap();
        // About half of the sources die here.
        for source in srcs.concat() {
            if self.below(2) == 0 && self.values.iter().filter(|value| value.bank == source.bank).count() > 12
            {
                self.values.retain(|&value| value != source);
            }
        }
        self.values.extend(defs.concat());
        body
    }

    fn store_values(&mut self, store: &str) {
        for (index, value) in self.values.clone().into_iter().enumerate() {
            let data = self.fresh('v').id;
            let copy = if value.bank == 'a' { "v_accvgpr_read_b32" } else { "v_mov_b32" };
            writeln!(self.text, "%v{data} = {copy} {}", tuple(&[value])).unwrap();
            writeln!(self.text, "{store} %v0, %v{data}, [%s3 %s4] offset:{} writes:0", 4 * index).unwrap();
        }
    }
}

/// Gives each opaque instruction of allocated machine IR its body: it spoils its clobbers, and writes its results.
fn with_bodies(allocated: &str, bodies: &[Body]) -> String {
    let mut bodies = bodies.iter();
    let mut text = String::new();
    for line in allocated.lines() {
        writeln!(text, "{line}").unwrap();
        let Some((defs, _)) = line.split_once("opaque") else { continue };
        let body = bodies.next().unwrap();
        let defs: Vec<_> = defs.split([' ', ',', '[', ']']).filter_map(|word| word.split_once('@')).collect();
        let mut set = |bank: char, reg: &str, bits: u32| {
            let opcode = match bank {
                's' => "s_mov_b32",
                'v' => "v_mov_b32",
                _ => "v_accvgpr_write_b32",
            };
            writeln!(text, "{bank}{reg} = {opcode} {bits}").unwrap();
        };
        for &(bank, reg) in &body.clobbers {
            let reg = reg.to_string();
            if !defs.iter().any(|&(name, at)| name.contains(bank) && at == reg) {
                set(bank, &reg, 63);
            }
        }
        for result in &body.results {
            let name = format!("%{}{}", result.bank, result.id);
            set(result.bank, defs.iter().find(|def| def.0 == name).unwrap().1, result.holds);
        }
    }
    text
}

#[test]
fn values_survive_random_constraints_and_clobbers() {
    let mut options = Options::default();
    options.limits.vgprs = Some(REGISTERS);
    options.limits.sgprs = Some(REGISTERS);
    let mut spilling = 0;
    for seed in 0..60 {
        let (cpu, banks, load, store): (_, &[char], _, _) = match seed % 3 {
            0 => ("gfx1100", &['s', 'v'], "s_load_b64", "global_store_b32"),
            1 => ("gfx900", &['s', 'v'], "s_load_dwordx2", "global_store_dword"),
            _ => ("gfx90a", &['s', 'v', 'a'], "s_load_dwordx2", "global_store_dword"),
        };
        let text = format!(
            "%v0@0 = input\n%s1@0 = input\n%s2@1 = input\n[%s3 %s4] = {load} [%s1 %s2] invariant\n%s5 = s_mov_b32 0\n"
        );
        let mut generator = Generator { seed, banks, text, values: Vec::new(), next_id: 5 };
        for &bank in banks {
            for _ in 0..12 + generator.below(12) {
                generator.define(bank);
            }
        }
        let mut bodies = Vec::new();
        for step in 1..=STEPS {
            let mut body = generator.opaque();
            // Only a small constant can be written straight to an accumulator.
            for result in body.results.iter_mut().filter(|result| result.bank == 'a') {
                result.holds %= 60;
                generator.values.iter_mut().find(|value| value.id == result.id).unwrap().holds %= 60;
            }
            bodies.push(body);
            writeln!(generator.text, "s_branch -> b{step}\nb{step}:").unwrap();
        }
        generator.store_values(store);

        // Machine IR is always compiled with the allocator's checker on.
        let allocated = stopped(&kernel(cpu, "select", &generator.text), &options, "allocate-scalars");
        spilling += u32::from(allocated.contains("spill:"));
        let object = wavelift::compile(with_bodies(&allocated, &bodies), &options).unwrap().bytes;
        let launch = Launch::new("k", &[1], &[1], vec![buffer(generator.values.iter().map(|_| 0))]).unwrap();
        let outcome = simulate(&object, &launch).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        let expected: Vec<_> = generator.values.iter().flat_map(|value| value.holds.to_le_bytes()).collect();
        assert_eq!(outcome.buffer(0).unwrap(), expected, "seed {seed}:\n{allocated}");
    }
    assert!(spilling > 10, "only {spilling} kernels spill");
}

#[test]
fn a_value_goes_to_memory_across_a_call_that_clobbers_every_register() {
    let body = "%v0@0 = input
        %v1 = v_xor_b32 7, %v0
        %v2 = opaque %v1 def0:v0 src0:v0 clobber:v[0:15]
        ds_store_b32 %v1, %v2 writes:1";
    let mut options = Options::default();
    options.limits.vgprs = Some(16);
    let allocated = stopped(&kernel("gfx1100", "select", body), &options, "allocate-vectors");
    let (before, after) = allocated.split_once("opaque").unwrap();
    assert!(before.contains("scratch_store_b32") && after.contains("scratch_load_b32"), "{allocated}");
}

#[test]
fn a_fixed_source_is_computed_in_its_register() {
    let body = "%v0@0 = input\n%v1 = v_xor_b32 7, %v0\nopaque %v1 src0:v9";
    let allocated = stopped(&kernel("gfx1100", "select", body), &Options::default(), "allocate-vectors");
    assert!(allocated.contains("%v1@9 = v_xor_b32 7, %v0@0\n    opaque %v1@9 src0:v9\n"), "{allocated}");
}

#[test]
fn a_load_is_hoisted_over_anything_but_a_clobber() {
    let load_comes_first = |clobber: &str| {
        let body = format!(
            "%v0@0 = input
             %v1 = opaque %v0 {clobber}
             %v2 = ds_load_b32 %v0 reads:1
             %v3 = v_xor_b32 %v1, %v2
             ds_store_b32 %v0, %v3 writes:1"
        );
        let scheduled = stopped(&kernel("gfx1100", "select", &body), &Options::default(), "schedule");
        scheduled.find("ds_load_b32") < scheduled.find("opaque")
    };
    assert!(load_comes_first(""));
    assert!(!load_comes_first("clobber:v5"));
}

#[test]
fn constraints_are_written_as_they_are_read() {
    let line = "[%v1 %v2], %s3, %v4 = opaque %v0, 7, %v0 def0:v[4:5] def0:early def1:vcc_lo def2:src2 src2:v9 \
                clobber:s3 clobber:v[0:31] clobber:v[32:40] fence";
    let text = kernel("gfx1100", "select", &format!("%v0@0 = input\n{line}"));
    let scheduled = stopped(&text, &Options::default(), "schedule");
    assert!(scheduled.contains(line), "{scheduled}");
}

#[test]
fn constraints_that_cannot_be_met_are_refused() {
    let cases = [
        ("opaque %v0 src1:v0", "found `src1:v0`"),
        ("opaque %v0 src0:s0", "found `src0:s0`"),
        ("opaque %v0 src0:v[0:1]", "found `src0:v[0:1]`"),
        ("opaque %v0 src0:v1 src0:v2", "found `src0:v2`"),
        ("opaque 7 src0:v0", "found `src0:v0`"),
        ("opaque _, %v0", "has no `_`"),
        ("opaque exec_lo", "an operand is not a virtual register"),
        ("opaque clobber:m0", "a clobbered register is never allocated"),
        ("opaque %v0 src0:early", "only a result can be tied or early-clobber"),
        ("%v1 = opaque %v0 def0:src1", "a result is tied to no source"),
        ("%s1 = opaque %v0 def0:src0", "a tied source does not fit its result"),
        ("%v1, %v2 = opaque %v0 def0:src0 def1:src0", "two results are tied to one source"),
        ("[%s1 %s2] = opaque def0:s[1:2]", "a fixed tuple is not aligned"),
        ("opaque %v0, %v0 src0:v3 src1:v3", "two operands are fixed to one register"),
        ("%v1 = opaque %v0 def0:v3 def0:early src0:v3", "two operands are fixed to one register"),
        ("%v1, %v2 = opaque %v0 def0:src0 def1:v3 src0:v3", "two operands are fixed to one register"),
        ("s_cmp_eq_u32 0, 1\nopaque\n%s1 = s_cselect_b32 1, 2", "SCC is read before it is set"),
        ("%v1 = opaque def0:v20", "than the 16 VGPRs that it may use"),
        ("opaque %v0 clobber:v[0:15]", "than the 16 VGPRs that it may use"),
    ];
    let mut options = Options::default();
    options.limits.vgprs = Some(16);
    for (line, expected) in cases {
        let text = kernel("gfx1100", "select", &format!("%v0@0 = input\n{line}"));
        let error = wavelift::compile(text, &options).unwrap_err().to_string();
        assert!(error.contains(expected), "{line}: {error}");
    }
}
