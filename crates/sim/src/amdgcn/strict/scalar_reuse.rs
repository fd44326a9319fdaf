//! Checks the hazards of three steps: the vector ALU reads an SGPR, something rewrites it, and a later read
//! gets the old value.
//!
//! gfx11 has this for lane masks in wave64, which LLVM calls the *VALU mask write hazard*. gfx12 has it for
//! every SGPR, the *VALU read SGPR hazard*.

use wavelift_isa::{Format, Hazards, Opcode, Reg, Target, Unit};

use super::hazard;
use super::usage::{Dependency, Usage};
use crate::amdgcn::WaveFault;
use crate::amdgcn::object::descriptor::Descriptor;

/// A bit for each scalar register.
type Scalars = u128;

const VCC: Scalars = 3 << Reg::VCC_LO.index;
/// The SGPRs and VCC. EXEC, M0 and the trap registers are exempt.
const AFFECTED: Scalars = (1 << (Reg::VCC_HI.index + 1)) - 1;
/// The SGPRs and the trap registers.
const INTERLOCKED: Scalars = ((1 << Reg::M0.index) - 1) & !VCC;
/// The registers with even numbers.
const EVEN: Scalars = Scalars::MAX / 3;

pub struct ScalarReuse {
    target: Target,
    /// Whether only lane masks are at risk, as on gfx11.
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
        if !target.suffers(Hazards::MASK_WRITE | Hazards::SGPR_READ) {
            return None;
        }
        Some(Self {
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

    pub fn observe(&mut self, usage: &Usage) -> Result<(), WaveFault> {
        self.retire_writes(usage);
        if !usage.is_valu() && !usage.is_salu() {
            // What a load writes is waited for anyway.
            if self.masks_only {
                self.cached &= !usage.write_set.scalars();
            }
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
            // A return address is exempt. LLVM's pass, the source of this rule, lets every callee read it at once.
            if usage.is(&[Opcode::SSwappcB64]) { 0 } else { written & self.cached }
        };
        if rewritten & VCC != 0 && !self.masks_only {
            // Only the latest write of VCC counts.
            self.by_salu &= !VCC;
            self.by_valu &= !VCC;
        }
        if usage.is_valu() {
            self.by_valu |= rewritten;
        } else {
            self.by_salu |= rewritten;
        }
        for slot in usage.writes.iter().flat_map(|reg| reg.slots()) {
            if slot < self.writers.len() && rewritten >> slot & 1 == 1 {
                self.writers[slot] = usage.address;
            }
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

    /// On gfx12, the vector ALU keeps a copy of both registers of each pair that it reads from.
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

    /// Forgets the writes that `usage` waits for.
    fn retire_writes(&mut self, usage: &Usage) {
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

    fn check(&self, reads: Scalars, usage: &Usage) -> Result<(), WaveFault> {
        let by_valu = if usage.is_valu() { self.by_valu & reads } else { 0 };
        let (stale, field) = match self.by_salu & reads {
            0 if by_valu == 0 => return Ok(()),
            0 if by_valu & VCC != 0 => (by_valu & VCC, "va_vcc"),
            0 => (by_valu, "va_sdst"),
            by_salu => (by_salu, "sa_sdst"),
        };
        let index = stale.trailing_zeros() as u16;
        let (name, wait) = if !self.masks_only {
            ("sgpr-read", "s_wait_alu")
        } else if self.rewritten_again >> index & 1 == 1 {
            ("mask-rewrite", "s_waitcnt_depctr")
        } else {
            ("mask-write", "s_waitcnt_depctr")
        };
        let reg = Reg::sgpr(index).display(self.target);
        let message = format!("{reg} may be stale: the vector ALU read it, and then it was rewritten");
        let cure = format!("put `{wait} depctr_{field}(0)` after the write");
        Err(WaveFault::after(self.writers[usize::from(index)], hazard(name, message, cure)))
    }
}
