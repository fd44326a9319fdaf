//! The tables agree with themselves, and with bytes and figures taken from LLVM 22.

use wavelift_isa::Opcode::*;
use wavelift_isa::*;

use crate::{Random, bytes, example, s, target, targets, v};

#[test]
fn every_opcode_is_legal_and_survives_a_round_trip() {
    for target in targets() {
        for &opcode in
            Opcode::ALL.iter().filter(|&&opcode| target.has(opcode) && opcode.info().format != Format::Pseudo)
        {
            let general = example(opcode, target);
            let short = opcode.info().short_form(target).map(|_| Inst { encoding: Encoding::E32, ..general });
            for inst in [general].into_iter().chain(short) {
                let context = format!("{target}: {}", inst.display(target));
                assert_eq!(check_operands(&inst, target), Ok(()), "{context}");
                let expected = Decoded { inst, second: None, size: inst.size(target) as usize };
                assert_eq!(decode(&bytes(encode(&inst, target).words()), target), Ok(expected), "{context}");
            }
        }
    }
}

#[test]
fn rows_are_consistent() {
    for &opcode in Opcode::ALL {
        let info = opcode.info();
        assert_eq!(format!("{opcode:?}").to_lowercase().replace('_', ""), info.name.replace('_', ""));
        assert!(info.defs.len() <= 3 && info.srcs.len() <= 5, "{opcode:?}");
        assert!(targets().any(|target| target.has(opcode)), "{opcode:?}");
        for target in targets().filter(|target| target.has(opcode)) {
            assert_eq!(info.passes(target) > 0, info.is(Flags::MFMA), "{opcode:?} on {target}");
        }
        assert_eq!(info.is(Flags::PERMLANE), info.name.starts_with("v_permlane"), "{opcode:?}");
        let is_float = ["f16", "f32", "f64"].iter().any(|ty| info.name.ends_with(ty));
        assert_eq!(info.is(Flags::FLOAT_ATOMIC), info.is(Flags::ATOMIC) && is_float, "{opcode:?}");
        if let Some(other) = info.commuted {
            assert_eq!(other.info().commuted, Some(opcode));
            assert_eq!(info.srcs[0], other.info().srcs[1], "{opcode:?}");
        }
    }
}

#[test]
fn arbitrary_words_never_panic() {
    let mut random = Random(1);
    for target in targets() {
        for _ in 0..20_000 {
            let Ok(decoded) = decode(&bytes(&[random.word(), random.word(), random.word()]), target) else {
                continue;
            };
            assert!(!decoded.display(target).to_string().is_empty());
            if decoded.second.is_none() && check_operands(&decoded.inst, target).is_ok() {
                let again = decode(&bytes(encode(&decoded.inst, target).words()), target).unwrap();
                assert_eq!((again.inst.defs, again.inst.srcs), (decoded.inst.defs, decoded.inst.srcs));
            }
        }
    }
}

