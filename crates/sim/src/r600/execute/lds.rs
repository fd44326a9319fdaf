//! Accesses to LDS. The lanes take their turns from the lowest up.

use wavelift_isa::r600::{Alu, AluOp};

use super::{aligned, load, store};
use crate::Fault;
use crate::memory::Block;
use crate::r600::semantics::Meaning;
use crate::r600::wave::Row;
use crate::unwritten::{Bits, evaluate, lanes_of};

/// Leaves in `result` what goes on the queue, if anything does.
pub fn access(
    lds: &mut Block,
    inst: &Alu,
    meaning: Meaning,
    sources: &[Row; 3],
    lanes: u64,
    result: &mut Row,
) -> Result<(), Fault> {
    *result = Row::UNWRITTEN;
    for lane in lanes_of(lanes) {
        let inputs = sources.each_ref().map(|row| row.get(lane));
        result.set(lane, in_lane(lds, inst, meaning, inputs).map_err(|fault| fault.in_lane(lane))?);
    }
    Ok(())
}

fn in_lane(
    lds: &mut Block,
    inst: &Alu,
    meaning: Meaning,
    [address, first, second]: [Bits; 3],
) -> Result<Bits, Fault> {
    let address = address.require("an LDS address")?;
    match meaning {
        Meaning::Load { bytes, signed } => {
            let (loaded, unused) = (load(lds, aligned(address, bytes)?, bytes)?, 64 - 8 * bytes);
            Ok(if signed { loaded.map(|bits| ((bits << unused) as i64 >> unused) as u64) } else { loaded })
        }
        Meaning::Store(bytes) => {
            store(lds, aligned(address, bytes)?, bytes, first)?;
            if inst.op == AluOp::LdsWriteRel {
                store(lds, address + 4 * u64::from(inst.lds_offset), bytes, second)?;
            }
            Ok(Bits::default())
        }
        Meaning::Update(atomic) => {
            let old = load(lds, aligned(address, 4)?, 4)?;
            // Here the expected value comes before the new one.
            let compares = matches!(inst.op, AluOp::LdsCmpStore | AluOp::LdsCmpXchgRet);
            let inputs = if compares { [old, second, first] } else { [old, first, second] };
            let [new] = evaluate(inputs, |inputs| [atomic.apply(inputs)]);
            store(lds, address, 4, new).map(|()| old)
        }
        Meaning::Value(_) | Meaning::Test(..) | Meaning::Nothing => {
            unreachable!("no LDS operation means this")
        }
    }
}
