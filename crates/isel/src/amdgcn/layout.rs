//! Memory layout: gives offsets to a kernel's arguments, its LDS variables and its stack slots, and lists the
//! module's variables.

use std::cmp::Reverse;

use wavelift_ir::{AddrSpace, Error, Function, Global, GlobalId, Module, Op, Param, Value};
use wavelift_mir::program::{Argument, ArgumentKind, Data, Interface, Pointer, PointerSpace, Variable};
use wavelift_mir::{Bank, Convention, Word};
use wavelift_opt::kernarg_layout;

use super::Selector;
use super::value::Val;

/// Far more than any runtime passes, and well within the reach of a scalar load.
const MAX_KERNARG_BYTES: u64 = 1 << 18;
const MAX_WORKGROUP_SIZE: u32 = 1024;

/// What the kernel's signature and attributes say about its launch.
pub(super) fn interface(module: &Module, kernel: &Function) -> Result<Interface, Error> {
    let attributes = &kernel.attributes;
    let places = if attributes.is_subroutine { Vec::new() } else { kernarg_layout(module, kernel) };
    let bytes = places.last().map_or(0, |last| last.offset.saturating_add(last.size));
    if bytes > MAX_KERNARG_BYTES {
        return Err(Error::new(
            kernel.loc,
            format!("the arguments take {bytes} bytes, and the limit is {MAX_KERNARG_BYTES}"),
        ));
    }
    if !(1..=MAX_WORKGROUP_SIZE).contains(&attributes.workgroup_limit()) {
        return Err(Error::new(
            kernel.loc,
            format!("a workgroup must have 1 to {MAX_WORKGROUP_SIZE} work-items"),
        ));
    }
    let arguments = kernel.params.iter().zip(&places).map(|(param, place)| Argument {
        name: param.name.clone(),
        offset: place.offset as u32,
        size: place.size as u32,
        kind: argument_kind(param),
    });
    Ok(Interface {
        name: kernel.name.clone(),
        subroutine: attributes.is_subroutine.then_some(attributes.subroutine_number),
        arguments: arguments.collect(),
        kernarg_bytes: bytes as u32,
        kernarg_align: places.iter().map(|place| place.align.min(MAX_KERNARG_BYTES) as u32).fold(4, u32::max),
        max_workgroup_size: attributes.workgroup_limit(),
        waves_per_simd: attributes.waves_per_simd,
        required_workgroup_size: attributes.required_workgroup,
        flush_f32_denormals: attributes.flush_f32,
        flush_f16_f64_denormals: attributes.flush_f16_f64,
        ieee_mode_off: attributes.ieee_mode_off,
        dx10_clamp_off: attributes.dx10_clamp_off,
        whole_workgroups: attributes.whole_workgroups,
        ..Interface::default()
    })
}

fn argument_kind(param: &Param) -> ArgumentKind {
    if param.pointee.is_some() || param.ty.is_vector() {
        return ArgumentKind::Value;
    }
    match param.ty.space() {
        Some(AddrSpace::GENERIC) => ArgumentKind::Buffer(PointerSpace::Generic),
        Some(AddrSpace::GLOBAL) => ArgumentKind::Buffer(PointerSpace::Global),
        Some(AddrSpace::CONSTANT) => ArgumentKind::Buffer(PointerSpace::Constant),
        Some(AddrSpace::LOCAL) => ArgumentKind::DynamicLds { align: param.align.min(1 << 16) as u32 },
        _ => ArgumentKind::Value,
    }
}

fn is_variable(global: &Global) -> bool {
    global.defined && global.space.pointer_bits() == 64
}

/// Fills in [`Module::variable_indices`], which selection and [`data`] need.
pub fn number_variables(module: &mut Module) {
    let variables = module.globals.iter().filter(|(_, global)| is_variable(global));
    module.variable_indices = variables.zip(0..).map(|((id, _), index)| (id, Some(index))).collect();
}

fn not_a_variable(global: &Global) -> Error {
    let fault = if global.defined { "is not in device memory" } else { "is declared but not defined" };
    Error::new(global.loc, format!("`@{}` {fault}, so its address cannot be used here", global.name))
}

