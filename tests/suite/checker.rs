//! The allocator's checker must notice an allocation that has been spoilt.

use wavelift_isa::Target;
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
    let (mut code, interface) =
        wavelift_isel::amdgcn::select(&module, &kernel, &cfg, context.facts(&kernel), &uniformity, target())
            .unwrap();
    let mut budget = Budget::new(&interface, target());
    budget.most[Bank::Vector] = vgprs;
    let analysis = Analysis::new(&code, None);
    let allocation =
        allocate(&mut code, analysis, Bank::Vector, &budget, Default::default(), target()).unwrap();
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
