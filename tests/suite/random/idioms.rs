//! Programs dense in what the optimiser looks for, which a broad generator seldom hits.
//!
//! They draw on few operations and few constants, reuse recent values, count in every style of loop, and
//! access neighbouring bytes through pointers that may or may not be the same.

use std::fmt::Write;

use wavelift_ir::{FloatPred, Type};
use wavelift_sim::{Arg, Launch};

use super::Program;
use super::dice::Dice;

const LANES: u32 = 16;

/// The bytes of each buffer that belong to one work-item.
const WINDOW: u32 = 128;

const INTEGERS: [Type; 6] = [Type::I32, Type::I32, Type::I32, Type::I64, Type::I64, Type::I16];
const FLOATS: [Type; 2] = [Type::F32, Type::F16];
const PREDICATES: [&str; 10] = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

struct Idioms {
    dice: Dice,
    text: String,
    /// The values that dominate the end of the text.
    values: Vec<(Type, String)>,
    block: String,
    names: u32,
}

/// The program for `seed`.
pub fn generate(seed: impl Into<Dice>) -> Program {
    let mut this = Idioms {
        dice: seed.into(),
        text: String::new(),
        values: Vec::new(),
        block: "entry".into(),
        names: 0,
    };
    let noalias = this.dice.pick(&["", "noalias"]);
    let header = format!(
        "define amdgpu_kernel void @idioms(ptr addrspace(1) {noalias} align 16 %0, ptr addrspace(1) {noalias} align 16 %1,
            ptr addrspace(1) noalias %hashes) \"amdgpu-flat-work-group-size\"=\"1,{LANES}\" {{
        entry:
          %slot = alloca i64, addrspace(5)
          store i64 0, ptr addrspace(5) %slot
          %lane = call i32 @llvm.amdgcn.workitem.id.x()
          %window = mul i32 %lane, {WINDOW}"
    );
    this.line(header);
    this.values.push((Type::I32, "%lane".into()));
    this.statements(70, 0);
    this.line(
        "%hash = load i64, ptr addrspace(5) %slot
         %place = getelementptr i64, ptr addrspace(1) %hashes, i32 %lane
         store i64 %hash, ptr addrspace(1) %place
         ret void\n}",
    );
    let mut buffer =
        |words| Arg::Buffer((0..words).flat_map(|_| (this.dice.integer(32) as u32).to_le_bytes()).collect());
    let args = vec![buffer(LANES * WINDOW / 4), buffer(LANES * WINDOW / 4), buffer(LANES * 2)];
    Program { text: this.text, launch: Launch::new("idioms", &[LANES], &[LANES], args).unwrap() }
}

impl Idioms {
    fn line(&mut self, line: impl std::fmt::Display) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn temporary(&mut self, definition: String) -> String {
        let name = format!("%{}", self.name());
        self.line(format!("  {name} = {definition}"));
        name
    }

    fn define(&mut self, ty: Type, definition: String) -> String {
        let name = self.temporary(definition);
        self.values.push((ty, name.clone()));
        name
    }

    fn enter(&mut self, block: &str) {
        self.line(format!("{block}:"));
        self.block = block.into();
    }

    fn constant(&mut self, ty: Type) -> String {
        if ty.is_float() {
            return self.dice.pick(&["0.0", "-0.0", "1.0", "-1.0", "2.5"]).into();
        }
        let top = 1 << (ty.bits() - 1);
        let number = self.dice.pick(&[
            0,
            1,
            1,
            2,
            3,
            4,
            16,
            255,
            0xffff,
            0xffff_ffff,
            -1,
            -1,
            -2,
            -65536_i128,
            top,
            top - 1,
        ]);
        (number << (128 - ty.bits()) >> (128 - ty.bits())).to_string()
    }

    /// Most often the newest value of this type.
    fn value(&mut self, ty: Type) -> String {
        let age = self.dice.pick(&[0, 0, 0, 1, 1, 2, 4]);
        let found =
            self.values.iter().rev().filter(|value| value.0 == ty).nth(age).map(|value| value.1.clone());
        found.unwrap_or_else(|| if ty == Type::I1 { self.comparison(Type::I32).0 } else { self.load(ty) })
    }

    fn operand(&mut self, ty: Type) -> String {
        if self.dice.one_in(2) { self.constant(ty) } else { self.value(ty) }
    }

    fn statements(&mut self, count: u32, depth: u32) {
        for _ in 0..count {
            let integer = self.dice.pick(&INTEGERS);
            let float = self.dice.pick(&FLOATS);
            match self.dice.below(32) {
                0..8 => self.arithmetic(integer),
                8 => self.arithmetic(Type::I1),
                9..13 => self.shift(integer),
                13..17 => self.conversion(integer),
                17..20 => self.choice(integer),
                20 => self.choice(float),
                21..23 => self.float(float),
                23..25 => self.neighbours(),
                25 if depth < 2 => self.counted_loop(depth),
                26 if depth < 3 => self.branch(integer, depth),
                _ => self.observe(),
            }
        }
        self.observe();
    }

