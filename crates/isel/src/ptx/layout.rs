//! Declares what a kernel names in memory: its parameters, its stack slots and the module's variables.

use cranelift_entity::EntityRef;
use wavelift_ir::{AddrSpace, Error, GlobalId, Op, Type, Value};
use wavelift_isa::ptx::{LARGE_PARAM_BYTES, LOCAL_BYTES, PARAM_BYTES, STATIC_SHARED_BYTES, Version};
use wavelift_mir::ptx::{Class, Extent, Operand, Param, Symbol};
use wavelift_opt::kernarg_layout;

use super::{Selector, Val, class_of};

/// No parameter can be aligned to more than this.
const MAX_ALIGN: u64 = 128;

impl Selector<'_> {
    /// Gives a [`Val`] to everything that is used before it is met.
    pub(super) fn start(&mut self) -> Result<(), Error> {
        self.declare_params()?;
        self.name_phis();
        for value in std::mem::take(&mut self.uses.leaves) {
            let inst = &self.func[value];
            let class = class_of(self.ty(value));
            self.vals[value.index()] = match inst.op {
                Op::Intrinsic(_) => continue,
                Op::Param => self.load_param(Symbol::Param(inst.imm), inst.ty),
                Op::GlobalAddr => {
                    let id = GlobalId::from_u32(inst.imm);
                    self.note_global(id, self.escapes.includes(value))?;
                    self.address_of(Symbol::Global(id), class).into()
                }
                _ => Val::Bits(self.func.as_const(value).unwrap_or(0) as u64),
            };
        }
        Ok(())
    }

    pub(super) fn address_of(&mut self, symbol: Symbol, class: Class) -> Operand {
        self.emit(
            class,
            &[if class == Class::B64 { "mov.u64" } else { "mov.u32" }],
            &[Operand::Symbol(symbol)],
        )
    }

    fn declare_params(&mut self) -> Result<(), Error> {
        if self.func.attributes.is_subroutine {
            let declare = |param: &wavelift_ir::Param| Param::Bytes(Extent::of_passed(param.ty));
            self.kernel.params = self.func.params.iter().map(declare).collect();
            self.kernel.result =
                (self.func.result != Type::VOID).then(|| Extent::of_passed(self.func.result));
            return Ok(());
        }
        let places = kernarg_layout(self.module, self.func);
        let bytes = places.last().map_or(0, |last| last.offset.saturating_add(last.size));
        if bytes > LARGE_PARAM_BYTES {
            let message = format!("the arguments take {bytes} bytes, and the limit is {LARGE_PARAM_BYTES}");
            return Err(Error::new(self.func.loc, message));
        }
        if places.iter().any(|place| place.size == 0) {
            return Err(Error::new(self.func.loc, "PTX cannot declare a parameter of 0 bytes"));
        }
        if bytes > PARAM_BYTES {
            self.require(Version::LARGE_PARAMS);
        }
        let declare = |(param, place): (&wavelift_ir::Param, wavelift_opt::Kernarg)| match param.ty.space() {
            Some(space) if param.pointee.is_none() && !param.ty.is_vector() && place.size == 8 => {
                Param::Pointer(space, param.align.min(MAX_ALIGN))
            }
            _ => Param::Bytes(Extent { size: place.size, align: place.align.min(MAX_ALIGN) }),
        };
        self.kernel.params = self.func.params.iter().zip(places).map(declare).collect();
        Ok(())
    }

    fn note_global(&mut self, id: GlobalId, escapes: bool) -> Result<(), Error> {
        let global = &self.module.globals[id];
        self.kernel.globals.push((id, escapes));
        if global.space != AddrSpace::LOCAL || global.size == 0 {
            return Ok(());
        }
        self.kernel.shared_bytes = self.kernel.shared_bytes.next_multiple_of(global.align) + global.size;
        if self.kernel.shared_bytes <= STATIC_SHARED_BYTES {
            return Ok(());
        }
        let name = &global.name;
        let excess = self.kernel.shared_bytes - STATIC_SHARED_BYTES;
        let message = format!(
            "with `@{name}` the kernel's variables need {excess} bytes more shared memory than the \
             {STATIC_SHARED_BYTES} that they may have; only the launch can add more"
        );
        Err(Error::new(global.loc, message))
    }

    pub(super) fn stack_slot(&mut self, slot: Value) -> Result<Val, Error> {
        let inst = &self.func[slot];
        let symbol = Symbol::Slot(self.kernel.slots.len() as u32);
        let size = self.func.as_const(self.func.arg(slot, 0)).unwrap_or(0) as u64;
        self.kernel.slots.push(Extent { size: size.max(1), align: inst.access().align() });
        self.kernel.stack_bytes = self.kernel.stack_bytes.next_multiple_of(inst.access().align()) + size;
        let bytes = self.kernel.stack_bytes;
        if bytes > LOCAL_BYTES {
            let message = format!("the stack takes {bytes} bytes, and the limit is {LOCAL_BYTES}");
            return Err(Error::new(inst.loc, message));
        }
        Ok(self.address_of(symbol, Class::B32).into())
    }
}
