//! Runs R600's accesses to LDS. They are ALU instructions, whose results go on a queue for a later bundle to
//! read. The lanes access memory one after another, from the lowest up.

use wavelift_isa::r600::{Alu, AluOp};

use super::{Executor, load, store};
use crate::Fault;
use crate::mask::lanes_of;
use crate::r600::semantics::{Semantics, semantics};
use crate::r600::wave::Row;
use crate::unwritten::{Bits, evaluate};

impl Executor<'_, '_> {
    /// Returns what goes on the queue, if anything does.
    pub(super) fn lds(&mut self, inst: &Alu, sources: &[Row; 3], lanes: u64) -> Result<Row, Fault> {
        let semantics = semantics(inst.op);
        let mut result = Row::UNWRITTEN;
        for lane in lanes_of(lanes) {
            let inputs = sources.each_ref().map(|row| row.get(lane));
            result.set(lane, self.lds_in_lane(inst, semantics, inputs).map_err(|fault| fault.in_lane(lane))?);
        }
        Ok(result)
    }

    fn lds_in_lane(&mut self, inst: &Alu, semantics: Semantics, inputs: [Bits; 3]) -> Result<Bits, Fault> {
        let [address, first, second] = inputs;
        let lds = &mut self.memory.lds;
        let address = address.require("an LDS address")?;
        let size = match semantics {
            Semantics::Load { bytes, .. } | Semantics::Store(bytes) => bytes,
            _ => 4,
        };
        self.rules.aligned(address, size)?;
        match semantics {
            Semantics::Load { bytes, signed } => {
                let loaded = load(lds, address, bytes)?;
                let unused = 64 - 8 * bytes;
                let extend = |bits: u64| ((bits << unused) as i64 >> unused) as u64;
                Ok(if signed { loaded.map(extend) } else { loaded })
            }
            Semantics::Store(bytes) => {
                store(lds, address, bytes, first)?;
                if inst.op == AluOp::LdsWriteRel {
                    store(lds, address + 4 * u64::from(inst.lds_offset), bytes, second)?;
                }
                Ok(Bits::default())
            }
            Semantics::Update(atomic) => {
                let old = load(lds, address, 4)?;
                // Here the expected value comes before the new one.
                let compares = matches!(inst.op, AluOp::LdsCmpStore | AluOp::LdsCmpXchgRet);
                let inputs = if compares { [old, second, first] } else { [old, first, second] };
                let [new] = evaluate(inputs, |inputs| [atomic.apply(inputs)]);
                store(lds, address, 4, new)?;
                Ok(old)
            }
            Semantics::Value(_) | Semantics::Test(..) | Semantics::Nothing => {
                unreachable!("no LDS operation means this")
            }
        }
    }
}
