//! A module, which is the unit of compilation: its functions with their parameters and attributes, and its globals.
//!
//! `type_layout.rs` has the methods that give the sizes and members of its types.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use crate::collections::OrderedMap;
use crate::data_layout::DataLayout;
use crate::type_layout::Layout;
use crate::{AddrSpace, Aggregate, Function, InlineAsm, Loc, Type, limits};

/// Names a function in its module.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "func");

/// Names a global in its module.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// A function's parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Param {
    /// Its name; empty if it has none.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// What a pointer's value is a multiple of; 1 if nothing is promised. For a kernel's `byref` or `byval`
    /// argument, this decides where it lies.
    pub align: u64,
    /// Memory written through this pointer is reached through no other, and the reverse.
    pub noalias: bool,
    /// Nothing is written through this pointer.
    pub readonly: bool,
    /// `byref` or `byval`: the argument is a value of this type, and the pointer says where it is.
    #[doc(hidden)]
    pub pointee: Option<Type>,
    /// `byval`: the pointer is to a copy, which the function may change.
    #[doc(hidden)]
    pub copied: bool,
    /// `inreg` on a kernel's parameter: the launch should put it in registers, where the hardware can.
    pub preload: bool,
}

impl Param {
    /// A parameter that promises nothing.
    pub fn named(name: &str, ty: Type) -> Self {
        Self { name: name.to_owned(), ..Self::new(ty) }
    }

    /// A pointer to global memory that is aligned to `align` bytes, and overlaps no other buffer.
    pub fn buffer(name: &str, align: u64) -> Self {
        Self { noalias: true, align, ..Self::named(name, Type::ptr(AddrSpace::GLOBAL)) }
    }

    /// A nameless parameter that promises nothing.
    pub fn new(ty: Type) -> Self {
        Self {
            name: String::new(),
            ty,
            align: 1,
            noalias: false,
            readonly: false,
            pointee: None,
            copied: false,
            preload: false,
        }
    }
}

bitflags::bitflags! {
    /// What a runtime sets up only for a kernel that lists the hidden argument for it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Services: u8 {
        /// Calls to the host, which HIP's `printf` and `assert` make.
        const HOSTCALL = 1;
        /// The heap of `malloc`.
        const HEAP = 1 << 1;
        /// The barrier of `grid.sync()`.
        const GRID_SYNC = 1 << 2;
        /// The queue into which OpenCL kernels launch others.
        const DEFAULT_QUEUE = 1 << 3;
        /// The record of such a launch.
        const COMPLETION_ACTION = 1 << 4;
        /// The queue that this launch came from.
        const QUEUE = 1 << 5;
    }
}

/// What a function's author wants done with its calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// They are inlined, unless that makes the code far larger.
    #[default]
    ByCost,
    /// `alwaysinline`.
    Always,
    /// `noinline`.
    Never,
}

/// What a function's code should be good at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objective {
    /// Running fast.
    #[default]
    Speed,
    /// `optsize`: being small, where that costs little time.
    Size,
    /// `minsize`: being small.
    LeastSize,
}

/// The attributes of a function that change its code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// Whether it is an entry point.
    pub kernel: bool,
    /// What its author wants done with its calls.
    pub inlining: Inlining,
    /// What its code should be good at.
    pub objective: Objective,
    /// Its calls stay calls, and it is compiled on its own. The planning of calls sets this.
    pub is_subroutine: bool,
    /// Its position among the module's subroutines, if it is one.
    pub subroutine_number: u32,
    /// How many scalar registers a subroutine may change without saving them, if that is more than usual. A back end sets this.
    pub used_sgprs: u32,
    /// The same for vector registers.
    pub used_vgprs: u32,
    /// The most work-items in a workgroup (`amdgpu-flat-work-group-size`).
    pub max_workgroup_size: Option<u32>,
    /// The only workgroup shape that it is launched with (`!reqd_work_group_size`).
    pub required_workgroup: Option<[u32; 3]>,
    /// The fewest and most waves wanted on a SIMD (`amdgpu-waves-per-eu`).
    pub waves_per_simd: Option<(u32, u32)>,
    /// The fewest workgroups wanted on one multiprocessor (`nvvm.minctasm`).
    pub min_workgroups: Option<u32>,
    /// The most registers for each work-item (`nvvm.maxnreg`).
    pub max_registers: Option<u32>,
    /// A pointer takes four bytes of the arguments, whatever its type. A back end sets this.
    pub short_pointer_params: bool,
    /// Every workgroup is whole (`uniform-work-group-size`).
    pub whole_workgroups: bool,
    /// Denormal `f32` values are flushed to zero.
    pub flush_f32: bool,
    /// Denormal `f16` and `f64` values are flushed to zero.
    pub flush_f16_f64: bool,
    /// The hardware's IEEE mode is off, so signalling NaNs count as quiet ones (`amdgpu-ieee`).
    pub ieee_mode_off: bool,
    /// The hardware's clamp passes a NaN through, rather than make it zero (`amdgpu-dx10-clamp`).
    pub dx10_clamp_off: bool,
    /// The services that it promises not to use (`amdgpu-no-hostcall-ptr` and the like).
    pub unused_services: Services,
    /// A bit for each eight bytes of the hidden arguments that neither it nor a callee reads. The planning of calls sets
    /// this.
    pub unread_hidden: u32,
    /// The bytes at the start of LDS that hold variables with fixed addresses (`amdgpu-lds-size`).
    pub reserved_lds: u32,
    /// The row of a kernel in the tables of those addresses (`!llvm.amdgcn.lds.kernel.id`).
    pub lds_kernel_id: Option<u32>,
    /// `target-cpu`; empty if not given.
    pub target_cpu: String,
    /// `target-features`; empty if not given.
    pub target_features: String,
}

