//! Exchanges of rows, reductions and whole-wave mode, against values worked out for each lane.

use super::{only, per_lane, run};
use crate::everywhere::{compile, describe, target, targets};

/// A kernel in which only the lanes that are not a multiple of three run `body`, which gives a `%value` of type `ty`.
/// The others wait meanwhile with their `%word`, from the input, in a register.
fn for_two_in_three(ty: &str, body: &str) -> String {
    let body = format!(
        "  %at = getelementptr {ty}, ptr addrspace(1) %in, i32 %lane
           %word = load {ty}, ptr addrspace(1) %at
           %rest = urem i32 %lane, 3
           %waits = icmp eq i32 %rest, 0
           br i1 %waits, label %join, label %some
         some:
           {body}
           br label %join
         join:
           %result = phi {ty} [%word, %entry], [%value, %some]"
    );
    per_lane(ty, "", &body)
}

fn runs(lane: u32) -> bool {
    !lane.is_multiple_of(3)
}

#[test]
fn odd_rows_change_places_with_even_rows() {
    for size in [16, 32] {
        let name = format!("permlane{size}.swap");
        let body = format!(
            "%other = add i32 %lane, 100
             %result = call {{i32, i32}} @llvm.amdgcn.{name}(i32 %lane, i32 %other, i1 false, i1 false)"
        );
        let text = per_lane("{i32, i32}", "", &body);
        let pair =
            |lane: u32| if lane & size == 0 { [lane, lane + size] } else { [100 + lane - size, 100 + lane] };
        for target in only("gfx950", &name, &text) {
            assert_eq!(run(&text, target, 64, 2, [0]), (0..64).flat_map(pair).collect::<Vec<_>>());
        }
    }
}

#[test]
fn lanes_choose_their_source_within_a_row() {
    type Source = fn(u32) -> u32;
    let cases: [(&str, &str, &str, Source); 3] = [
        ("mov.dpp8", "i32 %lane, i32 342391", "gfx1", |lane| lane ^ 7),
        ("permlane16.var", "i32 0, i32 %lane, i32 %next, i1 0, i1 0", "gfx12", |lane| {
            lane & !15 | (lane + 1) & 15
        }),
        ("permlanex16.var", "i32 0, i32 %lane, i32 %next, i1 0, i1 0", "gfx12", |lane| {
            (lane ^ 16) & !15 | (lane + 1) & 15
        }),
    ];
    for (name, arguments, processors, source) in cases {
        let body = format!("%next = add i32 %lane, 1\n%result = call i32 @llvm.amdgcn.{name}({arguments})");
        let text = per_lane("i32", "", &body);
        for target in only(processors, name, &text) {
            assert_eq!(run(&text, target, 64, 1, [0]), (0..64).map(source).collect::<Vec<_>>(), "{name}");
        }
    }
}

#[test]
fn a_shuffle_reaches_any_lane() {
    let body =
        "%from = mul i32 %lane, 7\n%result = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %lane, i32 %from)";
    for target in ["gfx942", "gfx1100", "gfx1201/64"].map(target) {
        let lanes = target.wave_size();
        let expected: Vec<_> = (0..lanes).map(|lane| lane * 7 % lanes).collect();
        assert_eq!(run(&per_lane("i32", "", body), target, lanes, 1, [0]), expected);
    }
}

#[test]
fn integers_are_reduced_over_the_running_lanes() {
    type Combine = fn(i64, i64) -> i64;
    let cases: [(&str, i64, Combine); 9] = [
        ("add", 0, i64::wrapping_add),
        ("sub", 0, i64::wrapping_sub),
        ("and", -1, |a, b| a & b),
        ("or", 0, |a, b| a | b),
        ("xor", 0, |a, b| a ^ b),
        ("min", i64::MAX, i64::min),
        ("max", i64::MIN, i64::max),
        ("umin", -1, |a, b| (a as u64).min(b as u64) as i64),
        ("umax", 0, |a, b| (a as u64).max(b as u64) as i64),
    ];
    for target in ["gfx900", "gfx942", "gfx1100", "gfx1201/64"].map(target) {
        for (ty, words) in [("i32", 1), ("i64", 2)] {
            // Few high words differ, so that the low ones decide too.
            let low = |lane: u32| lane.wrapping_mul(0x9e37_79b9) | 0x100;
            let high = |lane: u32| {
                if words == 1 { (low(lane) as i32 >> 31).into() } else { i64::from(lane % 4) - 2 }
            };
            let number = |lane: u32| high(lane) << 32 | i64::from(low(lane));
            let split = |number: i64| [number as u32, (number >> 32) as u32].into_iter().take(words);
            let lanes = target.wave_size();
            for (name, start, combine) in cases {
                for operand in ["%word", "7"] {
                    let call =
                        format!("%value = call {ty} @llvm.amdgcn.wave.reduce.{name}({ty} {operand}, i32 0)");
                    let operands = (0..lanes)
                        .filter(|&lane| runs(lane))
                        .map(|lane| if operand == "7" { 7 } else { number(lane) });
                    let total = operands.fold(start, combine);
                    let expected: Vec<_> = (0..lanes)
                        .flat_map(|lane| split(if runs(lane) { total } else { number(lane) }))
                        .collect();
                    let input = (0..lanes).flat_map(|lane| split(number(lane)));
                    let found = run(&for_two_in_three(ty, &call), target, lanes, words as u32, input);
                    assert_eq!(found, expected, "{call} on {}", describe(target));
                }
            }
        }
    }
}