#[test]
fn bytes_and_text_are_those_of_llvm() {
    #[rustfmt::skip]
    let cases: &[(&str, &[u32], &str)] = &[
        ("gfx950", &[0xbe84206a], "s_and_saveexec_b64 s[4:5], vcc"),
        ("gfx950", &[0xc00a0200, 0x00000010], "s_load_dwordx4 s[8:11], s[0:1], 0x10"),
        ("gfx950", &[0xbf8c4371], "s_waitcnt vmcnt(17) lgkmcnt(3)"),
        ("gfx950", &[0x380206c1], "v_addc_co_u32_e32 v1, vcc, -1, v3, vcc"),
        ("gfx950", &[0xd1cc8200, 0x23c20902], "v_fma_f64 v[0:1], -v[2:3], |v[4:5]|, 0.5 clamp"),
        ("gfx950", &[0x680004f9, 0x85090601], "v_add_u32_sdwa v0, sext(v1), s2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_1 src1_sel:WORD_1"),
        ("gfx950", &[0x7e0002fa, 0xfa091201], "v_mov_b32_dpp v0, v1 row_shr:2 row_mask:0xf bank_mask:0xa bound_ctrl:1"),
        ("gfx950", &[0xd3b04000, 0x8c11e502], "v_pk_fma_f32 v[0:1], v[2:3], 1.0, v[4:5] op_sel_hi:[1,0,1] neg_lo:[0,0,1]"),
        ("gfx950", &[0xd3d48000, 0x12021104], "v_mfma_f32_16x16x32_f16 a[0:3], v[4:7], a[8:11], 0"),
        ("gfx950", &[0xdf099ff8, 0x00020201], "global_atomic_add v0, v1, v2, s[2:3] offset:-8 sc0 sc1"),
        ("gfx950", &[0xd8600004, 0x00030201], "ds_cmpst_rtn_b32 v0, v1, v2, v3 offset:4"),
        ("gfx90a", &[0xd3e60000, 0x04022510], "v_mfma_f32_32x32x8bf16_1k v[0:15], v[16:17], v[18:19], v[0:15]"),
        ("gfx1030", &[0xdc704010, 0x007f0100], "scratch_store_dword off, v1, off offset:16"),
        ("gfx1030", &[0xbefc037d], "s_mov_b32 m0, null"),
        ("gfx1100", &[0xbefd007c], "s_mov_b32 m0, null"),
        ("gfx1100", &[0xb6838000], "s_cmpk_lt_u32 s3, 0x8000"),
        ("gfx1100", &[0x7c2202ff, 0x42280000], "v_cmp_lt_f32_e32 vcc_lo, 0x42280000, v1"),
        ("gfx1100", &[0x65010501], "v_add_f16_e32 v0.h, v1.l, v2.h"),
        ("gfx1100", &[0xd7280000, 0x000204ff, 0x40240000], "v_mul_f64 v[0:1], 0x40240000, v[2:3]"),
        ("gfx1100", &[0xc8520501, 0x00020e80, 0x00001234], "v_dual_fmaak_f32 v0, v1, v2, 0x1234 :: v_dual_cndmask_b32 v3, 0, v7"),
        ("gfx1100", &[0xcc404000, 0x1c022108], "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]"),
        ("gfx1100", &[0xd8dcff01, 0x00000002], "ds_load_2addr_b32 v[0:1], v2 offset0:1 offset1:255"),
        ("gfx1100", &[0xe050400c, 0x80410001], "buffer_load_b32 v0, v1, s[4:7], 0 offen offset:12 glc"),
        ("gfx1201", &[0x8201ff03, 0x12345678], "s_add_co_ci_u32 s1, s3, 0x12345678"),
        ("gfx1201", &[0x040004f2], "v_add_f64_e32 v[0:1], 1.0, v[2:3]"),
        ("gfx1201", &[0xee06c07c, 0x010c0000, 0xfeee9000], "global_store_b64 v[0:1], v[2:3], off offset:-70000 scope:SCOPE_SYS"),
        ("gfx1201", &[0xf400a100, 0x04000008], "s_load_b96 s[4:6], s[0:1], s2 offset:0x8"),
    ];
    for &(name, words, text) in cases {
        let target = target(name);
        let decoded = decode(&bytes(words), target).unwrap();
        assert_eq!(decoded.display(target).to_string(), text);
        let encoded = match &decoded.second {
            Some(second) => encode_pair(&decoded.inst, second, target),
            None => encode(&decoded.inst, target),
        };
        assert_eq!(encoded.words(), words, "{text}");
        assert_eq!(Assembler::new(target).instruction(text).unwrap().encode(target).words(), words, "{text}");
    }
}

#[test]
fn op_sel_hi_is_ones_where_it_has_no_source() {
    let gfx950 = target("gfx950");
    let write = Inst::new(VAccvgprWriteB32, &[Reg::agprs(0, 1).into()], &[v(0)], gfx950);
    let bare = Inst { mods: Modifiers::default(), ..write };
    assert_eq!(encode(&bare, gfx950).words(), [0xd3d9_4000, 0x1800_0100]);
    assert_eq!(bare.display(gfx950).to_string(), "v_accvgpr_write_b32 a0, v0");
}

#[test]
fn bad_bytes_are_errors() {
    let gfx1100 = target("gfx1100");
    assert_eq!(decode(&bytes(&[0xffff_ffff]), gfx1100), Err(DecodeError::Unknown(0xffff_ffff)));
    assert_eq!(decode(&bytes(&[0x7e00_02ff]), gfx1100), Err(DecodeError::Truncated));
    assert_eq!(decode(&[], gfx1100), Err(DecodeError::Truncated));
}

#[test]
fn operand_rules_follow_the_processor() {
    let check = |name, opcode, defs: &[Operand], srcs: &[Operand]| {
        check_operands(&Inst::new(opcode, defs, srcs, target(name)), target(name))
    };
    let literal = Operand::Const(0x1234);
    let odd_pair = Reg::vgprs(1, 2).into();
    assert_eq!(check("gfx950", VAddF32, &[v(0)], &[s(0), s(1)]), Err(Illegal::ConstantBus));
    assert_eq!(check("gfx950", VAddF32, &[v(0)], &[s(0), s(0)]), Ok(()));
    assert_eq!(check("gfx1100", VAddF32, &[v(0)], &[s(0), s(1)]), Ok(()));
    assert_eq!(check("gfx1100", VFmaF32, &[v(0)], &[s(0), s(1), literal]), Err(Illegal::ConstantBus));
    assert_eq!(check("gfx950", VFmaF32, &[v(0)], &[v(0), v(1), literal]), Err(Illegal::Literal));
    assert_eq!(check("gfx1100", SAddU32, &[s(0)], &[literal, Operand::Const(0x4321)]), Err(Illegal::Literal));
    assert_eq!(check("gfx950", VRcpF64, &[odd_pair], &[odd_pair]), Err(Illegal::Register));
    assert_eq!(check("gfx900", VRcpF64, &[odd_pair], &[odd_pair]), Ok(()));
    assert_eq!(
        check("gfx1100", VCmpLtF32, &[Reg::sgprs(106, 2).into()], &[v(0), v(1)]),
        Err(Illegal::Result(0))
    );
    assert_eq!(check("gfx1100", VFmacF32, &[v(0)], &[v(1), v(2), v(3)]), Err(Illegal::Tied));
    assert_eq!(check("gfx900", VFmacF32, &[v(0)], &[v(1), v(2)]), Err(Illegal::Opcode));
    assert_eq!(check("gfx900", ScratchLoadB32, &[v(0)], &[v(1), Operand::None, s(2)]), Err(Illegal::Address));
}

