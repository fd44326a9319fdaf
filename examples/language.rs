//! A compiler for a tiny kernel language: it parses, calls the builder as it goes, and runs the result.
//!
//! Each work-item takes its number as `x`, runs the statements, and leaves `y`. All values are 32-bit integers.
//! Run it with `cargo run --example language`.

use std::collections::BTreeMap;
use std::error::Error;
use std::iter::Peekable;
use std::str::SplitWhitespace;

use wavelift::ir::{Axis, Builder, IntPred, Module, Param, Type, Value, Variable};
use wavelift::sim::{Arg, Launch, Program};
use wavelift::{Options, Target};

/// How many steps `x + 1` takes to reach 1 under Collatz's rule. Words and signs stand apart.
const COLLATZ: &str = "
    n = x + 1
    while 1 < n {
        if n % 2 { n = 3 * n + 1 } else { n = n / 2 }
        y = y + 1
    }";

/// The operators, from those that bind least.
const LEVELS: [&[&str]; 3] = [&["<"], &["+", "-"], &["*", "/", "%"]];

type Outcome<T> = Result<T, Box<dyn Error>>;

struct FrontEnd<'a> {
    words: Peekable<SplitWhitespace<'a>>,
    variables: BTreeMap<&'a str, Variable>,
    b: Builder<'a>,
}

impl<'a> FrontEnd<'a> {
    fn word(&mut self) -> Outcome<&'a str> {
        Ok(self.words.next().ok_or("the program ends too soon")?)
    }

    fn expect(&mut self, wanted: &str) -> Outcome<()> {
        let word = self.word()?;
        if word == wanted { Ok(()) } else { Err(format!("expected `{wanted}`, found `{word}`").into()) }
    }

    fn statements(&mut self) -> Outcome<()> {
        while let Some(word) = self.words.next_if(|&word| word != "}") {
            match word {
                "if" => self.choice()?,
                "while" => self.repetition()?,
                name => self.assignment(name)?,
            }
        }
        Ok(())
    }

    fn assignment(&mut self, name: &'a str) -> Outcome<()> {
        self.expect("=")?;
        let value = self.expression(0)?;
        match self.variables.get(name) {
            Some(&variable) => self.b.set(variable, value),
            None => _ = self.variables.insert(name, self.b.variable(value)),
        }
        Ok(())
    }

    fn choice(&mut self) -> Outcome<()> {
        let [yes, no, after] = [(); 3].map(|()| self.b.new_block());
        let condition = self.condition()?;
        self.b.branch(condition, yes, no);
        self.b.switch_to(yes);
        self.braces()?;
        self.b.jump(after);
        self.b.switch_to(no);
        if self.words.next_if_eq(&"else").is_some() {
            self.braces()?;
        }
        self.b.jump(after);
        self.b.switch_to(after);
        Ok(())
    }

    fn repetition(&mut self) -> Outcome<()> {
        let [test, body, after] = [(); 3].map(|()| self.b.new_block());
        self.b.jump(test);
        self.b.switch_to(test);
        let condition = self.condition()?;
        self.b.branch(condition, body, after);
        self.b.switch_to(body);
        self.braces()?;
        self.b.jump(test);
        self.b.switch_to(after);
        Ok(())
    }

    /// A variable that is first set between the braces ends with them.
    fn braces(&mut self) -> Outcome<()> {
        let outer = self.variables.clone();
        self.expect("{")?;
        self.statements()?;
        self.variables = outer;
        self.expect("}")
    }

    fn condition(&mut self) -> Outcome<Value> {
        let value = self.expression(0)?;
        let zero = self.b.int(Type::I32, 0);
        Ok(self.b.icmp(IntPred::Ne, value, zero))
    }

    fn expression(&mut self, level: usize) -> Outcome<Value> {
        let Some(operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.expression(level + 1)?;
        while let Some(operator) = self.words.next_if(|word| operators.contains(word)) {
            let right = self.expression(level + 1)?;
            left = match operator {
                "+" => self.b.add(left, right),
                "-" => self.b.sub(left, right),
                "*" => self.b.mul(left, right),
                "/" => self.b.sdiv(left, right),
                "%" => self.b.srem(left, right),
                _ => {
                    let is_less = self.b.icmp(IntPred::Slt, left, right);
                    self.b.convert_unsigned(is_less, Type::I32)
                }
            };
        }
        Ok(left)
    }

    fn operand(&mut self) -> Outcome<Value> {
        let word = self.word()?;
        match (word.parse::<i32>(), self.variables.get(word)) {
            (Ok(number), _) => Ok(self.b.int(Type::I32, number.into())),
            (_, Some(&variable)) => Ok(self.b.get(variable)),
            _ => Err(format!("`{word}` is no number or variable").into()),
        }
    }
}

fn translate(program: &str) -> Outcome<Module> {
    let mut module = Module::default();
    let (mut b, [out]) = Builder::kernel(&mut module, "main", [Param::buffer("out", 4)]);
    let item = b.work_item_id(Axis::X);
    let zero = b.int(Type::I32, 0);
    let x = b.variable(item);
    let y = b.variable(zero);

    let mut front =
        FrontEnd { words: program.split_whitespace().peekable(), variables: [("x", x), ("y", y)].into(), b };
    front.statements()?;
    if front.words.next().is_some() {
        return Err("a `}` closes nothing".into());
    }

    let mut b = front.b;
    let place = b.element(out, Type::I32, item);
    let result = b.get(y);
    b.store(place, result);
    b.ret(None);
    b.finish()?;
    Ok(module)
}

/// What each of `items` work-items leaves, on the simulator of `cpu`.
fn run(program: &str, cpu: &str, items: u32) -> Outcome<Vec<i32>> {
    let output = wavelift::compile_module(translate(program)?, &Options::new(Target::parse(cpu, "")?))?;
    let mut launch = Launch::new("main", &[items], &[items], vec![Arg::Buffer(vec![0; 4 * items as usize])])?;
    Program::load(&output.bytes)?.run(&mut launch, &mut Default::default())?;
    let words = launch.buffer(0).unwrap_or_default().as_chunks().0;
    Ok(words.iter().map(|&word| i32::from_le_bytes(word)).collect())
}

fn main() -> Outcome<()> {
    println!("{:?}", run(COLLATZ, "gfx1100", 10)?);
    Ok(())
}

#[test]
fn every_processor_counts_the_steps() {
    for target in Target::all() {
        assert_eq!(run(COLLATZ, target.name(), 10).unwrap(), [0, 1, 7, 2, 5, 8, 16, 3, 19, 6], "{target}");
    }
}
