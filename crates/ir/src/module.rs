//! A module: functions, globals and the aggregate types that they use.

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::collections::OrderedMap;
use crate::data_layout::DataLayout;
use crate::{AddrSpace, Aggregate, AggregateId, Function, Kind, Loc, Type};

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

/// The attributes of a function that change its code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Attributes {
    /// Whether it is an entry point.
    pub kernel: bool,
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
        required.or(self.max_workgroup_size).unwrap_or(1024)
    }

    /// How many values the work-item id can take along `axis` (0 to 2).
    pub fn workgroup_extent(&self, axis: usize) -> u32 {
        self.required_workgroup.map_or(self.workgroup_limit(), |size| size[axis])
    }
}

/// A place in a global's first contents that holds the address of a global.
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
    /// Its first contents; bytes past the end of these are zero. `None` if they are undefined.
    pub data: Option<Vec<u8>>,
    /// The pointers in its first contents.
    pub relocations: Vec<Relocation>,
    /// Where it is defined.
    pub loc: Loc,
}

impl Global {
    /// Whether it is in local memory, and starts as zeros in every workgroup.
    pub fn is_zeroed_lds(&self) -> bool {
        self.space == AddrSpace::LOCAL && self.data.is_some()
    }
}

/// The target that a front end wrote a module for, which decides how types lie in memory unless it says.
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
    /// Whose layout it has. This must not change once a struct or array type exists.
    #[doc(hidden)]
    pub dialect: Dialect,
    /// Its functions, in the order of the source.
    #[doc(hidden)]
    pub functions: PrimaryMap<FuncId, Function>,
    /// Its globals, in the order of the source.
    #[doc(hidden)]
    pub globals: PrimaryMap<GlobalId, Global>,
    /// The formats of its buffered `printf` calls, which the runtime prints by (`!llvm.printf.fmts`).
    #[doc(hidden)]
    pub printf_formats: Vec<String>,
    /// Its data layout, if that is not the usual one of its dialect.
    pub(crate) own_layout: Option<DataLayout>,
    aggregates: OrderedMap<Aggregate, Layout>,
}

/// Where the members of an aggregate lie.
#[derive(Clone, Debug)]
struct Layout {
    size: u64,
    align: u64,
    field_offsets: Vec<u64>,
    depth: u32,
    parts: u64,
}

#[doc(hidden)]
impl Module {
    /// The type of `aggregate`. Equal aggregates have equal types. Sizes saturate.
    pub fn intern(&mut self, aggregate: Aggregate) -> Type {
        let index = self.aggregates.get_index_of(&aggregate).unwrap_or_else(|| {
            let layout = self.lay_out(&aggregate);
            self.aggregates.insert_full(aggregate, layout).0
        });
        Type::aggregate(AggregateId::from_u32(index as u32))
    }

    fn lay_out(&self, aggregate: &Aggregate) -> Layout {
        let round_up = |size: u64, align| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        match aggregate {
            &Aggregate::Array { element, count } => Layout {
                size: self.size_of(element).saturating_mul(count),
                align: self.align_of(element),
                field_offsets: Vec::new(),
                depth: self.depth_of(element) + 1,
                parts: self.parts_of(element).saturating_mul(count.max(1)).saturating_add(1),
            },
            &Aggregate::Integer { bits } => {
                let align = self.data_layout().integer_align(bits);
                let size = round_up(bits.div_ceil(8).into(), align);
                Layout {
                    size,
                    align,
                    field_offsets: Vec::new(),
                    depth: 1,
                    parts: u64::from(bits.div_ceil(64)) + 1,
                }
            }
            Aggregate::Struct { fields, packed } => {
                let align = if *packed { 1 } else { self.data_layout().struct_align };
                let mut layout = Layout { size: 0, align, field_offsets: Vec::new(), depth: 1, parts: 1 };
                for &field in fields {
                    let align = if *packed { 1 } else { self.align_of(field) };
                    let offset = round_up(layout.size, align);
                    layout.field_offsets.push(offset);
                    layout.size = offset.saturating_add(self.size_of(field));
                    layout.align = layout.align.max(align);
                    layout.depth = layout.depth.max(self.depth_of(field) + 1);
                    layout.parts = layout.parts.saturating_add(self.parts_of(field));
                }
                layout.size = round_up(layout.size, layout.align);
                layout
            }
        }
    }

