//! The R600 encoder. A kernel's machine code is its control-flow program, then the fetch clauses, then the ALU clauses.

use super::layout::{alu, cf, clause, fetch, rat, select};
use super::{Alu, AluClause, AluFormat, Cf, Chip, Fetch, FlowOp, Gpr, Rat, Slots, Value, bundles, limits};
use crate::field::{Field, Words};

/// The bytes in the unit that control-flow addresses count.
pub(super) const UNIT: usize = 8;

/// A kernel's bytes.
#[derive(Clone, Debug, Default)]
pub struct Encoded {
    /// The code.
    pub bytes: Vec<u8>,
    /// The literals that linking must fill in.
    pub references: Vec<Reference>,
}

/// Where a [`Value::Address`] went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The offset of the literal in the kernel.
    pub at: usize,
    /// The variable's position in the module's list.
    pub variable: u16,
    /// The distance from its start.
    pub offset: i32,
}

/// An instruction that has no encoding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("control-flow instruction {at} cannot be encoded: {what}")]
pub struct EncodeError {
    /// The control-flow instruction.
    pub at: usize,
    /// What is wrong with it.
    pub what: &'static str,
}

type Outcome<T = ()> = Result<T, &'static str>;

fn require(holds: bool, otherwise: &'static str) -> Outcome {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// An instruction being filled in.
#[derive(Default)]
struct Bits {
    words: Words,
    overflowed: bool,
}

impl Bits {
    #[inline(always)]
    fn set(&mut self, field: Field, value: impl Into<u32>) {
        let value = value.into();
        field.put(&mut self.words, value);
        self.overflowed |= !field.holds(value);
    }

    fn finish(&self) -> Outcome<Words> {
        require(!self.overflowed, "a number is too large for its field").map(|()| self.words)
    }
}

/// Encodes a control-flow program and its clauses. It does not check the rules of bundles.
///
/// # Errors
/// If a clause is empty or too long, a bundle has too many literals, the chip lacks an instruction, or an
/// instruction has something that its format has no bits for.
pub fn encode(code: &[Cf], chip: &Chip) -> Result<Encoded, EncodeError> {
    // Fetches are 16 bytes, and aligned to that.
    let mut out = Encoded { bytes: vec![0; code.len().next_multiple_of(2) * UNIT], references: Vec::new() };
    let alu_clauses = code.iter().enumerate().filter(|(_, inst)| matches!(inst, Cf::Alu(_)));
    let others = code.iter().enumerate().filter(|(_, inst)| !matches!(inst, Cf::Alu(_)));
    for (at, inst) in others.chain(alu_clauses) {
        let words = out.control(inst, chip).map_err(|what| EncodeError { at, what })?;
        out.bytes[at * UNIT..][..UNIT].copy_from_slice(&unit(words));
    }
    Ok(out)
}

fn unit(words: Words) -> [u8; UNIT] {
    (u64::from(words[1]) << 32 | u64::from(words[0])).to_le_bytes()
}

impl Encoded {
    /// Appends the clause of `inst`, if it has one, and returns its own words.
    fn control(&mut self, inst: &Cf, chip: &Chip) -> Outcome<Words> {
        let mut bits = Bits::default();
        bits.set(cf::BARRIER, true);
        match inst {
            Cf::Alu(clause) => self.alu_clause(clause, chip, &mut bits)?,
            Cf::Fetch(fetches) => {
                require(
                    (1..=limits::FETCH_CLAUSE).contains(&fetches.len()),
                    "its clause is empty or too long",
                )?;
                bits.set(cf::OP, cf::FETCH_OP);
                bits.set(cf::ADDRESS, self.next_address());
                bits.set(cf::COUNT, fetches.len() as u32 - 1);
                for fetch in fetches {
                    let words = fetch_words(fetch, chip)?;
                    self.bytes.extend(words.into_iter().chain([0]).flat_map(u32::to_le_bytes));
                }
            }
            Cf::Rat(rat) => return rat_words(rat, chip),
            &Cf::Flow { op, target, pops } => {
                bits.set(cf::OP, op as u32);
                bits.set(cf::ADDRESS, target);
                bits.set(cf::POPS, pops);
            }
            Cf::End if chip.has_end_bit => {
                bits.set(cf::OP, FlowOp::Nop as u32);
                bits.set(cf::END, true);
            }
            Cf::End => bits.set(cf::OP, cf::END_OP),
        }
        bits.finish()
    }

    fn next_address(&self) -> u32 {
        u32::try_from(self.bytes.len() / UNIT).unwrap_or(u32::MAX)
    }

    fn alu_clause(&mut self, alu: &AluClause, chip: &Chip, bits: &mut Bits) -> Outcome {
        require(
            alu.insts.last().is_some_and(|inst| inst.last),
            "its clause does not end with a whole bundle",
        )?;
        let start = self.next_address();
        for bundle in bundles(&alu.insts) {
            self.bundle(bundle, chip)?;
        }
        let count = self.next_address() - start;
        require((1..=limits::ALU_CLAUSE_WORDS).contains(&(count as usize)), "its clause is too long")?;
        bits.set(clause::OP, alu.stack as u32);
        bits.set(clause::ADDRESS, start);
        bits.set(clause::COUNT, count - 1);
        for (window, lock) in alu.locks.iter().enumerate() {
            let Some(lock) = lock else { continue };
            require(matches!(lock.lines, 1 | 2), "a lock holds one line or two")?;
            bits.set(clause::BANK[window], lock.bank);
            bits.set(clause::LINE[window], lock.line);
            bits.set(clause::LINES[window], lock.lines);
        }
        Ok(())
    }

    fn bundle(&mut self, bundle: &[Alu], chip: &Chip) -> Outcome {
        let mut literals = Literals { values: [Value::Literal(0); limits::LITERALS], count: 0 };
        for inst in bundle {
            require(inst.op.slots(chip) != Slots::Absent, "the chip lacks one of its operations")?;
            self.bytes.extend(unit(alu_words(inst, &mut literals)?));
        }
        for &literal in &literals.values[..literals.count.next_multiple_of(2)] {
            if let Value::Address { variable, offset } = literal {
                self.references.push(Reference { at: self.bytes.len(), variable, offset });
            }
            let bits = if let Value::Literal(bits) = literal { bits } else { 0 };
            self.bytes.extend(bits.to_le_bytes());
        }
        Ok(())
    }
}

/// The literals of the bundle so far.
struct Literals {
    values: [Value; limits::LITERALS],
    count: usize,
}

impl Literals {
    /// The channel that selects `literal`.
    fn place(&mut self, literal: Value) -> Outcome<u32> {
        let at = self.values[..self.count].iter().position(|&other| other == literal).unwrap_or(self.count);
        *self.values.get_mut(at).ok_or("a bundle has more than four literals")? = literal;
        self.count = self.count.max(at + 1);
        Ok(at as u32)
    }
}

fn alu_words(inst: &Alu, literals: &mut Literals) -> Outcome<Words> {
    let info = inst.op.info();
    let mut bits = Bits::default();
    for (n, source) in inst.reads().iter().enumerate() {
        let (select, channel) = source_number(source.value, literals)?;
        bits.set(alu::SELECT[n], select);
        bits.set(alu::CHANNEL[n], channel);
        bits.set(alu::NEG[n], source.neg);
        bits.set(alu::RELATIVE[n], matches!(source.value, Value::Gpr(Gpr { relative: true, .. })));
        require(!source.neg || info.format != AluFormat::Lds, "an LDS instruction cannot negate")?;
        if source.abs {
            require(info.format == AluFormat::Op2, "only an instruction of up to two sources has `abs`")?;
            bits.set(alu::ABS[n], true);
        }
    }
    let predicate = alu::PREDICATES.iter().find(|row| row.0 == inst.predicate).map_or(0, |row| row.1);
    bits.set(alu::PREDICATE, predicate);
    bits.set(alu::LAST, inst.last);
    bits.set(alu::SWIZZLE, inst.swizzle);
    bits.set(alu::DST_CHANNEL, inst.dst.channel as u32);
    match info.format {
        AluFormat::Op2 => {
            bits.set(alu::OP2, info.code);
            bits.set(alu::WRITE, inst.write);
            bits.set(alu::UPDATE_EXEC, inst.update_exec);
            bits.set(alu::UPDATE_PREDICATE, inst.update_predicate);
        }
        AluFormat::Op3 => bits.set(alu::OP3, info.code),
        AluFormat::Lds => {
            require(inst.lds_offset >> alu::LDS_OFFSET.len() == 0, "an LDS offset is too large")?;
            for (n, field) in alu::LDS_OFFSET.into_iter().enumerate() {
                bits.set(field, inst.lds_offset >> n & 1);
            }
            bits.set(alu::OP3, alu::LDS);
            bits.set(alu::LDS_OP, info.code);
            return bits.finish();
        }
    }
    bits.set(alu::DST, inst.dst.index);
    bits.set(alu::DST_RELATIVE, inst.dst.relative);
    bits.set(alu::CLAMP, inst.clamp);
    bits.finish()
}

/// The select and the channel of a source.
fn source_number(value: Value, literals: &mut Literals) -> Outcome<(u32, u32)> {
    Ok(match value {
        Value::Gpr(gpr) => {
            require(u32::from(gpr.index) < select::KCACHE, "a GPR does not exist")?;
            (gpr.index.into(), gpr.channel as u32)
        }
        Value::Kcache { window, index, channel } => {
            require(window < 2 && u32::from(index) < select::WINDOW, "a constant lies outside the windows")?;
            (select::KCACHE + u32::from(window) * select::WINDOW + u32::from(index), channel as u32)
        }
        Value::Inline(inline) => (select::INLINE + inline as u32, 0),
        Value::Literal(_) | Value::Address { .. } => (select::LITERAL, literals.place(value)?),
        Value::Pv(channel) => (select::PV, channel as u32),
        Value::Ps => (select::PS, 0),
        Value::Pop => (select::POP, 0),
    })
}

pub(super) fn fetch_words(inst: &Fetch, chip: &Chip) -> Outcome<Words> {
    let mut bits = Bits::default();
    bits.set(fetch::TYPE, fetch::PLAIN);
    bits.set(fetch::NUMBER_FORMAT, fetch::INTEGER);
    bits.set(fetch::BUFFER, inst.buffer);
    bits.set(fetch::OFFSET, inst.offset);
    bits.set(fetch::ADDRESS, inst.address);
    bits.set(fetch::ADDRESS_CHANNEL, inst.address_channel as u32);
    bits.set(fetch::FORMAT, inst.format as u32);
    bits.set(fetch::DST, inst.dst);
    for (field, select) in fetch::SELECT.into_iter().zip(inst.selects) {
        bits.set(field, select.map_or(fetch::KEEP, |channel| channel as u32));
    }
    if chip.has_mega_fetch {
        bits.set(fetch::MEGA_FETCH, true);
        bits.set(fetch::MEGA_COUNT, inst.format.bytes() as u32);
    }
    bits.finish()
}

pub(super) fn rat_words(inst: &Rat, chip: &Chip) -> Outcome<Words> {
    require(!inst.ends || chip.has_end_bit, "the chip has no end-of-program bit")?;
    let mut bits = Bits::default();
    bits.set(cf::OP, if inst.op.is_store() { cf::UNCACHED_RAT_OP } else { cf::RAT_OP });
    bits.set(cf::BARRIER, true);
    bits.set(cf::END, inst.ends);
    bits.set(rat::OP, inst.op as u32);
    bits.set(rat::INDEXED, true);
    bits.set(rat::MASK, inst.mask);
    bits.set(rat::DATA, inst.data);
    bits.set(rat::INDEX, inst.index);
    bits.set(rat::ACKNOWLEDGE, inst.acknowledged);
    bits.set(rat::MARK, inst.acknowledged);
    bits.finish()
}
