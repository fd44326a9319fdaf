//! The allocator's checker must notice an allocation that has been spoilt.

use wavelift_isa::Target;
use wavelift_mir::text::{self, Form};
use wavelift_mir::{Analysis, Bank, Budget, Function, Op, Word};
use wavelift_regalloc::{Allocation, allocate, check};

fn target() -> Target {
    Target::parse("gfx950", "").unwrap()
}

/// The kernel in `text`, with its vector values in at most `vgprs` registers.
fn allocated(text: &str, vgprs: u32) -> (Function, Allocation) {
    let mut options = wavelift::Options::new(wavelift::Target::parse(target().name, "").unwrap());
    options.file_type = wavelift::FileType::Ir;
    let module = wavelift_ir::read(wavelift::compile(text, &options).unwrap().bytes).unwrap();
    let mut kernel = module.functions.values().find(|func| func.attributes.kernel).unwrap().clone();
    let mut context = wavelift_opt::Context::new(&module.globals);
    let (cfg, uniformity) = wavelift_opt::structure(&mut kernel, &mut context).unwrap();
    let (mut code, interface) = wavelift_isel::amdgcn::select(
        &module,
        &kernel,
        &cfg,
        context.facts(&kernel),
        &uniformity,
        wavelift_mir::Pressure::from_fn(|_| u32::MAX),
        target(),
    )
    .unwrap();
    let mut budget = Budget::new(interface.occupancy_limits(), target());
    budget.most[Bank::Vector] = vgprs;
    let analysis = Analysis::new(&code, None);
    let allocation = allocate(
        &mut code,
        analysis,
        Bank::Vector,
        &budget,
        Default::default(),
        wavelift_regalloc::Hinting::Full,
        target(),
    )
    .unwrap();
    check(&code, allocation, target()).unwrap();
    (code, allocation)
}

const TUPLES: &str = include_str!("../passes/allocate-tuples.ll");
const SPILLS: &str = include_str!("../passes/allocate-spills.ll");

#[test]
fn any_source_in_another_register_is_noticed() {
    let (code, allocation) = allocated(TUPLES, 64);
    let sources = code.blocks.values().flat_map(|block| &block.insts).flat_map(|inst| inst.srcs());
    let vectors: Vec<_> = sources.filter(|&word| code.words[word].is_vector()).collect();
    assert!(vectors.len() > 10);
    for word in vectors {
        let mut spoilt = code.clone();
        if let Word::Reg(reg) = &mut spoilt.words[word] {
            reg.at = 63;
        }
        assert!(check(&spoilt, allocation, target()).is_err(), "word {word}");
    }
}

#[test]
fn any_lost_exchange_spill_or_reload_is_noticed() {
    for (text, vgprs) in [(TUPLES, 64), (SPILLS, 6)] {
        let (code, allocation) = allocated(text, vgprs);
        let mut tried = 0;
        for (block, data) in code.blocks.iter() {
            for (index, inst) in data.insts.iter().enumerate() {
                if matches!(inst.op, Op::Swap | Op::Spill(_) | Op::Reload(_)) {
                    let mut spoilt = code.clone();
                    spoilt.blocks[block].insts.remove(index);
                    assert!(check(&spoilt, allocation, target()).is_err(), "{:?} in {block}", inst.op);
                    tried += 1;
                }
            }
        }
        assert!(tried > 0);
    }
}

#[test]
fn a_register_beyond_the_limit_is_noticed() {
    let (code, allocation) = allocated(TUPLES, 64);
    let fault = check(&code, Allocation { limit: 4, ..allocation }, target()).unwrap_err();
    assert!(fault.message.contains("beyond the 4 registers"), "{fault}");
}

/// What the checker says of one opaque instruction, allocated by hand. `%v9` lives across it in v9.
fn verdict(line: &str) -> Result<(), String> {
    let text = format!(
        "machine-ir 1\ntarget gfx950\nafter allocate-vectors\nkernel {{}}\nb0:
         [%v0@0 %v1@1], %v2@2, %v3@3, %v4@4, %v5@5, %v9@9 = opaque
         {line}
         opaque %v9@9
         s_endpgm"
    );
    let Some(Form::Virtual(draft)) = text::read(text.as_bytes()).unwrap().kernels.pop() else {
        panic!("there is one kernel")
    };
    let allocation = Allocation { bank: Bank::Vector, limit: 32, slots: 0 };
    check(&draft.code, allocation, target()).map_err(|error| error.to_string())
}

#[test]
fn every_constraint_and_clobber_is_enforced() {
    let right = "[%v10@0 %v11@1], %v12@3, %v13@20, %v14@21, %v15@4 = opaque [%v0@0 %v1@1], %v2@2, %v3@3, %v4@4, %v5@5 \
                 def0:src0 def1:src2 def2:v20 def3:early src1:v2 clobber:v2 clobber:v[6:8] clobber:v20";
    assert_eq!(verdict(right), Ok(()));
    let faults = [
        ("[%v10@0 %v11@1]", "[%v10@10 %v11@11]", "a tied source differs from its result"),
        ("%v12@3", "%v12@5", "a tied source differs from its result"),
        ("%v13@20", "%v13@22", "must start at the fixed register 20"),
        ("src1:v2", "src1:v7", "must start at the fixed register 7"),
        ("%v14@21", "%v14@5", "a result overlaps a source that is still being read"),
        ("%v15@4", "%v15@21", "two results overlap"),
        ("%v15@4", "%v15@7", "is clobbered, and is not fixed there"),
        ("v[6:8]", "v[5:8]", "is clobbered, and is not fixed there"),
        ("v[6:8]", "v[6:9]", "place 9 is not sure to hold %9"),
        ("%v15@4", "%v15@9", "place 9 holds %15, not %9"),
        ("%v5@5", "%v5@12", "place 12 is not sure to hold %5"),
    ];
    for (old, new, expected) in faults {
        let fault = verdict(&right.replace(old, new)).unwrap_err();
        assert!(fault.contains(expected), "{new}: {fault}");
    }
}
