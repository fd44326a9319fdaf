//! What an HSA runtime does before a kernel starts: place the buffers, fill the kernel argument (*kernarg*)
//! segment, and write the dispatch packet.
//!
//! LLVM's `AMDGPUUsage` gives the layout of the hidden arguments. The amdgcn simulator and the two interpreters
//! all start their launches here.

use wavelift_isa::Generation;

use crate::memory::{Access, Block, Global, zero_padded};
pub use crate::services::Service;
use crate::services::Services;
use crate::{Arg, Error, Fault, Launch, Printed, Texture};

/// The alignment of each [`Arg::Local`]: that of the widest OpenCL type.
pub(crate) const LOCAL_ALIGN: u64 = 128;
/// No processor has more LDS than this, and no runtime takes more bytes of arguments.
const MAX_SEGMENT: u64 = 1 << 20;

/// An argument that the runtime supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hidden {
    /// The number of full workgroups along an axis.
    BlockCount(usize),
    /// The size of a full workgroup along an axis.
    GroupSize(usize),
    /// The size of the partial workgroup at the end of an axis.
    Remainder(usize),
    /// The number of axes.
    GridDims,
    /// The LDS that the launch adds to the kernel's own.
    DynamicLdsSize,
    /// The address of a structure that the runtime sets up.
    Service(Service),
    /// A global offset, or a pointer to a service that is not simulated.
    Zero,
}

/// The hidden block of code object v5: each argument's name after `hidden_`, offset, size and meaning.
const HIDDEN: [(&str, u32, u32, Hidden); 19] = [
    ("block_count_x", 0, 4, Hidden::BlockCount(0)),
    ("block_count_y", 4, 4, Hidden::BlockCount(1)),
    ("block_count_z", 8, 4, Hidden::BlockCount(2)),
    ("group_size_x", 12, 2, Hidden::GroupSize(0)),
    ("group_size_y", 14, 2, Hidden::GroupSize(1)),
    ("group_size_z", 16, 2, Hidden::GroupSize(2)),
    ("remainder_x", 18, 2, Hidden::Remainder(0)),
    ("remainder_y", 20, 2, Hidden::Remainder(1)),
    ("remainder_z", 22, 2, Hidden::Remainder(2)),
    ("global_offset_x", 40, 8, Hidden::Zero),
    ("global_offset_y", 48, 8, Hidden::Zero),
    ("global_offset_z", 56, 8, Hidden::Zero),
    ("grid_dims", 64, 2, Hidden::GridDims),
    ("printf_buffer", 72, 8, Hidden::Service(Service::PrintfBuffer)),
    ("hostcall_buffer", 80, 8, Hidden::Service(Service::Hostcall)),
    ("multigrid_sync_arg", 88, 8, Hidden::Service(Service::GridSync)),
    ("heap_v1", 96, 8, Hidden::Service(Service::Heap)),
    ("dynamic_lds_size", 120, 4, Hidden::DynamicLdsSize),
    ("queue_ptr", 200, 8, Hidden::Service(Service::Queue)),
];
const HIDDEN_BLOCK_SIZE: u32 = 256;

/// What a kernel expects in one place of its argument segment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamKind {
    /// The launch's next argument.
    Explicit,
    /// A value from the runtime.
    Hidden(Hidden),
}

impl ParamKind {
    /// The meaning of a `.value_kind` in a code object's metadata.
    pub fn named(value_kind: &str) -> Self {
        let Some(name) = value_kind.strip_prefix("hidden_") else { return ParamKind::Explicit };
        match HIDDEN.iter().find(|&&(known, ..)| known == name) {
            Some(&(.., hidden)) => ParamKind::Hidden(hidden),
            None => ParamKind::Hidden(Hidden::Zero),
        }
    }
}

/// One place in a kernel's argument segment.
#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// Its first byte.
    pub offset: u32,
    /// Its size in bytes.
    pub size: u32,
    /// What goes there.
    pub kind: ParamKind,
}

/// What a kernel asks of the runtime.
#[derive(Clone, Debug, Default)]
pub struct Signature {
    /// The arguments. Bytes of the segment that none of them covers stay unwritten.
    pub params: Vec<Param>,
    /// The size of the argument segment.
    pub kernarg_size: u32,
    /// The kernel's own LDS, in bytes.
    pub lds_size: u32,
    /// The scratch of each work-item, in bytes.
    pub scratch_size: u32,
}

impl Signature {
    /// Appends an explicit argument and returns its offset.
    pub fn push_explicit(&mut self, size: u32, align: u32) -> u32 {
        let offset = self.kernarg_size.checked_next_multiple_of(align.max(1)).unwrap_or(u32::MAX);
        self.params.push(Param { offset, size, kind: ParamKind::Explicit });
        self.kernarg_size = offset.saturating_add(size);
        offset
    }

