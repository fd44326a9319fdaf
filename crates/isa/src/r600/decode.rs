//! The R600 decoder: machine code to a control-flow program and its clauses.
//!
//! A bit whose meaning the types cannot hold is an error, never ignored.

use super::encode::{UNIT, fetch_words, rat_words};
use super::layout::{alu, cf, clause, fetch, rat, select};
use super::{
    Alu, AluClause, AluFormat, AluOp, Cf, Channel, Chip, Fetch, FetchFormat, FlowOp, Gpr, Inline, Lock, Rat,
    RatOp, Slots, Source, StackAction, Value, limits,
};
use crate::field::{Field, Words};

/// Bytes that are not a kernel, or not one that is understood.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("control-flow instruction {at} {what}")]
pub struct DecodeError {
    /// The control-flow instruction.
    pub at: usize,
    /// What is wrong with it or its clause.
    pub what: String,
}

type Outcome<T> = Result<T, String>;
type Unit = [u8; UNIT];

/// Decodes the kernel that fills `bytes`, up to the end of its control-flow program.
///
/// # Errors
/// If the program has no end, a clause lies outside the kernel, or an instruction is unknown.
pub fn decode(bytes: &[u8], chip: &Chip) -> Result<Vec<Cf>, DecodeError> {
    let units = bytes.as_chunks().0;
    let mut reader = Reader { units, chip, at: 0, first_clause: units.len(), unclaimed: units.len() };
    let mut code = Vec::new();
    let mut furthest_target = 0;
    loop {
        let inst = reader.control().map_err(|what| DecodeError { at: reader.at, what })?;
        if let Cf::Flow { target, .. } = inst {
            furthest_target = furthest_target.max(target as usize);
        }
        let ends = matches!(inst, Cf::End | Cf::Rat(Rat { ends: true, .. }));
        code.push(inst);
        if ends && furthest_target <= reader.at {
            return Ok(code);
        }
        reader.at += 1;
    }
}

struct Reader<'a> {
    units: &'a [Unit],
    chip: &'a Chip,
    at: usize,
    first_clause: usize,
    /// How many units no clause has taken yet. This bounds the work that overlapping clauses could cause.
    unclaimed: usize,
}

fn words(unit: Unit) -> Words {
    let both = u64::from_le_bytes(unit);
    [both as u32, (both >> 32) as u32, 0]
}

fn unknown(what: &str, words: &Words) -> String {
    format!("has {what} that is not known: {:08x} {:08x}", words[0], words[1])
}

/// `words` with only these fields kept.
fn keep(words: &Words, fields: &[Field]) -> Words {
    let mut kept = Words::default();
    for field in fields {
        field.put(&mut kept, field.get(words));
    }
    kept
}

fn channel(field: Field, words: &Words) -> Channel {
    Channel::ALL[field.get(words) as usize]
}

impl<'a> Reader<'a> {
    fn control(&mut self) -> Outcome<Cf> {
        if self.at >= self.first_clause {
            return Err("is missing: the program has no end, or jumps beyond it".into());
        }
        let words = words(self.units[self.at]);
        if !cf::BARRIER.is_set(&words) {
            return Err(unknown("no barrier bit, and so an order", &words));
        }
        if cf::IS_ALU.is_set(&words) {
            return self.alu_clause(&words).map(Cf::Alu);
        }
        let only = |fields: &[Field]| {
            let is_plain = keep(&words, &[&[cf::OP, cf::BARRIER], fields].concat()) == words;
            if is_plain { Ok(()) } else { Err(unknown("a setting", &words)) }
        };
        match cf::OP.get(&words) {
            cf::FETCH_OP => {
                only(&[cf::ADDRESS, cf::COUNT])?;
                self.fetch_clause(&words).map(Cf::Fetch)
            }
            cf::RAT_OP | cf::UNCACHED_RAT_OP => {
                decode_rat(&words, self.chip).map(Cf::Rat).ok_or_else(|| unknown("a store", &words))
            }
            cf::END_OP if !self.chip.has_end_bit => only(&[]).map(|()| Cf::End),
            0 if self.chip.has_end_bit && cf::END.is_set(&words) => only(&[cf::END]).map(|()| Cf::End),
            code => {
                let op = FlowOp::numbered(code).ok_or_else(|| unknown("an operation", &words))?;
                only(&[cf::ADDRESS, cf::POPS])?;
                Ok(Cf::Flow { op, target: cf::ADDRESS.get(&words), pops: cf::POPS.get(&words) as u8 })
            }
        }
    }

