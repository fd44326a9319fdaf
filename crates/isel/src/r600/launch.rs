//! The kernel calling convention: a kernel's ids, its parameters, and the addresses of its variables.

use std::cmp::Reverse;

use wavelift_ir::{AddrSpace, Error, Function, Global, GlobalId, Intrinsic, Module, Op, Value};
use wavelift_isa::r600::{Channel, FetchFormat, abi};
use wavelift_mir::program::{Pointer, Variable};
use wavelift_mir::r600::{CACHED_PARAMS, Effect, Location, Operand, Src};
use wavelift_opt::kernarg_layout;

use super::Selector;
use super::builder::KnownBits;
use super::fold::low_bits;

/// The size of a constant buffer.
const PARAMETER_BYTES: u64 = 1 << 16;
/// The number of dimensions and the three global offsets.
const IMPLICIT_BYTES: u64 = 16;

/// The offset of each of the kernel's arguments among the parameters, and then that of the implicit ones.
pub(super) fn parameter_offsets(module: &Module, kernel: &Function) -> Result<Vec<u32>, Error> {
    let places = kernarg_layout(module, kernel);
    let bytes = places.last().map_or(0, |last| last.offset.saturating_add(last.size));
    let most = PARAMETER_BYTES - IMPLICIT_BYTES - u64::from(abi::ARGUMENTS);
    if bytes > most {
        return Err(Error::new(
            kernel.loc,
            format!("the arguments take {bytes} bytes, and the limit is {most}"),
        ));
    }
    let offsets = places.iter().map(|place| place.offset).chain([bytes.next_multiple_of(4)]);
    Ok(offsets.map(|offset| abi::ARGUMENTS + offset as u32).collect())
}

/// Whether `global` is data that goes behind the code.
pub(super) fn is_data(global: &Global) -> bool {
    global.defined && global.constant && global.space != AddrSpace::LOCAL
}

/// Fills in [`Module::variable_indices`], which selection and [`variables`] need.
pub fn number_variables(module: &mut Module) {
    let data = module.globals.iter().filter(|(_, global)| is_data(global));
    module.variable_indices = data.zip(0..).map(|((id, _), index)| (id, Some(index))).collect();
}

/// The position of a global among the module's data.
fn data_index(module: &Module, id: GlobalId) -> Result<u16, Error> {
    let index = module.variable_indices[id].and_then(|index| index.try_into().ok());
    index.ok_or_else(|| not_data(&module.globals[id]))
}

fn not_data(global: &Global) -> Error {
    let fault = match global {
        Global { defined: false, .. } => "is declared but not defined",
        Global { constant: false, .. } => "is a variable, and R600 has only constants outside LDS",
        _ => "comes after the 65,536 constants that a module may have",
    };
    Error::new(global.loc, format!("`@{}` {fault}", global.name))
}

/// The module's constant data.
///
/// # Errors
/// If it holds the address of anything else.
pub fn variables(module: &Module) -> Result<Vec<Variable>, Error> {
    let convert = |global: &Global| {
        let pointers = global.relocations.iter().map(|to| {
            let variable = data_index(module, to.target)?;
            Ok(Pointer { at: to.offset, variable: variable.into(), offset: to.addend })
        });
        Ok(Variable {
            name: global.name.clone(),
            exported: false,
            aliases: Vec::new(),
            writable: false,
            align: global.align.min(1 << 31) as u32,
            size: global.size,
            bytes: global.data.clone().unwrap_or_default(),
            pointers: pointers.collect::<Result<_, Error>>()?,
        })
    };
    module.globals.values().filter(|global| is_data(global)).map(convert).collect()
}

