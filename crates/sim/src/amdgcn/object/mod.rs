//! Loads an amdgcn code object, and checks that a launch fits its kernel.
//!
//! An object has three parts that must agree: the ELF `image`, a `descriptor` for each kernel, and the
//! `metadata`.

pub mod descriptor;
pub mod image;
mod lines;
mod metadata;

use wavelift_isa::{Features, Generation, Target};

use self::descriptor::Descriptor;
use self::image::Image;
use self::metadata::Metadata;
use crate::{Error, Launch, SourceLine};

/// A linked amdgcn code object, from any compiler.
#[derive(Debug)]
pub struct CodeObject {
    pub(super) image: Image,
    pub(super) target: Target,
    pub(super) kernels: Vec<Kernel>,
    pub(super) printf_formats: Vec<String>,
    /// The file itself, whose debug sections are read only after a fault.
    file: Vec<u8>,
}

/// One kernel of a code object.
#[derive(Debug)]
pub struct Kernel {
    pub metadata: Metadata,
    pub descriptor: Descriptor,
    /// The address of its first instruction.
    pub entry: u64,
}

impl CodeObject {
    /// Whether `file` starts like a code object rather than like text.
    pub fn is_elf(file: &[u8]) -> bool {
        file.starts_with(&object::elf::ELFMAG)
    }

    /// Reads `file`, and refuses it if the ROCm runtime would, or if it contradicts itself.
    pub fn parse(file: &[u8]) -> Result<Self, Error> {
        Self::read(file).map_err(|why| Error::Program(format!("cannot load the code object: {why}")))
    }

    fn read(file: &[u8]) -> Result<Self, String> {
        let image = Image::read(file)?;
        let target = Target::from_e_flags(image.flags)
            .ok_or_else(|| format!("its processor, number {:#x}, is not a known one", image.flags & 0xff))?;
        let kernel = |metadata: Metadata| {
            let name = metadata.name.clone();
            Kernel::read(metadata, &image, target).map_err(|why| format!("kernel {name}: {why}"))
        };
        let (kernels, printf_formats) = metadata::parse(&image.metadata)?;
        let kernels = kernels.into_iter().map(kernel).collect::<Result<_, _>>()?;
        Ok(Self { image, target, kernels, printf_formats, file: file.to_vec() })
    }

    /// The name of the processor that it was compiled for.
    pub fn processor(&self) -> &'static str {
        self.target.processor.name
    }

    /// The names of its kernels.
    pub fn kernel_names(&self) -> impl Iterator<Item = &str> {
        self.kernels.iter().map(|kernel| kernel.metadata.name.as_str())
    }

    pub(super) fn source_line(&self, address: u64) -> Option<SourceLine> {
        lines::find(&self.file, address)
    }

    pub(super) fn kernel(&self, name: &str) -> Result<&Kernel, Error> {
        self.kernels.iter().find(|kernel| kernel.metadata.name == name).ok_or_else(|| {
            let known = self.kernel_names().collect::<Vec<_>>().join(", ");
            Error::Launch(format!("there is no kernel called `{name}`; the code object has: {known}"))
        })
    }
}

impl Kernel {
    fn read(metadata: Metadata, image: &Image, target: Target) -> Result<Self, String> {
        let name = &metadata.symbol;
        let mut symbols =
            image.symbols.iter().filter(|symbol| symbol.is_global_object && symbol.name == *name);
        let symbol = match (symbols.next(), symbols.next()) {
            (Some(only), None) if name.ends_with(".kd") => only,
            _ => {
                return Err(format!(
                    "its descriptor `{name}` must be one global object whose name ends in .kd"
                ));
            }
        };
        let bytes = usize::try_from(symbol.address).ok().and_then(|at| image.bytes.get(at..)?.first_chunk());
        let bytes = match bytes {
            Some(bytes) if symbol.address % 64 == 0 && symbol.size == descriptor::SIZE as u64 => bytes,
            _ => return Err("its descriptor must be 64 bytes, aligned to 64, in a loaded segment".into()),
        };
        let descriptor = Descriptor::parse(bytes, target).map_err(|why| format!("bad descriptor: {why}"))?;
        metadata.check_against(&descriptor)?;
        let entry = symbol.address.wrapping_add_signed(descriptor.entry_offset);
        if entry % 256 != 0 || image.code_at(entry).is_none() {
            return Err(format!("its entry point {entry:#x} must be in executable code, aligned to 256"));
        }
        if descriptor.preload_count > 0 && image.code_at(entry + descriptor::PRELOAD_PROLOGUE).is_none() {
            return Err("it preloads arguments, but has no code after its first 256 bytes".into());
        }
        Ok(Self { metadata, descriptor, entry })
    }

    /// Checks that the hardware could start one workgroup of `launch`, which needs `lds_size` bytes of LDS.
    pub fn check_fit(&self, launch: &Launch, lds_size: u32) -> Result<(), Error> {
        let Metadata { name, max_workgroup_size, required_workgroup, .. } = &self.metadata;
        let target = self.descriptor.target;
        let size = launch.workgroup();
        let items = size.iter().product::<u32>();
        let why = if let Some(required) = required_workgroup
            && *required != size
        {
            format!("was compiled for workgroups of {required:?}, not {size:?}")
        } else if items > *max_workgroup_size {
            format!("was compiled for workgroups of at most {max_workgroup_size} work-items, not {items}")
        } else if lds_size > target.lds_bytes {
            format!("needs {lds_size} bytes of LDS, but {} has {}", target.name, target.lds_bytes)
        } else if items.div_ceil(target.wave_size()) > self.resident_waves() {
            format!("uses too many vector registers for {items} work-items to run together")
        } else {
            return Ok(());
        };
        Err(Error::Launch(format!("kernel {name} {why}")))
    }

    /// How many waves fit in the vector registers that one workgroup can spread over.
    fn resident_waves(&self) -> u32 {
        let Descriptor { target, vgprs, agprs, .. } = self.descriptor;
        let is_rdna = target.generation() > Generation::Gfx9;
        let halved = u32::from(is_rdna && target.wave64);
        let used = if target.supports(Features::UNIFIED_AGPRS) { vgprs + agprs } else { vgprs };
        let simds = if is_rdna && target.cu_mode { 2 } else { 4 };
        let allocated = used.next_multiple_of(target.vgpr_granule >> halved);
        let per_simd = (target.vgpr_file >> halved) / allocated;
        simds * per_simd
    }
}
