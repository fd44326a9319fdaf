//! Each rule is tripped by a case that differs little from one that passes.

use wavelift_isa::r600::{CAYMAN, CYPRESS, Chip};
use wavelift_sim::r600::Strictness::{self, Lenient, Normal, Pedantic};

use crate::assemble::run;

/// In each template, `$` stands for first the right text and then the wrong one.
#[track_caller]
fn trips_at(level: Strictness, chip: &Chip, rule: &str, cases: &[(&str, &str, &str)]) {
    for (template, right, wrong) in cases {
        let right = template.replace('$', right);
        let wrong = template.replace('$', wrong);
        run(chip, &right, 128, level).unwrap_or_else(|fault| panic!("{right}\n{fault}"));
        let fault = run(chip, &wrong, 128, level).expect_err(&wrong);
        assert_eq!(fault.rule().name(), rule, "{wrong}\n{fault}");
        if let Some(looser) = [Normal, Lenient].into_iter().find(|&looser| looser < level) {
            run(chip, &wrong, 128, looser).unwrap_or_else(|fault| panic!("{looser:?}: {wrong}\n{fault}"));
        }
    }
}

#[track_caller]
fn trips(rule: &str, cases: &[(&str, &str, &str)]) {
    trips_at(Lenient, &CYPRESS, rule, cases);
}

#[test]
fn slots() {
    trips(
        "slot",
        &[
            ("ALU MOV R3.y 1 | MOV $ 1", "R3.z", "R3.x"),
            ("ALU MOV R3.x 1 | MOV R4.x 1 $", "", "| MOV R5.x 1"),
            ("ALU MOV R3.x 1 | BFE_UINT $ R0.x 1 1", "R4.y", "R4.x"),
            ("ALU MULLO_INT R3.x 2 3 $ MOV R3.y 1", ";", "|"),
            ("ALU LDS_WRITE $ 0 1", "_.x", "_.y"),
        ],
    );
    trips_at(Lenient, &CAYMAN, "slot", &[("ALU MOV R3.x 1 | MOV $ 1", "R4.y", "R4.x")]);
    trips_at(Pedantic, &CYPRESS, "slot", &[("ALU MOV R3.x 1 $ FLT_TO_INT R3.y 1.0", ";", "|")]);
}

#[test]
fn cayman_replicates() {
    trips_at(
        Lenient,
        &CAYMAN,
        "replication",
        &[
            ("ALU MULLO_INT R3.x 2 3 | MULLO_INT _.y 2 3 | MULLO_INT _.z 2 3 $", "| MULLO_INT _.w 2 3", ""),
            ("ALU SIN R3.x 0.5 | SIN _.y 0.5 | SIN _.z $ | MOV R3.w 1", "0.5", "1.0"),
            ("ALU SIN _.x 0.5 | SIN _.y 0.5 | $ | SIN R3.w 0.5", "SIN _.z 0.5", "MOV R3.z 1"),
        ],
    );
}

#[test]
fn two_writes_of_one_register() {
    trips(
        "write-conflict",
        &[
            ("ALU MOV R3.x 1 | MOV $ 2", "R4.x", "R3.x"),
            ("ALU MOVA_INT _.x $; MOV R[3+AR].x 1 | MOV R4.x 2", "0", "1"),
        ],
    );
}

#[test]
fn read_ports() {
    trips(
        "read-port",
        &[
            ("ALU MOV R3.x R0.x | MOV R3.y R1.x $", "swizzle:2", ""),
            ("ALU ADD_INT R3.x R0.x $ | ADD_INT R3.y 1 R1.x", "R0.x", "R2.x"),
            ("ALU MOV R3.x R0.x swizzle:4 | MOV R4.x R1.x $", "swizzle:1", ""),
            ("ALU MULLO_INT R3.x R0.x R0.y $", "swizzle:3", "swizzle:4"),
        ],
    );
    trips(
        "trans-constants",
        &[
            ("ALU MULLO_INT R3.x 7 R0.x / ALU MOV R3.x 1 | CNDE R4.x 7 8 $", "R0.x swizzle:1", "9"),
            ("ALU MOV R3.x 1 | CNDE R4.x 7 8 R0.x $", "swizzle:1", "swizzle:3"),
        ],
    );
}

#[test]
fn constants() {
    trips("constant-port", &[("ALU CNDE R3.x KC0[0].x KC0[1].x $", "KC0[1].y", "KC0[1].z")]);
    trips(
        "kcache-lock",
        &[("ALU MOV R3.x $", "KC0[1].x", "KC1[1].x"), ("ALU MOV R3.x $", "KC0[1].x", "KC0[16].x")],
    );
}

