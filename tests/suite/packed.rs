//! Packed values stay packed: pairs of halves, bytes in a word, and what picks them apart for free.

use crate::everywhere::{buffer, check, check_families, count, kernel, launch, listing, results, target};

/// A kernel that replaces each lane's word `%x` by `%y`. Its neighbour's word is `%z`.
fn mapping(body: &str) -> String {
    let load = "%x = load i32, ptr addrspace(1) %own
        %next = xor i32 %lane, 1
        %at = getelementptr i32, ptr addrspace(1) %out, i32 %next
        %z = load i32, ptr addrspace(1) %at
        call void @llvm.wavelift.barrier()";
    kernel("", &format!("{load}\n{body}\nstore i32 %y, ptr addrspace(1) %own"))
}

#[test]
fn a_sum_of_halves_stays_packed_round_a_loop_though_its_halves_are_read_singly() {
    let text = mapping(
        "%step = bitcast i32 %x to <2 x half>
         br label %loop
       loop:
         %i = phi i32 [0, %0], [%more, %loop]
         %sum = phi <2 x half> [<half 1.0, half 0.0>, %0], [%new, %loop]
         %twice = fmul contract <2 x half> %step, splat (half 2.0)
         %new = fsub contract <2 x half> %sum, %twice
         %more = add i32 %i, 1
         %again = icmp ule i32 %more, %lane
         br i1 %again, label %loop, label %done
       done:
         %wide = fpext <2 x half> %new to <2 x float>
         %low = extractelement <2 x float> %wide, i32 0
         %high = extractelement <2 x float> %wide, i32 1
         %product = fmul float %low, %high
         %y = fptosi float %product to i32",
    );
    // The steps are (2, 3) and (1, -4), so the sums end as (-3, -6) and (-3, 16).
    check_families(&text, &launch(&[0x4200_4000, 0xc400_3c00]), &[18, -48_i32 as u32]);
    for name in ["gfx900", "gfx1100"] {
        let code = listing(&text, target(name));
        assert_eq!(
            [count(&code, "v_pk_add_f16"), count(&code, "v_perm"), count(&code, "v_sub_f16")],
            [1, 0, 0]
        );
    }
}

#[test]
fn each_operation_on_two_shorts_is_one_instruction() {
    type Operation = fn(u16, u16) -> u16;
    let cases: [(&str, &str, Operation); 14] = [
        ("add", "v_pk_add_u16", u16::wrapping_add),
        ("sub", "v_pk_sub_u16", u16::wrapping_sub),
        ("mul", "v_pk_mul_lo_u16", u16::wrapping_mul),
        ("shl", "v_pk_lshlrev_b16", |a, b| a << (b & 15)),
        ("lshr", "v_pk_lshrrev_b16", |a, b| a >> (b & 15)),
        ("ashr", "v_pk_ashrrev_i16", |a, b| (a as i16 >> (b & 15)) as u16),
        ("@llvm.umin", "v_pk_min_u16", u16::min),
        ("@llvm.umax", "v_pk_max_u16", u16::max),
        ("@llvm.smin", "v_pk_min_i16", |a, b| (a as i16).min(b as i16) as u16),
        ("@llvm.smax", "v_pk_max_i16", |a, b| (a as i16).max(b as i16) as u16),
        ("@llvm.uadd.sat", "v_pk_add_u16", u16::saturating_add),
        ("@llvm.usub.sat", "v_pk_sub_u16", u16::saturating_sub),
        ("@llvm.sadd.sat", "v_pk_add_i16", |a, b| (a as i16).saturating_add(b as i16) as u16),
        ("@llvm.ssub.sat", "v_pk_sub_i16", |a, b| (a as i16).saturating_sub(b as i16) as u16),
    ];
    let words = [0x7ff3_8005, 0x7123_c00e, 0x0001_ffff, 0x8002_0003];
    for (name, mnemonic, operation) in cases {
        let mask = if name.contains("sh") { 0x000f_000f } else { -1 };
        let compute = match name.strip_prefix('@') {
            Some(_) => format!("call <2 x i16> {name}.v2i16(<2 x i16> %a, <2 x i16> %b)"),
            None => format!("{name} <2 x i16> %a, %b"),
        };
        let text = mapping(&format!(
            "%a = bitcast i32 %x to <2 x i16>
             %masked = and i32 %z, {mask}
             %b = bitcast i32 %masked to <2 x i16>
             %c = {compute}
             %y = bitcast <2 x i16> %c to i32"
        ));
        let half = |lane: usize, shift: u32| {
            u32::from(operation((words[lane] >> shift) as u16, (words[lane ^ 1] >> shift) as u16)) << shift
        };
        let expected = [0, 1, 2, 3].map(|lane| half(lane, 0) | half(lane, 16));
        check_families(&text, &launch(&words), &expected);
        assert_eq!(count(&listing(&text, target("gfx1100")), mnemonic), 1, "{name}");
    }
}

