//! Hazards of three steps: the vector ALU reads an SGPR, something rewrites it, and a later read gets the old
//! value. gfx11 has this for lane masks in wave64, and gfx12 for every SGPR.

use wavelift_isa::{Format, Hazards, Reg, Target, Unit};

use super::hazard;
use super::usage::{Dependency, Usage};
use crate::amdgcn::Stop;
use crate::amdgcn::object::descriptor::Descriptor;

/// A bit for each scalar register.
type Scalars = u128;

const VCC: Scalars = 3 << Reg::VCC_LO.index;
/// The SGPRs and VCC. EXEC, M0 and the trap registers are exempt.
const AFFECTED: Scalars = (1 << (Reg::VCC_HI.index + 1)) - 1;
/// The SGPRs and the trap registers.
const INTERLOCKED: Scalars = ((1 << Reg::M0.index) - 1) & !VCC;
const EVEN: Scalars = Scalars::MAX / 3;

pub struct ScalarReuse {
    target: Target,
    masks_only: bool,
    /// The registers of which the vector ALU may hold a copy.
    cached: Scalars,
    /// Those of them that each ALU has rewritten since the last wait.
    by_salu: Scalars,
    by_valu: Scalars,
    /// The mask of the last vector instruction to read an SGPR, if every write of that is at risk.
    latest_mask: Option<Scalars>,
    /// The registers whose latest write was at risk for that reason alone.
    rewritten_again: Scalars,
    /// For each register, the address of the instruction that rewrote it.
    writers: Box<[u64; 128]>,
}

impl ScalarReuse {
    pub fn new(descriptor: &Descriptor) -> Option<Self> {
        let target = descriptor.target;
        target.suffers(Hazards::MASK_WRITE | Hazards::SGPR_READ).then(|| Self {
            target,
            masks_only: target.suffers(Hazards::MASK_WRITE),
            cached: 0,
            by_salu: 0,
            by_valu: 0,
            latest_mask: descriptor.checks(Hazards::MASK_REWRITE).then_some(0),
            rewritten_again: 0,
            writers: Box::new([0; 128]),
        })
    }

    pub fn observe(&mut self, usage: &Usage) -> Result<(), Stop> {
        self.settle(usage);
        if !usage.is_valu() && !usage.is_salu() {
            // What a load writes is waited for anyway.
            self.cached &= if self.masks_only { !usage.write_set.scalars() } else { !0 };
            return Ok(());
        }
        let reads = usage.read_set.scalars() & AFFECTED;
        self.check(reads, usage)?;
        let written = usage.write_set.scalars();
        let rewritten = if self.masks_only {
            // The first write after a mask is read takes the place of the copy.
            let rewritten = written & self.cached;
            self.cached = self.cached & !written | usage.masks.scalars() & AFFECTED;
            let again = self.follow_latest_mask(usage) & written & !rewritten;
            self.rewritten_again = self.rewritten_again & !rewritten | again;
            rewritten | again
        } else {
            self.follow_reads(usage);
            written & self.cached
        };
        if rewritten & VCC != 0 && !self.masks_only {
            // Only the latest write of VCC counts.
            (self.by_salu, self.by_valu) = (self.by_salu & !VCC, self.by_valu & !VCC);
        }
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

    /// The mask that stays at risk across `usage`.
    fn follow_latest_mask(&mut self, usage: &Usage) -> Scalars {
        let Some(mask) = &mut self.latest_mask else { return 0 };
        if usage.is_valu() && usage.read_set.scalars() & AFFECTED != 0 {
            *mask = usage.masks.scalars() & AFFECTED;
            return 0;
        }
        *mask
    }

    fn follow_reads(&mut self, usage: &Usage) {
        let reads = usage.read_set.scalars();
        if usage.is_valu() {
            let pairs = (reads | reads >> 1) & EVEN & AFFECTED;
            self.cached |= pairs | pairs << 1;
            return;
        }
        // The scalar ALU's own interlock waits for the vector ALU's writes.
        if reads & VCC != 0 {
            self.by_valu &= !VCC;
        }
        if reads & INTERLOCKED != 0 {
            self.by_valu &= VCC;
        }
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
        let (name, wait) = match self.masks_only {
            true if self.rewritten_again >> index & 1 == 1 => ("mask-rewrite", "s_waitcnt_depctr"),
            true => ("mask-write", "s_waitcnt_depctr"),
            false => ("sgpr-read", "s_wait_alu"),
        };
        let reg = Reg::sgpr(index).display(self.target);
        let message = format!("{reg} may be stale: the vector ALU read it, and then it was rewritten");
        let cure = format!("put `{wait} depctr_{field}(0)` after the write");
        Err(Stop::after(self.writers[usize::from(index)], hazard(name, message, cure)))
    }
}