    /// Mixes a recent value into the work-item's hash.
    fn observe(&mut self) {
        let age = (self.dice.below(3) as usize).min(self.values.len() - 1);
        let (mut ty, mut value) = self.values[self.values.len() - 1 - age].clone();
        if ty.is_float() {
            let is_nan = self.temporary(format!("fcmp uno {ty} {value}, 0.0"));
            let number = self.temporary(format!("select i1 {is_nan}, {ty} 7.0, {ty} {value}"));
            value = self.temporary(format!("bitcast {ty} {number} to i{}", ty.bits()));
            ty = Type::int(ty.bits());
        }
        if ty != Type::I64 {
            value = self.temporary(format!("zext {ty} {value} to i64"));
        }
        let old = self.temporary("load i64, ptr addrspace(5) %slot".into());
        let scaled = self.temporary(format!("mul i64 {old}, 31"));
        let new = self.temporary(format!("add i64 {scaled}, {value}"));
        self.line(format!("  store i64 {new}, ptr addrspace(5) %slot"));
    }

    fn arithmetic(&mut self, ty: Type) {
        let op = self.dice.pick(&["add", "add", "sub", "mul", "and", "and", "or", "xor"]);
        let a = self.value(ty);
        let b = self.operand(ty);
        let (a, b) = if self.dice.one_in(4) { (b, a) } else { (a, b) };
        self.define(ty, format!("{op} {ty} {a}, {b}"));
    }

    fn shift(&mut self, ty: Type) {
        let op =
            self.dice.pick(&["shl", "shl", "lshr", "lshr", "ashr", "ashr", "sdiv", "srem", "udiv", "urem"]);
        let count = (self.dice.pick(&[1, 8, 16, 16, 24, 31, 32, 32, 40]) % ty.bits()).max(1);
        let a = self.value(ty);
        self.define(ty, format!("{op} {ty} {a}, {count}"));
    }

    fn conversion(&mut self, to: Type) {
        let from = self.dice.pick(&[Type::I1, Type::I16, Type::I32, Type::I32, Type::I64]);
        let op = if from.bits() < to.bits() { self.dice.pick(&["zext", "sext"]) } else { "trunc" };
        if from != to {
            let a = self.value(from);
            self.define(to, format!("{op} {from} {a} to {to}"));
        }
    }

    fn comparison(&mut self, ty: Type) -> (String, [String; 2]) {
        let test = match ty.is_float() {
            true => format!("fcmp {}", self.dice.pick(&FloatPred::NAMES)),
            false => format!("icmp {}", self.dice.pick(&PREDICATES)),
        };
        let a = self.value(ty);
        let b = self.operand(ty);
        (self.define(Type::I1, format!("{test} {ty} {a}, {b}")), [a, b])
    }

    fn choice(&mut self, ty: Type) {
        let ty = if self.dice.one_in(8) { Type::I1 } else { ty };
        let (condition, mut arms) = match self.dice.below(3) {
            0 => (self.value(Type::I1), [self.operand(ty), self.operand(ty)]),
            _ => self.comparison(ty),
        };
        arms.rotate_left(self.dice.below(2) as usize);
        if self.dice.one_in(3) {
            arms[0] = self.operand(ty);
        }
        self.define(ty, format!("select i1 {condition}, {ty} {}, {ty} {}", arms[0], arms[1]));
    }

    fn float(&mut self, ty: Type) {
        let a = self.value(ty);
        let b = self.operand(ty);
        match self.dice.pick(&["fadd", "fsub", "fmul", "fneg", "convert", "integer"]) {
            "fneg" => self.define(ty, format!("fneg {ty} {a}")),
            "convert" if ty == Type::F16 => self.define(Type::F32, format!("fpext half {a} to float")),
            "convert" => self.define(Type::F16, format!("fptrunc float {a} to half")),
            "integer" => {
                let op = self.dice.pick(&["sitofp", "uitofp"]);
                let from = self.dice.pick(&[Type::I1, Type::I32, Type::I64]);
                let integer = self.value(from);
                self.define(ty, format!("{op} {from} {integer} to {ty}"))
            }
            op if self.dice.one_in(3) => self.define(ty, format!("{op} {ty} {b}, {a}")),
            op => self.define(ty, format!("{op} {ty} {a}, {b}")),
        };
    }

    /// A pointer into the work-item's window, with 64 bytes after it, and at times a variable distance.
    fn pointer(&mut self) -> String {
        let mut index = "%window".to_string();
        if self.dice.one_in(3) {
            let any = self.value(Type::I32);
            let step = self.temporary(format!("and i32 {any}, 24"));
            let middle = self.temporary(format!("add nsw i32 {index}, 32"));
            let op = self.dice.pick(&["add", "sub"]);
            index = self.temporary(format!("{op} nsw i32 {middle}, {step}"));
        }
        let buffer = self.dice.below(2);
        self.temporary(format!("getelementptr inbounds i8, ptr addrspace(1) %{buffer}, i32 {index}"))
    }

