//! A static verifier of R600 code: the rules that hold or fail whatever the data. It runs before the kernel
//! does, and the executor relies on it.
//!
//! | Module | Checks |
//! |---|---|
//! | `bundle` | the slots and destinations of one bundle |
//! | `ports` | that a bundle's sources can all be read |
//! | `clause` | what one bundle leaves for the next |
//! | `control` | the nesting of pushes, loops and jumps |
//!
//! Fetches and stores to global memory, which R600 calls RAT instructions, are checked here.

mod bundle;
mod clause;
mod control;
mod ports;

use wavelift_isa::r600::{Cf, Chip, Fetch, Kernel, Rat, Resources, abi, limits};

use super::Strictness;
use super::report::{Place, violation};
use crate::{Fault, Rule};

type Outcome = Result<(), Fault>;

/// What a kernel is checked against.
#[derive(Clone, Copy)]
pub struct Rules {
    pub chip: &'static Chip,
    pub strictness: Strictness,
    pub resources: Resources,
}

impl Rules {
    /// Finds the first rule that `kernel` breaks.
    pub fn check(self, kernel: &Kernel) -> Result<(), (Place, Fault)> {
        for (cf, inst) in kernel.code.iter().enumerate() {
            let within = |(item, fault)| (Place::within(cf, item), fault);
            match inst {
                Cf::Alu(clause) => self.alu_clause(clause).map_err(within)?,
                Cf::Fetch(fetches) => {
                    for (item, fetch) in fetches.iter().enumerate() {
                        self.fetch(fetch, &fetches[..item]).map_err(|fault| within((item, fault)))?;
                    }
                }
                Cf::Rat(rat) => self.rat(rat).map_err(|fault| (Place::of(cf), fault))?,
                Cf::Flow { .. } | Cf::End => {}
            }
        }
        self.control_flow(&kernel.code).map_err(|(cf, fault)| (Place::of(cf), fault))
    }

    /// How many GPRs a wave has.
    pub fn gprs(self) -> u8 {
        match self.strictness {
            Strictness::Lenient => limits::GPRS,
            _ => self.resources.gprs.min(limits::GPRS),
        }
    }

    /// Checks that a wave has the GPR of this number.
    pub fn register(self, index: i64) -> Outcome {
        let count = self.gprs();
        if (0..count.into()).contains(&index) {
            return Ok(());
        }
        let cure = format!("count every GPR in the config section, arrays included, up to {}", limits::GPRS);
        let message = format!("R{index} is used, but the kernel has {count} GPRs");
        Err(Fault::new(Rule::RegisterCount, message).with_cure(cure))
    }

    /// Checks the address of an access of `size` bytes. Nothing needs more than a dword's alignment.
    pub fn aligned(self, address: u64, size: usize) -> Outcome {
        let align = size.min(4);
        if address.is_multiple_of(align as u64) || self.strictness == Strictness::Lenient {
            return Ok(());
        }
        let message = format!("a {size}-byte access at {address:#x} is not aligned to {align}");
        Err(Fault::new(Rule::Misaligned, message).with_cure("access it in smaller parts"))
    }

    fn fetch(self, fetch: &Fetch, earlier: &[Fetch]) -> Outcome {
        self.register(fetch.address.into())?;
        self.register(fetch.dst.into())?;
        if !matches!(fetch.buffer, abi::GLOBAL_BUFFER | abi::TEXT_BUFFER | abi::PARAMETER_BUFFER) {
            let message = format!("the runtime binds nothing to fetch buffer {}", fetch.buffer);
            return Err(Fault::new(Rule::OutOfBounds, message));
        }
        let channel = fetch.address_channel;
        if earlier.iter().any(|other| other.dst == fetch.address && other.selects[channel as usize].is_some())
        {
            return violation(
                "fetch-dependence",
                format!("the address R{}.{channel} is loaded earlier in the same clause", fetch.address),
                "start a new clause here: the fetches of one clause are all in flight together",
            );
        }
        Ok(())
    }

    fn rat(self, rat: &Rat) -> Outcome {
        self.register(rat.index.into())?;
        self.register(rat.data.into())?;
        let chip = self.chip.name;
        let store = self.chip.dword_store;
        if rat.op.is_store() && rat.op != store {
            return violation(
                "store-form",
                format!("{chip} has no such store"),
                format!("use {}", store.mnemonic()),
            );
        }
        let is_narrow_store = rat.op.is_store() && matches!(rat.mask, 0b1 | 0b11);
        if rat.mask != 0b1111 && !is_narrow_store {
            let message = format!("this operation cannot have the channel mask {:#x}", rat.mask);
            return violation(
                "store-form",
                message,
                "store x, xy or xyzw, and give any other operation all four",
            );
        }
        Ok(())
    }
}
