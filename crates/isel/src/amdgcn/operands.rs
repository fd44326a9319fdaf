//! Operand legalization: emits instructions, and moves their operands to where the hardware can read them.
//!
//! The rest of selection says what to compute and never thinks about the constant bus, literals or
//! register files. All those rules are here. LLVM's counterpart is `SIInstrInfo::legalizeOperands`.

use cranelift_bitset::ScalarBitSet;
use smallvec::SmallVec;
use wavelift_ir::Block;
use wavelift_isa::OperandType::{B32, F32, Mask};
use wavelift_isa::{
    Encoding, Features, Format, Modifiers, Opcode, OperandType, Select, ShortForm, is_inline,
};
use wavelift_mir::{Bank, Inst, Op, Reg, Word};

use super::Selector;
use super::value::{Src, Val};

/// A value made on the way, which later instructions of the block can use again.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Reusable {
    InVector(Word),
    /// An address plus a constant too large for an instruction's offset.
    Displaced(Word, Word, i64),
    /// The mask of the lanes in which a word has this bit.
    BitIsSet(Word, u32),
    FrameEnd,
    /// The three parts of `Lanes`.
    RunningLanes,
    LaneRank,
    AllButFirstLane,
}

/// The scalar registers and literals that one vector instruction reads. The hardware allows one or two.
#[derive(Default)]
struct ConstantBus {
    reads: SmallVec<[Val; 2]>,
    limit: usize,
}

impl ConstantBus {
    fn has_room(&self) -> bool {
        self.reads.len() < self.limit
    }

    /// Adds `val` if there is room. There can be only one literal.
    fn try_add(&mut self, val: Val) -> bool {
        if self.reads.contains(&val) {
            return true;
        }
        let second_literal =
            val.as_const().is_some() && self.reads.iter().any(|other| other.as_const().is_some());
        if !self.has_room() || second_literal {
            return false;
        }
        self.reads.push(val);
        true
    }
}

/// The bank of a vector instruction's operand of type `ty`, unless it comes over the constant bus by choice.
fn bank_of(ty: OperandType) -> Bank {
    if matches!(ty, Mask | OperandType::Vcc | OperandType::Sgpr) { Bank::Scalar } else { Bank::Vector }
}

