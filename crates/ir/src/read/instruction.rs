//! Parses instructions, except for calls and those that touch memory.
//!
//! The reader checks that each operand has the type written before it. Whether those types suit the
//! operation is for the verifier to say.

use smallvec::SmallVec;

use super::reader::Reader;
use crate::error::{Fallible, refuse, shown};
use crate::lower::blocks::Label;
use crate::{Flags, FloatPred, Inst, Loc, Op, Type, Value, limits, spelling};

impl Reader<'_, '_> {
    /// Reads an instruction, and returns the value that its name stands for.
    pub fn instruction(&mut self) -> Fallible<Value> {
        let start = self.text;
        let word = self.text.word();
        if self.text.peek() == b':' || word.is_empty() {
            return start
                .expected("an instruction; each block must end in `br`, `switch`, `ret` or `unreachable`");
        }
        match word {
            b"load" => self.load(),
            b"store" => self.store(),
            b"getelementptr" => {
                let flags = self.flags();
                self.get_element_ptr(flags)
            }
            b"call" => self.call(),
            b"tail" | b"musttail" | b"notail" => {
                self.text.expect_word("call")?;
                self.call()
            }
            b"br" => self.branch(),
            b"phi" => self.phi(),
            b"icmp" | b"fcmp" => self.compare(word),
            b"switch" => self.switch(),
            b"ret" => self.ret(),
            b"unreachable" => Ok(self.lower.body.terminator(Op::Unreachable, &[])),
            b"alloca" => self.alloca(),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"atomicrmw" => self.atomic_rmw(),
            b"cmpxchg" => {
                let (args, access) = self.compare_exchange()?;
                self.lower.compare_exchange_pair(args, access)
            }
            b"wavelift.cmpxchg" => {
                let (args, access) = self.compare_exchange()?;
                self.lower.compare_exchange(args, access)
            }
            b"fence" => self.fence(),
            b"va_arg" => {
                let list = self.typed_operand()?;
                self.text.expect(b',')?;
                let ty = self.ty()?;
                self.lower.next_argument(list, ty)
            }
            _ => {
                let flags = self.flags();
                if let Some(op) = spelling::binary::parse(word) {
                    let (ty, args) = self.operand_pair()?;
                    self.lower.arithmetic(Inst::new(op, ty).with_flags(flags), &args)
                } else if let Some(op) = spelling::cast::parse(word) {
                    self.cast(op, flags)
                } else if let Some(op) = spelling::listed::parse(word) {
                    self.listed(op, flags)
                } else {
                    refuse(start.loc(), format!("unknown or unsupported instruction `{}`", shown(word)))
                }
            }
        }
    }