#[test]
fn floats_are_reduced_and_a_nan_is_no_extreme() {
    // Of the first eight lanes, 1, 2, 4, 5 and 7 run.
    let numbers = [99.0, 1.5, -4.0, 99.0, 8.0, -0.5, 99.0, 2.0];
    let with_nan = [99.0, f32::NAN, -4.0, 99.0, 8.0, -0.5, 99.0, -f32::NAN];
    let cases =
        [("fadd", numbers, 7.0), ("fsub", numbers, -7.0), ("fmin", with_nan, -4.0), ("fmax", with_nan, 8.0)];
    for (name, input, total) in cases {
        let call = format!("%value = call float @llvm.amdgcn.wave.reduce.{name}(float %word, i32 0)");
        let expected: Vec<_> =
            (0..8).map(|lane| f32::to_bits(if runs(lane) { total } else { 99.0 })).collect();
        for target in targets() {
            let found = run(&for_two_in_three("float", &call), target, 8, 1, input.map(f32::to_bits));
            assert_eq!(found, expected, "{name} on {}", describe(target));
        }
    }
}

#[test]
fn a_scan_in_whole_wave_mode_passes_through_idle_lanes() {
    let mut body = "%sum0 = call i64 @llvm.amdgcn.set.inactive.i64(i64 %word, i64 5)\n".to_owned();
    for step in 0..4 {
        let row_shift_right = 0x110 + (1 << step);
        body += &format!(
            "%before{step} = call i64 @llvm.amdgcn.update.dpp.i64(i64 0, i64 %sum{step}, i32 {row_shift_right}, i32 15, i32 15, i1 false)
             %sum{} = add i64 %sum{step}, %before{step}\n",
            step + 1
        );
    }
    body += "%amount = and i64 %sum4, 3
             %shifted = shl i64 %sum4, %amount
             %value = call i64 @llvm.amdgcn.strict.wwm.i64(i64 %shifted)";
    let word = |lane: u32| u64::from(lane + 1) * 0x3000_0001;
    let scanned = |lane: u32| {
        let sum: u64 = (lane & !15..=lane).map(|other| if runs(other) { word(other) } else { 5 }).sum();
        sum << (sum & 3)
    };
    let split = |number: u64| [number as u32, (number >> 32) as u32];
    let expected: Vec<_> =
        (0..64).flat_map(|lane| split(if runs(lane) { scanned(lane) } else { word(lane) })).collect();
    for target in targets() {
        let found = run(&for_two_in_three("i64", &body), target, 64, 2, (0..64).map(word).flat_map(split));
        assert_eq!(found, expected, "on {}", describe(target));
    }
}

#[test]
fn whole_wave_mode_does_not_pass_through_a_phi() {
    let text = for_two_in_three("i32", "%value = call i32 @llvm.amdgcn.set.inactive.i32(i32 %word, i32 0)")
        .replace(
            "store i32 %result",
            "%whole = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %result)\nstore i32 %whole",
        );
    assert!(compile(&text, target("gfx1100")).unwrap_err().contains("whole-wave mode across a branch"));
}

#[test]
fn exec_is_read_as_a_register() {
    let running = (0..32).filter(|&lane| runs(lane)).fold(0, |mask, lane| mask | 1 << lane);
    let text = for_two_in_three("i32", "%value = call i32 @llvm.read_register.i32(metadata !0)")
        + "\n!0 = !{!\"exec_lo\"}";
    let expected: Vec<u32> = (0..32).map(|lane| if runs(lane) { running } else { 0 }).collect();
    for target in targets() {
        assert_eq!(run(&text, target, 32, 1, [0; 32]), expected, "on {}", describe(target));
    }
    assert!(
        compile(&text.replace("exec_lo", "m0"), target("gfx942"))
            .unwrap_err()
            .contains("`m0` cannot be read")
    );
}