impl Selector<'_> {
    /// New registers for a value of `len` words.
    pub(super) fn fresh(&mut self, bank: Bank, len: usize) -> Val {
        Val::from_fn(len, |_| Word::Reg(self.code.new_reg(bank)))
    }

    /// Adds an instruction whose operands are legal already.
    pub(super) fn emit(&mut self, opcode: Opcode, defs: &[&[Word]], srcs: &[&[Word]]) -> &mut Inst {
        let inst = self.code.create(Op::Machine(opcode), defs, srcs, self.loc);
        self.append(opcode, inst)
    }

    /// The same for the commonest kind, whose one result and sources are a word each.
    #[inline(always)]
    fn emit_plain<const N: usize>(&mut self, opcode: Opcode, def: Word, srcs: [Word; N]) -> &mut Inst {
        let inst = self.code.create_plain(Op::Machine(opcode), def, srcs.into_iter(), self.loc);
        self.append(opcode, inst)
    }

    #[inline(always)]
    fn append(&mut self, opcode: Opcode, inst: Inst) -> &mut Inst {
        self.insts.push(inst);
        if !self.target.has(opcode) {
            self.refuse(format!("`{}`", opcode.info().name));
        }
        if inst.has_tuple_source() && self.repeats_in_tuples(&inst) {
            self.separate_tuples(inst);
        }
        self.last()
    }

    /// The instruction that was emitted last.
    pub(super) fn last(&mut self) -> &mut Inst {
        self.insts.last_mut().expect("an instruction was just emitted")
    }

    /// Makes the last instruction write part of `old`, which nothing else reads, in place of a new register.
    pub(super) fn tie_last(&mut self, old: Word) {
        self.tie_last_to(&[old]);
    }

    /// The same for a result of any width.
    pub(super) fn tie_last_to(&mut self, old: &[Word]) {
        let untied = *self.last();
        *self.last() = self.code.tie(&untied, old);
    }

    /// Whether two words of the tuples that `inst` reads may be the same register. This is a Bloom filter of one word.
    fn repeats_in_tuples(&self, inst: &Inst) -> bool {
        let mut seen = ScalarBitSet::<u64>::new();
        self.code.regs(inst.srcs()).any(|reg| !seen.insert((reg.id.as_u32() % u64::BITS) as u8))
    }

    /// A value is in one register, so it can be in only one tuple of an instruction. Any other gets a copy.
    pub(super) fn separate_tuples(&mut self, inst: Inst) {
        let words = &self.code.words;
        let duplicates: [_; Inst::SRC_SLOTS + 1] = std::array::from_fn(|index| {
            (0..index).find(|&earlier| words[inst.src(earlier)] == words[inst.src(index)])
        });
        let mut seen = SmallVec::<[Word; 32]>::new();
        for index in (0..=Inst::SRC_SLOTS).filter(|&index| inst.src(index).len() > 1) {
            // Equal tuples stay equal, since they count as one read of the constant bus.
            if let Some(earlier) = duplicates[index] {
                let start = inst.src(index).start;
                self.code.words.copy_within(inst.src(earlier), start);
                continue;
            }
            for place in inst.src(index) {
                let word = self.code.words[place];
                if let Some(reg) = word.reg()
                    && seen.contains(&word)
                {
                    let user = self.insts.pop();
                    self.code.words[place] = self.copy(reg.bank, word);
                    self.insts.extend(user);
                }
                seen.push(word);
            }
        }
    }

    /// A new register of `bank` that holds `word`. For a scalar copy, all lanes must agree.
    pub(super) fn copy(&mut self, bank: Bank, mut word: Word) -> Word {
        let needs_vector_copy = match bank {
            Bank::Scalar => word.in_bank(Bank::Accumulator).is_some(),
            Bank::Vector => false,
            Bank::Accumulator => word != Word::Const(0),
        };
        if needs_vector_copy {
            word = self.word_in(Bank::Vector, word);
        }
        let def = self.code.new_reg(bank);
        let inst = self.code.create_copy(def, word, self.loc);
        self.insts.push(inst);
        Word::Reg(def)
    }

    /// `word` in `bank`. A copy is a new one, free to join whichever tuple or phi wants it.
    pub(super) fn word_in(&mut self, bank: Bank, word: Word) -> Word {
        if word.in_bank(bank).is_some() { word } else { self.copy(bank, word) }
    }

    /// `val` in vector registers.
    pub(super) fn in_vector(&mut self, val: Val) -> Val {
        match *val {
            [word] if word.in_bank(Bank::Vector).is_none() => {
                self.reuse(Reusable::InVector(word), |this| this.copy(Bank::Vector, word).into())
            }
            _ => Val::from_fn(val.len(), |index| self.word_in(Bank::Vector, val[index])),
        }
    }

    /// `val`, on which all lanes agree, in scalar registers.
    pub(super) fn in_scalar(&mut self, val: Val) -> Val {
        match val.as_const() {
            Some(bits) => self.scalar_constant(bits, val.len()),
            None => Val::from_fn(val.len(), |index| self.word_in(Bank::Scalar, val[index])),
        }
    }

    /// Local common subexpression elimination: calls `make` only if this block has no value for `key` yet.
    pub(super) fn reuse(&mut self, key: Reusable, make: impl FnOnce(&mut Self) -> Val) -> Val {
        if let Some(&(block, val)) = self.reusable.get(&key)
            && block == self.block
        {
            return val;
        }
        let val = make(self);
        self.reusable.insert(key, (self.block, val));
        val
    }

    /// Scalar registers are plentiful and a constant is cheap to spill, so it is made before any loop.
    fn scalar_constant(&mut self, bits: u64, len: usize) -> Val {
        let outermost = self.cfg.outermost_loop(self.block);
        let block = outermost.map_or(self.block, |id| self.cfg.idom(self.cfg.loops[id].header));
        if let Some(&val) = self.scalar_constants.get(&(block, bits, len)) {
            return val;
        }
        let constant = Val::constant(bits, len);
        let val = Val::from_fn(len, |index| self.copy(Bank::Scalar, constant[index]));
        if block != self.block {
            let copies = self.insts.drain(self.insts.len() - len..);
            self.code.blocks[Block::from_u32(self.cfg.position(block))].insert_before_exit(copies);
        }
        self.scalar_constants.insert((block, bits, len), val);
        val
    }

    /// A scalar ALU instruction. No source may be in a vector register.
    pub(super) fn salu<const N: usize>(&mut self, opcode: Opcode, srcs: [Src; N]) -> Val {
        let info = opcode.info();
        let mut literal = None;
        let vals: [Val; N] = std::array::from_fn(|index| {
            let val = srcs[index].val;
            match val.as_const() {
                Some(bits) if is_inline(bits, info.srcs[index], self.target) => val,
                Some(bits) if val.len() == 1 && *literal.get_or_insert(bits) == bits => val,
                None if matches!(val.low(), Word::Fixed(_)) => val,
                _ => self.in_scalar(val),
            }
        });
        let def = match info.defs[0] {
            OperandType::Scc => Val::NONE,
            ty => self.fresh(Bank::Scalar, ty.words(self.target).into()),
        };
        if def.len() == 1 && vals.iter().all(|val| val.len() == 1) {
            self.emit_plain(opcode, def.low(), vals.map(Val::low));
        } else {
            self.emit(opcode, &[&def], &vals.each_ref().map(|val| &**val));
        }
        def
    }

    /// A vector ALU instruction; gives its first result.
    #[inline(always)]
    pub(super) fn valu<const N: usize>(&mut self, opcode: Opcode, mut srcs: [Src; N]) -> Val {
        if srcs.iter().all(Src::is_plain_word)
            && let Some(def) = self.try_plain_valu(opcode, srcs.map(|src| src.val.low()))
        {
            return def.into();
        }
        self.valu_with(opcode, &mut srcs, Modifiers::default())[0]
    }

    /// A fast path: emits the instruction if its result is one word, and each source can stay where it is.
    #[inline(never)]
    fn try_plain_valu<const N: usize>(&mut self, opcode: Opcode, srcs: [Word; N]) -> Option<Word> {
        let info = opcode.info();
        let &[result] = info.defs else { return None };
        if result.words(self.target) != 1 || info.format != Format::Valu || !self.dpp_moves.is_empty() {
            return None;
        }
        let mut scalars = 0;
        let mut literals = 0;
        for (word, &ty) in srcs.iter().zip(info.srcs) {
            match (word, ty) {
                (Word::Reg(Reg { bank: Bank::Vector, .. }), _) if bank_of(ty) == Bank::Vector => {}
                (Word::Reg(Reg { bank: Bank::Scalar, .. }), B32 | F32 | Mask) => scalars += 1,
                (&Word::Const(bits), B32 | F32) if is_inline(bits.into(), B32, self.target) => {}
                (Word::Const(_), B32 | F32) if self.target.supports(Features::VOP3_LITERAL) => literals += 1,
                _ => return None,
            }
        }
        if literals > 1 || scalars + literals > self.target.constant_bus_limit(opcode) {
            return None;
        }
        let def = Word::Reg(self.code.new_reg(bank_of(result)));
        self.emit_plain(opcode, def, srcs);
        Some(def)
    }

    /// A vector ALU instruction with modifiers beyond its sources'; gives both its results.
    pub(super) fn valu_with(
        &mut self,
        mut opcode: Opcode,
        srcs: &mut [Src],
        mut mods: Modifiers,
    ) -> [Val; 2] {
        let reads_upper_half = srcs.iter().any(|src| src.high);
        let mut encoding = if reads_upper_half { self.select_halves(opcode, srcs, &mut mods) } else { None };
        if !self.dpp_moves.is_empty()
            && mods == Modifiers::default()
            && let Some(dpp) = self.combine_dpp(&mut opcode, srcs)
        {
            mods.dpp = dpp;
            encoding = Some(Encoding::Dpp);
        }
        let mut are_all_vectors = true;
        for (index, src) in srcs.iter().enumerate() {
            mods.neg |= u8::from(src.neg) << index;
            mods.abs |= u8::from(src.abs) << index;
            are_all_vectors &= src.val.is_all_in(Bank::Vector);
        }
        if !are_all_vectors {
            let takes_literal = encoding.is_none()
                && (self.target.supports(Features::VOP3_LITERAL)
                    || self.fits_short_form(&mut opcode, srcs, mods));
            self.place_sources(opcode, srcs, takes_literal);
        }
        let mut defs = [Val::NONE; 2];
        for (def, &ty) in defs.iter_mut().zip(opcode.info().defs) {
            *def = self.fresh(bank_of(ty), ty.words(self.target).into());
        }
        let op = Op::Machine(opcode);
        let is_plain = defs[0].len() == 1 && defs[1].is_empty() && srcs.iter().all(|src| src.val.len() == 1);
        let inst = if is_plain {
            self.code.create_plain(op, defs[0].low(), srcs.iter().map(|src| src.val.low()), self.loc)
        } else {
            self.code.create_from(
                op,
                defs.iter().map(|def| &**def),
                srcs.iter().map(|src| &*src.val),
                self.loc,
            )
        };
        let inst = self.append(opcode, inst);
        inst.mods = mods;
        inst.encoding = encoding;
        defs
    }

    /// Reads upper halves with `op_sel` or SDWA, or failing both shifts them down.
    fn select_halves(&mut self, opcode: Opcode, srcs: &mut [Src], mods: &mut Modifiers) -> Option<Encoding> {
        let mut encoding = None;
        for (index, src) in srcs.iter_mut().enumerate().filter(|(_, src)| src.high) {
            let short_form = opcode.info().short_form(self.target).map(|(form, _)| form);
            // GFX12 has `op_sel` for every opcode too, but its assembly text cannot say so.
            let has_op_sel = short_form.is_none() || self.target.supports(Features::HALF_REGISTER_NAMES);
            let has_sdwa = self.target.supports(Features::SDWA) && short_form != Some(ShortForm::Vopc);
            if src.val.is_vector() && has_op_sel {
                mods.op_sel |= 1 << index;
            } else if src.val.is_vector() && has_sdwa {
                mods.sdwa.src[index] = Select::Word1;
                encoding = Some(Encoding::Sdwa);
            } else {
                src.val = self.int32(wavelift_ir::Op::LShr, src.val.low(), Word::Const(16)).into();
            }
        }
        encoding
    }

    /// Where only the 32-bit encodings take a literal: whether one is sure to serve, with the literal first.
    fn fits_short_form(&self, opcode: &mut Opcode, srcs: &mut [Src], mods: Modifiers) -> bool {
        let is_short = |opcode: Opcode| {
            opcode.info().short_form(self.target).is_some_and(|(form, _)| form != ShortForm::Vopc)
        };
        if *opcode == Opcode::VFmaF32 && mods == Modifiers::default() {
            let Some(short) = self.fma_with_literal(srcs) else { return false };
            *opcode = short;
            return true;
        }
        if !is_short(*opcode) || opcode.info().defs.len() > 1 || mods != Modifiers::default() {
            return false;
        }
        match srcs {
            [_] => true,
            [_, second] if second.val.is_vector() => true,
            [first, second] if first.val.is_vector() && second.val.as_const().is_some() => {
                let Some(commuted) =
                    opcode.info().commuted.filter(|&other| self.target.has(other) && is_short(other))
                else {
                    return false;
                };
                std::mem::swap(first, second);
                *opcode = commuted;
                true
            }
            _ => false,
        }
    }

    /// The form of a multiply-add that holds its one constant as a literal. May exchange the factors.
    fn fma_with_literal(&self, srcs: &mut [Src]) -> Option<Opcode> {
        let is_literal = |src: &Src| {
            src.is_lone_constant && src.val.as_const().is_some_and(|bits| !is_inline(bits, F32, self.target))
        };
        let place = srcs.iter().position(is_literal)?;
        if !self.target.has(Opcode::VFmaakF32) || srcs.iter().filter(|src| src.val.is_vector()).count() < 2 {
            return None;
        }
        if place == 0 {
            srcs.swap(0, 1);
        }
        Some(if place == 2 { Opcode::VFmaakF32 } else { Opcode::VFmamkF32 })
    }

    /// Copies to vector registers those of `srcs` that the constant bus has no room for.
    fn place_sources(&mut self, opcode: Opcode, srcs: &mut [Src], takes_literal: bool) {
        let types = opcode.info().srcs;
        let mut bus =
            ConstantBus { limit: self.target.constant_bus_limit(opcode) as usize, ..Default::default() };
        // Masks can be nowhere else, so they take the constant bus first.
        for (src, ty) in srcs.iter_mut().zip(types) {
            if matches!(ty, Mask | OperandType::Vcc) {
                src.val = self.in_scalar(src.val);
                bus.try_add(src.val);
            }
        }
        for (index, src) in srcs.iter_mut().enumerate() {
            if src.val.is_all_in(Bank::Vector) || matches!(types[index], Mask | OperandType::Vcc) {
                continue;
            }
            // Which halves an inline constant fills in a packed operand differs between generations.
            if opcode.info().format == Format::Packed && src.val.as_const().is_some_and(|bits| bits != 0) {
                src.val = self.in_scalar(src.val);
            }
            src.val = self.place_source(src.val, types[index], &mut bus, takes_literal);
        }
    }

    fn place_source(
        &mut self,
        mut val: Val,
        ty: OperandType,
        bus: &mut ConstantBus,
        takes_literal: bool,
    ) -> Val {
        if val.is_vector() || ty == OperandType::Vgpr {
            return self.in_vector(val);
        }
        if let Some(mut bits) = val.as_const() {
            if ty.is_16_bit() {
                bits &= 0xffff;
                val = Val::constant(bits, 1);
            }
            if is_inline(bits, ty, self.target) || takes_literal && val.len() == 1 && bus.try_add(val) {
                return val;
            }
            if !bus.has_room() {
                return self.in_vector(val);
            }
        }
        let scalar = self.in_scalar(val);
        if bus.try_add(scalar) { scalar } else { self.in_vector(val) }
    }

    /// The mask in which every lane is set.
    pub(super) fn all_lanes(&self) -> Val {
        Val::constant(u64::MAX, self.target.mask_words().into())
    }

    /// The mask in which no lane is set.
    pub(super) fn no_lanes(&self) -> Val {
        Val::constant(0, self.target.mask_words().into())
    }

    /// EXEC as a source.
    pub(super) fn exec(&self) -> Val {
        Word::Fixed(self.target.exec()).into()
    }
}
