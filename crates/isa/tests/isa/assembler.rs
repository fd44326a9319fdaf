//! The assembler against the printer, the encoder and the decoder, and against text taken from LLVM 22.

use wavelift_isa::*;

use crate::{Random, bytes, example, s, target, targets};

/// One target for each instruction set and wave size.
fn distinct_targets() -> Vec<Target> {
    let mut all: Vec<_> = targets().collect();
    all.sort_by_key(|target| (target.instruction_set, target.wave64));
    all.dedup_by_key(|target| (target.instruction_set, target.wave64));
    all
}

fn opcodes(target: Target) -> impl Iterator<Item = Opcode> {
    Opcode::ALL
        .iter()
        .copied()
        .filter(move |&opcode| target.has(opcode) && opcode.info().format != Format::Pseudo)
}

/// `inst` in every encoding, legal or not.
fn encodings(inst: Inst) -> Vec<Inst> {
    let mut all =
        vec![inst, Inst { encoding: Encoding::E32, ..inst }, Inst { encoding: Encoding::Sdwa, ..inst }];
    for encoding in [Encoding::Dpp, Encoding::E64Dpp] {
        let dpp = Dpp { control: 0x112, row_mask: 3, bank_mask: 15, bound_ctrl: true, ..Dpp::default() };
        all.push(Inst { encoding, mods: Modifiers { dpp, ..inst.mods }, ..inst });
    }
    all
}

/// `inst`, and copies of it with one change each, legal or not.
fn variations(inst: Inst, target: Target) -> Vec<Inst> {
    let info = inst.opcode.info();
    let mut all = vec![inst];
    let mut vary = |change: &dyn Fn(&mut Inst)| {
        let mut changed = inst;
        change(&mut changed);
        all.push(changed);
    };
    for source in (0..info.srcs.len()).filter(|&source| info.tied != Some(source as u8)) {
        let ty = inst.src_type(source);
        let ones = u64::MAX >> (64 - ty.constant_bits(target));
        for bits in [7, ones, 0x1234, 0x3c00, 1f32.to_bits().into(), 1f64.to_bits(), 10f64.to_bits()] {
            vary(&|inst| inst.srcs[source] = Operand::Const(bits));
        }
        vary(&|inst| inst.srcs[source] = s(8));
        if ty.is_float() || info.is(Flags::DOT | Flags::WMMA) {
            vary(&|inst| inst.mods.neg = 1 << source);
            vary(&|inst| inst.mods.abs = 1 << source);
        }
    }
    vary(&|inst| inst.mods.clamp = true);
    vary(&|inst| inst.mods.omod = 3);
    vary(&|inst| inst.mods.offset = 24);
    vary(&|inst| inst.mods.offset = -24);
    vary(&|inst| inst.mods.offset1 = 9);
    for bit in 0..5 {
        vary(&|inst| inst.mods.cache = Cache::from_bits_retain(1 << bit));
    }
    for imm in [3, 0xc7, 0xfffe] {
        vary(&|inst| inst.mods.imm = imm);
    }
    for op_sel in [1, 2, 4, 8] {
        vary(&|inst| inst.mods.op_sel = op_sel);
    }
    if info.is(Flags::ATOMIC) && info.is_vmem() {
        let first = inst.srcs[1].reg().unwrap().index;
        vary(&|inst| inst.defs[0] = Reg::vgprs(first, info.defs[0].words(target)).into());
    }
    all
}

/// Whether `inst` is legal, and its machine code holds all of it.
fn is_encodable(inst: &Inst, target: Target) -> bool {
    let decoded = || decode(&bytes(encode(inst, target).words()), target);
    check_operands(inst, target).is_ok() && decoded().is_ok_and(|decoded| decoded.inst == *inst)
}

#[test]
fn every_opcode_is_read_back_from_its_text() {
    for target in distinct_targets() {
        let assembler = Assembler::new(target);
        for opcode in opcodes(target) {
            let plain = example(opcode, target);
            assert!(is_encodable(&plain, target), "{opcode:?} on {target}");
            let all = encodings(plain).into_iter().filter(|inst| is_encodable(inst, target));
            for inst in
                all.flat_map(|inst| variations(inst, target)).filter(|inst| is_encodable(inst, target))
            {
                let text = inst.display(target).to_string();
                assert_eq!(
                    assembler.instruction(&text).map(|parsed| parsed.inst),
                    Ok(inst),
                    "{target}: {text}"
                );
            }
        }
    }
}