    fn clause(&mut self, start: u32, count: u32) -> Outcome<&'a [Unit]> {
        let start = start as usize;
        let count = count as usize;
        if start <= self.at {
            return Err(format!("has its clause at address {start}, inside the control-flow program"));
        }
        self.first_clause = self.first_clause.min(start);
        let units = self.units.get(start..start + count).ok_or("has a clause that ends beyond the kernel")?;
        self.unclaimed = self.unclaimed.checked_sub(count).ok_or("has a clause that overlaps another")?;
        Ok(units)
    }

    fn fetch_clause(&mut self, control: &Words) -> Outcome<Vec<Fetch>> {
        let start = cf::ADDRESS.get(control);
        let count = cf::COUNT.get(control) + 1;
        if count as usize > limits::FETCH_CLAUSE {
            return Err(format!("has {count} fetches, but a clause holds {}", limits::FETCH_CLAUSE));
        } else if !start.is_multiple_of(2) {
            return Err("has a fetch clause that is not aligned to 16 bytes".into());
        }
        let units = self.clause(start, 2 * count)?;
        let decode_one = |&[low, high]: &[Unit; 2]| {
            let [first, second, _] = words(low);
            let [third, padding, _] = words(high);
            let words = [first, second, third];
            match decode_fetch(&words, self.chip) {
                Some(fetch) if padding == 0 => Ok(fetch),
                _ => Err(unknown("a fetch", &words)),
            }
        };
        units.as_chunks().0.iter().map(decode_one).collect()
    }

    fn alu_clause(&mut self, control: &Words) -> Outcome<AluClause> {
        let unknown_setting = || unknown("a setting", control);
        let stack = StackAction::numbered(clause::OP.get(control)).ok_or_else(unknown_setting)?;
        let fields = [clause::ADDRESS, clause::COUNT, clause::OP, cf::BARRIER];
        let fields = [&fields[..], &clause::BANK, &clause::LINE, &clause::LINES].concat();
        if keep(control, &fields) != *control || clause::LINES.iter().any(|lines| lines.get(control) > 2) {
            return Err(unknown_setting());
        }
        let locks = [0, 1].map(|window| {
            let lock = Lock {
                bank: clause::BANK[window].get(control) as u8,
                line: clause::LINE[window].get(control) as u8,
                lines: clause::LINES[window].get(control) as u8,
            };
            if lock.lines > 0 { Some(lock) } else { None }
        });
        let mut rest = self.clause(clause::ADDRESS.get(control), clause::COUNT.get(control) + 1)?;
        let mut insts = Vec::with_capacity(rest.len());
        while !rest.is_empty() {
            let last = rest.iter().position(|&unit| alu::LAST.is_set(&words(unit)));
            let (bundle, after) = rest.split_at(last.ok_or("has a clause that ends inside a bundle")? + 1);
            let mut literals = Literals { values: after.as_flattened().as_chunks().0, used: 0 };
            for &unit in bundle {
                insts.push(decode_alu(&words(unit), &mut literals, self.chip)?);
            }
            rest = &after[literals.used.div_ceil(2)..];
        }
        Ok(AluClause { stack, locks, insts })
    }
}

/// What follows a bundle in its clause, and how much of that the bundle takes for literals.
struct Literals<'a> {
    values: &'a [[u8; 4]],
    used: usize,
}

