//! Programs with calls: direct and through pointers that differ between lanes, recursive, and beside stack slots that
//! are made at run time.
//!
//! A function's body is as random as a kernel's. Any function may call any other, and a count of levels ends that.

use wavelift_ir::Type;

use super::{Dice, Generator, Program};

/// What every function takes first, so that its statements can be those of a kernel.
const COMMON: &str =
    "ptr addrspace(1) %row, ptr addrspace(1) %in, ptr addrspace(1) %counters, i32 %word, i64 %long, i8 %byte";

#[derive(Clone)]
pub struct Signature {
    params: Vec<Type>,
    /// The members of the struct that is returned.
    results: Vec<Type>,
    /// The names of the functions that have it.
    functions: Vec<String>,
}

impl Signature {
    fn result(&self) -> String {
        let members: Vec<_> = self.results.iter().map(Type::to_string).collect();
        format!("{{ {} }}", members.join(", "))
    }
}

/// A program for amdgcn.
pub fn generate(seed: impl Into<Dice>) -> Program {
    with_functions(Generator::new(seed.into(), false))
}

pub fn generate_for_ptx(seed: impl Into<Dice>) -> Program {
    let mut program = with_functions(Generator { is_for_ptx: true, ..Generator::new(seed.into(), false) });
    program.text = program.text.replace("amdgpu_kernel", "ptx_kernel");
    program
}

fn with_functions(mut kernel: Generator) -> Program {
    for number in 0..1 + kernel.dice.below(2) {
        let param_count = kernel.dice.pick(&[0, 1, 3, 6, 24]);
        let result_count = kernel.dice.pick(&[1, 1, 2, 5, 20]);
        let signature = Signature {
            params: (0..param_count).map(|_| kernel.any_type()).collect(),
            results: (0..result_count).map(|_| kernel.any_type()).collect(),
            functions: (0..1 + kernel.dice.below(3)).map(|index| format!("@f{number}.{index}")).collect(),
        };
        kernel.signatures.push(signature);
    }
    let mut functions = String::new();
    for signature in kernel.signatures.clone() {
        for name in &signature.functions {
            let generator = Generator {
                palette: kernel.palette.clone(),
                workgroup: kernel.workgroup,
                signatures: kernel.signatures.clone(),
                is_for_ptx: kernel.is_for_ptx,
                is_function: true,
                ..Generator::new(kernel.dice.next().into(), false)
            };
            functions += &generator.function(name, &signature);
        }
    }
    let mut program = super::generate_with(kernel);
    program.text += &functions;
    program
}

impl Generator {
    fn function(mut self, name: &str, signature: &Signature) -> String {
        self.prologue();
        let mut params = format!("{COMMON}, i32 %levels");
        for (index, &ty) in signature.params.iter().enumerate() {
            params += &format!(", {ty} %p{index}");
            self.absorb(&format!("%p{index}"), ty);
        }
        let exit = self.new_block();
        self.escapes.push(exit);
        self.statements(1);
        self.jump(exit);
        self.enter(exit);

        let ty = signature.result();
        let mut result = "poison".to_owned();
        for (index, &member) in signature.results.iter().enumerate() {
            let value = self.expression(member, 1);
            result = self.emit(format!("insertvalue {ty} {result}, {member} {value}, {index}"));
        }
        self.line(format!("ret {ty} {result}"));
        let attribute = self.dice.pick(&["", "noinline", "noinline"]);
        format!("\ndefine internal {ty} {name}({params}) {attribute} {{\n{}}}\n", self.blocks_text())
    }

    /// A statement that calls a function, if any levels are left.
    pub(super) fn guarded_call(&mut self) {
        if !self.is_function {
            let word = self.steering(Type::I32);
            let levels = self.emit(format!("urem i32 {word}, 3"));
            return self.call_beside_slot(&levels);
        }
        let has_levels = self.emit("icmp sgt i32 %levels, 0".into());
        let inside = self.new_block();
        let join = self.new_block();
        self.branch(&has_levels, inside, join);
        self.enter(inside);
        let levels = self.emit("sub i32 %levels, 1".into());
        self.call_beside_slot(&levels);
        self.jump(join);
        self.enter(join);
    }

    /// Now and then, a word waits out the call at the end of a slot whose size is not constant.
    fn call_beside_slot(&mut self, levels: &str) {
        if !self.dice.one_in(4) {
            return self.call_function(levels);
        }
        let word = self.steering(Type::I32);
        let last = self.emit(format!("and i32 {word}, 7"));
        let count = self.emit(format!("add i32 {last}, 1"));
        let top = self.emit("call ptr addrspace(5) @llvm.stacksave.p5()".into());
        let slot = self.emit(format!("alloca i32, i32 {count}, addrspace(5)"));
        let place = self.emit(format!("getelementptr i32, ptr addrspace(5) {slot}, i32 {last}"));
        self.line(format!("store i32 {word}, ptr addrspace(5) {place}"));
        self.call_function(levels);
        let kept = self.emit(format!("load i32, ptr addrspace(5) {place}"));
        self.absorb(&kept, Type::I32);
        if !self.dice.one_in(4) {
            self.line(format!("call void @llvm.stackrestore.p5(ptr addrspace(5) {top})"));
        }
    }

    fn call_function(&mut self, levels: &str) {
        let signature = self.signatures[self.dice.below(self.signatures.len() as u32) as usize].clone();
        let any_function =
            |dice: &mut Dice| &signature.functions[dice.below(signature.functions.len() as u32) as usize];
        let mut callee = any_function(&mut self.dice).clone();
        for _ in 0..self.dice.below(3) {
            let condition = self.condition();
            let other = any_function(&mut self.dice);
            callee = self.emit(format!("select i1 {condition}, ptr {callee}, ptr {other}"));
        }
        let mut args = format!("{COMMON}, i32 {levels}");
        for &ty in &signature.params {
            args += &format!(", {ty} {}", self.expression(ty, 0));
        }
        let ty = signature.result();
        let result = self.emit(format!("call {ty} {callee}({args})"));
        for (index, &member) in signature.results.iter().enumerate() {
            let value = self.emit(format!("extractvalue {ty} {result}, {index}"));
            self.absorb(&value, member);
        }
    }
}
