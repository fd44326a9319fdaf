//! What `explain` records while one kernel is compiled: its text after each pass, its control-flow graph, its
//! register pressure, and its final code.

use serde::Serialize;
use wavelift_ir::{Function, Loc, Module, print_function};
use wavelift_isa::r600::{Chip, Slots};
use wavelift_isa::{Encoding, Target};
use wavelift_mir::program::Kernel;
use wavelift_mir::{Bank, Budget, ptx, r600};
use wavelift_sched::Report;

/// The column of R600's slot t.
const TRANS: usize = 4;

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Each pass, and the text that it left.
    pub snapshots: Vec<(&'static str, String)>,
    pub blocks: Vec<Node>,
    pub plots: Vec<Plot>,
    /// Numbers of waves, each with the most VGPRs that allow it.
    pub steps: Vec<(u32, u32)>,
    /// The finished code, a line at a time.
    pub code: Vec<(Loc, String)>,
    pub bundles: Vec<Vec<Placement>>,
}

/// A block of the control-flow graph.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Node {
    succs: Vec<u32>,
    diverges: bool,
    text: String,
}

/// The registers that are live at each instruction, after a stage of the scheduler.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Plot {
    stage: &'static str,
    vgprs: Vec<u32>,
    sgprs: Vec<u32>,
}

/// An instruction in a bundle.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Placement {
    /// The first slot that it takes, and how many.
    slot: usize,
    width: usize,
    text: String,
    /// The automaton's state with it.
    state: u16,
}

impl Record {
    pub fn snapshot(&mut self, pass: &'static str, text: String) {
        self.snapshots.push((pass, text));
    }

    pub fn input(&mut self, module: &Module, kernel: &Function) {
        self.snapshot("read", print_function(module, kernel));
    }

    /// Only amdgcn's back end needs to know which branches diverge, so this finds out on a copy.
    pub fn control_flow(&mut self, module: &Module, kernel: &Function) {
        let mut kernel = kernel.clone();
        let context = &mut wavelift_opt::Context::new(&module.globals);
        // A graph too deep to analyse is too large to draw.
        let Ok((cfg, uniformity)) = wavelift_opt::structure(&mut kernel, context) else { return };
        let text = print_function(module, &kernel);
        let bodies = text.trim_end_matches(['}', '\n']).split("\nb").skip(1);
        let blocks = cfg.order.iter().zip(&uniformity.plan).zip(bodies).map(|((&block, stop), body)| Node {
            succs: kernel.blocks[block].succs.iter().map(|&succ| cfg.position(succ)).collect(),
            diverges: stop.diverges,
            text: format!("b{body}"),
        });
        self.blocks = blocks.collect();
    }

    pub fn pressure(&mut self, report: &Report, budget: &Budget) {
        let plots = report.profiles.iter().map(|(stage, profile)| {
            let of = |bank| profile.iter().map(|pressure| pressure[bank]).collect();
            Plot { stage, vgprs: of(Bank::Vector), sgprs: of(Bank::Scalar) }
        });
        self.plots = plots.collect();
        self.steps = (1..=budget.most_waves)
            .rev()
            .map(|waves| (waves, budget.registers(waves)[Bank::Vector]))
            .collect();
        self.steps.dedup_by_key(|step| step.1);
    }

    pub fn amdgcn(&mut self, kernel: &Kernel, target: Target) {
        for (number, block) in kernel.blocks.iter().enumerate() {
            self.code.push((Loc::NONE, format!("b{number}:")));
            for instruction in &block.insts {
                let joint = if instruction.inst.encoding == Encoding::DualY { ":: " } else { "" };
                let text = instruction.inst.display(target);
                let line = match instruction.target() {
                    Some(to) => format!("  {}", text.with_symbol(&format_args!("b{to}"))),
                    None => format!("  {joint}{text}"),
                };
                self.code.push((instruction.loc, line));
            }
        }
    }

    /// The last snapshot is the kernel's text, which ends with a line for each instruction, and a brace.
    pub fn ptx(&mut self, module: &Module, kernel: &ptx::Kernel) {
        let Some((_, text)) = self.snapshots.last() else { return };
        let lines = text.lines().rev().skip(1).map(|line| line.replace('\t', "  "));
        let line_count = |inst: &ptx::Inst| match inst.prefix {
            ptx::Prefix::Assembly(index) => module.assembly[index as usize].template.split('\n').count(),
            _ => 1,
        };
        let locs = kernel.insts.iter().rev().flat_map(|inst| std::iter::repeat_n(inst.loc, line_count(inst)));
        self.code = locs.zip(lines).collect();
        self.code.reverse();
    }

    pub fn bundles(&mut self, func: &r600::Function, chip: &Chip) {
        for step in &func.layout {
            let &r600::Step::Block(block) = step else {
                self.code.push((Loc::NONE, format!("{step:?}").to_lowercase()));
                continue;
            };
            for bundle in func.blocks[block].bundles() {
                let joints = std::iter::once("  ").chain(std::iter::repeat("| "));
                let lines = bundle
                    .iter()
                    .zip(joints)
                    .map(|(inst, joint)| (inst.loc, format!("{joint}{}", func.text_of(inst))));
                self.code.extend(lines);
                let placements = placements(func, bundle, chip);
                if !placements.is_empty() {
                    self.bundles.push(placements);
                }
            }
        }
    }
}

/// Empty for a fetch or a store. An instruction takes the slot of its channel, or t if it must or that is taken.
fn placements(func: &r600::Function, bundle: &[r600::Inst], chip: &Chip) -> Vec<Placement> {
    let mut taken = [false; TRANS];
    let states = wavelift_packetizer::r600::replay(func, bundle, chip);
    let placement = |(inst, state): (&r600::Inst, wavelift_packetizer::dfa::State)| {
        let channel = inst.issue.channel as usize;
        let (slot, width) = match inst.alu_op()?.slots(chip) {
            Slots::Four => (0, 4),
            Slots::Three => (0, 3.max(channel + 1)),
            Slots::Trans => (TRANS, 1),
            _ if taken[channel] => (TRANS, 1),
            _ => {
                taken[channel] = true;
                (channel, 1)
            }
        };
        Some(Placement { slot, width, text: func.text_of(inst), state: state.number() })
    };
    bundle.iter().zip(states).filter_map(placement).collect()
}