/// Flipping bits reaches every field of every format. Some have no text, so it is the text that must agree.
#[test]
fn whatever_is_printed_is_read_back() {
    let mut random = Random(1);
    for target in distinct_targets() {
        let assembler = Assembler::new(target);
        let plain = opcodes(target).flat_map(|opcode| encodings(example(opcode, target)));
        for inst in plain.filter(|inst| is_encodable(inst, target)) {
            let mut code = bytes(encode(&inst, target).words());
            code.extend(random.word().to_le_bytes());
            for _ in 0..12 {
                let bit = random.below(8 * code.len());
                code[bit / 8] ^= 1 << (bit % 8);
                let Ok(decoded) = decode(&code, target) else { continue };
                if check_operands(&decoded.inst, target).is_err() {
                    continue;
                }
                let text = decoded.display(target).to_string();
                let Parsed { inst, second, .. } = assembler
                    .unchecked_instruction(&text)
                    .unwrap_or_else(|error| panic!("{target}: {text}: {error}"));
                assert_eq!(Decoded { inst, second, ..decoded }.display(target).to_string(), text, "{target}");
            }
        }
    }
}

#[test]
fn every_pair_is_read_back_from_its_text() {
    for target in distinct_targets().into_iter().filter(|target| target.has_dual_issue()) {
        let assembler = Assembler::new(target);
        let halves = |encoding, shift: u16| {
            let opcodes = Opcode::ALL.iter().filter(move |opcode| opcode.fits_dual(encoding));
            opcodes.map(move |&opcode| {
                let mut inst = Inst { encoding, ..example(opcode, target) };
                for operand in inst.defs.iter_mut().chain(&mut inst.srcs) {
                    if let Operand::Reg(reg) = operand
                        && reg.file == File::Vector
                    {
                        reg.index += shift;
                    }
                }
                inst
            })
        };
        for inst in halves(Encoding::DualX, 0) {
            for second in halves(Encoding::DualY, 1).map(Some) {
                let text = Decoded { inst, second, size: 0 }.display(target).to_string();
                assert_eq!(assembler.instruction(&text), Ok(Parsed { inst, second, symbol: None }), "{text}");
            }
        }
    }
}

