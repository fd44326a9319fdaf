//! Whatever is kept or reverted, in whatever sequence, nothing that is known about a function goes stale.

use std::fmt::Write;

use wavelift_ir::Block;
use wavelift_isa::Target;
use wavelift_mir::text::{self, Form};
use wavelift_mir::{Analysis, Bank, Function, Liveness, Order, Pressure, verify};

use crate::min_pressure::{Demand, Proposer};
use crate::stages::Regions;
use crate::timing::Model;
use crate::{Strategy, latency, rematerialise};

const BLOCKS: u32 = 4;

struct Dice(u64);

impl Dice {
    fn below(&mut self, sides: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % sides
    }
}

/// A chain of blocks of constants, arithmetic, loads and stores, in which every value is used.
fn random_function(dice: &mut Dice) -> (Function, Target) {
    let mut lines = String::from("machine-ir 1\ntarget gfx908\nafter select\nkernel {}\n");
    let mut count = 1;
    let mut unread = vec![0];
    for block in 0..BLOCKS {
        writeln!(lines, "b{block}:{}", if block == 0 { "\n%v0@0 = input" } else { "" }).unwrap();
        for _ in 0..5 + dice.below(30) {
            let a = dice.below(count);
            let b = dice.below(count);
            let (line, read): (_, &[u32]) = match dice.below(5) {
                0 => (format!("%v{count} = v_mov_b32 {a}"), &[]),
                1 => (format!("%v{count} = ds_read_b32 %v{a} reads:1"), &[a]),
                2 => (format!("ds_write_b32 %v{a}, %v{b} writes:1"), &[a, b]),
                _ => (format!("%v{count} = v_add_f32 %v{a}, %v{b}"), &[a, b]),
            };
            unread.retain(|value| !read.contains(value));
            if line.starts_with('%') {
                unread.push(count);
                count += 1;
            }
            writeln!(lines, "{line}").unwrap();
        }
        if block + 1 < BLOCKS {
            writeln!(lines, "s_branch -> b{}", block + 1).unwrap();
        }
    }
    for value in unread {
        writeln!(lines, "ds_write_b32 %v{value}, %v{value} writes:1").unwrap();
    }
    let mut module = text::read(format!("{lines}s_endpgm").as_bytes()).unwrap();
    let Some(Form::Virtual(draft)) = module.kernels.pop() else { panic!("there is one kernel") };
    (draft.code, module.target)
}

/// Each access, named by its place in the text, with the number of stores before it.
fn memory_order(func: &Function) -> Vec<(wavelift_ir::Loc, u32)> {
    let mut stores = 0;
    let accesses = func.blocks.values().flat_map(|data| &data.insts).filter(|inst| inst.order != Order::Free);
    let mut order: Vec<_> = accesses
        .map(|inst| {
            stores += u32::from(matches!(inst.order, Order::Writes(_)));
            (inst.loc, stores)
        })
        .collect();
    order.sort_unstable();
    order
}

fn assert_positions_rise(func: &Function) {
    let mut defined_at = vec![None; func.banks.len()];
    for (position, inst) in func.blocks.values().flat_map(|data| &data.insts).enumerate() {
        for src in func.regs(inst.srcs()) {
            assert!(
                defined_at[src.id.as_u32() as usize].is_some_and(|def| def < position),
                "{} is not live",
                src.id
            );
        }
        for def in func.regs(inst.defs()) {
            defined_at[def.id.as_u32() as usize] = Some(position);
        }
    }
}

#[test]
fn keeps_and_reverts_leave_order_liveness_and_pressure_true() {
    let mut kept = 0;
    let mut moved = 0;
    for seed in 0..60 {
        let dice = &mut Dice(seed);
        let (mut func, target) = random_function(dice);
        let mut analysis = Analysis::new(&func, None);
        let model = Model::new(Strategy::default(), target);
        let mut regions = Regions::new(&func, model);
        regions.measure_all(&mut func, &analysis.liveness);
        let accesses = memory_order(&func);
        for _ in 0..25 {
            let block = Block::from_u32(dice.below(BLOCKS));
            let keeps = dice.below(2) == 0;
            let graph = regions.build_graph(&func, &analysis.liveness, block);
            let proposal = match dice.below(5) as usize {
                demand @ ..3 => {
                    let demand = [Demand::SourceOrder, Demand::Roots, Demand::CriticalPath][demand];
                    Proposer::new(graph).propose(demand, None).unwrap()
                }
                3 => latency::propose(graph, Some(Pressure::from_fn(|_| dice.below(40)))).0,
                _ => {
                    let plan = rematerialise::plan(&func, &analysis, block, dice.below(6));
                    let trial = plan.apply(&func);
                    if keeps {
                        analysis.liveness = Liveness::new(&trial, None);
                        func = trial;
                        regions = Regions::new(&func, model);
                        regions.measure_all(&mut func, &analysis.liveness);
                        moved += plan.values.len();
                    }
                    continue;
                }
            };
            if keeps {
                kept += usize::from(!proposal.order.is_sorted());
                regions.keep(&proposal, &mut func, block);
            }

            verify(&func, target).unwrap();
            assert_positions_rise(&func);
            assert_eq!(memory_order(&func), accesses, "seed {seed}");
            let fresh = Liveness::new(&func, None);
            assert_eq!(analysis.liveness, fresh, "seed {seed}");
            for (block, peak) in func.blocks.keys().zip(fresh.mark_deaths(&mut func.clone())) {
                assert_eq!(regions.peak(block)[Bank::Vector], peak[Bank::Vector], "seed {seed}, {block}");
            }
        }
    }
    assert!(kept > 100 && moved > 50, "only {kept} orders were kept, and {moved} values moved");
}

#[test]
fn a_limit_that_no_order_reaches_changes_nothing() {
    for seed in 0..20 {
        let (func, target) = random_function(&mut Dice(seed));
        let liveness = Liveness::new(&func, None);
        let mut regions = Regions::new(&func, Model::new(Strategy::default(), target));
        for block in func.blocks.keys() {
            let graph = regions.build_graph(&func, &liveness, block);
            let most = Pressure::from_fn(|bank| graph.live_in[bank] + graph.defined[bank]);
            assert_eq!(latency::propose(graph, Some(most)).0.order, latency::propose(graph, None).0.order);
        }
    }
}

#[test]
fn an_order_is_given_up_only_if_it_cannot_win() {
    for seed in 0..20 {
        let (func, target) = random_function(&mut Dice(seed));
        let liveness = Liveness::new(&func, None);
        let mut regions = Regions::new(&func, Model::new(Strategy::default(), target));
        let proposer = Proposer::new(regions.build_graph(&func, &liveness, Block::ENTRY));
        let mut peak = proposer.propose(Demand::Roots, None).unwrap().peak;
        assert!(proposer.propose(Demand::Roots, Some(peak)).is_none());
        peak[Bank::Vector] += 1;
        assert!(proposer.propose(Demand::Roots, Some(peak)).is_some());
    }
}
