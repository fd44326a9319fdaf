//! R600's allocation checker. It follows which value sits in each GPR, and does not use the allocator's live ranges.

use wavelift_ir::{Block, Error, Loc};
use wavelift_isa::r600::{Channel, limits};
use wavelift_mir::VReg;
use wavelift_mir::r600::{self, Frame, Function, Inst, Op};

/// Refuses a function in which a register may be read before it is written.
pub fn check_definitions(func: &Function) -> Result<(), Error> {
    let is_input = |reg: VReg| func.regs[reg].gpr.is_some_and(|gpr| gpr < Frame::START);
    match r600::liveness(func).live_in(Block::ENTRY).iter().find(|&reg| !is_input(reg)) {
        Some(reg) => Err(Error::new(func.loc, format!("{reg} may be read before it is written"))),
        None => Ok(()),
    }
}

/// Refuses an allocated function in which a value is overwritten while it is needed, or the data of an access is
/// not in one GPR.
pub fn check_allocation(func: &Function) -> Result<(), Error> {
    let liveness = r600::liveness(func);
    for block in func.laid_out() {
        let mut file = File { func, contents: [[None; 4]; limits::GPRS as usize] };
        for reg in liveness.live_in(block).iter().chain(func.destination) {
            file.write(reg);
        }
        for bundle in func.blocks[block].bundles() {
            file.run(bundle)?;
        }
        let destination = func.destination.filter(|&reg| func.regs[reg].gpr.is_some());
        for reg in liveness.live_out(block).iter().chain(destination) {
            file.read(reg, func.loc)?;
        }
    }
    Ok(())
}

struct File<'a> {
    func: &'a Function,
    contents: [[Option<VReg>; 4]; limits::GPRS as usize],
}

impl File<'_> {
    /// A bundle reads all its sources before it writes any result.
    fn run(&mut self, bundle: &[Inst]) -> Result<(), Error> {
        for inst in bundle {
            check_tuple(self.func, inst)?;
            let mut reads = Vec::new();
            inst.for_each_use(|reg| reads.push(reg));
            for reg in reads {
                self.read(reg, inst.loc)?;
            }
        }
        for inst in bundle {
            inst.for_each_def(|reg| self.write(reg));
        }
        Ok(())
    }
    /// Where `reg` lies, unless that is nowhere or in the frame.
    fn place(&mut self, reg: VReg) -> Option<&mut Option<VReg>> {
        let location = self.func.regs[reg];
        let Frame { rows, width } = self.func.frame;
        let (gpr, channel) = location.gpr.zip(location.channel)?;
        let in_frame = (Frame::START..Frame::START + rows).contains(&gpr)
            && Frame::CHANNELS[..width.into()].contains(&channel);
        if in_frame {
            return None;
        }
        Some(&mut self.contents.get_mut(usize::from(gpr))?[channel as usize])
    }

    fn write(&mut self, reg: VReg) {
        if let Some(content) = self.place(reg) {
            *content = Some(reg);
        }
    }

    fn read(&mut self, reg: VReg, loc: Loc) -> Result<(), Error> {
        match self.place(reg).and_then(|content| *content) {
            Some(content) if content == reg => Ok(()),
            Some(other) => Err(Error::new(loc, format!("{reg} is needed, but its register holds {other}"))),
            None => Err(Error::new(loc, format!("{reg} is needed, but is in no register"))),
        }
    }
}

fn check_tuple(func: &Function, inst: &Inst) -> Result<(), Error> {
    let locations =
        || inst.tuple.iter().zip(Channel::ALL).filter_map(|(reg, at)| Some((func.regs[reg.expand()?], at)));
    let is_together =
        locations().all(|(location, _)| locations().all(|(other, _)| other.gpr == location.gpr));
    let index = inst.srcs[0].reg().and_then(|reg| func.regs[reg].channel);
    let is_in_order = !matches!(inst.op, Op::Rat { .. })
        || index == Some(Channel::X) && locations().all(|(location, at)| location.channel == Some(at));
    if is_together && is_in_order {
        Ok(())
    } else {
        Err(Error::new(inst.loc, "the operands of this access are not where the hardware needs them"))
    }
}