    fn element(&mut self, ty: Type, pointer: &str, index: u32) -> String {
        self.temporary(format!("getelementptr {ty}, ptr addrspace(1) {pointer}, i32 {index}"))
    }

    fn load(&mut self, ty: Type) -> String {
        let buffer = self.dice.below(2);
        let index = self.dice.below(8);
        let pointer = self.temporary(format!("getelementptr i8, ptr addrspace(1) %{buffer}, i32 %window"));
        let element = self.element(ty, &pointer, index);
        self.define(ty, format!("load {ty}, ptr addrspace(1) {element}"))
    }

    fn neighbours(&mut self) {
        let pointer = self.pointer();
        let usual = self.dice.pick(&[Type::I8, Type::I16, Type::I32, Type::I64]);
        let usually_stores = self.dice.one_in(2);
        for index in self.dice.below(2)..2 + self.dice.below(7) {
            let ty = if self.dice.one_in(6) { self.dice.pick(&INTEGERS) } else { usual };
            let element = self.element(ty, &pointer, index);
            if usually_stores != self.dice.one_in(6) {
                let value = self.operand(ty);
                self.line(format!("  store {ty} {value}, ptr addrspace(1) {element}"));
            } else {
                self.define(ty, format!("load {ty}, ptr addrspace(1) {element}"));
                self.observe();
            }
        }
    }

    fn branch(&mut self, ty: Type, depth: u32) {
        let condition = self.value(Type::I1);
        let [yes, no, join] = [(); 3].map(|()| self.name());
        self.line(format!("  br i1 {condition}, label %{yes}, label %{no}"));
        let outer = self.values.len();
        let inputs = [yes, no].map(|arm| {
            self.enter(&arm);
            match self.dice.below(3) {
                0 => self.statements(4, depth + 1),
                1 => self.arithmetic(ty),
                _ => {}
            }
            let value = self.operand(ty);
            self.line(format!("  br label %{join}"));
            self.values.truncate(outer);
            format!("[{value}, %{}]", self.block)
        });
        self.enter(&join);
        self.define(ty, format!("phi {ty} {}", inputs.join(", ")));
    }

    /// A start, step, predicate and bound that make a short loop. Its counter may wrap on the way.
    fn counting(&mut self, tests_next: bool) -> (i32, i32, &'static str, i32) {
        loop {
            let start = self.dice.pick(&[0, 0, 1, -3, 40, i32::MAX - 5, i32::MIN + 4]);
            let step = self.dice.pick(&[1, 1, 2, 3, -1, -4]);
            let pred = self.dice.pick(&PREDICATES);
            let bound = start.wrapping_add(self.dice.below(60) as i32 - 20);
            let passes = |x: i32| {
                let order =
                    if pred.starts_with('u') { (x as u32).cmp(&(bound as u32)) } else { x.cmp(&bound) };
                match pred.trim_start_matches(['u', 's']) {
                    "eq" => order.is_eq(),
                    "ne" => order.is_ne(),
                    "lt" => order.is_lt(),
                    "le" => order.is_le(),
                    "gt" => order.is_gt(),
                    _ => order.is_ge(),
                }
            };
            if !(i32::from(tests_next)..42).all(|trip| passes(start.wrapping_add(trip * step))) {
                return (start, step, pred, bound);
            }
        }
    }

    fn counted_loop(&mut self, depth: u32) {
        let tests_first = self.dice.one_in(2);
        let tests_next = self.dice.one_in(2);
        let (start, step, mut pred, bound) = self.counting(tests_next);
        let mut bound = bound.to_string();
        if (start, step) == (0, 1) && self.dice.one_in(2) {
            let any = self.value(Type::I32);
            pred = self.dice.pick(&["ult", "sle"]);
            bound = self.temporary(format!("and i32 {any}, 7"));
        }
        let [header, body, latch, exit] = [(); 4].map(|()| self.name());
        let entry = self.block.clone();
        self.line(format!("  br label %{header}"));
        self.enter(&header);
        let counter =
            self.define(Type::I32, format!("phi i32 [{start}, %{entry}], [%{header}.next, %{latch}]"));
        self.line(format!("  %{header}.next = add i32 {counter}, {step}"));
        let tested = if tests_next { format!("%{header}.next") } else { counter };
        let test = self.temporary(format!("icmp {pred} i32 {tested}, {bound}"));
        if self.dice.one_in(4) {
            self.load(Type::I32);
        }
        let outer = self.values.len();
        let go_on = |target: &str, tests| match tests {
            true => format!("  br i1 {test}, label %{target}, label %{exit}"),
            false => format!("  br label %{target}"),
        };
        self.line(go_on(&body, tests_first));
        self.enter(&body);
        self.statements(6, depth + 1);
        self.line(format!("  br label %{latch}"));
        self.enter(&latch);
        self.line(go_on(&header, !tests_first));
        if tests_first {
            self.values.truncate(outer);
        }
        self.enter(&exit);
    }
}
