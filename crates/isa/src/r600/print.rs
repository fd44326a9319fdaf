//! Prints R600 kernels as a listing. Control-flow instructions are numbered, and so are the bundles and fetches of each
//! clause.

use std::fmt::{self, Display, Formatter};

use super::{
    Alu, AluOp, Cf, Channel, Chip, Fetch, FlowOp, Gpr, Inline, Kernel, Predicate, Rat, Slot, Source,
    TRANS_CYCLES, VECTOR_CYCLES, Value, bundles, limits, slots,
};

impl Display for Channel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(["x", "y", "z", "w"][*self as usize])
    }
}

impl Display for Slot {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Slot::Vector(channel) => channel.fmt(f),
            Slot::Trans => f.write_str("t"),
        }
    }
}

impl Display for Gpr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Gpr { index, channel, relative } = self;
        if *relative { write!(f, "R[{index}+AR].{channel}") } else { write!(f, "R{index}.{channel}") }
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Value::Gpr(gpr) => gpr.fmt(f),
            Value::Kcache { window, index, channel } => write!(f, "KC{window}[{index}].{channel}"),
            Value::Inline(Inline::One) => f.write_str("1.0"),
            Value::Inline(Inline::Half) => f.write_str("0.5"),
            Value::Inline(integer) => write!(f, "{}", integer.bits() as i32),
            Value::Literal(bits) => write!(f, "{bits:#x}"),
            Value::Address { variable, offset } => write!(f, "data{variable}{offset:+}"),
            Value::Pv(channel) => write!(f, "PV.{channel}"),
            Value::Ps => f.write_str("PS"),
            Value::Pop => f.write_str("QUEUE"),
        }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let sign = if self.neg { "-" } else { "" };
        let bar = if self.abs { "|" } else { "" };
        write!(f, "{sign}{bar}{}{bar}", self.value)
    }
}

impl Alu {
    /// The instruction after the name of `slot`. A result that is not written to a register goes to `_`.
    pub fn display(&self, slot: Slot) -> impl Display {
        fmt::from_fn(move |f| {
            let mut operands: Vec<String> = self.reads().iter().map(Source::to_string).collect();
            match self.written() {
                Some(gpr) => operands.insert(0, gpr.to_string()),
                None if self.op == AluOp::MovaInt => operands.insert(0, "AR".into()),
                None if self.op.has_result() => operands.insert(0, "_".into()),
                None => {}
            }
            let text = format!("{slot}: {:<16} {}", self.op.info().mnemonic, operands.join(", "));
            f.write_str(text.trim_end())?;
            let notes = [
                (self.clamp, "clamp"),
                (self.update_exec, "update_exec"),
                (self.update_predicate, "update_pred"),
                (self.predicate == Predicate::IfTrue, "if_true"),
                (self.predicate == Predicate::IfFalse, "if_false"),
            ];
            for (applies, note) in notes {
                if applies {
                    write!(f, "  {note}")?;
                }
            }
            if self.lds_offset != 0 {
                write!(f, "  offset:{}", self.lds_offset)?;
            }
            let rows = if slot == Slot::Trans { &TRANS_CYCLES[..] } else { &VECTOR_CYCLES };
            match rows.get(usize::from(self.swizzle)) {
                _ if self.swizzle == 0 => Ok(()),
                Some([first, second, third]) => write!(f, "  cycles:{first}{second}{third}"),
                None => write!(f, "  swizzle:{}", self.swizzle),
            }
        })
    }
}

/// The channels of the destination are shown with the element that each gets, or `_` if it is kept.
impl Display for Fetch {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{:<19} R{}.", self.format.mnemonic(), self.dst)?;
        for select in self.selects {
            match select {
                Some(element) => element.fmt(f)?,
                None => f.write_str("_")?,
            }
        }
        let buffer = ["buffer0", "global", "text", "parameters"].get(usize::from(self.buffer));
        let buffer = buffer.map_or_else(|| format!("buffer{}", self.buffer), |&name| name.into());
        write!(f, ", {buffer}[R{}.{}", self.address, self.address_channel)?;
        if self.offset == 0 { f.write_str("]") } else { write!(f, " + {}]", self.offset) }
    }
}

impl Display for Rat {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "RAT_{} global[4 * R{}.x], R{}.", self.op.mnemonic(), self.index, self.data)?;
        for channel in Channel::ALL {
            if self.mask >> channel as u8 & 1 != 0 {
                channel.fmt(f)?;
            }
        }
        if self.acknowledged {
            f.write_str("  ack")?;
        }
        if self.ends {
            f.write_str("  end")?;
        }
        Ok(())
    }
}

/// The instruction alone, without its clause.
impl Display for Cf {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Cf::Alu(clause) => {
                f.write_str(clause.stack.mnemonic())?;
                for (window, lock) in clause.locks.iter().enumerate() {
                    let Some(lock) = lock else { continue };
                    let first = u32::from(lock.line) * limits::KCACHE_LINE;
                    let end = first + u32::from(lock.lines) * limits::KCACHE_LINE;
                    write!(f, "  KC{window}=bank{}[{first}..{end}]", lock.bank)?;
                }
                Ok(())
            }
            Cf::Fetch(_) => f.write_str("FETCH"),
            Cf::Rat(rat) => rat.fmt(f),
            Cf::Flow { op, target, pops } => {
                f.write_str(op.mnemonic())?;
                if !matches!(op, FlowOp::Nop | FlowOp::WaitAck) {
                    write!(f, " @{target}")?;
                }
                if *pops == 0 { Ok(()) } else { write!(f, "  pop:{pops}") }
            }
            Cf::End => f.write_str("END"),
        }
    }
}

impl Kernel {
    /// The kernel's name, resources and code, with each clause under the instruction that runs it.
    pub fn listing(&self, chip: &Chip) -> impl Display {
        fmt::from_fn(move |f| {
            let gprs = self.resources.gprs;
            let stack = self.resources.stack_entries;
            let lds = 4 * u64::from(self.resources.lds_dwords);
            writeln!(f, "{}:", self.name.escape_debug())?;
            writeln!(f, "  ; GPRs: {gprs}, stack entries: {stack}, bytes of LDS: {lds}")?;
            for (at, inst) in self.code.iter().enumerate() {
                writeln!(f, "{at:>4}  {inst}")?;
                match inst {
                    Cf::Alu(clause) => list_bundles(at, &clause.insts, chip, f)?,
                    Cf::Fetch(fetches) => {
                        for (n, fetch) in fetches.iter().enumerate() {
                            writeln!(f, "        {:<8}{fetch}", format!("{at}.{n}"))?;
                        }
                    }
                    _ => {}
                }
            }
            Ok(())
        })
    }
}

fn list_bundles(at: usize, insts: &[Alu], chip: &Chip, f: &mut Formatter) -> fmt::Result {
    for (n, bundle) in bundles(insts).enumerate() {
        let mut label = format!("{at}.{n}");
        for (inst, slot) in bundle.iter().zip(slots(bundle, chip)) {
            writeln!(f, "        {:<8}{}", std::mem::take(&mut label), inst.display(slot))?;
        }
    }
    Ok(())
}
