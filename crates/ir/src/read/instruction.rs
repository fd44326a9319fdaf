//! Instructions other than calls and those that touch memory.
//!
//! The reader checks that each operand has the type written before it. Whether those types suit the
//! operation is for the verifier to say.

use smallvec::SmallVec;

use super::Reader;
use super::body::Label;
use super::cursor::{Parsed, refuse, shown};
use crate::print::TypeText;
use crate::{AddrSpace, Flags, FloatPred, Inst, Op, Type, Value, spelling};

impl Reader<'_> {
    /// Reads an instruction, and returns the value that its name stands for.
    pub(super) fn instruction(&mut self) -> Parsed<Value> {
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
                self.element_address(flags)
            }
            b"call" => self.call(),
            b"tail" | b"musttail" | b"notail" => self.text.expect_word("call").and_then(|()| self.call()),
            b"br" => self.branch(),
            b"phi" => self.phi(),
            b"icmp" | b"fcmp" => self.compare(word),
            b"switch" => self.switch(),
            b"ret" => self.ret(),
            b"unreachable" => Ok(self.body.emit(Inst::new(Op::Unreachable, Type::VOID), &[])),
            b"alloca" => self.alloca(),
            b"extractvalue" => self.extract_value(),
            b"insertvalue" => self.insert_value(),
            b"atomicrmw" => self.atomic_rmw(),
            b"cmpxchg" => self.compare_exchange_pair(),
            b"wavelift.cmpxchg" => self.compare_exchange(),
            b"fence" => self.fence(),
            _ => {
                let flags = self.flags();
                if let Some(op) = spelling::binary::parse(word) {
                    let (ty, args) = self.operand_pair()?;
                    self.arithmetic(Inst::new(op, ty).with_flags(flags), &args)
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
    pub(super) fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        // Most often an integer type follows at once, and has a digit in second place.
        while self.text.peek_at(1).is_ascii_lowercase() {
            let word = self.text.peek_word();
            let Some(flag) = spelling::flag::parse(word) else { break };
            flags |= flag;
            self.text.advance(word.len());
        }
        flags
    }

    /// Passes a comma, unless it is the one before an instruction's metadata.
    pub(super) fn another_operand(&mut self) -> bool {
        let mut ahead = self.text;
        let found = ahead.eat(b',') && ahead.peek() != b'!';
        if found {
            self.text = ahead;
        }
        found
    }

    /// `i32 %a, %b`.
    fn operand_pair(&mut self) -> Parsed<(Type, [Value; 2])> {
        let ty = self.ty()?;
        let left = self.operand(ty)?;
        self.text.expect(b',')?;
        Ok((ty, [left, self.operand(ty)?]))
    }

    /// `, i32 %a`.
    pub(super) fn next_operand(&mut self) -> Parsed<Value> {
        self.text.expect(b',')?;
        self.typed_operand()
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.body.func[value].ty
    }

    /// What follows `keyword`, which is `icmp` or `fcmp`.
    pub(super) fn predicate(&mut self, keyword: &[u8]) -> Parsed<Op> {
        self.text.keyword("a comparison such as `eq` or `olt`", |word| {
            if keyword == b"icmp" {
                return spelling::int_pred::parse(word).map(Op::ICmp);
            }
            let number = FloatPred::NAMES.iter().position(|name| name.as_bytes() == word)?;
            Some(Op::FCmp(FloatPred(number as u8)))
        })
    }

    fn compare(&mut self, keyword: &[u8]) -> Parsed<Value> {
        let flags = self.flags();
        let op = self.predicate(keyword)?;
        let (ty, args) = self.operand_pair()?;
        self.arithmetic(Inst::new(op, ty.with_element(Type::I1)).with_flags(flags), &args)
    }

    pub(super) fn cast(&mut self, op: Op, flags: Flags) -> Parsed<Value> {
        let source = self.typed_operand()?;
        self.text.expect_word("to")?;
        let ty = self.ty()?;
        if let Some(bits) = self.body.func.as_const(source)
            && op == Op::IntToPtr
            && self.type_of(source).is_int()
            && !(ty.is_vector() || self.type_of(source).is_vector())
            && ty.space().is_some()
        {
            return Ok(self.body.func.constant(ty, bits));
        }
        if op == Op::AddrSpaceCast
            && let Some(null) = self.cast_null(source, ty)
        {
            return Ok(null);
        }
        // A cast between typed pointers changes nothing.
        if op == Op::Bitcast && ty == self.type_of(source) && ty.space().is_some() {
            return Ok(self.body.copy_of(source));
        }
        self.arithmetic(Inst::new(op, ty).with_flags(flags), &[source])
    }

    /// The null pointer of type `ty`, if `source` is a null pointer. In LDS and on the stack, address 0 is a real
    /// place, so there null is all ones.
    fn cast_null(&mut self, source: Value, ty: Type) -> Option<Value> {
        let null_of = |ty: Type| match ty.space().filter(|_| !ty.is_vector())? {
            AddrSpace::LOCAL | AddrSpace::PRIVATE => Some(u32::MAX.into()),
            _ => Some(0),
        };
        let old_null = null_of(self.type_of(source))?;
        let new_null = null_of(ty)?;
        (self.body.func.as_const(source)? == old_null).then(|| self.body.func.constant(ty, new_null))
    }

    pub(super) fn listed(&mut self, op: Op, flags: Flags) -> Parsed<Value> {
        let count = match op {
            Op::FNeg | Op::Freeze => 1,
            Op::ExtractElement => 2,
            _ => 3,
        };
        let mut args = [self.typed_operand()?; 3];
        for arg in &mut args[1..count] {
            *arg = self.next_operand()?;
        }
        let first = self.type_of(args[0]);
        let ty = match op {
            Op::Select => self.type_of(args[1]),
            Op::ExtractElement => first.element(),
            Op::ShuffleVector if first.is_vector() => self.type_of(args[2]).with_element(first.element()),
            _ => first,
        };
        Ok(self.body.emit(Inst::new(op, ty).with_flags(flags), &args[..count]))
    }

    /// Reads an index into the aggregate `whole`, and returns it with the member's type.
    fn member_index(&mut self, whole: Value) -> Parsed<(u32, Type)> {
        let loc = self.text.loc();
        let index = self.text.number()?;
        let ty = self.type_of(whole);
        match self.module.member(ty, index) {
            Some((member, _)) => Ok((index as u32, member)),
            None => refuse(loc, format!("`{}` has no member {index}", TypeText(&self.module, ty))),
        }
    }

    fn extract_value(&mut self) -> Parsed<Value> {
        let mut value = self.typed_operand()?;
        self.text.expect(b',')?;
        loop {
            let (index, ty) = self.member_index(value)?;
            value = self.body.emit(Inst::new(Op::ExtractValue, ty).with_imm(index), &[value]);
            if !self.another_operand() {
                return Ok(value);
            }
        }
    }

    /// A path of several indices takes the inner aggregates out, and puts them back changed.
    fn insert_value(&mut self) -> Parsed<Value> {
        let mut whole = self.typed_operand()?;
        let member = self.next_operand()?;
        self.text.expect(b',')?;
        let mut path = SmallVec::<[(Value, u32); 4]>::new();
        loop {
            let (index, ty) = self.member_index(whole)?;
            path.push((whole, index));
            if !self.another_operand() {
                break;
            }
            whole = self.body.emit(Inst::new(Op::ExtractValue, ty).with_imm(index), &[whole]);
        }
        Ok(path.into_iter().rev().fold(member, |member, (whole, index)| {
            self.body.emit(Inst::new(Op::InsertValue, self.type_of(whole)).with_imm(index), &[whole, member])
        }))
    }

    fn phi(&mut self) -> Parsed<Value> {
        let flags = self.flags();
        let ty = self.ty()?;
        let first = self.body.incoming.len();
        let open = self.body.open.len();
        let mut more = self.text.peek() == b'[';
        while more {
            self.text.expect(b'[')?;
            let value = self.operand(ty)?;
            self.text.expect(b',')?;
            let label = self.label()?;
            self.text.expect(b']')?;
            self.body.incoming.push((label, value));
            more = self.another_operand();
        }
        let body = &mut self.body;
        body.prologue.extend(body.open.drain(open..));
        let phi = body.emit(Inst::new(Op::Phi, ty).with_flags(flags), &[]);
        body.phis.push((body.block(), phi, first..body.incoming.len()));
        Ok(phi)
    }

    fn label(&mut self) -> Parsed<Label> {
        let loc = self.text.loc();
        let name = self.text.name(b'%')?;
        Ok(self.body.mention_label(name, loc))
    }

    /// `label %target`.
    fn successor(&mut self) -> Parsed<()> {
        self.text.expect_word("label")?;
        let label = self.label()?;
        self.body.edges.push((self.body.block(), label));
        Ok(())
    }

    fn branch(&mut self) -> Parsed<Value> {
        if self.text.peek() == b'l' {
            self.successor()?;
            return Ok(self.body.emit(Inst::new(Op::Jump, Type::VOID), &[]));
        }
        let condition = self.typed_operand()?;
        for _ in 0..2 {
            self.text.expect(b',')?;
            self.successor()?;
        }
        Ok(self.body.emit(Inst::new(Op::Branch, Type::VOID), &[condition]))
    }

    fn switch(&mut self) -> Parsed<Value> {
        let mut args = vec![self.typed_operand()?];
        self.text.expect(b',')?;
        self.successor()?;
        self.text.expect(b'[')?;
        while !self.text.eat(b']') {
            args.push(self.typed_operand()?);
            self.text.expect(b',')?;
            self.successor()?;
        }
        if self.module.wide_bits(self.type_of(args[0])).is_some() {
            self.number_wide_cases(&mut args)?;
        }
        Ok(self.body.emit(Inst::new(Op::Switch, Type::VOID), &args))
    }

    fn ret(&mut self) -> Parsed<Value> {
        let result = match self.any_type()? {
            Type::VOID => None,
            ty => Some(self.operand(ty)?),
        };
        Ok(self.body.emit(Inst::new(Op::Return, Type::VOID), result.as_slice()))
    }
}