fn decode_alu(words: &Words, literals: &mut Literals, chip: &Chip) -> Outcome<Alu> {
    let (format, code) = match alu::OP3.get(words) {
        _ if !alu::IS_OP3.is_set(words) => (AluFormat::Op2, alu::OP2.get(words)),
        alu::LDS => (AluFormat::Lds, alu::LDS_OP.get(words)),
        code => (AluFormat::Op3, code),
    };
    let op = AluOp::numbered(format, code).ok_or_else(|| unknown("an ALU operation", words))?;
    if op.slots(chip) == Slots::Absent {
        return Err(format!("uses {}, which {} lacks", op.info().mnemonic, chip.name));
    }
    let is_op2 = format == AluFormat::Op2;
    let is_plain = !(alu::INDEX_MODE.is_set(words) || (is_op2 && alu::OUTPUT_SCALE.is_set(words)));
    let predicate = match alu::PREDICATES.iter().find(|&&(_, code)| code == alu::PREDICATE.get(words)) {
        Some(&(predicate, _)) if is_plain => predicate,
        _ => return Err(unknown("an ALU setting", words)),
    };

    let mut inst = Alu::new(op, Gpr::new(0, channel(alu::DST_CHANNEL, words)), &[]);
    inst.predicate = predicate;
    inst.last = alu::LAST.is_set(words);
    inst.swizzle = alu::SWIZZLE.get(words) as u8;
    for n in 0..op.info().sources {
        inst.sources[n] = Source {
            value: decode_source(words, n, literals)?,
            abs: is_op2 && alu::ABS[n].is_set(words),
            neg: format != AluFormat::Lds && alu::NEG[n].is_set(words),
        };
    }
    if format == AluFormat::Lds {
        for (bit, field) in alu::LDS_OFFSET.iter().enumerate() {
            inst.lds_offset |= (field.get(words) as u8) << bit;
        }
        return Ok(inst);
    }
    inst.dst.index = alu::DST.get(words) as u8;
    inst.dst.relative = alu::DST_RELATIVE.is_set(words);
    inst.clamp = alu::CLAMP.is_set(words);
    if is_op2 {
        inst.write = alu::WRITE.is_set(words);
        inst.update_exec = alu::UPDATE_EXEC.is_set(words);
        inst.update_predicate = alu::UPDATE_PREDICATE.is_set(words);
    }
    Ok(inst)
}

fn decode_source(words: &Words, n: usize, literals: &mut Literals) -> Outcome<Value> {
    let channel = channel(alu::CHANNEL[n], words);
    let relative = alu::RELATIVE[n].is_set(words);
    Ok(match alu::SELECT[n].get(words) {
        index @ ..select::KCACHE => Value::Gpr(Gpr { index: index as u8, channel, relative }),
        _ if relative => return Err(unknown("a relative source", words)),
        number @ select::KCACHE..select::KCACHE_END => {
            let window = (number - select::KCACHE) / select::WINDOW;
            let index = number % select::WINDOW;
            Value::Kcache { window: window as u8, index: index as u8, channel }
        }
        number @ select::INLINE..select::LITERAL => {
            Value::Inline(Inline::ALL[(number - select::INLINE) as usize])
        }
        select::LITERAL => {
            literals.used = literals.used.max(channel as usize + 1);
            let bytes =
                literals.values.get(channel as usize).ok_or("has a clause that ends before a literal")?;
            Value::Literal(u32::from_le_bytes(*bytes))
        }
        select::PV => Value::Pv(channel),
        select::PS => Value::Ps,
        select::POP => Value::Pop,
        _ => return Err(unknown("an ALU source", words)),
    })
}

/// Encoding the result again shows whether any other bit was set.
fn decode_fetch(words: &Words, chip: &Chip) -> Option<Fetch> {
    let inst = Fetch {
        buffer: fetch::BUFFER.get(words) as u8,
        address: fetch::ADDRESS.get(words) as u8,
        address_channel: channel(fetch::ADDRESS_CHANNEL, words),
        offset: fetch::OFFSET.get(words) as u16,
        format: FetchFormat::numbered(fetch::FORMAT.get(words))?,
        dst: fetch::DST.get(words) as u8,
        selects: fetch::SELECT.map(|field| Channel::ALL.get(field.get(words) as usize).copied()),
    };
    (fetch_words(&inst, chip) == Ok(*words)).then_some(inst)
}

fn decode_rat(words: &Words, chip: &Chip) -> Option<Rat> {
    let inst = Rat {
        op: RatOp::numbered(rat::OP.get(words))?,
        data: rat::DATA.get(words) as u8,
        index: rat::INDEX.get(words) as u8,
        mask: rat::MASK.get(words) as u8,
        acknowledged: rat::ACKNOWLEDGE.is_set(words),
        ends: cf::END.is_set(words),
    };
    (rat_words(&inst, chip) == Ok(*words)).then_some(inst)
}