impl Attributes {
    /// The most work-items that any launch may put in a workgroup.
    pub fn workgroup_limit(&self) -> u32 {
        let required = self.required_workgroup.map(|size| size.into_iter().fold(1, u32::saturating_mul));
        required.or(self.max_workgroup_size).unwrap_or(limits::WORKGROUP_SIZE)
    }

    /// How many values the work-item id can take along `axis` (0 to 2).
    pub fn workgroup_extent(&self, axis: usize) -> u32 {
        self.required_workgroup.map_or(self.workgroup_limit(), |size| size[axis])
    }
}

/// A place in a global's initial contents that holds the address of a global.
#[derive(Clone, Debug, PartialEq)]
pub struct Relocation {
    /// Where the pointer stands.
    pub offset: u64,
    /// The global that it points into.
    pub target: GlobalId,
    /// How far into it.
    pub addend: i64,
}

/// A variable or constant outside any function.
#[derive(Clone, Debug, PartialEq)]
pub struct Global {
    /// Its name.
    pub name: String,
    /// The memory that holds it.
    pub space: AddrSpace,
    /// Its size in bytes. In local memory, 0 means that the launch gives the size.
    pub size: u64,
    /// Its alignment in bytes.
    pub align: u64,
    /// Whether it never changes.
    pub constant: bool,
    /// Whether code outside the module can name it.
    pub exported: bool,
    /// Further names under which it is exported.
    pub aliases: Vec<String>,
    /// Whether this module defines it, rather than only declaring it.
    pub defined: bool,
    /// Its initial contents; bytes past the end of these are zero. `None` if they are undefined.
    pub data: Option<Vec<u8>>,
    /// The pointers in its initial contents.
    pub relocations: Vec<Relocation>,
    /// Where it is defined.
    pub loc: Loc,
}

impl Global {
    /// Whether it stands for the local memory that the launch adds.
    pub fn is_dynamic_lds(&self) -> bool {
        self.space == AddrSpace::LOCAL && self.size == 0
    }

    /// Whether it is in local memory, and starts as zeros in every workgroup.
    pub fn is_zeroed_lds(&self) -> bool {
        self.space == AddrSpace::LOCAL && self.data.is_some()
    }
}

/// The target that a front end wrote a module for, which gives the data layout if the module states none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Dialect {
    /// `amdgcn`, or none in particular.
    #[default]
    Amdgcn,
    /// `nvptx64`. Every pointer takes 8 bytes of memory, and `i128` is aligned to 16.
    Nvptx,
    /// `r600`. Every pointer has 32 bits.
    R600,
}

/// A unit of compilation.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// The target that it was written for. This must not change once a struct or array type exists.
    #[doc(hidden)]
    pub dialect: Dialect,
    /// The processors that its triple allows, if that names any.
    #[doc(hidden)]
    pub subarch: Option<crate::Subarch>,
    /// Its functions, in the order of the source.
    #[doc(hidden)]
    pub functions: PrimaryMap<FuncId, Function>,
    /// Its globals, in the order of the source.
    #[doc(hidden)]
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The position of each global among the variables of the code object, if it is one. The back end fills this in
    /// once, for all kernels.
    #[doc(hidden)]
    pub variable_indices: SecondaryMap<GlobalId, Option<u32>>,
    /// The formats of its buffered `printf` calls, which the runtime prints by (`!llvm.printf.fmts`).
    #[doc(hidden)]
    pub printf_formats: Vec<String>,
    /// What `__nvvm_reflect` answers for `__CUDA_FTZ` (the module flag `nvvm-reflect-ftz`).
    #[doc(hidden)]
    pub reflect_ftz: u64,
    /// Its pieces of inline assembly.
    #[doc(hidden)]
    pub assembly: Vec<InlineAsm>,
    /// Its data layout, if that is not the usual one of its dialect.
    pub(crate) own_layout: Option<DataLayout>,
    /// Its struct, array and wide integer types. An [`AggregateId`](crate::AggregateId) is an index into this.
    pub(crate) aggregates: OrderedMap<Aggregate, Layout>,
}