#[test]
fn exchanging_the_halves_of_a_source_is_free() {
    let text = mapping(
        "%a = bitcast i32 %x to <2 x i16>
         %b = bitcast i32 %z to <2 x i16>
         %swapped = shufflevector <2 x i16> %a, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
         %magnitude = call <2 x i16> @llvm.abs.v2i16(<2 x i16> %b, i1 false)
         %c = sub <2 x i16> %swapped, %magnitude
         %y = bitcast <2 x i16> %c to i32",
    );
    check(&text, &launch(&[0x0030_0020, 0xfffe_0001]), &[0x001e_002f, 0xffd1_ffde]);
    assert_eq!(count(&listing(&text, target("gfx942")), "v_perm"), 0);
}

#[test]
fn two_floats_take_one_instruction_where_the_processor_has_it() {
    let text = kernel(
        "",
        "%at = getelementptr <2 x float>, ptr addrspace(1) %out, i32 %lane
         %a = load <2 x float>, ptr addrspace(1) %at
         %minus = fneg <2 x float> %a
         %b = call <2 x float> @llvm.fma.v2f32(<2 x float> %minus, <2 x float> %a, <2 x float> <float 1.0, float 20.0>)
         %turned = shufflevector <2 x float> %b, <2 x float> poison, <2 x i32> <i32 1, i32 0>
         %c = fsub <2 x float> %turned, %a
         store <2 x float> %c, ptr addrspace(1) %at",
    );
    let mut one_lane = launch(&[0]);
    one_lane.args[0] = buffer([2.0, 3.0].map(f32::to_bits));
    check(&text, &one_lane, &[9.0, -6.0].map(f32::to_bits));
    assert_eq!(count(&listing(&text, target("gfx942")), "v_pk_fma_f32"), 1);
}

#[test]
fn bytes_that_end_where_they_began_cost_nothing() {
    let mut body = String::from("%bytes = bitcast i32 %x to <4 x i8>\n");
    for (index, from) in ["poison", "%v0", "%v1", "%v2"].into_iter().enumerate() {
        body += &format!(
            "%e{index} = extractelement <4 x i8> %bytes, i32 {index}
             %v{index} = insertelement <4 x i8> {from}, i8 %e{index}, i32 {index}\n"
        );
    }
    body += "%other = bitcast i32 %z to <4 x i8>
        %both = shufflevector <4 x i8> %other, <4 x i8> %v3, <8 x i32> <i32 4, i32 5, i32 6, i32 7, i32 0, i32 1, i32 2, i32 3>
        %words = bitcast <8 x i8> %both to <2 x i32>
        %first = extractelement <2 x i32> %words, i32 0
        %second = extractelement <2 x i32> %words, i32 1
        %y = sub i32 %first, %second";
    let text = mapping(&body);
    check_families(&text, &launch(&[0x8765_4321, 0x0101_0101]), &[0x8664_4220, 0x799b_bde0]);
    let code = listing(&text, target("gfx1100"));
    assert_eq!(
        ["v_perm", "v_bfe", "v_lshr", "v_lshl_or"].map(|mnemonic| count(&code, mnemonic)),
        [0; 4],
        "{code}"
    );
}

