//! Random kernels whose results are fully defined, so that any two executions must agree bit for bit.
//!
//! A kernel keeps a set of variables. Statements give them new values, steer control flow by them
//! and move them through memory; at the end each work-item stores them all. The variables become SSA
//! values with phis, or stack slots as an unoptimising front end would make them.
//!
//! Undefined behaviour is avoided by construction: divisors and shift amounts are guarded, indices
//! are masked, loops count, and nothing that is unspecified (a NaN's bits, the sign of `minnum`'s
//! zero, the order of atomics) is observed.

mod addressing;
pub mod calls;
mod control;
mod dice;
mod expression;
pub mod idioms;
mod memory;

use std::fmt::Write;

pub use dice::Dice;
use wavelift_ir::Type;
use wavelift_sim::{Arg, Launch};

/// The most bytes in a value, and so the size of a place in a buffer.
const PLACE: u32 = 32;
/// The places in the input buffer.
const INPUT_PLACES: u32 = 64;
/// The places where each work-item may store along the way, before those for its variables.
const TRACE_PLACES: u32 = 4;
const WORKGROUPS: u32 = 2;

/// A kernel, and a launch for it.
pub struct Program {
    pub text: String,
    pub launch: Launch,
}

#[derive(Clone)]
struct Variable {
    ty: Type,
    /// Whether it is computed from values that all lanes share. Control flow may still make it differ.
    uniform: bool,
    /// Whether it lives in a stack slot.
    in_memory: bool,
}

#[derive(Default)]
struct Block {
    /// The variable and the name of each phi.
    phis: Vec<(usize, String)>,
    /// The source of each edge to here, and the variables' values on it.
    incoming: Vec<(usize, Vec<String>)>,
    body: String,
}

struct Generator {
    dice: Dice,
    /// Whether to keep to what R600 can do: no `double`, no denormal quotients, no pointer whose space
    /// is not known, no results of global atomics, nothing across lanes, and no spills.
    is_modest: bool,
    /// Whether lanes exchange values with NVIDIA's intrinsics rather than AMD's.
    is_for_ptx: bool,
    /// The types that this program uses.
    palette: Vec<Type>,
    workgroup: u32,
    variables: Vec<Variable>,
    /// The current value of each variable, or the address of its slot.
    values: Vec<String>,
    blocks: Vec<Block>,
    current: usize,
    next_name: u32,
    /// Where a statement may jump to leave the statements around it.
    escapes: Vec<usize>,
    /// The counters of the loops around the statement, each from 0 to 4.
    counters: Vec<String>,
    /// Whether expressions are to use only what all lanes share.
    uniform: bool,
    /// Whether the program has areas in local and private memory, which take long to fill.
    uses_areas: bool,
    /// The variable that counts the jumps which a tangle has left.
    fuel: usize,
    /// The element type and the length of the private array.
    array: (Type, u32),
    /// What may be called.
    signatures: Vec<calls::Signature>,
    /// Whether this is the body of a function, and not of the kernel.
    is_function: bool,
}

/// The program for `seed`.
pub fn generate(seed: impl Into<Dice>) -> Program {
    generate_with(Generator::new(seed.into(), false))
}

/// A program that R600 can run too.
pub fn generate_modest(seed: impl Into<Dice>) -> Program {
    generate_with(Generator::new(seed.into(), true))
}

/// A program for NVIDIA's GPUs.
pub fn generate_for_ptx(seed: impl Into<Dice>) -> Program {
    let mut program = generate_with(Generator { is_for_ptx: true, ..Generator::new(seed.into(), false) });
    program.text = program.text.replace("amdgpu_kernel", "ptx_kernel");
    program
}

fn generate_with(mut generator: Generator) -> Program {
    generator.prologue();
    let statements = generator.dice.pick(&[2, 4, 8, 12]);
    generator.convergent_statements(statements, 1);
    let exit = generator.new_block();
    generator.escapes.push(exit);
    generator.statements(3);
    generator.jump(exit);
    generator.enter(exit);
    generator.store_variables();
    generator.line("ret void");
    Program { text: generator.text(), launch: generator.launch() }
}

impl Generator {
    fn new(mut dice: Dice, is_modest: bool) -> Self {
        let mut palette = vec![Type::I32, Type::I1];
        for _ in 0..1 + dice.below(4) {
            let odd = Type::int(dice.pick(&[2, 7, 13, 24, 33, 48, 65, 100, 128, 128]));
            let integers = [Type::I1, Type::I8, Type::I16, Type::I32, Type::I64, Type::I64, odd];
            let floats = [Type::F16, Type::BF16, Type::F32, Type::F32, Type::F64];
            let floats = if is_modest { &[Type::F16, Type::F32][..] } else { &floats };
            let element = if dice.one_in(3) { dice.pick(floats) } else { dice.pick(&integers) };
            let lanes = dice.pick(&[2, 2, 3, 4, 4, 8]).min(8 * PLACE / element.bits().next_power_of_two());
            palette.push(if dice.one_in(3) { element.vector(lanes) } else { element });
        }
        Self {
            workgroup: dice.pick(&[32, 64, 96]),
            array: (memory::padded(dice.pick(&palette)), dice.pick(&[2, 4, 16])),
            dice,
            is_modest,
            is_for_ptx: false,
            palette,
            variables: Vec::new(),
            values: Vec::new(),
            blocks: vec![Block::default()],
            current: 0,
            next_name: 0,
            escapes: Vec::new(),
            counters: Vec::new(),
            uniform: false,
            uses_areas: false,
            fuel: 0,
            signatures: Vec::new(),
            is_function: false,
        }
    }

