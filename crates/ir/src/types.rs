//! Types. Each fits in 32 bits; only structs and arrays need a table, which the module owns.
//!
//! A vector has *elements*. Only [`Type::lanes`] calls them lanes, a word that otherwise means the threads of a wave.

use cranelift_entity::entity_impl;

/// The memory that a pointer points into, numbered as LLVM's GPU targets do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AddrSpace(pub u8);

impl AddrSpace {
    /// Any of the others, told apart at run time.
    pub const GENERIC: Self = Self(0);
    /// Device memory.
    pub const GLOBAL: Self = Self(1);
    /// Memory shared by a workgroup (LDS).
    pub const LOCAL: Self = Self(3);
    /// Device memory that does not change while the kernel runs.
    pub const CONSTANT: Self = Self(4);
    /// Memory of one work-item (scratch).
    pub const PRIVATE: Self = Self(5);

    /// The address spaces that the IR has.
    pub(crate) const ALL: [Self; 5] =
        [Self::GENERIC, Self::GLOBAL, Self::LOCAL, Self::CONSTANT, Self::PRIVATE];

    /// The width of a pointer into this space, unless it is [short](Type::short_ptr).
    pub const fn pointer_bits(self) -> u32 {
        if matches!(self, Self::LOCAL | Self::PRIVATE) { 32 } else { 64 }
    }
}

/// Names an [`Aggregate`] in its module.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AggregateId(u32);
entity_impl!(AggregateId, "aggregate");

/// The members of a struct or array type.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aggregate {
    /// `{ a, b }`, or `<{ a, b }>` without padding.
    Struct {
        /// The fields, in order.
        fields: Vec<Type>,
        /// Whether the fields follow each other without padding.
        packed: bool,
    },
    /// `[count x element]`.
    Array {
        /// The type of each member.
        element: Type,
        /// How many there are.
        count: u64,
    },
    /// An integer of over 128 bits. Its members are its *limbs*, lowest first: each an `i64`, except for a last one
    /// that holds what is left.
    Integer {
        /// Its width.
        bits: u32,
    },
}

/// What a type, or each element of a vector type, is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// No value.
    Void,
    /// An integer of 1 to 128 bits.
    Int(u32),
    /// IEEE half precision.
    F16,
    /// The upper half of an `f32`.
    BF16,
    /// IEEE single precision.
    F32,
    /// IEEE double precision.
    F64,
    /// A pointer.
    Ptr(AddrSpace),
    /// A struct or an array.
    Aggregate(AggregateId),
}

/// A type. Its lowest byte is the width of an element, the next is a tag, and the rest counts the elements of a vector.
/// So the passes, which ask for these all the time, need not work them out. An aggregate is its id with the sign bit set.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(i32);

#[allow(missing_docs)]
impl Type {
    pub const VOID: Self = Self(0);
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    pub const I128: Self = Self::int(128);
    pub const F16: Self = Self::tagged(Self::HALF, 16);
    pub const BF16: Self = Self::tagged(Self::BFLOAT, 16);
    pub const F32: Self = Self::tagged(Self::FLOAT, 32);
    pub const F64: Self = Self::tagged(Self::DOUBLE, 64);
}

impl Type {
    const TAG_SHIFT: u32 = 8;
    const COUNT_SHIFT: u32 = 16;
    const SIGN: i32 = i32::MIN;

    // The tags. That of `void` is 0.
    const INT: i32 = 1;
    const HALF: i32 = 2;
    const BFLOAT: i32 = 3;
    const FLOAT: i32 = 4;
    const DOUBLE: i32 = 5;
    /// That of a pointer is this plus its address space.
    const POINTER: i32 = 6;

    /// A tag or a width that is too large for its byte becomes the largest, which no valid type has.
    const fn tagged(tag: i32, bits: u32) -> Self {
        let tag = if tag > 0xff { 0xff } else { tag };
        let bits = if bits > 0xff { 0xff } else { bits };
        Self(tag << Self::TAG_SHIFT | bits as i32)
    }

    /// Negative for an aggregate.
    const fn tag(self) -> i32 {
        (self.0 & (Self::SIGN | 0xff << Self::TAG_SHIFT)) >> Self::TAG_SHIFT
    }

    /// The integer type of 1 to 128 bits.
    pub const fn int(bits: u32) -> Self {
        Self::tagged(Self::INT, bits)
    }

