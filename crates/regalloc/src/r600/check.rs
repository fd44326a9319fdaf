//! Checks an allocation without the allocator's spans: it follows which value sits in each GPR.

use wavelift_ir::{Block, Error, Loc};
use wavelift_isa::r600::{Channel, limits};
use wavelift_mir::VReg;
use wavelift_mir::r600::{self, Frame, Function, Inst, Op};

/// Refuses a function in which a register may be read before it is written. If it `is_allocated`, also one in
/// which a value is overwritten while it is needed, or the data of an access is not in one GPR.
pub fn check(func: &Function, is_allocated: bool) -> Result<(), Error> {
    let liveness = r600::liveness(func);
    if let Some(reg) =
        liveness.live_in(Block::ENTRY).iter().find(|&reg| func.regs[reg].gpr.is_none_or(|it| it > 1))
    {
        return Err(Error::new(func.loc, format!("{reg} may be read before it is written")));
    }
    for block in func.laid_out().filter(|_| is_allocated) {
        let mut file = File { func, contents: [[None; 4]; limits::GPRS as usize] };
        liveness.live_in(block).iter().chain(func.destination).for_each(|reg| file.write(reg));
        for bundle in func.blocks[block].bundles() {
            for inst in bundle {
                check_tuple(func, inst)?;
                let mut reads = Vec::new();
                inst.for_each_use(|reg| reads.push(reg));
                reads.into_iter().try_for_each(|reg| file.read(reg, inst.loc))?;
            }
            bundle.iter().for_each(|inst| inst.for_each_def(|reg| file.write(reg)));
        }
        let destination = func.destination.filter(|&reg| func.regs[reg].gpr.is_some());
        liveness.live_out(block).iter().chain(destination).try_for_each(|reg| file.read(reg, func.loc))?;
    }
    Ok(())
}

struct File<'a> {
    func: &'a Function,
    contents: [[Option<VReg>; 4]; limits::GPRS as usize],
}

impl File<'_> {
    /// Where `reg` lies, unless that is nowhere or in the frame.
    fn place(&mut self, reg: VReg) -> Option<&mut Option<VReg>> {
        let home = self.func.regs[reg];
        let Frame { rows, width } = self.func.frame;
        let (gpr, channel) = home.gpr.zip(home.channel)?;
        let in_frame = (Frame::START..Frame::START + rows).contains(&gpr)
            && Frame::CHANNELS[..width.into()].contains(&channel);
        self.contents.get_mut(usize::from(gpr)).filter(|_| !in_frame).map(|row| &mut row[channel as usize])
    }

    fn write(&mut self, reg: VReg) {
        self.place(reg).into_iter().for_each(|content| *content = Some(reg));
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
    let homes =
        || inst.tuple.iter().zip(Channel::ALL).filter_map(|(reg, at)| Some((func.regs[reg.expand()?], at)));
    let is_together = homes().all(|(home, _)| homes().all(|(other, _)| other.gpr == home.gpr));
    let index = inst.srcs[0].reg().and_then(|reg| func.regs[reg].channel);
    let is_in_order = !matches!(inst.op, Op::Rat { .. })
        || index == Some(Channel::X) && homes().all(|(home, at)| home.channel == Some(at));
    match is_together && is_in_order {
        true => Ok(()),
        false => {
            Err(Error::new(inst.loc, "the operands of this access are not where the hardware needs them"))
        }
    }
}
