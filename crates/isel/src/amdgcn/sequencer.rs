//! Selects the intrinsics that speak to the wave's sequencer: barriers, waits, traps, messages, clocks and the hardware
//! registers.

use wavelift_ir::Intrinsic::{self, *};
use wavelift_ir::{Effect, IntPred, Type, Value};
use wavelift_isa::Opcode::{self, *};
use wavelift_isa::{Counter, Counters, Features, Generation, Inst, Wait};
use wavelift_mir::program::Note;
use wavelift_mir::{Bank, Order, Word};

use super::Selector;
use super::value::Val;

/// The numbers under which the trap handler knows `llvm.trap` and `llvm.debugtrap`.
const TRAP_ABORT: u16 = 2;
const TRAP_DEBUG: u16 = 3;

/// The barrier of the whole workgroup, as a 16-bit field.
const WORKGROUP_BARRIER: u16 = u16::MAX;

/// The message that asks for the time of the steady clock.
const GET_REAL_TIME: u16 = 131;

/// The hardware registers that count cycles. Before gfx12 there is only the first, with 20 bits.
const CYCLES_LOW: u16 = 29;
const CYCLES_HIGH: u16 = 30;

/// The field of `s_getreg` for the low `bits` of a hardware register.
fn low_bits_of(register: u16, bits: u16) -> u16 {
    register | (bits - 1) << 11
}