    fn entry(&self, ty: Type) -> Option<(&Aggregate, &Layout)> {
        let Kind::Aggregate(id) = ty.kind() else { return None };
        self.aggregates.get_index(id.as_u32() as usize)
    }

    /// The members of `ty`, if it is a struct or an array.
    pub fn aggregate(&self, ty: Type) -> Option<&Aggregate> {
        self.entry(ty).map(|(aggregate, _)| aggregate)
    }

    /// The type and byte offset of member `index` of an aggregate, if it has that many.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        match self.entry(ty)? {
            (&Aggregate::Array { element, count }, _) => {
                (index < count).then(|| (element, self.size_of(element).saturating_mul(index)))
            }
            (&Aggregate::Integer { bits }, _) => {
                let left = u64::from(bits).saturating_sub(index.saturating_mul(64));
                (left > 0).then(|| (Type::int(left.min(64) as u32), 8 * index))
            }
            (Aggregate::Struct { fields, .. }, layout) => {
                let index = usize::try_from(index).ok()?;
                Some((*fields.get(index)?, layout.field_offsets[index]))
            }
        }
    }

    /// How many direct members an aggregate has; 0 for any other type.
    pub fn member_count(&self, ty: Type) -> u64 {
        match self.aggregate(ty) {
            Some(Aggregate::Array { count, .. }) => *count,
            Some(Aggregate::Struct { fields, .. }) => fields.len() as u64,
            Some(Aggregate::Integer { bits }) => bits.div_ceil(64).into(),
            None => 0,
        }
    }

    /// The width of `ty`, if it is an integer that is too wide to be a scalar.
    pub(crate) fn wide_bits(&self, ty: Type) -> Option<u32> {
        match self.aggregate(ty)? {
            &Aggregate::Integer { bits } => Some(bits),
            _ => None,
        }
    }

    pub(crate) fn data_layout(&self) -> &DataLayout {
        self.own_layout.as_ref().unwrap_or(DataLayout::of(self.dialect))
    }

    /// How deeply aggregates nest in `ty`.
    pub(crate) fn depth_of(&self, ty: Type) -> u32 {
        self.entry(ty).map_or(0, |(_, layout)| layout.depth)
    }

    /// How many steps a walk over every member and lane of `ty` takes.
    #[doc(hidden)]
    pub fn parts_of(&self, ty: Type) -> u64 {
        self.entry(ty).map_or(ty.lanes().into(), |(_, layout)| layout.parts)
    }

    /// The type of a pointer into `space`.
    pub fn pointer_type(&self, space: AddrSpace) -> Type {
        if self.dialect == Dialect::R600 { Type::short_ptr(space) } else { Type::ptr(space) }
    }

    /// The type whose bytes stand for a scalar or vector `ty` in memory. Addresses in local and private
    /// memory are computed in 32 bits, even where the front end gave them 64.
    pub fn stored_type(&self, ty: Type) -> Type {
        match ty.space().map(|space| self.data_layout().pointer_bits(space)) {
            Some(bits) if bits != ty.element_bits() => ty.with_element(Type::int(bits)),
            _ => ty,
        }
    }

    /// The distance between two values of `ty` in an array.
    pub fn size_of(&self, ty: Type) -> u64 {
        match self.entry(ty) {
            Some((_, layout)) => layout.size,
            None => u64::from(self.stored_type(ty).bytes()).next_multiple_of(self.align_of(ty)),
        }
    }

    /// The alignment of `ty` where the text states none.
    pub fn align_of(&self, ty: Type) -> u64 {
        match self.entry(ty) {
            Some((_, layout)) => layout.align,
            None => self.data_layout().align_of(ty),
        }
    }
}
