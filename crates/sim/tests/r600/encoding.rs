//! R600's encoder, decoder and listing, tested against LLVM's words and against each other.

use wavelift_isa::r600::{
    Alu, AluClause, AluOp, CAYMAN, CHIPS, CYPRESS, Cf, Channel, Gpr, Slots, Source, Value, decode, encode,
};
use wavelift_sim::r600::Object;

use crate::assemble::{kernel, link};

/// The words are those that LLVM 22 writes for the same instructions.
#[test]
fn known_words() {
    let body = "ALU LSHL_INT R0.w KC0[2].z 2 / FETCH_32 R0.x R0.x buffer:2 / STORE R1 R0";
    let expected = [
        (&CYPRESS, [0x95c0_1000_0080_2020, 0x8020_0000_0000_0000, 0x135f_f000_1000_0240, 0x8_0000]),
        (&CAYMAN, [0x95c0_1000_0080_2140, 0x8800_0000_0000_0000, 0x135f_f000_0000_0240, 0]),
    ];
    for (chip, own) in expected {
        let bytes = encode(&kernel(chip, body).code[1..], chip).unwrap().bytes;
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect();
        assert_eq!(words[..2], [0xa004_0000_4000_0006, 0x8040_0000_0000_0004]);
        assert_eq!(words[2..6], own);
        assert_eq!(words[6..], [0x6000_0b90_801f_a882, 2]);
    }
}

#[test]
fn every_operation_survives_a_round_trip() {
    let relative = Value::Gpr(Gpr { index: 99, channel: Channel::W, relative: true });
    let sources = [relative, Value::Literal(77), Value::Kcache { window: 1, index: 31, channel: Channel::Z }];
    for chip in CHIPS {
        for &op in AluOp::ALL {
            let dst = Gpr::new(if op.is_lds() { 0 } else { 127 }, Channel::Y);
            let mut inst = Alu::new(op, dst, &sources.map(Source::from)[..op.info().sources]);
            inst.last = true;
            inst.swizzle = 5;
            inst.lds_offset = if op.is_lds() { 0b10_1101 } else { 0 };
            let code = vec![Cf::Alu(AluClause { insts: vec![inst], ..AluClause::default() }), Cf::End];
            match encode(&code, chip) {
                Ok(encoded) => assert_eq!(decode(&encoded.bytes, chip), Ok(code)),
                Err(_) => assert_eq!(op.slots(chip), Slots::Absent),
            }
        }
    }
}

#[test]
fn what_the_bits_cannot_say_is_refused() {
    let cases = [
        ("ALU CNDE R3.x 2 3 4 | CNDE R3.y 4 5 6".to_owned(), "more than four literals"),
        ("ALU CNDE R3.x abs:R0.x 0 0".into(), "`abs`"),
        ("ALU MOV R128.x 0".into(), "too large"),
        (format!("ALU {}NOP _.x", "MOV R3.x 2;".repeat(64)), "too long"),
        (format!("{}FETCH_8 R3.x R2.y", "FETCH_8 R3.x R2.y;".repeat(16)), "too long"),
    ];
    for (body, why) in cases {
        let error = encode(&kernel(&CYPRESS, &body).code, &CYPRESS).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn a_listing_shows_each_bundle() {
    let body = "FETCH_64 R3._yx R2.y offset:8 / ALU_PUSH_BEFORE PRED_SETGT _.x -R3.y 0.5 exec \
                | SIN R4.z R3.z swizzle:1 / JUMP @5 pop:1 / STORE R2 R3 mask:3 ack / POP @5 pop:1";
    let object = Object::parse(&link(kernel(&CYPRESS, body), &CYPRESS)).unwrap();
    let expected = "\
; object for cypress

test:
  ; GPRs: 8, stack entries: 4, bytes of LDS: 1024
   0  ALU  KC0=bank0[0..16]
        0.0     x: LSHL_INT         _, R0.x, 0x2
        0.1     y: ADD_INT          R2.y, PV.x, KC0[2].y
        0.2     x: LSHR_INT         R2.x, PV.y, 0x2
   1  FETCH
        1.0     FETCH_64            R3._yx_, global[R2.y + 8]
   2  ALU_PUSH_BEFORE  KC0=bank0[0..16]
        2.0     x: PRED_SETGT       -R3.y, 0.5  update_exec
                t: SIN              R4.z, R3.z  cycles:122
   3  JUMP @6  pop:1
   4  RAT_STORE_RAW global[4 * R2.x], R3.xy  ack
   5  POP @6  pop:1
   6  END
";
    assert_eq!(object.disassembly().to_string(), expected);
}
