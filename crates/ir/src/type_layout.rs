//! The sizes, alignments and members of a module's types: LLVM's `StructLayout` and `DataLayout::getTypeAllocSize`.
//!
//! Aggregate types are interned, and each is laid out once, by C's rules: a field starts at the next multiple of its
//! alignment, and a struct's size is a multiple of its own.

use crate::data_layout::DataLayout;
use crate::{AddrSpace, Aggregate, AggregateId, Dialect, Kind, Module, Type};

/// Where the members of an aggregate lie.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    size: u64,
    align: u64,
    /// Empty unless it is a struct.
    field_offsets: Vec<u64>,
    /// See [`Module::depth_of`].
    depth: u32,
    /// See [`Module::parts_of`].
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
                if index < count {
                    Some((element, self.size_of(element).saturating_mul(index)))
                } else {
                    None
                }
            }
            (&Aggregate::Integer { bits }, _) => {
                let bits_left = u64::from(bits).saturating_sub(index.saturating_mul(64));
                if bits_left > 0 { Some((Type::int(bits_left.min(64) as u32), 8 * index)) } else { None }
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

    /// How many steps a walk over every member and element of `ty` takes.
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

    /// The alignment of `ty` where the input states none.
    pub fn align_of(&self, ty: Type) -> u64 {
        match self.entry(ty) {
            Some((_, layout)) => layout.align,
            None => self.data_layout().align_of(ty),
        }
    }
}