impl Selector<'_> {
    /// Gives an address to each of the globals that the kernel uses, and returns the size of its LDS.
    pub(super) fn place_globals(&mut self, mut used: Vec<Value>) -> Result<u32, Error> {
        let func = self.func;
        let module = self.module;
        let id_of = |value: Value| GlobalId::from_u32(func[value].imm);
        // The best aligned come first, which needs the least padding. The launch sizes what comes last.
        used.sort_by_key(|&value| {
            let global = &module.globals[id_of(value)];
            (global.size == 0, Reverse(global.align), id_of(value))
        });
        let mut end = 0u64;
        for value in used {
            let global = &module.globals[id_of(value)];
            let refuse = |fault: &str| Err(Error::new(global.loc, format!("`@{}` {fault}", global.name)));
            let address = if global.space == AddrSpace::LOCAL {
                if global.data.is_some() || !global.defined && global.size > 0 {
                    return refuse("is in LDS, so it must be defined as `undef`");
                }
                let start = end.next_multiple_of(global.align);
                end = start.saturating_add(global.size);
                if end > self.chip.lds_bytes.into() {
                    let room = self.chip.lds_bytes;
                    let name = self.chip.name;
                    let excess = end - u64::from(room);
                    return refuse(&format!(
                        "makes the kernel need {excess} bytes more LDS than the {room} of {name}"
                    ));
                }
                Operand::Const(start as u32)
            } else {
                Operand::Address(data_index(module, id_of(value))?, 0)
            };
            self.define(value, &[address.into(), Src::ZERO]);
        }
        Ok(end as u32)
    }

    /// The dword at `offset` among the parameters.
    pub(super) fn parameter(&self, offset: u32) -> Src {
        if offset / 4 < CACHED_PARAMS {
            return Operand::Param(offset / 4).into();
        }
        self.fetch(abi::PARAMETER_BUFFER, Src::ZERO, offset, FetchFormat::Dword, Effect::None)[0]
    }

    /// The value of an intrinsic that describes the launch.
    pub(super) fn launch_value(&mut self, intrinsic: Intrinsic) -> Option<Src> {
        use Intrinsic::*;
        let axis_in = |axes: [Intrinsic; 3]| axes.into_iter().position(|other| other == intrinsic);
        let ids = [[WorkItemIdX, WorkItemIdY, WorkItemIdZ], [WorkgroupIdX, WorkgroupIdY, WorkgroupIdZ]];
        if let Some((gpr, axis)) = (0..2).find_map(|gpr| Some((gpr, axis_in(ids[gpr])?))) {
            let most =
                if gpr == 0 { self.func.attributes.workgroup_extent(axis).max(1) - 1 } else { u32::MAX };
            let location =
                Location { channel: Some(Channel::ALL[axis]), gpr: Some(gpr as u8), ..Location::default() };
            let bits = KnownBits::within(low_bits(u32::BITS - most.leading_zeros()));
            return Some((*self.ids[gpr][axis].get_or_insert_with(|| self.b.fresh(location, bits))).into());
        }
        if let Some((sizes, axis)) =
            self.func.attributes.required_workgroup.zip(axis_in(Intrinsic::WORKGROUP_SIZES))
        {
            return Some(sizes[axis].into());
        }
        let tables = [
            (Intrinsic::WORKGROUP_COUNTS, abi::GROUP_COUNT),
            ([GridSizeX, GridSizeY, GridSizeZ], abi::GLOBAL_SIZE),
            (Intrinsic::WORKGROUP_SIZES, abi::LOCAL_SIZE),
        ];
        match intrinsic {
            KernargPtr => Some(abi::ARGUMENTS.into()),
            R600ImplicitArgs => self.parameter_offsets.last().map(|&end| end.into()),
            WavefrontSize => Some((wavelift_isa::r600::limits::LANES as u32).into()),
            _ => tables
                .into_iter()
                .find_map(|(axes, start)| Some(self.parameter(start + 4 * axis_in(axes)? as u32))),
        }
    }
}

/// Whether any of the `used` values could bring a pointer to constant memory from the launch.
pub(super) fn has_constant_arguments(func: &Function, used: &[Value]) -> bool {
    used.iter().any(|&value| {
        func[value].ty.space() == Some(AddrSpace::CONSTANT)
            && matches!(func[value].op, Op::Param | Op::AddrSpaceCast | Op::Intrinsic(Intrinsic::KernargPtr))
    })
}
