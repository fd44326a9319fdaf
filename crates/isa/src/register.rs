//! The hardware's registers. A [`Reg`] is one of them or a tuple of consecutive ones.

use std::ops::Range;

/// A register file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum File {
    /// SGPRs, and above them the special registers that [`Reg`] has constants for.
    Scalar,
    /// VGPRs.
    Vector,
    /// AGPRs.
    Accumulator,
}

/// One register, or several consecutive ones. The numbers are the same on every generation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg {
    /// The file that holds them.
    pub file: File,
    /// The number of the first, below 256.
    pub index: u16,
    /// How many 32-bit registers.
    pub count: u8,
}

impl Reg {
    /// The number of [slots](Self::slots) in all files together.
    pub const SLOTS: usize = 3 * 256;

    /// The wave's scratch base, on gfx9.
    pub const FLAT_SCRATCH: Reg = Reg::sgprs(102, 2);
    /// The lanes to replay after a page fault, on gfx9.
    pub const XNACK_MASK: Reg = Reg::sgprs(104, 2);
    /// The trap handler's registers.
    pub const TTMPS: Reg = Reg::sgprs(108, 16);
    /// The low half of VCC. [`Target::vcc`](crate::Target::vcc) gives the lane mask.
    pub const VCC_LO: Reg = Reg::sgpr(106);
    /// The high half of VCC.
    pub const VCC_HI: Reg = Reg::sgpr(107);
    /// M0.
    pub const M0: Reg = Reg::sgpr(124);
    /// From gfx10 on: reads as zero and drops what is written, at any width.
    pub const NULL: Reg = Reg::sgpr(125);
    /// The low half of EXEC. [`Target::exec`](crate::Target::exec) gives the lane mask.
    pub const EXEC_LO: Reg = Reg::sgpr(126);
    /// The high half of EXEC.
    pub const EXEC_HI: Reg = Reg::sgpr(127);
    /// The flat address at which LDS appears. Like `NULL`, it is one register at any width.
    pub const SHARED_BASE: Reg = Reg::sgpr(235);
    /// The last flat address of LDS.
    pub const SHARED_LIMIT: Reg = Reg::sgpr(236);
    /// The flat address at which scratch appears.
    pub const PRIVATE_BASE: Reg = Reg::sgpr(237);
    /// The last flat address of scratch.
    pub const PRIVATE_LIMIT: Reg = Reg::sgpr(238);
    /// The scalar condition code.
    pub const SCC: Reg = Reg::sgpr(253);

    /// `count` registers of `file`, from `index` on.
    #[inline]
    pub const fn new(file: File, index: u16, count: u8) -> Reg {
        Reg { file, index, count }
    }

    /// One SGPR.
    #[inline]
    pub const fn sgpr(index: u16) -> Reg {
        Reg::sgprs(index, 1)
    }

    /// Consecutive SGPRs.
    #[inline]
    pub const fn sgprs(index: u16, count: u8) -> Reg {
        Reg::new(File::Scalar, index, count)
    }

    /// One VGPR.
    #[inline]
    pub const fn vgpr(index: u16) -> Reg {
        Reg::vgprs(index, 1)
    }

    /// Consecutive VGPRs.
    #[inline]
    pub const fn vgprs(index: u16, count: u8) -> Reg {
        Reg::new(File::Vector, index, count)
    }

    /// Consecutive AGPRs.
    #[inline]
    pub const fn agprs(index: u16, count: u8) -> Reg {
        Reg::new(File::Accumulator, index, count)
    }

    /// One of the trap handler's sixteen registers.
    pub const fn ttmp(number: u16) -> Reg {
        Reg::sgpr(Reg::TTMPS.index + number)
    }

    /// One register out of these.
    #[inline]
    pub const fn word(self, word: u8) -> Reg {
        Reg::new(self.file, self.index + word as u16, 1)
    }

    /// One more than the number of the last register.
    #[inline]
    pub const fn end(self) -> u16 {
        self.index + self.count as u16
    }

    /// Where these registers lie in an array that has an element for every register of every file.
    #[inline]
    pub const fn slots(self) -> Range<usize> {
        let first = self.file as usize * 256 + self.index as usize;
        first..first + self.count as usize
    }

    /// Visits the [slots](Self::slots). Nearly always there is just one, and testing for that is cheaper than a loop.
    #[inline(always)]
    pub fn for_each_slot(self, mut visit: impl FnMut(usize)) {
        if self.count == 1 {
            visit(self.slots().start);
        } else {
            for slot in self.slots() {
                visit(slot);
            }
        }
    }

    /// Whether the two have a register in common.
    #[inline]
    pub fn overlaps(self, other: Reg) -> bool {
        self.file == other.file && self.index < other.end() && other.index < self.end()
    }

    /// Whether this is `NULL` or an aperture: one register, whatever the width of the operand.
    #[inline]
    pub fn has_any_width(self) -> bool {
        self.file == File::Scalar && (self.index == Reg::NULL.index || self.index > Reg::EXEC_HI.index)
    }
}