    /// Appends every hidden argument and returns the offset of their block.
    pub fn push_hidden_block(&mut self) -> u32 {
        let start = self.kernarg_size.checked_next_multiple_of(8).unwrap_or(u32::MAX);
        self.params.extend(HIDDEN.iter().map(|&(_, offset, size, hidden)| Param {
            offset: start.saturating_add(offset),
            size,
            kind: ParamKind::Hidden(hidden),
        }));
        self.kernarg_size = start.saturating_add(HIDDEN_BLOCK_SIZE);
        start
    }
}

/// A launch laid out in memory.
#[derive(Debug)]
pub struct Dispatch {
    /// The address of the argument segment.
    pub kernarg: u64,
    /// The address of the HSA dispatch packet.
    pub packet: u64,
    /// The LDS of each workgroup: the kernel's own, then the [`Arg::Local`] arguments.
    pub lds_size: u32,
    /// The processors whose descriptors a texture gets. The interpreters have none.
    generation: Option<Generation>,
    /// For each buffer and texture, its position among the arguments and its address.
    buffers: Vec<(usize, u64)>,
    services: Services,
}

impl Dispatch {
    /// Copies the buffers of `launch` into `global`, with an argument segment and a dispatch packet.
    pub fn new(launch: &Launch, signature: &Signature, global: &mut Global) -> Result<Self, Error> {
        Self::for_generation(None, launch, signature, global)
    }

    /// The same, for machine code that knows the textures of `generation`.
    pub(crate) fn for_generation(
        generation: Option<Generation>,
        launch: &Launch,
        signature: &Signature,
        global: &mut Global,
    ) -> Result<Self, Error> {
        let explicit = || signature.params.iter().filter(|param| param.kind == ParamKind::Explicit);
        let wanted = explicit().count();
        let given = launch.args.len();
        // One more argument than the kernel declares gives the size of its dynamic LDS.
        let dynamic_lds = launch.args.get(wanted).filter(|arg| matches!(arg, Arg::Local(_)));
        if wanted + usize::from(dynamic_lds.is_some()) != given {
            let kernel = &launch.kernel;
            return Err(Error::Launch(format!("kernel {kernel} takes {wanted} arguments, but got {given}")));
        }
        if u64::from(signature.kernarg_size.max(signature.lds_size)) > MAX_SEGMENT {
            return Err(Error::Program(format!("{} wants over 1 MiB of arguments or LDS", launch.kernel)));
        }

        let mut dispatch = Self {
            kernarg: 0,
            packet: 0,
            lds_size: signature.lds_size,
            generation,
            buffers: Vec::new(),
            services: Services::default(),
        };
        let mut segment = Block::unwritten("the kernel arguments", signature.kernarg_size as usize);
        let mut fill = |param: &Param, bytes: &[u8]| {
            segment.write(param.offset.into(), bytes).map_err(|_| {
                Error::Program(format!("the argument at offset {} ends beyond its segment", param.offset))
            })
        };
        for (index, (param, arg)) in explicit().zip(&launch.args).enumerate() {
            let bytes = dispatch.place(index, arg, param.size as usize, global)?;
            fill(param, &bytes)?;
        }
        if let Some(arg) = dynamic_lds {
            dispatch.place(launch.args.len() - 1, arg, 4, global)?;
        }
        for param in &signature.params {
            if let ParamKind::Hidden(hidden) = param.kind {
                let value = dispatch.hidden_value(hidden, launch, signature, global);
                fill(param, &value.to_le_bytes()[..param.size.min(8) as usize])?;
            }
        }
        dispatch.kernarg = global.map(segment, Access::ReadOnly);
        let packet = dispatch.packet_bytes(launch, signature.scratch_size);
        dispatch.packet = global.map(Block::holding("the dispatch packet".into(), packet), Access::ReadOnly);
        Ok(dispatch)
    }

    /// Answers what waves have asked of the host, and says whether they had asked anything. A wave that waits for an
    /// answer sleeps, so that is the time to call this.
    pub fn serve(&mut self, global: &mut Global) -> Result<bool, Fault> {
        self.services.serve(global)
    }

    /// What the kernel has printed so far. `formats` are those of buffered `printf`, as `amdhsa.printf` lists them.
    pub fn printed(&self, global: &Global, formats: &[String]) -> Printed {
        self.services.printed(global, formats)
    }

    /// Copies the buffers back into the launch that they came from.
    pub fn finish(&self, global: &Global, launch: &mut Launch) {
        for &(index, address) in &self.buffers {
            let Ok((block, _)) = global.block(address) else { continue };
            match (&mut launch.args[index], self.generation) {
                (Arg::Buffer(bytes), _) => bytes.copy_from_slice(block.bytes()),
                (Arg::Texture(texels, texture), Some(generation)) => {
                    let (length, pitch) = texture.row_bytes(generation);
                    for (row, padded) in texels.chunks_mut(length).zip(block.bytes().chunks(pitch)) {
                        row.copy_from_slice(&padded[..length]);
                    }
                }
                _ => {}
            }
        }
    }