impl Selector<'_> {
    /// Selects `value`, if it is such an intrinsic and the target has it.
    pub(super) fn sequence(&mut self, value: Value, intrinsic: Intrinsic, args: &[Value]) -> Option<Val> {
        let field = args.first().map_or(0, |&first| self.immediate(first) as u16);
        Some(match intrinsic {
            Barrier | WaveBarrier => self.barrier(intrinsic),
            BarrierSignal | BarrierWait if field != WORKGROUP_BARRIER || self.target.has(SBarrier) => {
                return None;
            }
            BarrierSignal => self.signal_barrier(),
            BarrierWait => self.control(SBarrierWait, WORKGROUP_BARRIER),

            WaitCount if self.target.supports(Features::SPLIT_COUNTERS) => {
                self.wait_for(Counters::all());
                Val::NONE
            }
            WaitCount => self.stated_wait(SWaitcnt, field)?,
            WaitLoads => self.stated_wait(SWaitLoadcnt, field)?,
            WaitStores => self.stated_wait(SWaitStorecnt, field)?,
            WaitLds => self.stated_wait(SWaitDscnt, field)?,
            WaitScalarLoads => self.stated_wait(SWaitKmcnt, field)?,
            AsyncMark => self.note_for_waits(Note::AsyncMark),
            WaitAsyncMark => self.note_for_waits(Note::AwaitMarks(field)),

            Trap => self.control(STrap, TRAP_ABORT),
            DebugTrap => self.control(STrap, TRAP_DEBUG),
            SetPriority => self.set_priority(field),
            SchedBarrier => self.scheduling_barrier(field),
            SchedGroupBarrier => self.scheduling_group(args),
            SetRegister => self.set_register(field, args[1]),
            Query if self.func[value].ty == Type::I32 => self.query(SSendmsgRtnB32, field)?,
            Query => self.query(SSendmsgRtnB64, field)?,
            CycleCounter => self.cycles()?,
            SteadyCounter => {
                self.query(SMemrealtime, 0).or_else(|| self.query(SSendmsgRtnB64, GET_REAL_TIME))?
            }
            _ => return None,
        })
    }

    /// An intrinsic that is the scalar instruction `opcode`.
    pub(super) fn scalar_intrinsic(&mut self, intrinsic: Intrinsic, opcode: Opcode, args: &[Value]) -> Val {
        let (fields, sources) = args.split_at(intrinsic.immediates().count());
        let field = fields.first().map_or(0, |&field| self.immediate(field) as u16);
        let source = sources.first().map_or(Val::NONE, |&source| self.scalar_source(source));
        let result = self.scalar_result(opcode);
        let inst = self.emit(opcode, &[&result], &[&source]);
        inst.mods.imm = field;
        if intrinsic.effect() == Effect::Writes {
            inst.order = Order::Fence;
        }
        result
    }

    /// `value` as a constant or in a scalar register, as the first running lane has it.
    pub(super) fn scalar_source(&mut self, value: Value) -> Val {
        let val = self.val(value);
        if val.as_const().is_some() { val } else { self.in_scalar(val) }
    }

    fn scalar_result(&mut self, opcode: Opcode) -> Val {
        match opcode.info().defs.first() {
            Some(ty) => self.fresh(Bank::Scalar, ty.words(self.target).into()),
            None => Val::NONE,
        }
    }

    /// An instruction of the sequencer that has no source, and that no memory access may cross.
    pub(super) fn control(&mut self, opcode: Opcode, field: u16) -> Val {
        let result = self.scalar_result(opcode);
        let inst = self.emit(opcode, &[&result], &[]);
        inst.mods.imm = field;
        inst.order = Order::Fence;
        result
    }

    /// The same, if the target has it.
    fn query(&mut self, opcode: Opcode, field: u16) -> Option<Val> {
        if self.target.has(opcode) { Some(self.control(opcode, field)) } else { None }
    }

    fn barrier(&mut self, intrinsic: Intrinsic) -> Val {
        let is_one_wave = self.func.attributes.workgroup_limit() <= self.target.wave_size();
        if intrinsic == WaveBarrier || is_one_wave {
            self.wait_for(Counters::empty());
        } else if self.target.has(SBarrier) {
            self.control(SBarrier, 0);
        } else {
            self.signal_barrier();
            self.control(SBarrierWait, WORKGROUP_BARRIER);
        }
        Val::NONE
    }

    fn signal_barrier(&mut self) -> Val {
        let barrier = Word::Const(WORKGROUP_BARRIER as i16 as u32);
        self.emit(SBarrierSignal, &[], &[&[barrier]]).order = Order::Fence;
        Val::NONE
    }

    /// A wait that the program asks for. Its counts are those of its author's instructions, which the optimiser may
    /// have merged or dropped. So each counter that it bounds at all is waited down to zero, and the others not at all.
    fn stated_wait(&mut self, opcode: Opcode, field: u16) -> Option<Val> {
        if !self.target.has(opcode) {
            return None;
        }
        let wait = Wait::of(&Inst::with_imm(opcode, field, self.target), self.target)?;
        let mut kinds = Counters::empty();
        for kind in Counter::ALL {
            let is_bounded = wait.get(self.target.counter(kind)).is_some();
            kinds.set(Counters::from_bits_retain(1 << kind as u16), is_bounded);
        }
        self.wait_for(kinds);
        Some(Val::NONE)
    }

    /// A point that no access crosses, and that tells the wait pass something.
    fn note_for_waits(&mut self, note: Note) -> Val {
        self.wait_for(Counters::empty());
        self.last().note = note;
        Val::NONE
    }

    /// Any instruction may depend on a hardware register, as all of floating point does on MODE. So none crosses a write.
    fn set_register(&mut self, field: u16, value: Value) -> Val {
        let source = self.scalar_source(value);
        let opcode = if source.as_const().is_some() { SSetregImm32B32 } else { SSetregB32 };
        let inst = self.emit(opcode, &[], &[&source]);
        inst.mods.imm = field;
        inst.order = Order::Barrier;
        Val::NONE
    }

    /// `llvm.readcyclecounter`.
    fn cycles(&mut self) -> Option<Val> {
        match self.target.generation() {
            Generation::Gfx9 | Generation::Gfx10 => self.query(SMemtime, 0),
            Generation::Gfx11 => Some(Val::pair(self.control(SGetregB32, low_bits_of(CYCLES_LOW, 20)), 0)),
            Generation::Gfx12 => {
                let [before, low, high] = [CYCLES_HIGH, CYCLES_LOW, CYCLES_HIGH]
                    .map(|register| self.control(SGetregB32, low_bits_of(register, 32)));
                // If the low word has wrapped meanwhile, the moment at which it did so will serve.
                let is_steady = self.compare_integers(IntPred::Eq, before, high);
                let low = self.blend(is_steady, low, 0.into());
                Some(Val::pair(self.in_scalar(low), high))
            }
        }
    }
}
