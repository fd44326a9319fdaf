//! Prepares a launch for the interpreter, as a loader and a runtime would: finds the kernel, places the
//! module's globals and the arguments in memory, and lays out each function.

use std::ops::Range;

use wavelift_ir::{AddrSpace, Dialect, FuncId, Module};

use super::cell::Cell;
use super::layout::Layout;
use super::{Options, matrix};
use crate::dispatch::{Dispatch, Signature};
use crate::memory::{Access, Block, Global, zero_padded};
use crate::{Error, Launch};

/// The alignment of dynamic LDS, which starts where the launch's first LDS argument does.
const DYNAMIC_LDS_ALIGN: u64 = 128;

/// What stays the same throughout a launch.
pub(super) struct Program<'a> {
    pub module: &'a Module,
    pub options: &'a Options<'a>,
    pub wave_size: u32,
    pub workgroup_size: [u32; 3],
    pub workgroup_count: [u32; 3],
    pub kernel: FuncId,
    /// For each function, if it has a body.
    layouts: Vec<Option<Layout<'a>>>,
    /// The address of each of the kernel's arguments.
    pub arguments: Vec<u64>,
    pub kernarg: u64,
    pub hidden_arguments: u64,
    pub packet: u64,
    /// The size of the LDS variables.
    pub static_lds: u64,
    /// The bytes of LDS that start as zeros.
    pub zeroed_lds: Vec<Range<u64>>,
}

impl<'a> Program<'a> {
    pub fn layout(&self, id: FuncId) -> Option<&Layout<'a>> {
        self.layouts[id.as_u32() as usize].as_ref()
    }
}

/// What the waves share.
pub(super) struct Machine {
    pub global: Global,
    pub lds: Block,
    /// The host's side of the launch.
    pub dispatch: Dispatch,
    pub steps: u64,
    /// The storage of frames that have ended, to be used again.
    pub frame_pool: Vec<Vec<Cell>>,
}

pub(super) fn load<'a>(
    module: &'a Module,
    launch: &Launch,
    options: &'a Options,
) -> Result<(Program<'a>, Machine), Error> {
    if module.dialect == Dialect::R600 {
        return Err(Error::Launch(
            "IR for `r600` cannot be interpreted; compile it, and run the object".into(),
        ));
    }
    let kernel = find_kernel(module, launch)?;
    let mut global = Global::default();
    let reserved_lds = module.functions[kernel].attributes.reserved_lds;
    let (addresses, lds_size) = place_globals(module, reserved_lds.into(), &mut global)?;
    let zeroed_lds = module.globals.values().zip(&addresses).filter(|(global, _)| global.is_zeroed_lds());
    let zeroed_lds = zeroed_lds.map(|(global, &start)| start..start + global.size).collect();

    let clamp = |number: u64| u32::try_from(number).unwrap_or(u32::MAX);
    let mut signature = Signature { lds_size: clamp(lds_size), ..Signature::default() };
    let mut offsets = Vec::new();
    for param in &module.functions[kernel].params {
        let ty = param.pointee.unwrap_or(param.ty);
        let align = if param.pointee.is_some() { param.align } else { module.align_of(ty) };
        offsets.push(signature.push_explicit(clamp(module.size_of(ty)), clamp(align)));
    }
    let hidden_offset = signature.push_hidden_block();
    let dispatch = Dispatch::new(launch, &signature, &mut global)?;

    let mut layouts = Vec::new();
    for func in module.functions.values() {
        let is_declaration = func.blocks.is_empty();
        layouts.push(if is_declaration { None } else { Some(Layout::new(module, func, &addresses)?) });
    }
    let usual_wave_size = if module.dialect == Dialect::Nvptx { 32 } else { 64 };
    let program = Program {
        module,
        options,
        wave_size: options.wave_size.or_else(|| matrix::implied_wave_size(module)).unwrap_or(usual_wave_size),
        workgroup_size: launch.workgroup(),
        workgroup_count: launch.workgroup_count(),
        kernel,
        layouts,
        arguments: offsets.into_iter().map(|offset| dispatch.kernarg + u64::from(offset)).collect(),
        kernarg: dispatch.kernarg,
        hidden_arguments: dispatch.kernarg + u64::from(hidden_offset),
        packet: dispatch.packet,
        static_lds: lds_size,
        zeroed_lds,
    };
    let lds = Block::unwritten("the workgroup's LDS", dispatch.lds_size as usize);
    Ok((program, Machine { global, lds, dispatch, steps: 0, frame_pool: Vec::new() }))
}

fn find_kernel(module: &Module, launch: &Launch) -> Result<FuncId, Error> {
    let name = &launch.kernel;
    let kernels =
        || module.functions.iter().filter(|(_, func)| func.attributes.kernel && !func.blocks.is_empty());
    let Some((id, kernel)) = kernels().find(|(_, func)| func.name == *name) else {
        let known: Vec<_> = kernels().map(|(_, func)| func.name.as_str()).collect();
        return Err(Error::Launch(format!(
            "no kernel is named {name}; the kernels are: {}",
            known.join(", ")
        )));
    };
    let attributes = &kernel.attributes;
    let shape = launch.workgroup();
    if let Some(required) = attributes.required_workgroup
        && required != shape
    {
        return Err(Error::Launch(format!("kernel {name} needs workgroups of {required:?}, not {shape:?}")));
    }
    let limit = attributes.workgroup_limit();
    if shape.iter().product::<u32>() > limit {
        let message = format!("kernel {name} allows {limit} work-items in a workgroup, not {shape:?}");
        return Err(Error::Launch(message));
    }
    Ok(id)
}

/// Returns the address of each global, and the bytes of LDS that they take.
fn place_globals(module: &Module, reserved_lds: u64, memory: &mut Global) -> Result<(Vec<u64>, u64), Error> {
    let mut addresses = Vec::new();
    let mut lds_size = reserved_lds;
    for global in module.globals.values() {
        let address = if global.space == AddrSpace::LOCAL {
            let start = lds_size.next_multiple_of(global.align);
            lds_size = start + global.size;
            start
        } else {
            // A global that is only declared gets no bytes, so that using it is a fault.
            let size = if global.defined { global.size as usize } else { 0 };
            let bytes = zero_padded(global.data.as_deref().unwrap_or_default(), size);
            let access = if global.constant { Access::ReadOnly } else { Access::ReadWrite };
            memory.map_aligned(Block::holding(format!("@{}", global.name), bytes), access, global.align)
        };
        addresses.push(address);
    }
    for (index, global) in module.globals.values().enumerate() {
        if global.space == AddrSpace::LOCAL && global.size == 0 {
            lds_size = lds_size.next_multiple_of(global.align.max(DYNAMIC_LDS_ALIGN));
            addresses[index] = lds_size;
        }
        for relocation in &global.relocations {
            let pointer =
                addresses[relocation.target.as_u32() as usize].wrapping_add_signed(relocation.addend);
            memory.initialize(addresses[index] + relocation.offset, &pointer.to_le_bytes())?;
        }
    }
    Ok((addresses, lds_size))
}