#[test]
fn forwarding() {
    trips(
        "forwarding",
        &[
            ("ALU MOV R3.x 1 $ MOV R3.y PV.x", ";", "/ ALU"),
            ("ALU MOV R3.x 1; MOV R3.y $", "PV.x", "PS"),
            ("ALU MULLO_INT R3.x 2 3; MOV R3.y $", "PS", "PV.x"),
            ("ALU PRED_SETE_INT _.x 0 0 pred; MOV R3.x 1 $; MOV R3.y PV.x", "", "if_true"),
            ("ALU $ _.x 1; MOV R3.y PV.x", "MOV", "MOVA_INT"),
        ],
    );
    trips_at(Pedantic, &CYPRESS, "forwarding", &[("ALU FLT_TO_INT R3.x 1.0; MOV R3.y $", "R3.x", "PV.x")]);
}

#[test]
fn state_of_a_clause() {
    trips(
        "one-per-bundle",
        &[
            ("ALU MOVA_INT _.x 0 $ MOVA_INT _.y 1", ";", "|"),
            ("ALU PRED_SETE_INT _.x 0 0 pred $ PRED_SETE_INT _.y 0 0 exec", ";", "|"),
        ],
    );
    trips(
        "address-register",
        &[
            ("ALU MOVA_INT _.x 0 $ MOV R3.y R[1+AR].x", ";", "/ ALU"),
            ("ALU MOVA_INT _.x 0; MOVA_INT _.x 1 $ MOV R[3+AR].y 1", ";", "|"),
        ],
    );
    trips("predicate", &[("ALU PRED_SETE_INT _.x 0 0 pred $ MOV R3.x 1 if_true", ";", "/ ALU")]);
    trips_at(
        Pedantic,
        &CYPRESS,
        "predicate",
        &[("ALU PRED_SETE_INT _.x 0 0 exec $ MOV R3.x 1", "/ ALU", ";")],
    );
}

#[test]
fn settings() {
    trips("setting", &[("ALU SETE_INT R3.x 0 0 $", "", "exec"), ("ALU LDS_WRITE _.x 0 0 $", "", "offset:1")]);
    trips_at(Lenient, &CAYMAN, "setting", &[("ALU MOVA_INT $ 0", "R0.x", "R1.x")]);
    trips_at(Pedantic, &CYPRESS, "setting", &[("ALU $ R3.x -R0.x 0", "ADD", "ADD_INT")]);
    trips("store-form", &[("$ R2 R0", "STORE_RAW", "STORE_DWORD"), ("STORE R2 R0 $", "mask:1", "mask:2")]);
}

#[test]
fn the_lds_queue() {
    trips(
        "lds-queue",
        &[
            ("ALU LDS_READ_RET _.x 0 $ MOV R3.y QUEUE", ";", "|"),
            ("ALU LDS_READ_RET _.x 0 $", "; MOV R3.y QUEUE", ""),
            ("ALU LDS_READ_RET _.x 0; ADD_INT R3.y 1 QUEUE $", "swizzle:3", ""),
            ("ALU LDS_READ_RET _.x 0; MOV R3.x 1 | MOV $ QUEUE", "R4.y", "R4.x"),
            ("ALU LDS_READ_RET _.x 0; LDS_READ_RET _.x 4; MOV R3.x QUEUE $ MOV R3.y QUEUE", ";", "|"),
        ],
    );
}

#[test]
fn barriers() {
    trips(
        "barrier-clause",
        &[
            ("ALU GROUP_BARRIER _.x $ MOV R3.y 1", "/ ALU", "|"),
            ("ALU GROUP_BARRIER _.x $ MOV R3.y 1", "/ ALU", ";"),
        ],
    );
    trips_at(
        Normal,
        &CYPRESS,
        "barrier-clause",
        &[
            ("ALU PRED_SETE_INT _.x 0 0 pred $ GROUP_BARRIER _.x", "/ ALU", ";"),
            ("ALU MOVA_INT _.x 0 $ GROUP_BARRIER _.x", "/ ALU", ";"),
        ],
    );
    let skipped =
        "ALU_PUSH_BEFORE PRED_SETGT_INT _.x $ R0.x exec / JUMP @3 pop:1 / ALU_POP_AFTER GROUP_BARRIER _.x";
    trips("barrier", &[(skipped, "128", "64")]);
}

#[test]
fn control_flow() {
    trips(
        "control-flow",
        &[
            ("PUSH @1 / POP @2 $", "pop:1", "pop:2"),
            ("PUSH @1 / POP @2 $", "pop:1", ""),
            ("PUSH @1 / POP $ pop:1 / NOP", "@2", "@3"),
            ("PUSH @1 / JUMP @3 $ / POP @3 pop:1", "pop:1", ""),
            ("NOP / JUMP $ / NOP", "@2", "@0"),
            ("PUSH @1 / POP @2 pop:1 / $ @3", "JUMP", "ELSE"),
            ("PUSH @1 / JUMP $ / POP @3 pop:1 / PUSH @4 / POP @5 pop:1", "@2", "@4"),
            ("LOOP_START_DX10 @3 / LOOP_BREAK $ / LOOP_END @1", "@2", "@3"),
            ("LOOP_START_DX10 @3 / LOOP_BREAK @2 / LOOP_END $", "@1", "@0"),
            ("LOOP_START_DX10 $ / LOOP_BREAK @2 / LOOP_END @1", "@3", "@2"),
            ("LOOP_START_DX10 @4 / LOOP_BREAK @3 / $ / LOOP_END @1", "NOP", "PUSH @3"),
        ],
    );
    trips("step-limit", &[("LOOP_START_DX10 @3 / $ @2 / LOOP_END @1", "LOOP_BREAK", "LOOP_CONTINUE")]);
}

