//! Inline assembly. The interpreter knows no machine, so it runs only the kind without instructions, which programs
//! use to stop the optimiser. Each output of that is the input tied to it, or else undefined.

use wavelift_ir::{AsmRole, Module, Value};

use super::cell::Cell;
use super::frame::Frame;
use crate::mask::lanes_of;
use crate::{Fault, Rule};

/// Pushes the result of `value` for each active lane.
pub(super) fn execute(
    module: &Module,
    frame: &Frame,
    value: Value,
    results: &mut Vec<Cell>,
) -> Result<(), Fault> {
    let func = frame.layout.func;
    let asm = &module.assembly[func[value].imm as usize];
    if !asm.is_empty() {
        let fault = Fault::new(Rule::UnknownInstruction, "inline assembly cannot be interpreted");
        return Err(fault.with_cure("compile the kernel, and run the result"));
    }
    let is_packed = func[value].ty != asm.result;
    for lane in lanes_of(frame.active) {
        for (index, output) in asm.outputs().iter().enumerate() {
            let count = if is_packed { output.words() } else { output.ty.lanes() } as usize;
            let tied = asm.inputs().iter().position(|input| input.role == AsmRole::TiedTo(index));
            match tied.map(|input| frame.get(func.arg(value, input), lane)) {
                Some(cells) if cells.len() == count => results.extend_from_slice(cells),
                Some(&[wide]) if count == 2 => {
                    results.extend([wide.truncate(32), wide.map(|bits| bits >> 32)])
                }
                _ => results.extend(std::iter::repeat_n(Cell::UNDEFINED, count)),
            }
        }
    }
    Ok(())
}