    /// The words such as `nsw` and `fast` that come next.
    pub fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        // Most often an integer type follows at once, and has a digit in second place.
        while self.text.peek_at(1).is_ascii_lowercase() {
            // No flag starts as `float`, `half` or `ptr` does.
            if matches!(self.text.rest(), [b'f', b'l', ..] | [b'h' | b'p', ..]) {
                break;
            }
            let word = self.text.peek_word();
            let Some(flag) = spelling::flag::parse(word) else { break };
            flags |= flag;
            self.text.advance(word.len());
        }
        flags
    }

    /// Skips a comma, unless it is the one before an instruction's metadata.
    pub fn another_operand(&mut self) -> bool {
        let mut ahead = self.text;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.text = ahead;
        }
        found
    }

    /// `i32 %a, %b`.
    fn operand_pair(&mut self) -> Fallible<(Type, [Value; 2])> {
        let ty = self.ty()?;
        let left = self.operand(ty)?;
        self.text.expect(b',')?;
        let right = self.operand(ty)?;
        Ok((ty, [left, right]))
    }

    /// `, i32 %a`.
    pub fn next_operand(&mut self) -> Fallible<Value> {
        self.text.expect(b',')?;
        self.typed_operand()
    }

    /// What follows `keyword`, which is `icmp` or `fcmp`.
    pub fn predicate(&mut self, keyword: &[u8]) -> Fallible<Op> {
        self.text.keyword("a comparison such as `eq` or `olt`", |word| {
            if keyword == b"icmp" {
                return spelling::int_pred::parse(word).map(Op::ICmp);
            }
            let number = FloatPred::NAMES.iter().position(|name| name.as_bytes() == word)?;
            Some(Op::FCmp(FloatPred(number as u8)))
        })
    }

    /// `slt i32 %a, %b`, behind `keyword`.
    fn compare(&mut self, keyword: &[u8]) -> Fallible<Value> {
        let flags = self.flags();
        let op = self.predicate(keyword)?;
        let (_, args) = self.operand_pair()?;
        self.lower.compare(op, flags, args)
    }

    /// `i8 %a to i32`.
    pub fn cast(&mut self, op: Op, flags: Flags) -> Fallible<Value> {
        let source = self.typed_operand()?;
        self.text.expect_word("to")?;
        let to = self.ty()?;
        self.lower.cast(op, flags, source, to)
    }

    /// The operands of an instruction that lists each with its type, such as `i1 %c, i32 %a, i32 %b`.
    pub fn listed(&mut self, op: Op, flags: Flags) -> Fallible<Value> {
        let count = match op {
            Op::FNeg | Op::Freeze => 1,
            Op::ExtractElement => 2,
            _ => 3,
        };
        let mut args = [self.typed_operand()?; 3];
        for arg in &mut args[1..count] {
            *arg = self.next_operand()?;
        }
        Ok(self.lower.with_implied_type(op, flags, &args[..count]))
    }

    /// `{ i32, i1 } %pair, 0`.
    fn extract_value(&mut self) -> Fallible<Value> {
        let whole = self.typed_operand()?;
        let path = self.member_path()?;
        self.lower.extract_value(whole, &path)
    }

    /// `{ i32, i1 } %pair, i32 %a, 0`.
    fn insert_value(&mut self) -> Fallible<Value> {
        let whole = self.typed_operand()?;
        let member = self.next_operand()?;
        let path = self.member_path()?;
        self.lower.insert_value(whole, member, &path)
    }

    /// `, 1, 0`.
    fn member_path(&mut self) -> Fallible<SmallVec<[(Loc, u64); 4]>> {
        let mut path = SmallVec::new();
        self.text.expect(b',')?;
        loop {
            // No type nests more deeply, so lowering refuses a path of this length.
            let is_too_long = path.len() > limits::NESTING as usize;
            path.push((self.text.loc(), self.text.number()?));
            if is_too_long || !self.another_operand() {
                return Ok(path);
            }
        }
    }

    /// `i32 [ 0, %entry ], [ %next, %loop ]`.
    fn phi(&mut self) -> Fallible<Value> {
        let flags = self.flags();
        let ty = self.ty()?;
        let start = self.lower.body.start_phi();
        let mut has_more = self.text.peek() == b'[';
        while has_more {
            self.text.expect(b'[')?;
            let value = self.operand(ty)?;
            self.text.expect(b',')?;
            let label = self.label()?;
            self.text.expect(b']')?;
            self.lower.body.add_incoming(label, value);
            has_more = self.another_operand();
        }
        Ok(self.lower.body.end_phi(start, ty, flags))
    }

    fn label(&mut self) -> Fallible<Label> {
        let loc = self.text.loc();
        let name = self.text.name(b'%')?;
        Ok(self.locals.label_named(self.lower, name, loc))
    }

    /// `label %target`.
    fn successor(&mut self) -> Fallible<()> {
        self.text.expect_word("label")?;
        let label = self.label()?;
        self.lower.body.add_successor(label);
        Ok(())
    }

    /// `label %target`, or `i1 %c, label %then, label %else`.
    fn branch(&mut self) -> Fallible<Value> {
        if self.text.peek() == b'l' {
            self.successor()?;
            return Ok(self.lower.body.terminator(Op::Jump, &[]));
        }
        let condition = self.typed_operand()?;
        for _ in 0..2 {
            self.text.expect(b',')?;
            self.successor()?;
        }
        Ok(self.lower.body.terminator(Op::Branch, &[condition]))
    }

    /// `i32 %a, label %default [ i32 1, label %one ... ]`.
    fn switch(&mut self) -> Fallible<Value> {
        let mut args = vec![self.typed_operand()?];
        self.text.expect(b',')?;
        self.successor()?;
        self.text.expect(b'[')?;
        while !self.text.eat(b']') {
            args.push(self.typed_operand()?);
            self.text.expect(b',')?;
            self.successor()?;
        }
        self.lower.switch(&mut args)
    }

    /// `void`, or `i32 %a`.
    fn ret(&mut self) -> Fallible<Value> {
        let result = match self.any_type()? {
            Type::VOID => None,
            ty => Some(self.operand(ty)?),
        };
        Ok(self.lower.body.terminator(Op::Return, result.as_slice()))
    }
}