    /// A pointer into `space`.
    pub const fn ptr(space: AddrSpace) -> Self {
        Self::tagged(Self::POINTER + space.0 as i32, space.pointer_bits())
    }

    /// A 32-bit pointer into `space`, as all of R600's are.
    #[doc(hidden)]
    pub const fn short_ptr(space: AddrSpace) -> Self {
        Self::tagged(Self::POINTER + space.0 as i32, 32)
    }

    /// The struct or array type that `id` names.
    #[doc(hidden)]
    pub fn aggregate(id: AggregateId) -> Self {
        Self(Self::SIGN | id.as_u32() as i32)
    }

    /// A vector of `count` of this type's element.
    pub const fn vector(self, count: u32) -> Self {
        let count = if count > i16::MAX as u32 { i16::MAX as i32 } else { count as i32 };
        Self(self.element().0 | count << Self::COUNT_SHIFT)
    }

    /// `element` in this type's shape: a vector of it if this is a vector.
    pub const fn with_element(self, element: Self) -> Self {
        if self.is_vector() { element.vector(self.lanes()) } else { element }
    }

    /// The type of each element; any other type is its own element.
    pub const fn element(self) -> Self {
        if self.is_aggregate() { self } else { Self(self.0 & ((1 << Self::COUNT_SHIFT) - 1)) }
    }

    /// What this type, or each of its elements, is.
    #[doc(hidden)]
    pub fn kind(self) -> Kind {
        match self.tag() {
            ..0 => Kind::Aggregate(AggregateId::from_u32((self.0 & !Self::SIGN) as u32)),
            0 => Kind::Void,
            Self::INT => Kind::Int(self.element_bits()),
            Self::HALF => Kind::F16,
            Self::BFLOAT => Kind::BF16,
            Self::FLOAT => Kind::F32,
            Self::DOUBLE => Kind::F64,
            tag => Kind::Ptr(AddrSpace((tag - Self::POINTER) as u8)),
        }
    }

    /// Whether this is a struct or an array.
    #[doc(hidden)]
    pub const fn is_aggregate(self) -> bool {
        self.0 < 0
    }

    /// Whether this is a vector, even of one element.
    pub const fn is_vector(self) -> bool {
        self.0 >= 1 << Self::COUNT_SHIFT
    }

    /// Whether this is an integer or a vector of them.
    pub const fn is_int(self) -> bool {
        self.tag() == Self::INT
    }

    /// Whether this is a floating-point type or a vector of one.
    pub const fn is_float(self) -> bool {
        matches!(self.tag(), Self::HALF..=Self::DOUBLE)
    }

    /// The address space, if this is a pointer or a vector of them.
    #[inline]
    pub fn space(self) -> Option<AddrSpace> {
        (self.tag() >= Self::POINTER).then(|| AddrSpace((self.tag() - Self::POINTER) as u8))
    }

    /// How many elements a vector has; 1 for any other type.
    pub const fn lanes(self) -> u32 {
        if self.is_vector() { self.0 as u32 >> Self::COUNT_SHIFT } else { 1 }
    }

    /// The width of one element; 0 for `void` and aggregates.
    #[inline]
    pub const fn element_bits(self) -> u32 {
        if self.is_aggregate() { 0 } else { self.0 as u32 & 0xff }
    }

    /// The width of all elements together; 0 for `void` and aggregates.
    #[inline]
    pub const fn bits(self) -> u32 {
        self.element_bits() * self.lanes()
    }

    /// The bytes that a load or store of this scalar or vector touches.
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }
}

/// LLVM's spelling. An aggregate shows only its id, since its members are in the module.
impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        if self.is_vector() {
            return write!(out, "<{} x {}>", self.lanes(), self.element());
        }
        match self.kind() {
            Kind::Void => out.write_str("void"),
            Kind::Int(bits) => write!(out, "i{bits}"),
            Kind::F16 => out.write_str("half"),
            Kind::BF16 => out.write_str("bfloat"),
            Kind::F32 => out.write_str("float"),
            Kind::F64 => out.write_str("double"),
            Kind::Ptr(AddrSpace::GENERIC) => out.write_str("ptr"),
            Kind::Ptr(space) => write!(out, "ptr addrspace({})", space.0),
            Kind::Aggregate(id) => write!(out, "%{id}"),
        }
    }
}

impl std::fmt::Debug for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        std::fmt::Display::fmt(self, out)
    }
}
