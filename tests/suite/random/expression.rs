//! Expressions. Each function adds instructions and returns an operand.

use wavelift_ir::{FloatPred, Kind, Type};

use super::Generator;

/// `lane` in each lane of `ty`.
fn splat(ty: Type, lane: impl std::fmt::Display) -> String {
    if ty.is_vector() { format!("splat ({} {lane})", ty.element()) } else { lane.to_string() }
}

impl Generator {
    /// The bits of a scalar, leaning to edge values.
    pub(super) fn bits(&mut self, ty: Type) -> u128 {
        match ty.kind() {
            Kind::F16 => self.dice.float(16, 10),
            Kind::BF16 => self.dice.float(16, 7),
            Kind::F32 => self.dice.float(32, 23),
            Kind::F64 => self.dice.float(64, 52),
            _ => self.dice.integer(ty.bits()),
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        if ty.is_vector() && self.dice.one_in(2) {
            let lanes = (0..ty.lanes()).map(|_| format!("{} {}", ty.element(), self.constant(ty.element())));
            return format!("<{}>", lanes.collect::<Vec<_>>().join(", "));
        }
        let bits = self.bits(ty.element());
        let lane = match ty.kind() {
            Kind::F16 => format!("0xH{bits:04X}"),
            Kind::BF16 => format!("0xR{bits:04X}"),
            Kind::F32 if f32::from_bits(bits as u32).is_nan() => "0x7FF8000000000000".to_owned(),
            Kind::F32 => format!("0x{:016X}", f64::from(f32::from_bits(bits as u32)).to_bits()),
            Kind::F64 => format!("0x{bits:016X}"),
            _ => bits.to_string(),
        };
        splat(ty, lane)
    }

    fn leaf(&mut self, ty: Type) -> String {
        let allowed = |variable: &usize| self.variables[*variable].uniform || !self.uniform;
        let mut variables: Vec<_> = (0..self.fuel).filter(allowed).collect();
        if !self.dice.one_in(5) && variables.iter().any(|&variable| self.variables[variable].ty == ty) {
            variables.retain(|&variable| self.variables[variable].ty == ty);
        }
        let (value, from) = match self.dice.below(12) {
            0 | 1 => return self.constant(ty),
            2 => return self.input(ty),
            3..=10 if !variables.is_empty() => {
                let variable = self.dice.pick(&variables);
                (self.read(variable), self.variables[variable].ty)
            }
            _ => {
                let given =
                    [("%word", 32), ("%long", 64), ("%byte", 8), ("%group", 32), ("%item", 32), ("%id", 32)];
                let (name, bits) = self.dice.pick(&given[..if self.uniform { 4 } else { 6 }]);
                (name.to_owned(), Type::int(bits))
            }
        };
        self.convert(&value, from, ty)
    }

    pub(super) fn expression(&mut self, ty: Type, depth: u32) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.dice.below(12) {
            0 => self.leaf(ty),
            1 => {
                let from = self.any_type();
                let value = self.expression(from, depth);
                self.convert(&value, from, ty)
            }
            2 => {
                let test = if self.dice.one_in(2) { Type::I1 } else { ty.with_element(Type::I1) };
                let condition = self.expression(test, depth);
                let [a, b] = self.operands(ty, depth);
                self.emit(format!("select {test} {condition}, {ty} {a}, {ty} {b}"))
            }
            3..=8 if ty.element() == Type::I1 => self.comparison(ty, depth),
            _ if ty.is_float() => self.float_operation(ty, depth),
            _ => self.integer_operation(ty, depth),
        }
    }

    /// The second operand is often a constant, as in real programs.
    fn operands(&mut self, ty: Type, depth: u32) -> [String; 2] {
        [
            self.expression(ty, depth),
            if self.dice.one_in(4) { self.constant(ty) } else { self.expression(ty, depth) },
        ]
    }

    fn call(&mut self, ty: Type, name: &str, args: &[&str]) -> String {
        let args: Vec<_> = args.iter().map(|arg| format!("{ty} {arg}")).collect();
        self.emit(format!("call {ty} @llvm.{name}({})", args.join(", ")))
    }

    fn comparison(&mut self, result: Type, depth: u32) -> String {
        let ty = result.with_element(self.any_type().element());
        let ty = if ty.element_bits().next_power_of_two() * ty.lanes() > 256 {
            result.with_element(Type::I16)
        } else {
            ty
        };
        let [a, b] = self.operands(ty, depth);
        let instruction = if ty.is_int() {
            let pred = self.dice.pick(&["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"]);
            format!("icmp {pred} {ty} {a}, {b}")
        } else if self.dice.one_in(6) {
            let classes = self.dice.below(256) << 2 | self.dice.pick(&[0, 3]);
            format!("call {result} @llvm.is.fpclass({ty} {a}, i32 {classes})")
        } else {
            format!("fcmp {} {ty} {a}, {b}", self.dice.pick(&FloatPred::NAMES))
        };
        self.emit(instruction)
    }

