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
    queue_ptr: Option<Val>,
    dispatch_id: Option<Val>,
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
        if self.func.attributes.is_subroutine {
            self.receive_arguments();
        } else {
            params.sort_unstable();
            self.receive_inputs(&params);
            let preloaded = self.receive_preloaded(&params);
            self.load_params(&params[preloaded..]);
        }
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
            queue_ptr: self.uses_intrinsic(QueuePtr),
            dispatch_id: self.uses_intrinsic(DispatchId),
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
        self.interface.inputs.preloaded_words = self.words_to_preload(params);
        if uses_hidden {
            self.launch.hidden_offset = self.list_hidden_arguments();
        }
        let registers = self.interface.inputs.registers(self.target);
        self.launch.kernarg_ptr = registers.kernarg_ptr.map(|reg| self.input(Bank::Scalar, reg));
        self.launch.dispatch_ptr = registers.dispatch_ptr.map(|reg| self.input(Bank::Scalar, reg));
        self.launch.queue_ptr = registers.queue_ptr.map(|reg| self.input(Bank::Scalar, reg));
        self.launch.dispatch_id = registers.dispatch_id.map(|reg| self.input(Bank::Scalar, reg));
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

    /// The words of the argument segment that hold the leading `inreg` parameters among `params`, as far as they fit.
    fn words_to_preload(&self, params: &[Value]) -> u32 {
        if !self.target.supports(Features::KERNARG_PRELOAD) {
            return 0;
        }
        let room = Inputs::USER_SGPRS - u32::from(self.interface.inputs.registers(self.target).user_sgprs);
        let wanted = self.func.params.iter().take_while(|param| param.preload).count();
        let indices =
            params.iter().map(|&param| self.func[param].imm as usize).filter(|&index| index < wanted);
        let ends = indices.map(|index| &self.interface.arguments[index]).map(|it| (it.offset + it.size) / 4);
        ends.take_while(|&end| end <= room).last().unwrap_or(0)
    }

    /// Names the registers of the first of `params`, which are preloaded, and says how many those are.
    fn receive_preloaded(&mut self, params: &[Value]) -> usize {
        let Some(preloaded) = self.interface.inputs.registers(self.target).preloaded else { return 0 };
        for (count, &param) in params.iter().enumerate() {
            let argument = &self.interface.arguments[self.func[param].imm as usize];
            if argument.offset + argument.size > 4 * u32::from(preloaded.count) {
                return count;
            }
            let sgprs = Reg::sgprs(preloaded.index + argument.offset as u16 / 4, argument.size as u8 / 4);
            self.vals[param] = self.input(Bank::Scalar, sgprs);
        }
        params.len()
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
            (QueuePtr, ..) => self.launch.queue_ptr,
            (DispatchId, ..) => self.launch.dispatch_id,
            // Bits 29:25 of a register that the hardware fills beside the workgroup's ids.
            (WaveId, ..) if self.target.supports(Features::WORKGROUP_IDS_IN_TTMPS) => {
                let word = self.copy(Bank::Scalar, Word::Fixed(Reg::ttmp(8)));
                Some(self.extract_bits(word, 25, 5, Extension::Zero).into())
            }
            (KernargPtr, ..) => self.launch.kernarg_ptr,
            (ImplicitArgPtr, ..) => {
                Some(self.displaced(self.launch.kernarg_ptr?, self.launch.hidden_offset.into()))
            }
            _ => None,
        }
    }
}
