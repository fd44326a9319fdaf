//! Hazards of three steps: the vector ALU reads an SGPR, something rewrites it, and a later read gets the old
//! value. gfx11 has this for lane masks in wave64, and gfx12 for every SGPR.

use wavelift_isa::{Format, Hazards, Reg, Target, Unit};

use super::hazard;
use super::usage::{Dependency, Usage};
use crate::amdgcn::Stop;

/// A bit for each scalar register.
type Scalars = u128;

const VCC: Scalars = 3 << Reg::VCC_LO.index;
/// The SGPRs and VCC. EXEC, M0 and the trap registers are exempt.
const AFFECTED: Scalars = (1 << (Reg::VCC_HI.index + 1)) - 1;
const EVEN: Scalars = Scalars::MAX / 3;

pub struct ScalarReuse {
    target: Target,
    masks_only: bool,
    /// The registers of which the vector ALU may hold a copy.
    cached: Scalars,
    /// Those of them that each ALU has rewritten since the last wait.
    by_salu: Scalars,
    by_valu: Scalars,
    /// For each register, the address of the instruction that rewrote it.
    writers: Box<[u64; 128]>,
}

impl ScalarReuse {
    pub fn new(target: Target) -> Option<Self> {
        target.suffers(Hazards::MASK_WRITE | Hazards::SGPR_READ).then(|| Self {
            target,
            masks_only: target.suffers(Hazards::MASK_WRITE),
            cached: 0,
            by_salu: 0,
            by_valu: 0,
            writers: Box::new([0; 128]),
        })
    }

    pub fn observe(&mut self, usage: &Usage) -> Result<(), Stop> {
        self.settle(usage);
        if !usage.is_valu() && !usage.is_salu() {
            return Ok(());
        }
        let reads = usage.read_set.scalars() & AFFECTED;
        self.check(reads, usage)?;
        if usage.is_salu() && !self.masks_only {
            // The scalar ALU's own interlock waits for the vector ALU's writes.
            self.by_valu &=
                if reads & VCC != 0 { !VCC } else { !0 } & if reads & !VCC != 0 { VCC } else { !0 };
        }
        if usage.is_valu() && !self.masks_only {
            let pairs = (reads | reads >> 1) & EVEN;
            self.cached |= pairs | pairs << 1;
        } else if usage.is_valu() && (usage.read_set.scalars() != 0 || usage.has_literal) {
            // Any other scalar operand pushes the mask out.
            self.cached = usage.masks.scalars() & AFFECTED | self.cached & reads;
        }
        let rewritten = usage.write_set.scalars() & self.cached;
        *if usage.is_valu() { &mut self.by_valu } else { &mut self.by_salu } |= rewritten;
        for index in usage
            .writes
            .iter()
            .flat_map(|reg| reg.slots())
            .filter(|&slot| slot < 128 && rewritten >> slot & 1 == 1)
        {
            self.writers[index] = usage.address;
        }
        Ok(())
    }

    fn settle(&mut self, usage: &Usage) {
        let flushes = !self.masks_only && (usage.unit == Unit::Smem || usage.has_format(Format::Buffer));
        if flushes || usage.drains(Dependency::SaSdst) {
            self.by_salu = 0;
        }
        if flushes || usage.drains(Dependency::VaSdst) {
            self.by_valu &= VCC;
        }
        if flushes || usage.drains(Dependency::VaVcc) {
            self.by_valu &= !VCC;
        }
    }

    fn check(&self, reads: Scalars, usage: &Usage) -> Result<(), Stop> {
        let by_valu = if usage.is_valu() { self.by_valu & reads } else { 0 };
        let (stale, field) = match self.by_salu & reads {
            0 if by_valu == 0 => return Ok(()),
            0 if by_valu & VCC != 0 => (by_valu & VCC, "va_vcc"),
            0 => (by_valu, "va_sdst"),
            by_salu => (by_salu, "sa_sdst"),
        };
        let index = stale.trailing_zeros() as u16;
        let (name, wait) =
            if self.masks_only { ("mask-write", "s_waitcnt_depctr") } else { ("sgpr-read", "s_wait_alu") };
        let reg = Reg::sgpr(index).display(self.target);
        let message = format!("{reg} may be stale: the vector ALU read it, and then it was rewritten");
        let cure = format!("put `{wait} depctr_{field}(0)` after the write");
        Err(Stop::after(self.writers[usize::from(index)], hazard(name, message, cure)))
    }
}
