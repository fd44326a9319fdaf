//! The stack frame. R600 has no scratch memory, so the frame lies in GPRs, which the address register AR can index.
//!
//! A pointer is an offset into the *frame*. A small frame is one channel of a run of GPRs. A larger one is
//! dealt out over two or four channels; AR cannot choose a channel, so an access then tries each.

use wavelift_ir::{Error, Op as IrOp, Value};
use wavelift_isa::r600::{AluOp, Gpr};
use wavelift_mir::r600::{Effect, Frame, Inst, Memory, Op, Src};

use super::Selector;
use super::address::Address;
use super::builder::KnownBits;
use super::fold::low_bits;

/// A frame takes more channels rather than more GPRs than this.
const USUAL_ROWS: u64 = 64;
/// The most GPRs. A few must be left to compute in.
const MOST_ROWS: u64 = 112;

impl Selector<'_> {
    /// Gives each stack slot its offset.
    pub(super) fn place_slots(&mut self, entry: &[Value]) -> Result<(), Error> {
        let func = self.func;
        let mut end = 0u64;
        for &slot in entry.iter().filter(|&&value| func[value].op == IrOp::Alloca) {
            let start = end.next_multiple_of(func[slot].access().align().max(4));
            end = start + func.as_const(func.arg(slot, 0)).unwrap_or(0) as u64;
            if end > 16 * MOST_ROWS {
                let message = format!(
                    "R600 keeps private memory in registers, which hold {} bytes of it",
                    16 * MOST_ROWS
                );
                return Err(Error::new(
                    func[slot].loc,
                    format!("{message}; with this, the kernel has {end}"),
                ));
            }
            self.define(slot, &[(start as u32).into()]);
        }
        let dwords = end.div_ceil(4);
        let width = dwords.div_ceil(USUAL_ROWS).next_power_of_two().min(4);
        self.frame = Frame { rows: dwords.div_ceil(width) as u8, width: width as u8 };
        Ok(())
    }

    /// The dword that holds `address`, shifted so that the address is its lowest byte.
    pub(super) fn read_frame(&self, address: Address) -> Src {
        let (dword, shift) = self.dword_and_shift(address);
        let cells =
            self.cells(dword).map(|(is_selected, gpr, index)| (is_selected, self.read_cell(gpr, index)));
        let word = cells.reduce(|(_, earlier), (is_selected, word)| {
            (is_selected, self.b.select(is_selected, word, earlier))
        });
        self.b.lshr(word.map_or(Src::ZERO, |(_, word)| word), shift)
    }

    /// Writes the lowest bytes of `value`, which stay within one dword.
    pub(super) fn write_frame(&self, address: Address, bytes: u32, value: Src) {
        let b = &self.b;
        let (dword, shift) = self.dword_and_shift(address);
        let mask = b.shl(low_bits(8 * bytes), shift);
        let value = b.shl(value, shift);
        for (is_selected, gpr, index) in self.cells(dword) {
            let mask = b.and(mask, is_selected);
            let is_whole = mask == u32::MAX.into();
            let word = if is_whole {
                value
            } else {
                b.ternary(AluOp::BfiInt, mask, value, self.read_cell(gpr, index))
            };
            b.push(Inst {
                effect: Effect::Writes(Memory::Frame),
                ..b.inst(Op::WriteFrame(gpr), &[word, index])
            });
        }
    }

    fn read_cell(&self, gpr: Gpr, index: Src) -> Src {
        let read = self.b.inst(Op::ReadFrame(gpr), &[Src::ZERO, index]);
        self.b.define(Inst { effect: Effect::Reads(Memory::Frame), ..read }, KnownBits::ANY)
    }

    /// Each register that may hold this dword of the frame: whether it does, its name, and the value for AR.
    /// There is none for a place that is known to be outside.
    fn cells(&self, dword: Src) -> impl Iterator<Item = (Src, Gpr, Src)> {
        let b = &self.b;
        let Frame { rows, width } = self.frame;
        // A constant goes into the register's number, so that neighbouring accesses share AR.
        let in_reach = |bits: &u32| bits / u32::from(width) < rows.into();
        let (variable, constant) = match (dword.bits(), b.definition(dword)) {
            (Some(bits), _) => (Src::ZERO, bits),
            (_, Some((AluOp::AddInt, [variable, more, _]))) => {
                let more = more.bits().filter(|more| {
                    in_reach(more) && (width == 1 || b.bits(variable).ones.is_multiple_of(u32::from(width)))
                });
                more.map_or((dword, 0), |more| (variable, more))
            }
            _ => (dword, 0),
        };
        let last = u32::from(width) - 1;
        let log2 = width.ilog2();
        let column = b.add(b.and(variable, last), constant & last);
        let index = b.ashr(variable, log2);
        let row = Some(constant).filter(in_reach).map(|constant| Frame::START + (constant >> log2) as u8);
        let columns = Frame::CHANNELS.into_iter().zip(0..=last);
        columns.filter_map(move |(channel, number)| {
            let is_selected = b.equal(column, number);
            let gpr = Gpr { index: row?, channel, relative: index != Src::ZERO };
            (is_selected != Src::ZERO).then_some((is_selected, gpr, index))
        })
    }
}
