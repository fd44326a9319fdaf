//! A small module, linked and read back, and written as text.

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSegment, ObjectSymbol};
use wavelift_emit::{assembly, encode, link};
use wavelift_ir::Loc;
use wavelift_isa::Opcode::*;
use wavelift_isa::{Inst, Operand, Reg, Target};
use wavelift_mir::program::*;

fn target(name: &str) -> Target {
    Target::parse(name, "").unwrap()
}

/// Takes the address of the first variable, eight bytes in, and branches over a move.
fn kernel(name: &str, target: Target) -> Kernel {
    let plain = |opcode, defs: &[Operand], srcs: &[Operand]| {
        Instruction::new(Inst::new(opcode, defs, srcs, target), Loc::NONE)
    };
    let low = Reg::sgpr(20).into();
    let high = Reg::sgpr(21).into();
    let zero = Operand::Const(0);
    let place = Place::Variable { index: 0, offset: 8 };
    let blocks = [
        vec![
            plain(SGetpcB64, &[Reg::sgprs(20, 2).into()], &[]),
            Instruction { note: Note::RelativeLow(place), ..plain(SAddU32, &[low], &[low, zero]) },
            Instruction { note: Note::RelativeHigh(place), ..plain(SAddcU32, &[high], &[high, zero]) },
            Instruction::branch(SCbranchScc1, 2, Loc::NONE, target),
        ],
        vec![plain(VMovB32, &[Reg::vgpr(16).into()], &[zero])],
        vec![plain(SEndpgm, &[], &[])],
    ];
    let argument =
        Argument { name: "n".into(), offset: 0, size: 8, kind: ArgumentKind::Buffer(PointerSpace::Global) };
    let interface = Interface {
        name: name.into(),
        arguments: vec![argument],
        kernarg_bytes: 8,
        kernarg_align: 8,
        lds_bytes: 1024,
        max_workgroup_size: 256,
        inputs: Inputs { kernarg_ptr: true, workgroup_ids: [true, false, false], ..Inputs::default() },
        ..Interface::default()
    };
    Kernel { interface, blocks: blocks.map(|insts| Block { insts }).into() }
}

fn variables() -> Vec<Variable> {
    let variable = |name: &str| Variable {
        name: name.into(),
        exported: true,
        align: 8,
        size: 16,
        ..Variable::default()
    };
    vec![
        Variable { bytes: (1..=12).collect(), ..variable("table") },
        Variable { pointers: vec![Pointer { at: 8, variable: 2, offset: 4 }], ..variable("pointers") },
        Variable { writable: true, size: 1 << 20, ..variable("zeros") },
    ]
}

fn linked(names: &[&str], target: Target) -> Result<Vec<u8>, String> {
    let codes: Vec<_> = names.iter().map(|name| encode(&kernel(name, target), target).unwrap()).collect();
    link(&codes, &Data { variables: variables(), ..Data::default() }, target).map_err(|error| error.message)
}

/// The address of a symbol, and its contents as words.
fn symbol(file: &ElfFile64<Endianness>, name: &str) -> (u64, Vec<u32>) {
    let symbol = file.symbol_by_name(name).unwrap();
    let section = file.section_by_index(symbol.section_index().unwrap()).unwrap();
    let bytes = section.data_range(symbol.address(), symbol.size()).unwrap().unwrap_or_default();
    (symbol.address(), bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect())
}

#[test]
fn descriptors_have_the_known_words() {
    let cases = [
        ("gfx950", [4, 0x00af_00c2, 0x84, 0x008]),
        ("gfx1100", [0x10, 0xe0af_0002, 0x9e, 0x408]),
        ("gfx1201", [0x10, 0xe00f_0002, 0x84, 0x408]),
    ];
    for (name, words) in cases {
        let bytes = linked(&["first", "second"], target(name)).unwrap();
        let file = ElfFile64::parse(&*bytes).unwrap();
        let (entry, _) = symbol(&file, "second");
        let (address, descriptor) = symbol(&file, "second.kd");
        assert_eq!((entry % 256, address % 64), (0, 0));
        assert_eq!(descriptor[..5], [1024, 0, 8, 0, (entry - address) as u32]);
        assert_eq!(descriptor[11..15], words, "{name}");
    }
}

#[test]
fn addresses_are_resolved() {
    let bytes = linked(&["first", "second"], target("gfx1100")).unwrap();
    let file = ElfFile64::parse(&*bytes).unwrap();
    let (entry, code) = symbol(&file, "second");
    let (table, contents) = symbol(&file, "table");
    let distance = u64::from(code[2]) | u64::from(code[4]) << 32;
    assert_eq!((entry + 4).wrapping_add(distance), table + 8);
    assert_eq!(code[5] as u16, 2, "the branch skips a move of two words");
    assert_eq!(contents, [0x0403_0201, 0x0807_0605, 0x0c0b_0a09, 0]);

    let zeros = symbol(&file, "zeros").0;
    let relocations = file.dynamic_relocations().unwrap();
    let relocations: Vec<_> = relocations.map(|(at, relocation)| (at, relocation.addend() as u64)).collect();
    assert_eq!(relocations, [(symbol(&file, "pointers").0 + 8, zeros + 4)]);
    let last = file.segments().last().unwrap();
    assert!(last.address() + last.size() == zeros + (1 << 20) && bytes.len() < 8192);
}

#[test]
fn what_cannot_be_loaded_is_refused() {
    let target = target("gfx1100");
    assert_eq!(linked(&["table"], target).unwrap_err(), "`table` names two symbols");
    assert!(linked(&["a\nb"], target).unwrap_err().starts_with("`a\\nb` cannot be a symbol"));
    let mut greedy = kernel("greedy", target);
    greedy.interface.lds_bytes = 65540;
    let message = encode(&greedy, target).unwrap_err().message;
    assert_eq!(message, "kernel `greedy` needs 65540 bytes of LDS; gfx1100 allows it 65536");
    let mut illegal = kernel("illegal", target);
    illegal.blocks[1].insts[0].inst.defs[0] = Reg::sgpr(0).into();
    assert!(encode(&illegal, target).unwrap_err().message.contains("`v_mov_b32_e64 s0, 0` is illegal"));
}

#[test]
fn statistics_come_from_the_code() {
    let target = target("gfx950");
    let statistics = encode(&kernel("k", target), target).unwrap().statistics(target);
    assert_eq!(
        (statistics.vgprs, statistics.sgprs, statistics.occupancy, statistics.code_bytes),
        (17, 28, 8, 36)
    );
}

#[test]
fn an_odd_name_stays_text_in_assembly() {
    let target = target("gfx1100");
    insta::assert_snapshot!(
        assembly(&[kernel("a; b: #é", target)], &Data { variables: variables(), ..Data::default() }, target)
            .unwrap()
    );
    assert!(
        assembly(&[kernel("a\" b", target)], &Data { variables: variables(), ..Data::default() }, target)
            .is_err()
    );
}