#[test]
fn the_stack() {
    // Four entries hold 16 pushes, less the hardware's own.
    for (chip, most) in [(&CYPRESS, 15), (&CAYMAN, 14)] {
        let nest =
            |depth| "ALU_PUSH_BEFORE NOP _.x / ".repeat(depth) + &"ALU_POP_AFTER NOP _.x / ".repeat(depth);
        trips_at(Normal, chip, "stack-size", &[("$ NOP", &nest(most), &nest(most + 1))]);
    }
    let nested = "LOOP_START_DX10 @8 / LOOP_START_DX10 @6 / $ / LOOP_BREAK @5 / POP @5 pop:1 / LOOP_END @2 \
                  / LOOP_BREAK @7 / LOOP_END @1";
    trips_at(Lenient, &CAYMAN, "push-in-nested-loop", &[(nested, "PUSH @3", "ALU_PUSH_BEFORE NOP _.x")]);
}

#[test]
fn registers() {
    trips_at(
        Normal,
        &CYPRESS,
        "register-count",
        &[
            ("ALU MOV $ 1", "R7.x", "R8.x"),
            ("FETCH_32 $ R2.y", "R7.x", "R8.x"),
            ("ALU MOVA_INT _.x $; MOV R[3+AR].x 1", "4", "5"),
        ],
    );
    trips(
        "register-count",
        &[("ALU MOVA_INT _.x $; MOV R3.x R[1+AR].x", "-1", "-2"), ("ALU MOV $ 1", "R7.x", "R124.x")],
    );
}

#[test]
fn memory() {
    trips(
        "fetch-dependence",
        &[("ALU MOV R3.y R2.y / FETCH_32 $ R2.y; FETCH_32 R4.x R3.y", "R3.x", "R3._x")],
    );
    trips(
        "out-of-bounds",
        &[
            ("FETCH_32 R3.x R2.y $", "", "offset:4"),
            ("FETCH_32 R3.x R2.y $", "", "buffer:4"),
            ("ALU MOV R3.x $ / STORE R3 R0", "R2.x", "R2.y"),
            ("STORE R2 R0 $", "", "mask:3"),
            ("ALU LDS_WRITE _.x $ 0", "1020", "1024"),
            ("ALU MOV R3.x $", "KC0[3].y", "KC0[3].z"),
        ],
    );
    trips_at(
        Normal,
        &CYPRESS,
        "misaligned",
        &[("$ R3.x R2.y offset:1", "FETCH_8", "FETCH_16"), ("ALU $ _.x 2 0", "LDS_SHORT_WRITE", "LDS_WRITE")],
    );
    trips_at(
        Pedantic,
        &CYPRESS,
        "pending-store",
        &[
            ("STORE R2 R0 ack / $ / FETCH_32 R3.x R2.y", "WAIT_ACK", "NOP"),
            ("STORE R2 R0 $ / WAIT_ACK / FETCH_8 R3.x R2.y offset:3", "ack", ""),
        ],
    );
}

#[test]
fn unwritten_values() {
    trips(
        "unwritten-value",
        &[
            ("ALU AND_INT R3.x R4.x $ / STORE R2 R3", "0", "16"),
            ("ALU CNDE_INT R3.x $ 5 R4.x / STORE R2 R3", "0", "1"),
            ("ALU SETE_INT R3.x $ 12345 / STORE R2 R3", "R0.z", "R0.w"),
            ("ALU PRED_SETE_INT _.x $ 0 pred", "R1.x", "R1.w"),
            ("ALU MOVA_INT _.x $; MOV R3.x R[0+AR].x", "R0.y", "R4.x"),
            ("FETCH_32 R3.x $", "R2.y", "R2.z"),
            ("FETCH_32 $ R2.y / STORE R2 R3", "R3.x", "R3.y"),
            ("ALU LDS_WRITE _.x 0 1; LDS_READ_RET _.x $; MOV R3.x QUEUE / STORE R2 R3", "0", "4"),
        ],
    );
}

#[test]
fn a_report_shows_the_whole_bundle() {
    let fault = run(&CYPRESS, "ALU NOP _.x; MOV R3.x R0.x | ADD_INT R3.y R1.x 7", 1, Normal).unwrap_err();
    let expected = "\
in cycle 0, slot x reads R0.x and slot y reads R1.x [read-port]
       at: 1.1  x: MOV              R3.x, R0.x
                y: ADD_INT          R3.y, R1.x, 0x7
       in: kernel test, workgroup (0, 0, 0), wave 0
     cure: a cycle reads one GPR for each channel: change a bank swizzle, use PV, or split the bundle";
    assert_eq!(fault.to_string(), expected);
}
