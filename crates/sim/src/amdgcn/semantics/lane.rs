//! Lifts a function of one lane to an operation on a whole wave.
//!
//! Operands are laid out as a structure of arrays. A [`Plane`] is one 32-bit word of every lane, and a 64-bit
//! operand takes two.
//!
//! The tables write each instruction as a closure, such as `|a: u32, b: u32| a & b`. Its types say how wide
//! each operand is and whether it is a float, and the loop that [`op2`] wraps around it vectorises.

use crate::float::Format;

/// The lanes of the widest wave.
pub const MAX_LANES: usize = 64;
/// The most inputs that an operation has: three operands and a flag.
pub const MAX_INPUTS: usize = 4;

/// 32 bits for each lane: the contents of one vector register.
pub type Plane = [u32; MAX_LANES];

/// One operand of every lane, as a low and a high plane.
pub type Input<'a> = [&'a Plane; 2];

/// What an operation gives in every lane.
#[derive(Clone)]
pub struct Output {
    /// The low and high planes of the result.
    pub value: [Plane; 2],
    /// The carry or the outcome of a comparison, 0 or 1.
    pub flag: Plane,
}

impl Output {
    pub const ZERO: Self = Self { value: [[0; MAX_LANES]; 2], flag: [0; MAX_LANES] };

    /// Sets the bits in which `a` and `b` differ.
    pub fn mark_differences(&mut self, a: &Output, b: &Output) {
        for lane in 0..MAX_LANES {
            self.value[0][lane] |= a.value[0][lane] ^ b.value[0][lane];
            self.value[1][lane] |= a.value[1][lane] ^ b.value[1][lane];
            self.flag[lane] |= a.flag[lane] ^ b.flag[lane];
        }
    }
}

/// The type of an input or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unsigned(u32),
    Signed(u32),
    Float(Format),
    /// The lane's bit of a lane mask.
    Flag,
    /// The lane's own number, which no operand supplies.
    LaneId,
}

impl Kind {
    pub fn bits(self) -> u32 {
        match self {
            Kind::Unsigned(bits) | Kind::Signed(bits) => bits,
            Kind::Float(format) => format.bits(),
            Kind::Flag | Kind::LaneId => 32,
        }
    }
}

/// What an operation does with subnormal inputs and results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Denormals {
    /// Both follow the MODE register.
    ByMode,
    /// Both are flushed to zero, whatever the mode.
    Flushed,
    /// Inputs are kept, whatever the mode.
    Kept,
}

type Loop = dyn Fn(&[Input; MAX_INPUTS], &mut Output, usize);

/// The meaning of a vector instruction, apart from where its operands live and what modifies them.
pub struct Operation {
    pub inputs: Vec<Kind>,
    pub result: Option<Kind>,
    pub gives_flag: bool,
    pub denormals: Denormals,
    /// Whether the `clamp` modifier saturates its integer result.
    pub saturates: bool,
    /// Whether an input of zero can make it infinite.
    pub has_pole: bool,
    run: Box<Loop>,
}

impl Operation {
    /// Computes the first `lanes` lanes, active or not.
    pub fn run(&self, inputs: &[Input; MAX_INPUTS], output: &mut Output, lanes: usize) {
        (self.run)(inputs, output, lanes);
    }

    pub fn with(self, denormals: Denormals) -> Self {
        Self { denormals, ..self }
    }

    pub fn saturating(self) -> Self {
        Self { saturates: true, ..self }
    }

    pub fn with_pole(self) -> Self {
        Self { has_pole: true, ..self }
    }
}

/// A type that an operation takes or gives.
pub trait LaneValue: Copy + 'static {
    const KIND: Option<Kind>;
    fn of_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

/// An integer narrow enough for `i64` to hold its sums exactly.
pub trait Integer: LaneValue + Ord + Into<i64> {
    const MIN: i64;
    const MAX: i64;
}