/// What the module's code object holds beside its kernels.
pub fn data(module: &Module) -> Result<Data, Error> {
    Ok(Data { variables: variables(module)?, printf_formats: module.printf_formats.clone() })
}

fn variables(module: &Module) -> Result<Vec<Variable>, Error> {
    let convert = |global: &Global| {
        let pointers = global.relocations.iter().map(|relocation| {
            let index = module.variable_indices[relocation.target];
            let variable = index.ok_or_else(|| not_a_variable(&module.globals[relocation.target]))?;
            Ok(Pointer { at: relocation.offset, variable, offset: relocation.addend })
        });
        Ok(Variable {
            name: global.name.clone(),
            exported: global.exported,
            aliases: global.aliases.clone(),
            writable: !global.constant,
            align: global.align.min(1 << 31) as u32,
            size: global.size,
            bytes: global.data.clone().unwrap_or_default(),
            pointers: pointers.collect::<Result<_, Error>>()?,
        })
    };
    module.globals.values().filter(|global| is_variable(global)).map(convert).collect()
}

impl Selector<'_> {
    /// Gives an address to each global that the kernel uses.
    pub(super) fn place_globals(&mut self) -> Result<(), Error> {
        let func = self.func;
        let module = self.module;
        let global_of = |value: Value| &module.globals[GlobalId::from_u32(func[value].imm)];
        let used = self.uses.leaves.iter().copied().filter(|&value| func[value].op == Op::GlobalAddr);
        let (mut in_lds, others): (Vec<_>, Vec<_>) =
            used.partition(|&value| global_of(value).space == AddrSpace::LOCAL);

        // The best aligned come first, which needs the least padding. The launch sizes what comes last.
        in_lds.sort_by_key(|&value| {
            (global_of(value).is_dynamic_lds(), Reverse(global_of(value).align), func[value].imm)
        });
        let room = u64::from(self.target.lds_bytes);
        let mut end = u64::from(func.attributes.reserved_lds);
        if end > room {
            let message = format!("the kernel needs {end} bytes of LDS, and {} has {room}", self.target.name);
            return Err(Error::new(func.loc, message));
        }
        for value in in_lds {
            let global = global_of(value);
            if global.data.is_some() || !global.defined && global.size > 0 {
                return Err(Error::new(
                    global.loc,
                    format!("`@{}` is in LDS, so it must be defined as `undef`", global.name),
                ));
            }
            let start = end.next_multiple_of(global.align);
            end = start.saturating_add(global.size);
            if end > room {
                let name = self.target.name;
                let excess = end - room;
                return Err(Error::new(
                    global.loc,
                    format!(
                        "with `@{}` the kernel needs {excess} bytes more LDS than the {room} of {name}",
                        global.name
                    ),
                ));
            }
            self.vals[value] = (start as u32).into();
        }
        self.interface.lds_bytes = end as u32;

        for value in others {
            let index = module.variable_indices[GlobalId::from_u32(func[value].imm)];
            let index = index.ok_or_else(|| not_a_variable(global_of(value)))?;
            let address = self.fresh(Bank::Scalar, 2);
            let inst = self.code.create(wavelift_mir::Op::VariableAddress(index), &[&address], &[], self.loc);
            self.insts.push(inst);
            self.vals[value] = address;
        }
        Ok(())
    }

    pub(super) fn stack_slot(&mut self, slot: Value, size: Value) -> Val {
        let align = self.func[slot].access().align();
        // Where a subroutine's frame starts is known only at run time, so a greater alignment needs room to round up.
        let known_align =
            if self.linkage.is_some() { align.min(Convention::STACK_ALIGN.into()) } else { align };
        let start = u64::from(self.code.frame.bytes).next_multiple_of(known_align);
        let end = start + (align - known_align) + u64::from(self.immediate(size));
        let room = self.target.max_scratch_bytes();
        match u32::try_from(end.next_multiple_of(4)) {
            Ok(end) if end <= room => self.code.frame.bytes = end,
            _ => {
                self.refuse(format!("a stack of {end} bytes, where the limit is {room},"));
                return 0.into();
            }
        }
        let address = self.in_frame(Word::Const(start as u32));
        if align > known_align { self.aligned_up(address, align as u32).into() } else { address.into() }
    }
}
