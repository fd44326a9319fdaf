//! Loading R600 objects and laying out their launches, and the refusal of those that are damaged or do not fit.

use wavelift_emit::r600 as emit;
use wavelift_isa::r600::{CAYMAN, CHIPS, CYPRESS, Cf, Kernel, Value};
use wavelift_mir::program::{Pointer, Variable};
use wavelift_sim::r600::Strictness::Normal;
use wavelift_sim::r600::{Object, Options};
use wavelift_sim::{Arg, Launch};

use crate::assemble::{kernel, launch, link, run_object};

#[test]
fn arguments_are_aligned_from_their_own_start() {
    let sizes = [1, 2, 1, 4, 8, 16, 4, 12, 1];
    let mut args: Vec<_> = (1..).zip(sizes).map(|(n, size)| Arg::Bytes(vec![n; size])).collect();
    args.push(Arg::Local(4));
    let byte_at = |offset: u32| {
        let body = format!("ALU MOV R3.x {offset} / FETCH_8 R3.x R3.x buffer:3 / STORE R2 R3");
        run_object(&link(kernel(&CYPRESS, &body), &CYPRESS), launch(5, &args), Normal).unwrap()[0]
    };
    assert_eq!([40, 42, 44, 48, 52, 68, 84, 100, 116].map(byte_at), [1, 2, 3, 4, 5, 6, 7, 8, 9]);
    // The groups, the work-items, the group's size, the LDS after the kernel's own 0x400 bytes, and the dimensions.
    assert_eq!([0, 12, 24, 121, 124].map(byte_at), [1, 5, 5, 4, 1]);
}

#[test]
fn a_second_kernel_follows_a_pointer_in_constant_data() {
    let body = "ALU MOV R3.x 0 / FETCH_32 R3.x R3.x buffer:2 / FETCH_8 R3.x R3.x buffer:2 / STORE R2 R3";
    let mut test = kernel(&CAYMAN, body);
    let Cf::Alu(clause) = &mut test.code[1] else { unreachable!() };
    clause.insts[0].sources[0] = Value::Address { variable: 1, offset: 4 }.into();
    let first = Kernel { name: "first".into(), code: vec![Cf::End], ..Kernel::default() };
    let kernels = [first, test].map(|kernel| emit::encode(kernel, &CAYMAN).unwrap());
    let variables = [
        Variable { size: 3, bytes: vec![7, 8, 9], ..Variable::default() },
        Variable {
            size: 8,
            pointers: vec![Pointer { at: 4, variable: 0, offset: 2 }],
            ..Variable::default()
        },
    ];
    let file = emit::link(&kernels, &variables, &CAYMAN).unwrap();
    assert_eq!(run_object(&file, launch(1, &[]), Normal).unwrap()[0], 9);
    let listing = emit::listing(&kernels, &variables, &CAYMAN).unwrap();
    assert!(listing.contains("R3.x, data1+4") && listing.contains("\n  07 08 09\n"), "{listing}");
}

#[test]
fn launches_that_do_not_fit_are_refused() {
    let file = link(kernel(&CAYMAN, "NOP"), &CAYMAN);
    let cases = [
        (Launch::new("test", &[100], &[64], vec![]).unwrap(), "only whole workgroups"),
        (Launch::new("other", &[1], &[1], vec![]).unwrap(), "the object has: test"),
        (launch(1, &[Arg::Local(31 << 10)]), "needs 32768 bytes of LDS, but cayman has 32640"),
        (launch(1, &[Arg::Bytes(vec![0; 1 << 16])]), "more than 65536 bytes"),
    ];
    for (launch, why) in cases {
        let error = run_object(&file, launch, Normal).unwrap_err().to_string();
        assert!(error.contains(why), "{error}");
    }
}

#[test]
fn a_program_must_end() {
    let mut endless = kernel(&CYPRESS, "NOP");
    endless.code.pop();
    let error = run_object(&link(endless, &CYPRESS), launch(1, &[]), Normal).unwrap_err().to_string();
    assert!(error.contains("has no end"), "{error}");
}

#[test]
fn damaged_objects_never_panic() {
    let body = "LOOP_START_DX10 @7 / FETCH_64 R3.xy R2.y / ALU_PUSH_BEFORE MOVA_INT _.x 1; \
                LDS_ADD_RET _.x 8 R[2+AR].x; MOV R4.x QUEUE; PRED_SETNE_INT _.x R3.x 0 exec / JUMP @6 pop:1 \
                / LOOP_BREAK @6 / POP @6 pop:1 / LOOP_END @1 / STORE R2 R3 / ALU GROUP_BARRIER _.x";
    for chip in CHIPS {
        let file = link(kernel(chip, body), chip);
        assert!(run_object(&file, launch(2, &[]), Normal).is_ok());
        let attempt = |file: &[u8]| {
            let shown = Object::parse(file).map(|object| object.disassembly().to_string());
            shown.and_then(|_| run_object(file, launch(2, &[]), Normal)).is_err()
        };
        assert!((0..file.len()).all(|length| attempt(&file[..length])));
        let flip = |bit: usize| {
            let mut damaged = file.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            damaged
        };
        let refused = (0..8 * file.len()).filter(|&bit| attempt(&flip(bit))).count();
        assert!(refused > 1000, "{refused}");
    }
}

#[test]
fn a_trace_and_the_counts_show_what_ran() {
    let object = Object::parse(&link(
        kernel(&CYPRESS, "ALU AND_INT R3.x R4.x 0xf0 | MOV R3.y R0.x swizzle:2"),
        &CYPRESS,
    ));
    let mut lines = Vec::new();
    let mut keep = |line: &str| lines.push(line.split_whitespace().collect::<Vec<_>>().join(" "));
    let mut options = Options::default();
    options.trace = Some(&mut keep);
    let counts = object.unwrap().run(&mut launch(2, &[]), &mut options).unwrap();
    assert_eq!((counts.control, counts.bundles, counts.slots), (3, 4, 5));
    assert_eq!(lines[5], "(0,0,0) wave 0 1.0 x: AND_INT R3.x, R4.x, 0xf0 ; [000000?0 000000?0]");
    assert_eq!(lines[6], "(0,0,0) wave 0 1.0 y: MOV R3.y, R0.x cycles:120 ; [00000000 00000001]");
}
