//! Reads what follows a mnemonic, fills in the operands that the text implies, and chooses the encoding.

use super::cursor::{Cursor, Result};
use super::modifiers::{self, Given};
use super::operand::Written;
use super::{immediate, operand};
use crate::check::check_operands;
use crate::inst::{Cache, Encoding, Inst, Unused};
use crate::opcode::{Flags, Format, Opcode};
use crate::operand::{Operand, OperandType};
use crate::register::Reg;
use crate::syntax::{self, Slot};
use crate::target::Target;

/// Gives the instruction, and the symbol that it names. `encoding` is what the mnemonic asked for.
pub(super) fn read<'a>(
    cursor: &mut Cursor<'a>,
    opcode: Opcode,
    encoding: Option<Encoding>,
    target: Target,
) -> Result<(Inst, Option<&'a str>)> {
    let start = cursor.position();
    let mut inst = Inst::new(opcode, &[], &[], target);
    inst.encoding = encoding.unwrap_or(inst.encoding);
    let (operands, mut symbol) = read_operands(cursor, &mut inst, target)?;
    let given = modifiers::read(cursor, &mut inst, target)?;

    for (slot, operand) in &operands {
        match *slot {
            Slot::Result(result) => operand.place_result(&mut inst, result)?,
            Slot::Source(1) if opcode.info().format == Format::Smem => {
                operand.place_scalar_offset(&mut inst, target)?
            }
            Slot::Source(source) => operand.place_source(&mut inst, source, target)?,
            Slot::Immediate | Slot::ImageAddress => {}
        }
        if let Some(named) = operand.symbol() {
            if symbol.is_some_and(|other| other != named) {
                return Err(operand.fault("is a second symbol, and an instruction has room for one"));
            }
            symbol = Some(named);
        }
    }
    if opcode.info().is(Flags::ATOMIC) && opcode.info().is_vmem() {
        settle_atomic_result(&mut inst, target).map_err(|why| cursor.error(start, why))?;
    }
    add_implied_operands(&mut inst, target);
    let inst = with_encoding(inst, encoding, &given, target).map_err(|why| cursor.error(start, why))?;
    Ok((inst, symbol))
}

type Operands<'a> = Vec<(Slot, Written<'a>)>;

/// Reads the list of operands. An image's address and the immediate go straight into `inst`, but a label is returned.
fn read_operands<'a>(
    cursor: &mut Cursor<'a>,
    inst: &mut Inst,
    target: Target,
) -> Result<(Operands<'a>, Option<&'a str>)> {
    let start = cursor.position();
    let info = inst.opcode.info();
    let mut slots = syntax::operand_order(inst.opcode, inst.encoding, target);
    let mut written = Vec::new();
    let mut label = None;
    let mut count = 0;
    for &slot in &slots {
        let has_more = if count == 0 { !cursor.is_at_end() } else { cursor.eat(",") };
        if !has_more {
            break;
        }
        count += 1;
        if slot == Slot::ImageAddress {
            operand::read_image_address(cursor, inst, target)?;
        } else if slot != Slot::Immediate {
            written.push(operand::read(cursor, target)?);
        } else if info.is(Flags::BRANCH)
            && let Some(name) = cursor.branch_target()
        {
            label = Some(name);
        } else {
            inst.mods.imm = immediate::read(cursor, inst.opcode, target)?;
        }
    }
    let result_is_optional = info.is(Flags::ATOMIC) && matches!(info.format, Format::Flat | Format::Global);
    if result_is_optional && count + 1 == slots.len() {
        slots.remove(0);
    }
    if count != slots.len() || cursor.is_at(",") {
        let plural = if slots.len() == 1 { "" } else { "s" };
        return Err(
            cursor.error(start, format!("`{}` takes {} operand{plural}", info.mnemonic(target), slots.len()))
        );
    }
    slots.retain(|slot| matches!(slot, Slot::Result(_) | Slot::Source(_)));
    Ok((slots.into_iter().zip(written).collect(), label))
}

/// The text asks an atomic to return the old value with a bit of the cache policy, and an [`Inst`] by having a result.
fn settle_atomic_result(inst: &mut Inst, target: Target) -> std::result::Result<(), &'static str> {
    let info = inst.opcode.info();
    let returns = inst.mods.cache.contains(Cache::GLC);
    inst.mods.cache -= Cache::GLC;
    if info.format == Format::Buffer {
        if returns && let Some(data) = inst.srcs[1].reg() {
            inst.defs[0] = Reg { count: info.defs[0].words(target), ..data }.into();
        }
    } else if returns != (inst.defs[0] != Operand::None) {
        return Err("an atomic has a result exactly if it has `glc`, `sc0` or `th:TH_ATOMIC_RETURN`");
    }
    Ok(())
}

fn add_implied_operands(inst: &mut Inst, target: Target) {
    let info = inst.opcode.info();
    if let Some(tied) = info.tied {
        inst.srcs[usize::from(tied)] = inst.defs[0];
    }
    if info.is(Flags::SWAP) {
        inst.defs[1] = inst.srcs[0];
    }
    if inst.encoding.is_dual()
        && let Some(mask) = info.srcs.iter().position(|&ty| ty == OperandType::Mask)
    {
        inst.srcs[mask] = target.vcc().into();
    }
}

/// Gives `inst` the encoding that was `asked` for, or else the shortest in which it is legal.
fn with_encoding(
    inst: Inst,
    asked: Option<Encoding>,
    given: &Given,
    target: Target,
) -> std::result::Result<Inst, &'static str> {
    let is_sdwa = given.sdwa || inst.mods.sdwa.sext != 0;
    let has_short_form = inst.opcode.info().short_form(target).is_some();
    let (shortest, most_general) = match asked {
        Some(encoding) => (encoding, encoding),
        None if is_sdwa => (Encoding::Sdwa, Encoding::Sdwa),
        None if given.dpp_control => (Encoding::Dpp, Encoding::E64Dpp),
        None if has_short_form => (Encoding::E32, inst.encoding),
        None => (inst.encoding, inst.encoding),
    };
    if is_sdwa && shortest != Encoding::Sdwa {
        return Err("`sext`, `dst_sel` and `src0_sel` need the SDWA encoding");
    }
    if given.dpp_control != shortest.is_dpp() || given.dpp_option && !given.dpp_control {
        return Err("the DPP encodings, and only they, have a control such as `row_shr:1`");
    }
    let short = in_encoding(inst, shortest, given);
    let is_legal = check_operands(&short, target).is_ok();
    Ok(if is_legal { short } else { in_encoding(inst, most_general, given) })
}

/// `inst` in `encoding`, with the defaults that go with that.
fn in_encoding(mut inst: Inst, encoding: Encoding, given: &Given) -> Inst {
    inst.encoding = encoding;
    if encoding == Encoding::Sdwa && !given.dst_unused && syntax::selects_result(&inst) {
        inst.mods.sdwa.unused = Unused::Preserve;
    }
    // A tied source is the same half as the result.
    if let Some(tied) = inst.opcode.info().tied
        && inst.src_type(tied.into()).is_16_bit()
    {
        inst.mods.op_sel |= (inst.mods.op_sel >> Inst::OP_SEL_RESULT) << tied;
    }
    inst
}
