//! Finds which hidden arguments a function may read, as LLVM's `AMDGPUAttributor` does.
//!
//! Selection finds this more exactly for a kernel's own code, but cannot see into a subroutine. The answer is a mask
//! with a bit for each eight bytes of the block of hidden arguments.

use wavelift_ir::{Contents, Function, Intrinsic, Op, Value};

use crate::rewrite::instructions;

const BYTES_A_BIT: i64 = 8;
const ANY: u32 = u32::MAX;

/// The mask for the instructions of `func` itself.
pub fn reads(func: &Function) -> u32 {
    if !func.may_contain(Contents::HIDDEN_ARGUMENTS) {
        return 0;
    }
    let mut mask = 0;
    for value in instructions(func) {
        for &arg in func.args(value) {
            let Some(offsets) = offsets(func, arg) else { continue };
            match func[value].op {
                Op::Load => mask |= covering(offsets, func[value].ty.bytes()),
                // Its own uses are looked at.
                Op::PtrAdd if self::offsets(func, value).is_some() => {}
                _ => return ANY,
            }
        }
    }
    mask
}

/// The two offsets in the block that `pointer` may have, if it is the block's address or one known step from that.
fn offsets(func: &Function, pointer: Value) -> Option<[i64; 2]> {
    let is_block = |value: Value| func[value].op == Op::Intrinsic(Intrinsic::ImplicitArgPtr);
    match (func[pointer].op, func.args(pointer)) {
        _ if is_block(pointer) => Some([0; 2]),
        // The device libraries choose an offset by the version of the code object.
        (Op::PtrAdd, &[base, step]) if is_block(base) => match (func[step].op, func.args(step)) {
            (Op::Select, &[_, first, second]) => Some([func.as_signed(first)?, func.as_signed(second)?]),
            _ => Some([func.as_signed(step)?; 2]),
        },
        _ => None,
    }
}

/// The mask for a load of `bytes` from either offset. An aggregate has no size here, and may cover anything.
fn covering(offsets: [i64; 2], bytes: u32) -> u32 {
    if bytes == 0 {
        return ANY;
    }
    let is_covered = |&bit: &u32| {
        let start = i64::from(bit) * BYTES_A_BIT;
        offsets.iter().any(|&offset| offset < start + BYTES_A_BIT && start - i64::from(bytes) < offset)
    };
    (0..u32::BITS).filter(is_covered).map(|bit| 1 << bit).sum()
}