    fn prologue(&mut self) {
        let count = self.dice.pick(&[3, 6, 10, 16, if self.is_modest { 12 } else { 40 }]);
        let slot_odds = self.dice.pick(&[1, 4, 1000, 1000]);
        self.line("%item = call i32 @llvm.amdgcn.workitem.id.x()");
        self.line("%group = call i32 @llvm.amdgcn.workgroup.id.x()");
        self.line(format!("%first = mul nuw nsw i32 %group, {}", self.workgroup));
        self.line("%id = add nuw nsw i32 %first, %item");
        if !self.is_function {
            let bytes = Self::row_bytes(count);
            self.line(format!(
                "%row = getelementptr inbounds [{bytes} x i8], ptr addrspace(1) %out, i32 %id"
            ));
        }
        for _ in 0..count {
            let ty = self.any_type();
            let variable =
                Variable { ty, uniform: self.dice.one_in(3), in_memory: self.dice.one_in(slot_odds) };
            self.uniform = variable.uniform;
            let mut value = self.input(ty);
            if variable.in_memory {
                let slot = self.emit(format!("alloca {ty}, addrspace(5)"));
                self.line(format!("store {ty} {value}, ptr addrspace(5) {slot}"));
                value = slot;
            }
            self.variables.push(variable);
            self.values.push(value);
        }
        self.uniform = false;
        self.fill_array();
        self.uses_areas = self.dice.one_in(2);
        if self.uses_areas {
            self.prepare_areas();
        }
        self.fuel = self.variables.len();
        self.variables.push(Variable { ty: Type::I32, uniform: true, in_memory: false });
        self.values.push("0".into());
    }

    fn row_bytes(variables: u32) -> u32 {
        (TRACE_PLACES + variables + 1) * PLACE
    }

    fn any_type(&mut self) -> Type {
        self.dice.pick(&self.palette)
    }

    fn line(&mut self, text: impl std::fmt::Display) {
        writeln!(self.blocks[self.current].body, "  {text}").unwrap();
    }

    fn fresh_name(&mut self) -> String {
        self.next_name += 1;
        format!("%v{}", self.next_name)
    }

    /// Adds an instruction, and returns the name of its value.
    fn emit(&mut self, instruction: String) -> String {
        let name = self.fresh_name();
        self.line(format!("{name} = {instruction}"));
        name
    }

    fn read(&mut self, variable: usize) -> String {
        let Variable { ty, in_memory, .. } = self.variables[variable].clone();
        let value = self.values[variable].clone();
        if in_memory { self.emit(format!("load {ty}, ptr addrspace(5) {value}")) } else { value }
    }

    fn write(&mut self, variable: usize, value: String) {
        let Variable { ty, in_memory, .. } = self.variables[variable];
        if in_memory {
            self.line(format!("store {ty} {value}, ptr addrspace(5) {}", self.values[variable]));
        } else {
            self.values[variable] = value;
        }
    }

    /// Mixes `value` into some variable, so that neither it nor the old contents are lost.
    fn absorb(&mut self, value: &str, from: Type) {
        let variable = self.dice.below(self.fuel as u32) as usize;
        self.absorb_into(variable, value, from);
    }

    fn absorb_into(&mut self, variable: usize, value: &str, from: Type) {
        let ty = self.variables[variable].ty;
        let old = self.read(variable);
        let new = self.convert(value, from, ty);
        let op = if ty.is_float() { "fsub" } else { self.dice.pick(&["add", "sub", "xor"]) };
        let mixed = self.emit(format!("{op} {ty} {old}, {new}"));
        self.write(variable, mixed);
    }

    fn text(&self) -> String {
        let global = "ptr addrspace(1)";
        let header = format!(
            "@shared = internal addrspace(3) global [{} x i8] undef, align {PLACE}\n\
             @shared.areas = internal addrspace(3) global [{} x i8] undef, align {PLACE}\n\n\
             define amdgpu_kernel void @random({global} noalias %out, {global} noalias readonly %in, \
             {global} %counters, i32 %word, i64 %long, i8 %byte) \"amdgpu-flat-work-group-size\"=\"1,{}\" {{\n",
            self.workgroup * PLACE,
            self.workgroup * addressing::AREA,
            self.workgroup,
        );
        header + &self.blocks_text() + "}\n"
    }

    fn blocks_text(&self) -> String {
        let mut text = String::new();
        for (number, block) in self.blocks.iter().enumerate() {
            writeln!(text, "b{number}:").unwrap();
            for (variable, name) in &block.phis {
                let incoming = block
                    .incoming
                    .iter()
                    .map(|(from, values)| format!("[ {}, %b{from} ]", values[*variable]));
                let incoming = incoming.collect::<Vec<_>>().join(", ");
                writeln!(text, "  {name} = phi {} {incoming}", self.variables[*variable].ty).unwrap();
            }
            text += &block.body;
        }
        text
    }

    fn launch(&mut self) -> Launch {
        let items = WORKGROUPS * self.workgroup;
        let mut input = Vec::new();
        for _ in 0..INPUT_PLACES {
            let ty = memory::padded(self.any_type().element());
            for _ in 0..PLACE / ty.bytes() {
                input.extend(&self.bits(ty).to_le_bytes()[..ty.bytes() as usize]);
            }
        }
        let out = vec![0; (items * Self::row_bytes(self.fuel as u32)) as usize];
        let mut args =
            vec![Arg::Buffer(out), Arg::Buffer(input), Arg::Buffer(vec![0x55; memory::COUNTER_BYTES])];
        for bytes in [4, 8, 1] {
            args.push(Arg::Bytes(self.dice.integer(8 * bytes).to_le_bytes()[..bytes as usize].to_vec()));
        }
        Launch::new("random", &[items], &[self.workgroup], args).unwrap()
    }
}
