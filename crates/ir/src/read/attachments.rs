//! The metadata behind an instruction.
//!
//! LLVM lets any pass drop an instruction's metadata, so none of it can change what a program means. It only
//! promises, allows or advises. The kinds that help this compiler become flags, and the rest are skipped.

use super::Reader;
use super::cursor::Parsed;
use crate::{AddrSpace, Flags, Promises, Type, spelling};

/// What an instruction's metadata comes to.
#[derive(Clone, Copy, Default)]
pub(super) struct Attachments {
    pub flags: Flags,
    pub promises: Promises,
}

impl Reader<'_> {
    /// Reads `, !kind !node` for as long as that comes next.
    pub(super) fn attachments(&mut self) -> Parsed<Attachments> {
        let mut attached = Attachments::default();
        while self.text.eat(b',') {
            self.text.expect(b'!')?;
            let kind = self.text.word();
            match (spelling::attachment::parse(kind), spelling::promise::parse(kind)) {
                (Some(Flags::LOOSE_ULP), _) => {
                    attached.flags.set(Flags::LOOSE_ULP, self.allowed_ulps()? >= 2.5)
                }
                (_, Some(Promises::NOT_PRIVATE)) => {
                    attached
                        .promises
                        .set(Promises::NOT_PRIVATE, self.ranges_hold(AddrSpace::PRIVATE.0.into())?);
                }
                (flag, promise) => {
                    attached.flags |= flag.unwrap_or_default();
                    attached.promises |= promise.unwrap_or_default();
                    self.text.skip_metadata()?;
                }
            }
        }
        Ok(attached)
    }

    /// The node of `!fpmath`.
    fn allowed_ulps(&mut self) -> Parsed<f32> {
        let mut ulps = 0.0;
        self.metadata_members(|this| {
            this.text.expect_word("float")?;
            ulps = f32::from_bits(this.text.float(Type::F32)? as u32);
            Ok(())
        })?;
        Ok(ulps)
    }

    /// Whether the node that comes next, a list of half-open ranges that may wrap, holds `number`.
    fn ranges_hold(&mut self, number: u32) -> Parsed<bool> {
        let bounds = self.metadata_numbers()?;
        let holds = |&[start, end]: &[u32; 2]| number.wrapping_sub(start) < end.wrapping_sub(start);
        Ok(bounds.as_chunks().0.iter().any(holds))
    }

    /// The node that comes next, which lists integers. Each is cut to 32 bits.
    pub(super) fn metadata_numbers(&mut self) -> Parsed<Vec<u32>> {
        let mut numbers = Vec::new();
        self.metadata_members(|this| {
            this.ty()?;
            numbers.push(this.text.integer()? as u32);
            Ok(())
        })?;
        Ok(numbers)
    }
}
