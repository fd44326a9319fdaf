//! Reads the 16-bit field of a control instruction: a number, or a form such as `vmcnt(0)` or `hwreg(HW_REG_MODE)`.

use super::cursor::{Cursor, Result};
use super::symbolic::{self, Symbol};
use crate::opcode::Opcode;
use crate::target::Target;
use crate::wait::{Counter, Counters, Waitcnt};

pub(super) fn read(cursor: &mut Cursor, opcode: Opcode, target: Target) -> Result<u16> {
    use Opcode::*;
    match opcode {
        _ if cursor.is_at_number() => number(cursor),
        Drain => drained_counters(cursor),
        SWaitcnt => waitcnt(cursor, target),
        SWaitcntDepctr => dependence_counters(cursor),
        SDelayAlu => delays(cursor),
        SGetregB32 | SSetregB32 | SSetregImm32B32 => hardware_register(cursor, target),
        SSendmsg | SSendmsghalt | SSendmsgRtnB32 | SSendmsgRtnB64 => message(cursor, target),
        SSetGprIdxOn | SSetGprIdxMode => indexed_operands(cursor),
        _ => number(cursor),
    }
}

/// Sixteen bits, signed or unsigned.
fn number(cursor: &mut Cursor) -> Result<u16> {
    Ok(cursor.integer(i32::from(i16::MIN)..=i32::from(u16::MAX))? as u16)
}

/// Reads `name(value) name(value)...`, with `&`, `|` or `,` allowed in between. `field` is given the index of each
/// name, and reads its value.
fn fields(
    cursor: &mut Cursor,
    names: &[&str],
    mut field: impl FnMut(&mut Cursor, usize) -> Result<()>,
) -> Result<()> {
    let mut seen = Vec::new();
    loop {
        let start = cursor.position();
        let index = cursor.choice(names)?;
        if seen.contains(&index) {
            return Err(cursor.error(start, format!("`{}` is given twice", names[index])));
        }
        seen.push(index);
        cursor.expect("(")?;
        field(cursor, index)?;
        cursor.expect(")")?;
        let has_separator = cursor.eat("&") || cursor.eat("|") || cursor.eat(",");
        if !has_separator && cursor.is_at_end() {
            return Ok(());
        }
    }
}

/// `LOAD | STORE`
fn drained_counters(cursor: &mut Cursor) -> Result<u16> {
    let mut counters = Counters::empty();
    while counters.is_empty() || cursor.eat("|") {
        let before = *cursor;
        counters |=
            cursor.word().and_then(Counters::from_name).ok_or_else(|| before.expected("a counter"))?;
    }
    Ok(counters.bits())
}

/// `vmcnt(1) lgkmcnt(0)`. A counter that is not named is not waited for.
fn waitcnt(cursor: &mut Cursor, target: Target) -> Result<u16> {
    let most = Waitcnt {
        vm: target.counter_limit(Counter::Load).into(),
        exp: Waitcnt::NO_EXPORT_WAIT,
        lgkm: target.counter_limit(Counter::Lds).into(),
    };
    let mut counts = most;
    fields(cursor, &["vmcnt", "expcnt", "lgkmcnt"], |cursor, index| {
        match index {
            0 => counts.vm = cursor.integer(0..=most.vm)?,
            1 => counts.exp = cursor.integer(0..=most.exp)?,
            _ => counts.lgkm = cursor.integer(0..=most.lgkm)?,
        }
        Ok(())
    })?;
    Ok(counts.pack(target))
}

/// `depctr_va_vdst(0)`. A counter that is not named is not waited for.
fn dependence_counters(cursor: &mut Cursor) -> Result<u16> {
    let mut imm = symbolic::DEPENDENCE_COUNTERS.iter().fold(0, |all, &(_, mask)| all | mask);
    fields(cursor, &symbolic::DEPENDENCE_COUNTERS.map(|(name, _)| name), |cursor, index| {
        let (_, mask) = symbolic::DEPENDENCE_COUNTERS[index];
        let shift = mask.trailing_zeros();
        imm = imm & !mask | cursor.integer(0..=mask >> shift)? << shift;
        Ok(())
    })?;
    Ok(imm)
}

/// `instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)`
fn delays(cursor: &mut Cursor) -> Result<u16> {
    let mut imm = 0;
    fields(cursor, &["instid0", "instskip", "instid1"], |cursor, index| {
        imm |= match index {
            0 => cursor.choice(&symbolic::DELAYS)?,
            1 => cursor.choice(&symbolic::SKIPS)? << 4,
            _ => cursor.choice(&symbolic::DELAYS)? << 7,
        };
        Ok(())
    })?;
    Ok(imm as u16)
}

/// A number up to `most`, or a name for one that `target` knows.
fn named(cursor: &mut Cursor, symbols: &[Symbol], most: u16, target: Target) -> Result<u16> {
    if cursor.is_at_number() {
        return cursor.integer(0..=most);
    }
    let before = *cursor;
    let number = cursor.word().and_then(|name| symbolic::find(symbols, name, target));
    number.ok_or_else(|| before.expected(&format!("a number, or a name that {} knows", target.name)))
}

/// `hwreg(register)`, or `hwreg(register, first bit, bits)`.
fn hardware_register(cursor: &mut Cursor, target: Target) -> Result<u16> {
    if !cursor.eat_call("hwreg") {
        return Err(cursor.expected("`hwreg(`"));
    }
    let register = named(cursor, symbolic::HARDWARE_REGISTERS, 63, target)?;
    let mut first_bit = 0;
    let mut bits = 32;
    if cursor.eat(",") {
        first_bit = cursor.integer(0..=31)?;
        cursor.expect(",")?;
        bits = cursor.integer(1..=32)?;
    }
    cursor.expect(")")?;
    Ok(register | first_bit << 6 | (bits - 1) << 11)
}

/// `sendmsg(message)`, with an operation and a stream after the message if it has them.
fn message(cursor: &mut Cursor, target: Target) -> Result<u16> {
    if !cursor.eat_call("sendmsg") {
        return Err(cursor.expected("`sendmsg(`"));
    }
    let mut imm = named(cursor, symbolic::MESSAGES, 0xff, target)?;
    if cursor.eat(",") {
        imm |= named(cursor, symbolic::MESSAGE_OPERATIONS, 7, target)? << 4;
        if cursor.eat(",") {
            imm |= cursor.integer(0..=3)? << 8;
        }
    }
    cursor.expect(")")?;
    Ok(imm)
}

/// `gpr_idx(SRC0,DST)`
fn indexed_operands(cursor: &mut Cursor) -> Result<u16> {
    if !cursor.eat_call("gpr_idx") {
        return Err(cursor.expected("`gpr_idx(`"));
    }
    let mut imm = 0;
    while !cursor.eat(")") {
        if imm != 0 {
            cursor.expect(",")?;
        }
        imm |= 1 << cursor.choice(&["SRC0", "SRC1", "SRC2", "DST"])?;
    }
    Ok(imm)
}