#[test]
fn a_pair_needs_different_banks() {
    let gfx1100 = target("gfx1100");
    let half =
        |encoding, def, a, b| Inst { encoding, ..Inst::new(VAddF32, &[v(def)], &[v(a), v(b)], gfx1100) };
    let x = half(Encoding::DualX, 0, 4, 5);
    assert_eq!(check_pair(&x, &half(Encoding::DualY, 1, 6, 7), gfx1100), Ok(()));
    assert_eq!(check_pair(&x, &half(Encoding::DualY, 2, 6, 7), gfx1100), Err(Illegal::Bank));
    assert_eq!(check_pair(&x, &half(Encoding::DualY, 1, 8, 7), gfx1100), Err(Illegal::Bank));
}

#[test]
fn constants_depend_on_the_operand_type() {
    use OperandType::*;
    let target = target("gfx1100");
    assert!(is_inline(0xffff_fff0, B32, target) && !is_inline(0xffff_ffef, B32, target));
    assert!(is_inline(u64::MAX, B64, target) && !is_inline(0xffff_ffff, B64, target));
    assert!(
        is_inline(0x3c00, F16, target) && !is_inline(0x3c00, B16, target) && !is_inline(0x3c00, F32, target)
    );
    assert!(is_literal(10f64.to_bits(), F64, target) && !is_literal(0.1f64.to_bits(), F64, target));
    assert!(is_literal(-100i64 as u64, I64, target) && !is_literal(-100i64 as u64, B64, target));
}

#[test]
fn occupancy_falls_at_the_known_steps() {
    for (name, waves, vgprs) in
        [("gfx900", 10, 24), ("gfx950", 8, 64), ("gfx1010", 20, 48), ("gfx1100", 16, 96)]
    {
        let target = target(name);
        assert_eq!(target.vgpr_budget(waves), vgprs);
        assert!(target.waves_for_vgprs(vgprs) == waves && target.waves_for_vgprs(vgprs + 1) < waves);
    }
    let gfx900 = target("gfx900");
    let gfx950 = target("gfx950");
    assert_eq!(gfx900.vgpr_budget(gfx900.min_waves(1024)), 64);
    assert_eq!([10, 9, 8, 7].map(|waves| gfx900.sgpr_budget(waves)), [74, 82, 94, 102]);
    assert_eq!(gfx900.waves_for_workgroup(256, 32 << 10), 2);
    assert_eq!(
        gfx950.occupancy(Usage { vgprs: 65, agprs: 64, sgprs: 16, lds_bytes: 0, workgroup_size: 64 }),
        3
    );
}

#[test]
fn waits_read_back_as_they_were_written() {
    for target in targets() {
        for counter in Counter::ALL.map(|counter| target.counter(counter)) {
            for count in 0..target.counter_limit(counter) {
                let mut wait = Wait::NONE;
                wait.require(counter, count);
                let mut read = Vec::new();
                wait.instructions(target, |inst| read.push(Wait::of(&inst, target)));
                assert_eq!(read, [Some(wait)]);
            }
        }
    }
}

#[test]
fn targets_are_parsed_or_refused() {
    let gfx90a = Target::parse("gfx90a:xnack-", "+sramecc").unwrap();
    assert_eq!((gfx90a.to_string().as_str(), gfx90a.e_flags()), ("gfx90a:sramecc+:xnack-", 0xe3f));
    assert_eq!(Target::from_e_flags(0xe3f), Some(gfx90a));
    assert_eq!(Target::parse("gfx1100", "+wavefrontsize64").unwrap().vcc(), Reg::sgprs(106, 2));
    assert_eq!(target("gfx1100").vcc(), Reg::VCC_LO);
    let refusal = |id, mattr| Target::parse(id, mattr).unwrap_err().to_string();
    assert!(refusal("gfx9000", "").contains("gfx900, gfx902"));
    assert_eq!(refusal("gfx950", "+wavefrontsize32"), "gfx950 does not support `+wavefrontsize32`");
    assert!(refusal("gfx950", "xnack").starts_with("unknown feature `xnack`"));
}