macro_rules! integers {
    ($($type:ty: $kind:ident),*) => {$(
        impl LaneValue for $type {
            const KIND: Option<Kind> = Some(Kind::$kind(<$type>::BITS));
            fn of_bits(bits: u64) -> Self {
                bits as Self
            }
            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}
integers!(u16: Unsigned, i16: Signed, u32: Unsigned, i32: Signed, u64: Unsigned, i64: Signed);

macro_rules! narrow_integers {
    ($($type:ty),*) => {$(
        impl Integer for $type {
            const MIN: i64 = <$type>::MIN as i64;
            const MAX: i64 = <$type>::MAX as i64;
        }
    )*};
}
narrow_integers!(u16, i16, u32, i32);

/// The bits of an IEEE float.
#[derive(Clone, Copy)]
pub struct Float<const BITS: u32>(pub u64);

pub type F16 = Float<16>;
pub type F32 = Float<32>;
pub type F64 = Float<64>;

impl<const BITS: u32> Float<BITS> {
    pub const FORMAT: Format = match BITS {
        16 => Format::F16,
        32 => Format::F32,
        _ => Format::F64,
    };

    /// `value`, rounded.
    pub fn of(value: f64) -> Self {
        Self(Self::FORMAT.encode(value))
    }

    /// The exact value.
    pub fn get(self) -> f64 {
        Self::FORMAT.decode(self.0)
    }
}

impl<const BITS: u32> LaneValue for Float<BITS> {
    const KIND: Option<Kind> = Some(Kind::Float(Self::FORMAT));
    fn of_bits(bits: u64) -> Self {
        Self(bits & u64::MAX >> (64 - BITS))
    }

    fn bits(self) -> u64 {
        self.0
    }
}

/// The lane's bit of a lane mask.
#[derive(Clone, Copy)]
pub struct Flag(pub bool);

impl LaneValue for Flag {
    const KIND: Option<Kind> = Some(Kind::Flag);
    fn of_bits(bits: u64) -> Self {
        Self(bits & 1 != 0)
    }

    fn bits(self) -> u64 {
        self.0.into()
    }
}

/// The lane's own number.
#[derive(Clone, Copy)]
pub struct LaneId(pub u32);

impl LaneValue for LaneId {
    const KIND: Option<Kind> = Some(Kind::LaneId);
    fn of_bits(bits: u64) -> Self {
        Self(bits as u32)
    }

    fn bits(self) -> u64 {
        self.0.into()
    }
}

/// An input or a result that an operation lacks.
impl LaneValue for () {
    const KIND: Option<Kind> = None;
    fn of_bits(_: u64) -> Self {}
    fn bits(self) -> u64 {
        0
    }
}

/// What a closure returns: a value, a `bool` for a lane mask, or both.
pub trait Outcome {
    type Value: LaneValue;
    const GIVES_FLAG: bool;
    fn split(self) -> (Self::Value, bool);
}

impl<T: LaneValue> Outcome for T {
    type Value = T;
    const GIVES_FLAG: bool = false;
    fn split(self) -> (T, bool) {
        (self, false)
    }
}

impl Outcome for bool {
    type Value = ();
    const GIVES_FLAG: bool = true;
    fn split(self) -> ((), bool) {
        ((), self)
    }
}

impl<T: LaneValue> Outcome for (T, bool) {
    type Value = T;
    const GIVES_FLAG: bool = true;
    fn split(self) -> (T, bool) {
        self
    }
}

pub fn op1<A: LaneValue, R: Outcome>(f: impl Fn(A) -> R + 'static) -> Operation {
    op4(move |a, (), (), ()| f(a))
}

pub fn op2<A: LaneValue, B: LaneValue, R: Outcome>(f: impl Fn(A, B) -> R + 'static) -> Operation {
    op4(move |a, b, (), ()| f(a, b))
}

pub fn op3<A: LaneValue, B: LaneValue, C: LaneValue, R: Outcome>(
    f: impl Fn(A, B, C) -> R + 'static,
) -> Operation {
    op4(move |a, b, c, ()| f(a, b, c))
}

/// The operation that applies `f` in every lane. [`op1`] to [`op3`] are the same for fewer inputs.
pub fn op4<A: LaneValue, B: LaneValue, C: LaneValue, D: LaneValue, R: Outcome>(
    f: impl Fn(A, B, C, D) -> R + 'static,
) -> Operation {
    #[inline(always)]
    fn at<T: LaneValue>([low, high]: Input, lane: usize) -> T {
        T::of_bits(u64::from(low[lane]) | u64::from(high[lane]) << 32)
    }
    let run = move |&[a, b, c, d]: &[Input; MAX_INPUTS], output: &mut Output, lanes: usize| {
        // The mask tells the optimiser that the count is a multiple of 32, which spares it a remainder loop.
        for lane in 0..lanes.min(MAX_LANES) & !31 {
            let (value, flag) = f(at(a, lane), at(b, lane), at(c, lane), at(d, lane)).split();
            output.value[0][lane] = value.bits() as u32;
            if R::Value::KIND.is_some_and(|kind| kind.bits() == 64) {
                output.value[1][lane] = (value.bits() >> 32) as u32;
            }
            if R::GIVES_FLAG {
                output.flag[lane] = flag.into();
            }
        }
    };
    Operation {
        inputs: [A::KIND, B::KIND, C::KIND, D::KIND].into_iter().flatten().collect(),
        result: R::Value::KIND,
        gives_flag: R::GIVES_FLAG,
        denormals: Denormals::ByMode,
        saturates: false,
        has_pole: false,
        run: Box::new(run),
    }
}
