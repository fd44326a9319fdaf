//! What the page says about each pass.

const SUMMARIES: &[(&str, &str)] = &[
    ("read", "The kernel as it was read. Each getelementptr has become arithmetic on bytes."),
    (
        "set-modes",
        "Sets what R600 leaves no choice about: denormal floats are flushed, and pointer arguments have 32 bits.",
    ),
    ("load-params", "Loads each argument that fits no register from an address of its own."),
    ("inline", "Inlining: replaces each call by a copy of the callee's body, unless that is a subroutine."),
    ("lower-exits", "Turns an early exit into a return, and the kernel's id into a constant."),
    (
        "simplify-cfg",
        "CFG simplification: folds constant branches, drops unreachable blocks, and joins a block to its only successor.",
    ),
    ("check-limits", "Refuses a kernel that would grow too large, or whose loops nest too deeply."),
    ("split-aggregates", "Replaces each struct or array value by its members."),
    ("promote", "Scalar replacement of aggregates (SROA) and mem2reg: turns stack slots into SSA values."),
    (
        "infer-spaces",
        "Address space inference: gives a generic pointer the space that it must come from, which is cheaper to access.",
    ),
    ("legalise-types", "Type legalisation: splits vectors, and carries odd widths in 32 or 64 bits."),
    (
        "rotate",
        "Loop rotation: moves a loop's test from its top to its bottom, so that each trip takes one branch.",
    ),
    (
        "simplify",
        "Constant folding, peephole rules and global value numbering (GVN) in one walk. It also forwards stored values to loads.",
    ),
    ("if-convert", "If-conversion: runs both arms of a cheap branch, and selects between their results."),
    (
        "unroll",
        "Loop unrolling: copies the body of a loop whose induction variable gives a known trip count.",
    ),
    ("index-slots", "Lets small arrays with a variable index live in registers, as vectors."),
    (
        "dynamic-stack",
        "Finds the stack slots that are made at run time, and on amdgcn gives each lane a stack pointer.",
    ),
    ("zero-lds", "Clears the shared variables that are declared zero, since no hardware does."),
    ("read-sizes", "Loads the size and count of workgroups from the dispatch packet."),
    ("lower-switches", "Turns each switch into a binary search."),
    ("fix-irreducible", "Gives every cycle a single entry, so that it is a natural loop."),
    ("expand", "Rewrites the operations that the target lacks, such as division, into those that it has."),
    ("pack-phis", "Joins the bytes and halves that a loop carries one by one into whole words."),
    ("dead-code", "Dead code elimination: removes the values that nothing uses."),
    (
        "mark-loads",
        "Uses alias analysis to find the loads that no store can reach. Those may use a scalar or read-only cache.",
    ),
    (
        "shape-addresses",
        "Reassociates each address into a uniform base, a 32-bit offset and a constant, which one instruction can add.",
    ),
    ("merge-accesses", "Load and store vectorisation: joins neighbouring accesses into wider ones."),
    (
        "place",
        "Code motion: hoists loop invariants (LICM), sinks values towards their uses, and removes dead code.",
    ),
    ("check-legal", "Refuses any instruction that selection could not handle."),
    (
        "structure",
        "Structurization: orders the blocks so that lanes which part at a branch reconverge. R600 nests them as if, else and loop.",
    ),
    ("select", "Instruction selection: picks the target's instructions, still with virtual registers."),
    (
        "schedule",
        "List scheduling: reorders each block to hide latency, as far as the registers allow without losing occupancy.",
    ),
    (
        "leave-ssa",
        "Out-of-SSA translation: gives a phi and its inputs one register unless they interfere, and copies the rest.",
    ),
    (
        "packetize",
        "VLIW packetization: fills each bundle's slots, with an automaton that knows which combinations fit.",
    ),
    ("allocate", "Register allocation: gives each value a GPR in the channel that its slot has fixed."),
    ("allocate-accumulators", "Register allocation for the matrix core's accumulators (AGPRs)."),
    (
        "allocate-vectors",
        "Register allocation for VGPRs: spills down to the budget, and then assigns in dominance order.",
    ),
    (
        "linearize",
        "Control-flow linearization: turns each divergent branch into changes of EXEC, the mask of active lanes.",
    ),
    ("allocate-scalars", "Register allocation for SGPRs, which hold uniform values and lane masks."),
    ("lower", "Expands pseudo-instructions, such as copies and spills, into the hardware's own."),
    ("tidy", "Peephole optimisation of branches and lane masks, now that registers are known."),
    ("shrink", "Picks the shortest encoding that each instruction's operands allow."),
    (
        "pair",
        "Joins two independent instructions into one: dual issue (VOPD) on RDNA, and packed arithmetic on CDNA.",
    ),
    ("errata", "Rewrites single instructions that this processor gets wrong."),
    ("waits", "Wait count insertion: makes each use of a loaded register wait until the load is done."),
    ("merge-waits", "Joins nearby waits into one."),
    ("hazards", "Hazard recognition: adds nops and waits where the hardware has no interlock."),
    ("clauses", "Clause formation: groups instructions that the hardware then issues without interruption."),
    (
        "delays",
        "Adds s_delay_alu hints, which tell the hardware how long an instruction would wait for its operands.",
    ),
    (
        "index-registers",
        "Spells out relative addressing, once waits and hazards have seen all that it may touch.",
    ),
    ("relax", "Branch relaxation: replaces each branch that cannot reach its target by a longer sequence."),
    (
        "preload",
        "If arguments are preloaded into SGPRs, adds the code that loads them where the firmware does not.",
    ),
    ("encode", "Checks every operand against the hardware's rules, and writes the bytes."),
];

/// A sentence or two on the pass called `name`.
pub(super) fn summary(name: &str) -> Option<&'static str> {
    SUMMARIES.iter().find(|(pass, _)| *pass == name).map(|&(_, summary)| summary)
}

#[cfg(test)]
mod tests {
    use crate::{Options, Target, bench};

    #[test]
    fn every_pass_has_a_summary() {
        for target in Target::all() {
            let passes = bench::Program::new(b"", Options::new(target)).unwrap().passes();
            let missing: Vec<_> = passes.into_iter().filter(|pass| super::summary(pass).is_none()).collect();
            // The page shows one kernel at a time, and linking works on them all.
            assert_eq!(missing, ["link"]);
        }
    }
}