    /// Maps `texels` with their rows padded, and gives the address of their texture object.
    fn place_texture(
        &mut self,
        index: usize,
        texels: &[u8],
        texture: &Texture,
        global: &mut Global,
    ) -> Result<u64, Error> {
        const MAX_PADDED_BYTES: usize = 1 << 30;
        let refusal = |why: &str| Error::Launch(format!("argument {index} is a texture, {why}"));
        let generation =
            self.generation.ok_or_else(|| refusal("which only an amdgcn code object can take"))?;
        let (length, pitch) = texture.row_bytes(generation);
        if texels.len() != length * texture.rows() || pitch * texture.rows() > MAX_PADDED_BYTES {
            return Err(refusal("and its texels do not match its size, or take over 1 GiB"));
        }
        let padded = texels.chunks(length).flat_map(|row| zero_padded(row, pitch)).collect();
        let base = global.map(Block::holding(format!("argument {index}"), padded), Access::ReadWrite);
        self.buffers.push((index, base));
        let object = Block::holding(
            format!("the texture object of argument {index}"),
            texture.object(base, generation),
        );
        Ok(global.map(object, Access::ReadOnly))
    }

    /// Gives `arg` its memory, and returns the `size` bytes that the kernel receives for it.
    fn place(&mut self, index: usize, arg: &Arg, size: usize, global: &mut Global) -> Result<Vec<u8>, Error> {
        let mismatch = |given: &str| {
            Err(Error::Launch(format!(
                "argument {index} is {given}, but the kernel takes {size} bytes there"
            )))
        };
        match arg {
            Arg::Buffer(_) if size != 8 => mismatch("a buffer, whose address has 8 bytes"),
            Arg::Buffer(bytes) => {
                let block = Block::holding(format!("argument {index}"), bytes.clone());
                let address = global.map(block, Access::ReadWrite);
                self.buffers.push((index, address));
                Ok(address.to_le_bytes().to_vec())
            }
            Arg::Texture(..) if size != 8 => mismatch("a texture, whose address has 8 bytes"),
            Arg::Texture(texels, texture) => {
                Ok(self.place_texture(index, texels, texture, global)?.to_le_bytes().to_vec())
            }
            Arg::Local(_) if size != 4 && size != 8 => mismatch("a pointer to LDS, which has 4 or 8 bytes"),
            Arg::Local(bytes) => {
                let start = u64::from(self.lds_size).next_multiple_of(LOCAL_ALIGN);
                let end = start + u64::from(*bytes);
                if end > MAX_SEGMENT {
                    return Err(Error::Launch(format!("argument {index} asks for more LDS than exists")));
                }
                self.lds_size = end as u32;
                Ok(start.to_le_bytes()[..size].to_vec())
            }
            // A three-element vector may come with its padding, or without.
            Arg::Bytes(bytes)
                if bytes.len() == size || bytes.len() * 3 == size * 4 || bytes.len() * 4 == size * 3 =>
            {
                let mut bytes = bytes.clone();
                bytes.resize(size, 0);
                Ok(bytes)
            }
            Arg::Bytes(bytes) => mismatch(&format!("a value of {} bytes", bytes.len())),
        }
    }

    fn hidden_value(
        &mut self,
        hidden: Hidden,
        launch: &Launch,
        signature: &Signature,
        global: &mut Global,
    ) -> u64 {
        let grid = launch.grid();
        let workgroup = launch.workgroup();
        match hidden {
            Hidden::BlockCount(axis) => (grid[axis] / workgroup[axis]).into(),
            Hidden::GroupSize(axis) => workgroup[axis].into(),
            Hidden::Remainder(axis) => (grid[axis] % workgroup[axis]).into(),
            Hidden::GridDims => launch.dimensions().into(),
            Hidden::DynamicLdsSize => (self.lds_size - signature.lds_size).into(),
            Hidden::Service(service) => self.services.start(service, launch, global),
            Hidden::Zero => 0,
        }
    }

    /// An `hsa_kernel_dispatch_packet_t`.
    fn packet_bytes(&self, launch: &Launch, scratch_size: u32) -> Vec<u8> {
        const KERNEL_DISPATCH: u16 = 2;
        let [x, y, z] = launch.workgroup().map(|size| size as u16);
        let halves = [KERNEL_DISPATCH, launch.dimensions().into(), x, y, z, 0];
        let words = launch.grid().into_iter().chain([scratch_size, self.lds_size]);
        let pointers = [0, self.kernarg, 0, 0];
        let mut bytes = Vec::new();
        bytes.extend(halves.into_iter().flat_map(u16::to_le_bytes));
        bytes.extend(words.flat_map(u32::to_le_bytes));
        bytes.extend(pointers.into_iter().flat_map(u64::to_le_bytes));
        bytes
    }
}