#[test]
fn what_only_llvm_writes_is_read() {
    #[rustfmt::skip]
    let cases: &[(&str, &str, &[u32])] = &[
        ("gfx900", "s_waitcnt vmcnt(17) expcnt(2) lgkmcnt(3)", &[0xbf8c4321]),
        ("gfx900", "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)", &[0xbf900122]),
        ("gfx900", "s_set_gpr_idx_on s0, gpr_idx(SRC0,DST)", &[0xbf110900]),
        ("gfx900", "s_cbranch_scc1 65530", &[0xbf85fffa]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,3,3,1,0)", &[0xd87a801f, 0x00000001]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM,\"10ip1\")", &[0xd87a1226, 0x00000001]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,8,2)", &[0xd87a0058, 0x00000001]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,4)", &[0xd87a101f, 0x00000001]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE,8)", &[0xd87a1c1f, 0x00000001]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(ROTATE,1,3)", &[0xd87ac460, 0x00000001]),
        ("gfx900", "ds_swizzle_b32 v0, v1 offset:swizzle(FFT,5)", &[0xd87ae005, 0x00000001]),
        ("gfx900", "v_add_f32 v0, v1, v2 src1_sel:WORD_1", &[0x020004f9, 0x05061601]),
        ("gfx900", "v_add_f32 v0, neg(abs(v1)), v2 row_shr:1 bound_ctrl:0", &[0x020004fa, 0xff391101]),
        ("gfx900", "v_add_f32 v0, v1, s2", &[0xd1010000, 0x00000501]),
        ("gfx900", "v_add_f16 v0, 1.5, v1", &[0x3e0002ff, 0x00003e00]),
        ("gfx900", "v_mul_f32 v0, -2.5e-3, v1", &[0x0a0002ff, 0xbb23d70a]),
        ("gfx950", "s_getreg_b32 s0, hwreg(HW_REG_XCC_ID, 0, 4)", &[0xb8801814]),
        ("gfx950", "buffer_atomic_cmpswap v[0:1], v2, s[4:7], 0 offen sc0", &[0xe1045000, 0x80010002]),
        ("gfx950", "buffer_load_dwordx4 v1, s[4:7], s2 offen offset:4 sc0 nt lds", &[0xe05f5004, 0x02010001]),
        ("gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], v[4:7], v[8:13], a[0:3], v20, v21 op_sel:[1,0,0] op_sel_hi:[0,1,0] cbsz:4 blgp:2", &[0xd3ac0800, 0x10022b14, 0xd3ad8c00, 0x44021104]),
        ("gfx950", "v_smfmac_f32_16x16x32_f16 a[0:3], a[4:5], v[8:11], v12 cbsz:1 abid:2", &[0xd3e29100, 0x0c321104]),
        ("gfx950", "ds_read_b64 v[2*2:2*2+1], v[0] offset:4*16+(1<<2|1)", &[0xd8ec0045, 0x04000000]),
        ("gfx950", "v_add_f32 v0, |-2+1|, v1", &[0xd1010100, 0x000202c1]),
        ("gfx950", "s_and_b32 s0, s0, ~0xff", &[0x8600ff00, 0xffffff00]),
        ("gfx90a", "global_load_dword v[2:3], off offset:8 glc lds", &[0xdc51a008, 0x007f0002]),
        ("gfx900", "image_load v[0:3], v[4:5], s[8:15] dmask:0xf unorm glc slc da", &[0xf2007f00, 0x00020004]),
        ("gfx1030", "image_load_mip v[0:3], [v4, v9, v6, v7], s[8:15] dmask:0xf dim:3D", &[0xf0040f12, 0x00020004, 0x00070609]),
        ("gfx1100", "image_sample_lz v[0:1], v[4:5], s[8:15], s[16:19] dmask:0xf dim:SQ_RSRC_IMG_2D d16", &[0xf07e0f04, 0x10020004]),
        ("gfx1201", "image_sample_d v[0:3], [v4, v5, v6, v[7:9]], s[8:15], s[16:19] dmask:0xf dim:SQ_RSRC_IMG_2D", &[0xe7c70001, 0x08001000, 0x07060504]),
        ("gfx1201", "s_cmp_lt_f16 s0, 0x3c00", &[0xbf51ff00, 0x00003c00]),
        ("gfx1201", "v_pk_fmac_f16 v0, 1.0, v1", &[0x780002ff, 0x00003c00]),
        ("gfx1201", "v_pk_fmac_f16 v0, 0x3c003c00, v1", &[0x780002f2]),
        ("gfx1030", "s_load_dword s0, s[0:1], null", &[0xf4000000, 0xfa000000]),
        ("gfx1030", "v_mov_b32 v0, v1 dpp8:[7,6,5,4,3,2,1,0] fi:1", &[0x7e0002ea, 0x05397701]),
        ("gfx1100", "global_load_dword v0, v[0:1], off", &[0xdc520000, 0x007c0000]),
        ("gfx1100", "v_mov_b32 v0, lit(1)", &[0x7e0002ff, 0x00000001]),
        ("gfx1100", "s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(TRANS32_DEP_1)", &[0xbf8702a2]),
        ("gfx1100", "s_sendmsg_rtn_b64 s[0:1], sendmsg(MSG_RTN_GET_REALTIME)", &[0xbe804d83]),
        ("gfx1201", "s_wait_alu depctr_sa_sdst(0) depctr_va_vdst(3)", &[0xbf883f9e]),
        ("gfx1201", "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE), 0xf0", &[0xb980f801, 0x000000f0]),
        ("gfx1201", "global_atomic_add_u32 v0, v1, v2, s[0:1] th:TH_ATOMIC_RETURN scope:SCOPE_DEV", &[0xee0d4000, 0x01180000, 0x00000001]),
    ];
    for &(name, text, words) in cases {
        let parsed =
            Assembler::new(target(name)).instruction(text).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(parsed.encode(target(name)).words(), words, "{text}");
    }
}