#[test]
fn any_four_bytes_of_two_words_take_one_permute() {
    let text = mapping(
        "%a = bitcast i32 %x to <4 x i8>
         %b = bitcast i32 %z to <4 x i8>
         %c = shufflevector <4 x i8> %a, <4 x i8> %b, <4 x i32> <i32 3, i32 5, i32 0, i32 6>
         %y = bitcast <4 x i8> %c to i32",
    );
    check(&text, &launch(&[0x4433_2211, 0xddcc_bbaa]), &[0xcc11_bb44, 0x33aa_22dd]);
    let code = listing(&text, target("gfx1100"));
    assert_eq!(["v_perm", "v_bfe", "v_lshr"].map(|mnemonic| count(&code, mnemonic)), [1, 0, 0], "{code}");
}

#[test]
fn an_instruction_picks_its_own_byte_or_half() {
    let text = mapping(
        "%shifted = lshr i32 %x, 16
         %byte = and i32 %shifted, 255
         %number = uitofp i32 %byte to float
         %half = fmul float %number, 0.5
         %back = fptoui float %half to i32
         %top = shl i32 %z, 16
         %signed = ashr i32 %top, 24
         %y = sub i32 %back, %signed",
    );
    check(&text, &launch(&[0x11c8_fe00, 0x220a_0700]), &[100 - 7, 5 + 2]);
    let code = listing(&text, target("gfx942"));
    assert_eq!(
        ["v_cvt_f32_ubyte2", "v_sub_u32_sdwa", "v_bfe"].map(|mnemonic| count(&code, mnemonic)),
        [1, 1, 0]
    );
}

#[test]
fn two_halves_from_lds_are_loaded_into_one_register() {
    for order in [["low", "high"], ["high", "low"]] {
        let loads = order.map(|half| format!("%{half} = load i16, ptr addrspace(3) %{half}.at")).join("\n");
        let body = format!(
            "%x = load i32, ptr addrspace(1) %own
             %mine = getelementptr i32, ptr addrspace(3) @lds, i32 %lane
             store i32 %x, ptr addrspace(3) %mine
             call void @llvm.wavelift.barrier()
             %low.at = getelementptr i16, ptr addrspace(3) @lds, i32 %lane
             %high.at = getelementptr i16, ptr addrspace(3) %low.at, i32 2
             {loads}
             call void @llvm.wavelift.barrier()
             store i32 0, ptr addrspace(3) %mine
             %one = insertelement <2 x i16> poison, i16 %low, i32 0
             %both = insertelement <2 x i16> %one, i16 %high, i32 1
             store <2 x i16> %both, ptr addrspace(1) %own"
        );
        let text = kernel("@lds = addrspace(3) global [2 x i32] poison", &body);
        check(&text, &launch(&[0x2222_1111, 0x4444_3333]), &[0x3333_1111, 0x4444_2222]);
        let code = listing(&text, target("gfx1100"));
        assert_eq!([count(&code, "ds_load_u16_d16_hi"), count(&code, "v_perm")], [1, 0], "{code}");
        for with_ecc in ["gfx906", "gfx9-generic"] {
            assert!(!listing(&text, target(with_ecc)).contains("u16_d16"), "on {with_ecc}");
        }
    }
}

#[test]
fn whole_wave_mode_takes_a_pair_of_loaded_halves() {
    let text = kernel(
        "",
        "%other = xor i32 %lane, 1
         %at = getelementptr i32, ptr addrspace(1) %out, i32 %other
         %low = load i16, ptr addrspace(1) %own
         %high = load i16, ptr addrspace(1) %at
         %first = insertelement <2 x i16> poison, i16 %low, i32 0
         %pair = insertelement <2 x i16> %first, i16 %high, i32 1
         %word = bitcast <2 x i16> %pair to i32
         %y = call i32 @llvm.amdgcn.strict.wwm.i32(i32 %word)
         call void @llvm.wavelift.barrier()
         store i32 %y, ptr addrspace(1) %own",
    );
    check(&text, &launch(&[0x2222_1111, 0x4444_3333]), &[0x3333_1111, 0x1111_3333]);
}

