//! Integers of more than 128 bits, against big-number arithmetic on the host.

use num_bigint::{BigInt, BigUint};
use wavelift_sim::Launch;

use crate::everywhere::{buffer, results, target};

/// The words that each operand takes.
const WORDS: usize = 12;

#[derive(Clone, Copy)]
struct Width(u32);

impl Width {
    fn modulus(self) -> BigInt {
        BigInt::from(1) << self.0
    }

    fn wrap(self, number: BigInt) -> BigInt {
        number & (self.modulus() - 1)
    }

    fn signed(self, number: &BigInt) -> BigInt {
        if number.bit(u64::from(self.0) - 1) { number - self.modulus() } else { number.clone() }
    }

    /// Edges, and some patterns that fill a few limbs or all.
    fn samples(self) -> Vec<BigInt> {
        let pattern = BigInt::from(0x9e37_79b9_7f4a_7c15_u64);
        let all = [
            1.into(),
            (-1).into(),
            67.into(),
            BigInt::from(1) << 64,
            pattern.pow(2),
            pattern.pow(7),
            -pattern,
        ];
        all.into_iter().map(|number| self.wrap(number)).collect()
    }

    /// Runs `body`, which makes `%r` of `%a` and `%b`, on every pair of samples. `T` stands for the type.
    fn check(self, body: &str, expected: impl Fn(&BigInt, &BigInt) -> BigInt) {
        let text = format!(
            "define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %as, ptr addrspace(1) %bs) {{
               %lane = call i32 @llvm.wavelift.workitem.id.x()
               %a.at = getelementptr i384, ptr addrspace(1) %as, i32 %lane
               %b.at = getelementptr i384, ptr addrspace(1) %bs, i32 %lane
               %r.at = getelementptr i384, ptr addrspace(1) %out, i32 %lane
               %a = load T, ptr addrspace(1) %a.at
               %b = load T, ptr addrspace(1) %b.at
               {body}
               %whole = zext T %r to i384
               store i384 %whole, ptr addrspace(1) %r.at
               ret void
             }}"
        )
        .replace('T', &format!("i{}", self.0));
        let samples = self.samples();
        let pairs: Vec<_> = samples.iter().flat_map(|a| samples.iter().map(move |b| (a, b))).collect();
        let column = |number: &dyn Fn(&BigInt, &BigInt) -> BigInt| -> Vec<u32> {
            pairs.iter().flat_map(|(a, b)| words(self.wrap(number(a, b)).magnitude())).collect()
        };
        let args =
            [vec![0; WORDS * pairs.len()], column(&|a, _| a.clone()), column(&|_, b| b.clone())].map(buffer);
        let lanes = pairs.len() as u32;
        let launch = Launch::new("k", &[lanes], &[lanes], args.into()).unwrap();
        for cpu in ["gfx1100", "sm_80"] {
            assert_eq!(results(&text, &launch, target(cpu)), column(&expected), "{text}");
        }
    }
}

fn words(number: &BigUint) -> Vec<u32> {
    let mut words = number.to_u32_digits();
    words.resize(WORDS, 0);
    words
}

const WIDTHS: [Width; 4] = [Width(129), Width(160), Width(256), Width(321)];

#[test]
fn arithmetic() {
    for width in WIDTHS {
        let signed = |number: &BigInt| width.signed(number);
        width.check("%r = add T %a, %b", |a, b| a + b);
        width.check("%r = sub T %a, %b", |a, b| a - b);
        width.check("%r = mul T %a, %b", |a, b| a * b);
        width.check(
            "%x = xor T %a, -5 %y = or T %x, 1234567890123456789012345678901234567 %r = and T %y, %b",
            |a, b| (a ^ BigInt::from(-5) | BigInt::from(1234567890123456789012345678901234567_u128)) & b,
        );
        width.check("%r = udiv T %a, %b", |a, b| a / b);
        width.check("%r = urem T %a, %b", |a, b| a % b);
        width.check("%r = sdiv T %a, %b", |a, b| signed(a) / signed(b));
        width.check("%r = srem T %a, %b", |a, b| signed(a) % signed(b));
    }
}

#[test]
fn shifts() {
    let amount = |b: &BigInt| u32::try_from(b & BigInt::from(127)).unwrap();
    for width in WIDTHS {
        width.check("%n = and T %b, 127 %r = shl T %a, %n", |a, b| a << amount(b));
        width.check("%n = and T %b, 127 %r = lshr T %a, %n", |a, b| a >> amount(b));
        width.check("%n = and T %b, 127 %r = ashr T %a, %n", |a, b| width.signed(a) >> amount(b));
        width.check("%x = shl T %a, 128 %y = ashr T %b, 65 %r = xor T %x, %y", |a, b| {
            a << 128 ^ width.signed(b) >> 65
        });
    }
}

#[test]
fn comparisons_and_casts() {
    for width in WIDTHS {
        let signed = |number: &BigInt| width.signed(number);
        width.check("%c = icmp slt T %a, %b %r = select i1 %c, T %a, T %b", |a, b| signed(a).min(signed(b)));
        width.check("%c = icmp uge T %a, %b %r = zext i1 %c to T", |a, b| (a >= b).into());
        width.check("%c = icmp ne T %a, %b %r = sext i1 %c to T", |a, b| -BigInt::from(a != b));
        width.check("%x = trunc T %a to i70 %r = sext i70 %x to T", |a, _| {
            Width(70).signed(&Width(70).wrap(a.clone()))
        });
        width.check("%x = sext T %a to i512 %y = lshr i512 %x, 100 %r = trunc i512 %y to T", |a, _| {
            signed(a) >> 100
        });
    }
}

#[test]
fn a_vector_is_cast_to_one_integer_and_back() {
    let body = "%v = bitcast T %a to <8 x i32> %w = insertelement <8 x i32> %v, i32 0, i32 5 %r = bitcast <8 x i32> %w to T";
    Width(256).check(body, |a, _| a & !(BigInt::from(u32::MAX) << 160_u32));
}