    fn integer_operation(&mut self, ty: Type, depth: u32) -> String {
        let width = ty.element_bits();
        let [a, b] = self.operands(ty, depth);
        match self.dice.below(if width == 1 { 7 } else { 18 }) {
            0..=5 => {
                let op = self.dice.pick(&["add", "sub", "mul", "and", "or", "xor"]);
                self.emit(format!("{op} {ty} {a}, {b}"))
            }
            6 | 7 => {
                let names = ["smin", "smax", "umin", "umax", "uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"];
                let name = self.dice.pick(&names);
                self.call(ty, name, &[&a, &b])
            }
            8..=10 => {
                let op = self.dice.pick(&["shl", "lshr", "ashr"]);
                let amount = self.emit(format!("urem {ty} {b}, {}", splat(ty, width)));
                self.emit(format!("{op} {ty} {a}, {amount}"))
            }
            11 | 12 => self.division(ty, &a, &b),
            13 => match self.dice.pick(&["abs", "ctlz", "cttz", "ctpop", "bitreverse", "bswap"]) {
                name @ ("abs" | "ctlz" | "cttz") => {
                    self.emit(format!("call {ty} @llvm.{name}({ty} {a}, i1 false)"))
                }
                "bswap" if !width.is_multiple_of(16) => a,
                name => self.call(ty, name, &[&a]),
            },
            14 => {
                let name = self.dice.pick(&["fshl", "fshr"]);
                let amount = self.leaf(ty);
                self.call(ty, name, &[&a, &b, &amount])
            }
            15 => {
                let name = self.dice.pick(&["uadd", "sadd", "usub", "ssub", "umul", "smul"]);
                let pair = format!("{{ {ty}, {} }}", ty.with_element(Type::I1));
                let both = self.emit(format!("call {pair} @llvm.{name}.with.overflow({ty} {a}, {ty} {b})"));
                let [value, overflow] =
                    [0, 1].map(|index| self.emit(format!("extractvalue {pair} {both}, {index}")));
                self.emit(format!("select {} {overflow}, {ty} {b}, {ty} {value}", ty.with_element(Type::I1)))
            }
            _ => {
                // Operands so small that the promises hold.
                let shift = splat(ty, (width / 2 + 1).min(width - 1));
                let [a, b] = [a, b].map(|value| self.emit(format!("lshr {ty} {value}, {shift}")));
                let op = self.dice.pick(&["add nuw nsw", "sub nsw", "mul nuw nsw"]);
                self.emit(format!("{} {ty} {a}, {b}", if width > 2 { op } else { "add" }))
            }
        }
    }

    /// The divisor becomes 1 where the division would be undefined.
    fn division(&mut self, ty: Type, a: &str, b: &str) -> String {
        let op = self.dice.pick(&["udiv", "urem", "sdiv", "srem"]);
        let test = ty.with_element(Type::I1);
        let mut bad = self.emit(format!("icmp eq {ty} {b}, zeroinitializer"));
        if op.starts_with('s') {
            let least =
                self.emit(format!("icmp eq {ty} {a}, {}", splat(ty, 1u128 << (ty.element_bits() - 1))));
            let minus_one = self.emit(format!("icmp eq {ty} {b}, {}", splat(ty, -1)));
            let overflows = self.emit(format!("and {test} {least}, {minus_one}"));
            bad = self.emit(format!("or {test} {bad}, {overflows}"));
        }
        let divisor = self.emit(format!("select {test} {bad}, {ty} {}, {ty} {b}", splat(ty, 1)));
        self.emit(format!("{op} {ty} {a}, {divisor}"))
    }

    /// Only operations that have one right answer.
    fn float_operation(&mut self, ty: Type, depth: u32) -> String {
        let [a, b] = self.operands(ty, depth);
        match self.dice.below(12) {
            0..=4 => {
                let op = self.dice.pick(&["fadd", "fsub", "fmul", "fmul", "fdiv"]);
                let op =
                    if self.is_modest && op == "fdiv" && ty.element() == Type::F32 { "fmul" } else { op };
                self.emit(format!("{op} {ty} {a}, {b}"))
            }
            5 => self.emit(format!("fneg {ty} {a}")),
            6 | 7 => {
                let name =
                    self.dice.pick(&["fabs", "fabs", "sqrt", "floor", "ceil", "trunc", "rint", "round"]);
                self.call(ty, name, &[&a])
            }
            8 => {
                let name = self.dice.pick(&["minnum", "maxnum", "minimum", "maximum"]);
                let extreme = self.call(ty, name, &[&a, &b]);
                if name.ends_with("num") {
                    self.emit(format!("fadd {ty} {extreme}, zeroinitializer"))
                } else {
                    extreme
                }
            }
            9 => {
                let sign = self.without_nans(&b, ty);
                self.call(ty, "copysign", &[&a, &sign])
            }
            10 => {
                let words = ty.with_element(Type::I32);
                let power = self.leaf(ty.with_element(Type::I8));
                let power = self.convert(&power, ty.with_element(Type::I8), words);
                self.emit(format!("call {ty} @llvm.ldexp({ty} {a}, {words} {power})"))
            }
            _ => {
                let c = self.leaf(ty);
                self.call(ty, "fma", &[&a, &b, &c])
            }
        }
    }