#[test]
fn two_roundings_fill_one_register_without_a_permute() {
    for (ty, expected, mnemonic) in
        [("half", 0xc500_3c04, "v_cvt_pk_f16"), ("bfloat", 0xc0a0_3f80, "v_cvt_pk_bf16")]
    {
        let text = mapping(&format!(
            "%a = bitcast i32 %x to float
             %b = bitcast i32 %z to float
             %low = fptrunc float %a to {ty}
             %high = fptrunc float %b to {ty}
             %one = insertelement <2 x {ty}> poison, {ty} %low, i32 0
             %both = insertelement <2 x {ty}> %one, {ty} %high, i32 1
             %y = bitcast <2 x {ty}> %both to i32"
        ));
        // As a `bfloat`, the first lies halfway between 1 and the next number.
        let words = [1.003_906_3, -5.0].map(f32::to_bits);
        check(&text, &launch(&words), &[expected, u32::rotate_left(expected, 16)]);
        assert_eq!(count(&listing(&text, target("gfx950")), mnemonic), 1);
        if ty == "half" {
            assert_eq!(count(&listing(&text, target("gfx1100")), "v_perm"), 0);
        }
    }
}

#[test]
fn a_step_of_a_reduction_reads_the_other_lane_itself() {
    let text = kernel(
        "",
        "%x = load i32, ptr addrspace(1) %own
         %before = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 false)
         %sum = add i32 %x, %before
         %again = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %sum, i32 274, i32 15, i32 15, i1 true)
         %y = sub i32 %sum, %again
         store i32 %y, ptr addrspace(1) %own",
    );
    check(&text, &launch(&[1, 20, 300, 4000]), &[1, 21, 319, 4279]);
    let code = listing(&text, target("gfx942"));
    assert_eq!(["v_add_u32_dpp", "v_subrev"].map(|mnemonic| count(&code, mnemonic)), [1, 0], "{code}");
}

#[test]
fn the_halves_that_a_loop_carries_one_by_one_are_joined() {
    let text = kernel(
        "",
        "%first = load <2 x half>, ptr addrspace(1) %out
         %low0 = extractelement <2 x half> %first, i32 0
         %high0 = extractelement <2 x half> %first, i32 1
         br label %loop
       loop:
         %i = phi i32 [1, %0], [%more, %loop]
         %low = phi half [%low0, %0], [%low1, %loop]
         %high = phi half [%high0, %0], [%high1, %loop]
         %at = getelementptr i32, ptr addrspace(1) %own, i32 %i
         %next = load <2 x half>, ptr addrspace(1) %at
         %low1 = extractelement <2 x half> %next, i32 0
         %high1 = extractelement <2 x half> %next, i32 1
         %one = insertelement <2 x half> poison, half %low, i32 0
         %both = insertelement <2 x half> %one, half %high, i32 1
         store <2 x half> %both, ptr addrspace(1) %at
         %more = add i32 %i, 1
         %again = icmp ult i32 %more, 4
         br i1 %again, label %loop, label %done, !llvm.loop !{!{!\"llvm.loop.unroll.disable\"}}
       done:",
    );
    let mut one_lane = launch(&[0]);
    one_lane.args[0] = buffer([0x1111_2222, 0x3333_4444, 0x5555_6666, 0]);
    assert_eq!(
        results(&text, &one_lane, target("gfx1100")),
        [0x1111_2222, 0x1111_2222, 0x3333_4444, 0x5555_6666]
    );
    let code = listing(&text, target("gfx1100"));
    assert_eq!([count(&code, "v_perm"), count(&code, "v_lshr")], [0, 0], "{code}");
}

#[test]
fn frexp_takes_a_pair_of_halves() {
    let text = mapping(
        "%pair = bitcast i32 %x to <2 x half>
         %parts = call {<2 x half>, <2 x i32>} @llvm.frexp(<2 x half> %pair)
         %exponents = extractvalue {<2 x half>, <2 x i32>} %parts, 1
         %narrow = trunc <2 x i32> %exponents to <2 x i16>
         %y = bitcast <2 x i16> %narrow to i32",
    );
    check(&text, &launch(&[0x4800_3c00, 0x4000_4400]), &[0x0004_0001, 0x0002_0003]);
}
