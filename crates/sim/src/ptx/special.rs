//! PTX's special registers, such as `%tid.x`.

use wavelift_isa::ptx::WARP_SIZE;

use super::machine::Machine;

/// How a special register follows from the launch and from a thread's position in its workgroup.
pub(super) type Special = fn(&Machine, u32) -> u64;

fn lane(thread: u32) -> u32 {
    thread % WARP_SIZE
}

/// The lanes up to a thread's own, which is included.
fn lanes_through(thread: u32) -> u32 {
    u32::MAX >> (WARP_SIZE - 1 - lane(thread))
}

/// The lanes from a thread's own on.
fn lanes_from(thread: u32) -> u32 {
    u32::MAX << lane(thread)
}

pub(super) fn named(name: &str) -> Option<Special> {
    Some(match name {
        "%tid.x" => |machine, thread| machine.workgroup.item_id(thread)[0].into(),
        "%tid.y" => |machine, thread| machine.workgroup.item_id(thread)[1].into(),
        "%tid.z" => |machine, thread| machine.workgroup.item_id(thread)[2].into(),
        "%ntid.x" => |machine, _| machine.workgroup.size[0].into(),
        "%ntid.y" => |machine, _| machine.workgroup.size[1].into(),
        "%ntid.z" => |machine, _| machine.workgroup.size[2].into(),
        "%ctaid.x" => |machine, _| machine.workgroup.id[0].into(),
        "%ctaid.y" => |machine, _| machine.workgroup.id[1].into(),
        "%ctaid.z" => |machine, _| machine.workgroup.id[2].into(),
        "%nctaid.x" => |machine, _| machine.workgroup_count[0].into(),
        "%nctaid.y" => |machine, _| machine.workgroup_count[1].into(),
        "%nctaid.z" => |machine, _| machine.workgroup_count[2].into(),
        "%dynamic_smem_size" => |machine, _| machine.dynamic_shared_size.into(),
        "%total_smem_size" => |machine, _| machine.shared.bytes().len() as u64,

        "WARP_SZ" => |_, _| WARP_SIZE.into(),
        "%laneid" => |_, thread| lane(thread).into(),
        "%lanemask_eq" => |_, thread| 1 << lane(thread),
        "%lanemask_lt" => |_, thread| (!lanes_from(thread)).into(),
        "%lanemask_le" => |_, thread| lanes_through(thread).into(),
        "%lanemask_gt" => |_, thread| (!lanes_through(thread)).into(),
        "%lanemask_ge" => |_, thread| lanes_from(thread).into(),

        // There is one multiprocessor, which holds one workgroup of one launch.
        "%smid" | "%gridid" => |_, _| 0,
        "%nsmid" => |_, _| 1,
        "%warpid" => |_, thread| (thread / WARP_SIZE).into(),
        "%nwarpid" => |machine, _| machine.workgroup.items().div_ceil(WARP_SIZE).into(),

        // Each instruction of any thread takes one cycle, which is one nanosecond.
        "%clock" | "%clock64" | "%globaltimer" | "%globaltimer_lo" => |machine, _| machine.steps,
        "%clock_hi" | "%globaltimer_hi" => |machine, _| machine.steps >> 32,
        _ => return None,
    })
}
