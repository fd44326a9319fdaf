//! The helper instructions behind IEEE division and the reduction of large angles.
//!
//! A division is `v_div_scale` on both operands, Newton-Raphson steps from `v_rcp`, `v_div_fmas` to undo the scaling,
//! and `v_div_fixup` for zeros, infinities and NaNs. The manuals' pseudo-code for the first two does not
//! compose to a division; the directions of scaling here are the ones that do, which the tests check.

use super::lane::{F64, Flag, Float};
use crate::float::add_to_odd;

/// The power of two by which extreme operands are brought into range.
const fn scale_step(bits: u32) -> i32 {
    2 * bits as i32
}

/// `v_div_scale`: scales `value`, which is one of the other two, and says whether the quotient must be scaled back.
pub fn scale<const B: u32>(value: Float<B>, denominator: Float<B>, numerator: Float<B>) -> (Float<B>, bool) {
    let format = Float::<B>::FORMAT;
    let x = value.get();
    let d = denominator.get();
    let n = numerator.get();
    let scaled = |by: i32| Float::of(libm::scalbn(x, by));
    let scaled_if = |condition: bool, by: i32| if condition { scaled(by) } else { value };
    let is_tiny = |quotient: f64| quotient.abs() < format.decode(1 << format.fraction_bits());
    let step = scale_step(B);
    let (huge_gap, tiny_exponent) = if B == 64 { (768, 53) } else { (96, 23) };

    if d == 0.0 || n == 0.0 {
        (Float::of(f64::NAN), false)
    } else if format.exponent(numerator.0) - format.exponent(denominator.0) >= huge_gap {
        (scaled_if(x == d, step), true)
    } else if format.exponent(denominator.0) == 0 {
        (scaled(step), false)
    } else if is_tiny(1.0 / d) && is_tiny(n / d) {
        (scaled_if(x == d, -step), true)
    } else if is_tiny(1.0 / d) {
        (scaled(-step), false)
    } else if is_tiny(n / d) {
        (scaled_if(x == n, step), true)
    } else {
        (scaled_if(format.exponent(numerator.0) <= tiny_exponent, step), false)
    }
}

/// `v_div_fmas`: `a * b + c`, scaled back if the flag is set, and rounded once. `c` is the quotient so far.
pub fn fmas<const B: u32>(a: Float<B>, b: Float<B>, c: Float<B>, Flag(scaled): Flag) -> Float<B> {
    let format = Float::<B>::FORMAT;
    if !scaled {
        return Float(format.fma(a.0, b.0, c.0));
    }
    let by = if format.exponent(c.0) > format.bias() { scale_step(B) } else { -scale_step(B) };
    let a = a.get();
    let b = b.get();
    let c = c.get();
    if B < 64 {
        return Float::of(libm::scalbn(add_to_odd(a * b, c), by));
    }
    // A subnormal result is rounded twice, which matters only if the first rounding made a tie.
    let sum = libm::fma(a, b, c);
    let result = libm::scalbn(sum, by);
    let dropped = sum - libm::scalbn(result, -by);
    let was_tie = by < 0 && 2.0 * dropped.abs() == libm::scalbn(f64::from_bits(1), -by);
    let error = libm::fma(a, b, c - sum);
    let beyond_tie = was_tie && error != 0.0 && (error > 0.0) == (dropped > 0.0);
    Float::of(if beyond_tie { result + f64::from_bits(1).copysign(dropped) } else { result })
}

/// `v_div_fixup`: `quotient` with the right sign, or the special value that the operands call for.
pub fn fixup<const B: u32>(quotient: Float<B>, denominator: Float<B>, numerator: Float<B>) -> Float<B> {
    let format = Float::<B>::FORMAT;
    let d = denominator.get();
    let n = numerator.get();
    if [d, n].iter().any(|x| !x.is_finite() || *x == 0.0) {
        return Float::of(n / d);
    }
    let gap = format.exponent(numerator.0) - format.exponent(denominator.0);
    let magnitude = match quotient.get().abs() {
        _ if gap < -(format.bias() + format.fraction_bits() as i32) => 0.0,
        overflowed if overflowed.is_nan() => f64::INFINITY,
        magnitude => magnitude,
    };
    Float(format.encode(magnitude) | (denominator.0 ^ numerator.0) & format.sign())
}

/// `v_trig_preop_f64`.
pub fn two_over_pi_segment(angle: F64, segment: u32) -> F64 {
    F64::of(crate::float::two_over_pi_segment(angle.0, segment))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sequence that compilers emit.
    fn divide<const B: u32>(n: Float<B>, d: Float<B>) -> Float<B> {
        let format = Float::<B>::FORMAT;
        let fma = |a: Float<B>, b: Float<B>, c: Float<B>| Float::<B>(format.fma(a.0, b.0, c.0));
        let scaled_d = scale(d, d, n).0;
        let (scaled_n, rescale) = scale(n, d, n);
        let minus_d = Float(scaled_d.0 ^ format.sign());
        let one = Float::of(1.0);
        let rough = Float(format.flush(format.encode(1.0 / scaled_d.get())));
        let reciprocal = fma(fma(minus_d, rough, one), rough, rough);
        let first = Float::of(scaled_n.get() * reciprocal.get());
        let second = fma(fma(minus_d, first, scaled_n), reciprocal, first);
        fixup(fmas(fma(minus_d, second, scaled_n), reciprocal, second, Flag(rescale)), d, n)
    }

    fn check_random_quotients<const B: u32>() {
        let mut state = 1u64;
        let mut next = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
            Float::<B>(state >> (64 - B))
        };
        for _ in 0..300_000 {
            let n = next();
            let d = next();
            assert_eq!(divide(n, d).0, Float::<B>::of(n.get() / d.get()).0, "{:#x} / {:#x}", n.0, d.0);
        }
    }

    #[test]
    fn the_helpers_compose_to_ieee_division() {
        check_random_quotients::<32>();
        check_random_quotients::<64>();
    }

    #[test]
    fn the_first_segment_is_two_over_pi() {
        let first = two_over_pi_segment(F64::of(1.0), 0).get();
        assert!((0.0..f64::EPSILON).contains(&(std::f64::consts::FRAC_2_PI - first)));
    }
}