#[test]
fn labels_and_symbols_are_left_to_the_caller() {
    let text =
        "again: ; a comment\r\n  s_add_u32 s0, s0, table@rel32@lo+4 // another\n\n.L1: s_cbranch_scc1 again";
    let statements = Assembler::new(target("gfx1100")).statements(text).unwrap();
    let [
        Statement::Label("again"),
        Statement::Instruction(add),
        Statement::Label(".L1"),
        Statement::Instruction(branch),
    ] = statements[..]
    else {
        panic!("{statements:?}")
    };
    assert_eq!(add.symbol, Some("table@rel32@lo+4"));
    assert_eq!(add.encode(target("gfx1100")).words(), [0x8000_ff00, 0]);
    assert_eq!(branch.symbol, Some("again"));
}

#[test]
fn an_error_names_the_fault_and_its_place() {
    #[rustfmt::skip]
    let cases = [
        ("v_frob v0", "v_frob", "gfx1100 has no instruction `v_frob`"),
        ("ds_cmpst_b32 v0, v1, v2", "ds_cmpst_b32", "has no instruction"),
        ("v_mov_b32 v0, w1", "w1", "expected a register or a constant, found `w1`"),
        ("v_mov_b32 v0, v[3:1]", "v[3:1]", "expected a register or a constant"),
        ("s_mov_b32 s106, 0", "s106", "beyond the 106 SGPRs"),
        ("v_mov_b32 v0, v1, v2", "v0, v1", "`v_mov_b32` takes 2 operands"),
        ("v_mov_b32 -v0, v1", "-v0", "cannot be a result"),
        ("v_mov_b32 v0, 0x100000000", "0x100000000", "does not fit the operand's 32 bits"),
        ("v_add_f16 v0, 1e9, v1", "1e9", "too large"),
        ("v_add_f32 v0, |v1, v2", ",", "expected `|`, found `,`"),
        ("v_add_f32 v0, v1.h, v2", "v1.h", "names a half"),
        ("v_add_f32 v0, v1, v2 glc", "glc", "cannot take `glc`"),
        ("v_add_f32 v0, v1, v2 clamp clamp", "clamp", "given twice"),
        ("v_mov_b32_dpp v0, v1", "v0, v1", "have a control"),
        ("v_mov_b32 v0, v1 row_bcast:15", "v_mov_b32 v0, v1 row_bcast:15", "cannot hold one of the modifiers"),
        ("v_fma_f32 v0, s0, s1, s2", "v_fma_f32 v0, s0, s1, s2", "constant bus"),
        ("buffer_gl0_inv offset:4", "buffer_gl0_inv offset:4", "cannot hold one of the modifiers"),
        ("global_load_b32 v0, v[0:1], off offset:4096", "4096", "from -4096 to 4095"),
        ("global_atomic_add_u32 v0, v1, v2, s[0:1]", "v0, v1, v2, s[0:1]", "has a result exactly if"),
        ("s_waitcnt vmcnt(64)", "64", "from 0 to 63"),
        ("s_getreg_b32 s0, hwreg(HW_REG_HW_ID)", "HW_REG_HW_ID", "a name that gfx1100 knows"),
        ("v_dual_mov_b32 v0, v1", "", "expected `::`, found the end of the line"),
    ];
    let assembler = Assembler::new(target("gfx1100"));
    for (line, place, message) in cases {
        let text = format!("s_nop 0\n{line}");
        let error = assembler.statements(&text).unwrap_err();
        assert!(error.message.contains(message), "{line}: {error}");
        assert_eq!(&text[error.span], place, "{line}");
    }
}

#[test]
fn damaged_text_gets_an_answer_and_never_a_panic() {
    const PIECES: [&str; 16] = [
        "",
        " ",
        ",",
        ":",
        "[",
        "]",
        "(",
        ")",
        "|",
        "-",
        "0x",
        "é",
        "\u{2003}",
        "99999999999999999999",
        "255",
        ".h",
    ];
    let mut random = Random(2);
    for name in ["gfx950", "gfx1201"] {
        let target = target(name);
        let assembler = Assembler::new(target);
        for inst in opcodes(target).flat_map(|opcode| encodings(example(opcode, target))) {
            let whole = inst.display(target).to_string();
            for _ in 0..4 {
                let start = random.below(whole.len());
                let end = whole.len().min(start + random.below(4));
                let text = [&whole[..start], PIECES[random.below(PIECES.len())], &whole[end..]].concat();
                if let Err(error) = assembler.statements(&text) {
                    assert!(text.get(error.span).is_some(), "{text}");
                }
            }
        }
    }
}