    /// A NaN's bits are unspecified, so it gives way to a number before they can be seen.
    pub(super) fn without_nans(&mut self, value: &str, ty: Type) -> String {
        self.replace_nans(value, ty, "0.75")
    }

    /// Signalling NaNs make the result of `minnum` unspecified, so none gets in.
    pub(super) fn quieted(&mut self, value: &str, ty: Type) -> String {
        self.replace_nans(value, ty, "0x7FF8000000000000")
    }

    fn replace_nans(&mut self, value: &str, ty: Type, replacement: &str) -> String {
        if !ty.is_float() {
            return value.to_owned();
        }
        let is_nan = self.emit(format!("fcmp uno {ty} {value}, {value}"));
        self.emit(format!(
            "select {} {is_nan}, {ty} {}, {ty} {value}",
            ty.with_element(Type::I1),
            splat(ty, replacement)
        ))
    }

    /// Some value of type `to` that depends on `value`.
    pub(super) fn convert(&mut self, value: &str, from: Type, to: Type) -> String {
        if from == to {
            return value.to_owned();
        }
        if from.bits() == to.bits() && !self.dice.one_in(3) {
            let value = self.without_nans(value, from);
            let cast = self.emit(format!("bitcast {from} {value} to {to}"));
            return self.quieted(&cast, to);
        }
        let reshaped = to.with_element(from.element());
        let value = self.reshape(value, from, reshaped);
        self.convert_lanes(&value, reshaped, to)
    }

    fn lane_index(&mut self, vector: Type) -> String {
        if !self.dice.one_in(4) {
            return self.dice.below(vector.lanes()).to_string();
        }
        self.emit(format!("urem i32 {}, {}", if self.uniform { "%word" } else { "%item" }, vector.lanes()))
    }

    /// Changes the number of lanes.
    fn reshape(&mut self, value: &str, from: Type, to: Type) -> String {
        if from == to {
            return value.to_owned();
        }
        let instruction = if !from.is_vector() {
            format!("insertelement {to} {}, {from} {value}, i32 {}", self.constant(to), self.lane_index(to))
        } else if to.is_vector() {
            let mask: Vec<_> =
                (0..to.lanes()).map(|_| format!("i32 {}", self.dice.below(2 * from.lanes()))).collect();
            let other = self.constant(from);
            let words = to.with_element(Type::I32);
            format!("shufflevector {from} {value}, {from} {other}, {words} <{}>", mask.join(", "))
        } else if from.is_int() && self.dice.one_in(3) {
            let name = self.dice.pick(&["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax"]);
            format!("call {to} @llvm.vector.reduce.{name}({from} {value})")
        } else {
            format!("extractelement {from} {value}, i32 {}", self.lane_index(from))
        };
        self.emit(instruction)
    }

    fn convert_lanes(&mut self, value: &str, from: Type, to: Type) -> String {
        let narrows = from.bits() > to.bits();
        let op = match (from.is_float(), to.is_float()) {
            _ if from == to => return value.to_owned(),
            (false, false) if narrows => "trunc",
            (false, false) => self.dice.pick(&["zext", "sext"]),
            (false, true) => self.dice.pick(&["uitofp", "sitofp"]),
            (true, false) => return self.float_to_integer(value, from, to),
            (true, true) if narrows => "fptrunc",
            (true, true) if from.bits() < to.bits() => "fpext",
            (true, true) => {
                let wide = from.with_element(Type::F32);
                let value = self.convert_lanes(value, from, wide);
                return self.convert_lanes(&value, wide, to);
            }
        };
        self.emit(format!("{op} {from} {value} to {to}"))
    }

    /// Saturating, or plain and used only where the number is in range.
    fn float_to_integer(&mut self, value: &str, from: Type, to: Type) -> String {
        let op = self.dice.pick(&["fptosi", "fptoui"]);
        if self.dice.one_in(2) {
            return self.emit(format!("call {to} @llvm.{op}.sat({from} {value})"));
        }
        let magnitude = self.call(from, "fabs", &[value]);
        let bound = splat(from, format!("{}.0", 1u128 << (to.element_bits() - 1)));
        let fits = self.emit(format!("fcmp olt {from} {magnitude}, {bound}"));
        let whole =
            self.emit(format!("{op} {from} {} to {to}", if op == "fptosi" { value } else { &magnitude }));
        self.emit(format!("select {} {fits}, {to} {whole}, {to} zeroinitializer", to.with_element(Type::I1)))
    }
}
