//! The kernel calling convention: what the hardware leaves in registers, and the loads of the arguments.
//!
//! LLVM's counterpart is `SITargetLowering::LowerFormalArguments`.

use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{Error, Op, Value};
use wavelift_isa::{Features, Reg};
use wavelift_mir::program::{Inputs, Note, WorkgroupId};
use wavelift_mir::{Bank, Word};

use super::Selector;
use super::memory::scalar_load;
use super::value::Val;
use crate::Extension;

const WORK_ITEM_IDS: [Intrinsic; 3] = [WorkItemIdX, WorkItemIdY, WorkItemIdZ];
const WORKGROUP_IDS: [Intrinsic; 3] = [WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ];

/// The registers that the kernel starts with.
#[derive(Default)]
pub struct LaunchValues {
    pub kernarg_ptr: Option<Val>,
    /// Where the hidden arguments start in the argument segment.
    pub hidden_offset: u32,
    dispatch_ptr: Option<Val>,
    work_item_ids: [Option<Val>; 3],
    workgroup_ids: [Option<Val>; 3],
}

impl Selector<'_> {
    /// Gives a `Val` to everything that stands in no block.
    pub(super) fn start(&mut self) -> Result<(), Error> {
        let mut params = Vec::new();
        for index in 0..self.uses.leaves.len() {
            let value = self.uses.leaves[index];
            let op = self.func[value].op;
            let ty = self.func[value].ty;
            let bits = self.func.as_const(value).unwrap_or(0) as u64;
            match op {
                Op::Const | Op::Undef if ty == wavelift_ir::Type::I1 => {
                    self.vals[value] = if bits == 0 { self.no_lanes() } else { self.all_lanes() }
                }
                Op::Const | Op::Undef => {
                    self.vals[value] = Val::constant(bits, self.words_in(ty).clamp(1, 2))
                }
                Op::Param => params.push(value),
                _ => {}
            }
        }
        self.receive_inputs(&params);
        params.sort_unstable();
        self.load_params(&params);
        self.place_globals()
    }

    fn uses_intrinsic(&self, intrinsic: Intrinsic) -> bool {
        self.uses.leaves.iter().any(|&value| self.func[value].op == Op::Intrinsic(intrinsic))
    }

    /// Asks for the registers that the kernel needs, which reads these of its `params`, and names them.
    fn receive_inputs(&mut self, params: &[Value]) {
        let uses_hidden = self.uses_intrinsic(ImplicitArgPtr);
        self.interface.inputs = Inputs {
            dispatch_ptr: self.uses_intrinsic(DispatchPtr),
            kernarg_ptr: !params.is_empty() || uses_hidden || self.uses_intrinsic(KernargPtr),
            // Whether anything spills is known only later, and asking costs no instruction.
            scratch_setup: true,
            workgroup_ids: WORKGROUP_IDS.map(|id| self.uses_intrinsic(id)),
            last_work_item_dimension: WORK_ITEM_IDS
                .iter()
                .rposition(|&id| self.uses_intrinsic(id))
                .unwrap_or(0) as u8,
            ..Inputs::default()
        };
        if uses_hidden {
            self.launch.hidden_offset = self.list_hidden_arguments();
        }
        let registers = self.interface.inputs.registers(self.target);
        self.launch.kernarg_ptr = registers.kernarg_ptr.map(|reg| self.input(Bank::Scalar, reg));
        self.launch.dispatch_ptr = registers.dispatch_ptr.map(|reg| self.input(Bank::Scalar, reg));
        self.launch.workgroup_ids = registers.workgroup_ids.map(|id| id.map(|id| self.workgroup_id(id)));

        let is_packed =
            self.target.supports(Features::PACKED_WORK_ITEM_IDS) && registers.work_item_ids[1].is_some();
        let packed = if is_packed { Some(self.input(Bank::Vector, Reg::vgpr(0)).low()) } else { None };
        for (axis, reg) in registers.work_item_ids.into_iter().enumerate() {
            self.launch.work_item_ids[axis] = reg.map(|reg| match packed {
                Some(packed) => self.extract_bits(packed, 10 * axis as u32, 10, Extension::Zero).into(),
                None => self.input(Bank::Vector, reg),
            });
        }
    }

    fn workgroup_id(&mut self, id: WorkgroupId) -> Val {
        let (WorkgroupId::Whole(reg) | WorkgroupId::Low(reg) | WorkgroupId::High(reg)) = id;
        if u32::from(reg.index) < self.target.sgprs {
            return self.input(Bank::Scalar, reg);
        }
        let whole = self.copy(Bank::Scalar, Word::Fixed(reg));
        match id {
            WorkgroupId::Whole(_) => whole,
            WorkgroupId::Low(_) => self.extract_bits(whole, 0, 16, Extension::Zero),
            WorkgroupId::High(_) => self.int32(Op::LShr, whole, Word::Const(16)),
        }
        .into()
    }

    /// Loads the parameters that are used, neighbours together.
    fn load_params(&mut self, params: &[Value]) {
        let mut words = Vec::new();
        for &param in params {
            let val = self.fresh(Bank::Scalar, self.words_in(self.func[param].ty));
            let offset = self.interface.arguments[self.func[param].imm as usize].offset;
            words.extend((offset..).step_by(4).zip(val.iter().copied()));
            self.vals[param] = val;
        }
        let segment = self.launch.kernarg_ptr.unwrap_or(Val::NONE);
        for mut run in words.chunk_by(|first, second| first.0 + 4 == second.0) {
            while let Some(&(offset, _)) = run.first() {
                // A pointer must not straddle two loads, nor land in an odd register.
                let (opcode, count) = scalar_load(if offset % 8 == 0 { run.len() } else { 1 });
                let tuple: Vec<_> = run[..count].iter().map(|&(_, word)| word).collect();
                let load = self.emit(opcode, &[&tuple], &[&segment]);
                load.mods.offset = offset as i32;
                load.note = Note::Invariant;
                run = &run[count..];
            }
        }
    }

    /// The value of an intrinsic that describes the launch.
    pub(super) fn launch_value(&mut self, intrinsic: Intrinsic) -> Option<Val> {
        let axis_in = |ids: [Intrinsic; 3]| ids.iter().position(|&id| id == intrinsic);
        match (intrinsic, axis_in(WORK_ITEM_IDS), axis_in(WORKGROUP_IDS)) {
            (_, Some(axis), _) => self.launch.work_item_ids[axis],
            (_, _, Some(axis)) => self.launch.workgroup_ids[axis],
            (DispatchPtr, ..) => self.launch.dispatch_ptr,
            (KernargPtr, ..) => self.launch.kernarg_ptr,
            (ImplicitArgPtr, ..) => {
                Some(self.displaced(self.launch.kernarg_ptr?, self.launch.hidden_offset.into()))
            }
            _ => None,
        }
    }
}
