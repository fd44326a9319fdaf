//! The verifier, the counterpart of LLVM's `Verifier`. Every later stage may rely on what it checks:
//!
//! - each block is phis, other instructions and one terminator, and its edges agree at both ends;
//! - each operation has the operands that it takes, and constants where it needs them;
//! - each definition dominates its uses.
//!
//! It runs on all input, so it is one walk over the instructions and allocates nothing for each one.

mod types;

use cranelift_entity::EntityRef;
use rayon::prelude::*;

use crate::cfg::Cfg;
use crate::{AddrSpace, Block, Contents, Dialect, Error, Function, Loc, Module, Op, Type, Value, limits};

/// Fewer functions than this are not worth waking a thread for.
const PARALLEL_FUNCTIONS: usize = 16;

type Verdict = Result<(), Error>;

/// Which blocks are checked. Passes may leave unreachable ones in any state, but the input may not.
#[derive(Clone, Copy, PartialEq)]
enum Coverage {
    AllBlocks,
    ReachableBlocks,
}

/// Checks every global and function of `module`, unreachable blocks included.
pub fn verify(module: &Module) -> Verdict {
    check_globals(module)?;
    for func in module.functions.values() {
        check(module, func, Coverage::AllBlocks)?;
    }
    Ok(())
}

/// The same, with the same verdict, on the threads of the current `rayon` pool.
pub(crate) fn verify_in_parallel(module: &Module) -> Verdict {
    if module.functions.len() < PARALLEL_FUNCTIONS {
        return verify(module);
    }
    check_globals(module)?;
    let functions = module.functions.values().as_slice().par_iter();
    match functions.find_map_first(|func| check(module, func, Coverage::AllBlocks).err()) {
        Some(error) => Err(error),
        None => Ok(()),
    }
}

fn check_globals(module: &Module) -> Verdict {
    for global in module.globals.values() {
        if global.space == AddrSpace::PRIVATE {
            return refuse(global.loc, "a global in private memory is not supported");
        }
        // CUDA's front ends write zeros for shared variables.
        let is_zero = global.data.as_ref().is_some_and(Vec::is_empty) && global.relocations.is_empty();
        let is_cleared = module.dialect == Dialect::Nvptx && is_zero;
        if global.space == AddrSpace::LOCAL && global.data.is_some() && !is_cleared {
            return refuse(global.loc, "a global in local memory cannot have first contents; write `undef`");
        }
    }
    Ok(())
}

/// Checks the reachable blocks of a function that uses the types, globals and functions of `module`.
pub fn verify_function(module: &Module, func: &Function) -> Verdict {
    check(module, func, Coverage::ReachableBlocks)?;
    check_contents(func)
}

/// The summary of a function must cover each instruction. Only a pass can break that, by a change in place.
fn check_contents(func: &Function) -> Verdict {
    for &value in func.blocks.values().flat_map(|data| &data.insts) {
        if !Contents::of(&func[value]).iter().all(|flag| func.may_contain(flag)) {
            return refuse(func[value].loc, "the summary of the function's contents lacks this instruction");
        }
    }
    Ok(())
}

#[cold]
fn refuse(loc: Loc, message: impl Into<String>) -> Verdict {
    Err(Error::new(loc, message))
}

pub(crate) fn too_many_parts() -> String {
    format!("this value has more than the limit of {} members", limits::VALUE_PARTS)
}

fn check(module: &Module, func: &Function, coverage: Coverage) -> Verdict {
    if func.blocks.is_empty() {
        return Ok(());
    }
    check_header(module, func)?;
    check_edges(func)?;
    let mut verifier =
        Verifier { module, func, cfg: Cfg::new(func), places: vec![Place::NOWHERE; func.value_count()] };
    let mut blocks: Vec<Block> = func.blocks.keys().collect();
    if coverage == Coverage::ReachableBlocks {
        blocks.retain(|&block| verifier.cfg.is_reachable(block));
    }
    for &block in &blocks {
        verifier.record_definitions(block)?;
    }
    for &block in &blocks {
        verifier.check_block(block)?;
    }
    Ok(())
}

fn check_header(module: &Module, func: &Function) -> Verdict {
    let attributes = &func.attributes;
    if attributes.kernel && func.result != Type::VOID {
        return refuse(func.loc, "a kernel must return `void`");
    }
    if !(1..=limits::WORKGROUP_SIZE).contains(&attributes.workgroup_limit()) {
        return refuse(
            func.loc,
            format!("a workgroup must have from 1 to {} work-items", limits::WORKGROUP_SIZE),
        );
    }
    for param in &func.params {
        if param.pointee.is_some() && (param.ty.space().is_none() || param.ty.is_vector()) {
            return refuse(func.loc, "only a pointer can be `byval` or `byref`");
        }
        if module.parts_of(param.pointee.unwrap_or(param.ty)) > limits::VALUE_PARTS {
            return refuse(func.loc, too_many_parts());
        }
    }
    Ok(())
}

/// The successors and the predecessors must describe the same edges, out of reachable blocks at least.
fn check_edges(func: &Function) -> Verdict {
    let loc_of = |block: Block| func.blocks[block].insts.last().map_or(func.loc, |&last| func[last].loc);
    let mut forward = Vec::new();
    let mut backward = Vec::new();
    let mut reached = vec![false; func.blocks.len()];
    reached[Block::ENTRY.index()] = true;
    let mut work = vec![Block::ENTRY];
    while let Some(block) = work.pop() {
        for &succ in &func.blocks[block].succs {
            if succ == Block::ENTRY || !func.blocks.is_valid(succ) {
                return refuse(
                    loc_of(block),
                    "no branch may lead to the entry block, or out of the function",
                );
            }
            forward.push((block, succ));
            if !reached[succ.index()] {
                reached[succ.index()] = true;
                work.push(succ);
            }
        }
    }
    for (block, data) in func.blocks.iter().filter(|(block, _)| reached[block.index()]) {
        let preds = data.preds.iter().filter(|pred| reached.get(pred.index()) != Some(&false));
        backward.extend(preds.map(|&pred| (pred, block)));
    }
    forward.sort_unstable();
    forward.dedup();
    backward.sort_unstable();
    if forward == backward {
        return Ok(());
    }
    // Name the least edge that only one list has.
    let agreeing = forward.iter().zip(&backward).take_while(|(a, b)| a == b).count();
    let (from, to) =
        forward.get(agreeing).into_iter().chain(backward.get(agreeing)).min().expect("they differ");
    refuse(loc_of(*to), format!("the successors of {from} and the predecessors of {to} disagree"))
}

/// A position in a function: where a value is defined, or is needed.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    block: Block,
    index: u32,
}

impl Place {
    const NOWHERE: Self = Self { block: Block::ENTRY, index: u32::MAX };
}

struct Verifier<'a> {
    module: &'a Module,
    func: &'a Function,
    cfg: Cfg,
    /// Where each value is defined.
    places: Vec<Place>,
}

impl Verifier<'_> {
    fn record_definitions(&mut self, block: Block) -> Verdict {
        for (&value, index) in self.func.blocks[block].insts.iter().zip(0..) {
            let place = &mut self.places[value.index()];
            if *place != Place::NOWHERE {
                return refuse(self.func[value].loc, "this instruction is listed twice");
            }
            *place = Place { block, index };
        }
        Ok(())
    }

    fn check_block(&self, block: Block) -> Verdict {
        let func = self.func;
        let data = &self.func.blocks[block];
        let Some(&last) = data.insts.last().filter(|&&last| func[last].op.is_terminator()) else {
            return refuse(func.loc, format!("block {block} does not end in a terminator"));
        };
        let phis = func.phis(block);
        for &phi in phis {
            if func.args(phi).len() != data.preds.len() || block == Block::ENTRY {
                return refuse(func[phi].loc, "a phi needs predecessors, and one value for each");
            }
            for (&arg, &pred) in func.args(phi).iter().zip(&data.preds) {
                // A phi needs each operand at the end of that predecessor.
                self.check_use(phi, arg, Place { block: pred, index: u32::MAX })?;
            }
            self.check_types(phi)?;
        }
        for (&value, index) in data.insts.iter().zip(0..).skip(phis.len()) {
            let inst = &func[value];
            if inst.op == Op::Phi {
                return refuse(inst.loc, "a phi must stand before the other instructions of its block");
            }
            if inst.op.is_terminator() && value != last {
                return refuse(inst.loc, "a terminator must be the last instruction of its block");
            }
            for &arg in func.args(value) {
                self.check_use(value, arg, Place { block, index })?;
            }
            if !types::is_sound_arithmetic(func, value) {
                self.check_types(value)?;
            }
        }
        self.check_terminator(last, data.succs.len())
    }

    /// `arg` must be available to `user`, which needs it at `place`.
    #[inline(always)]
    fn check_use(&self, user: Value, arg: Value, place: Place) -> Verdict {
        let Some(&defined) = self.places.get(arg.index()) else {
            return refuse(self.func[user].loc, "an operand belongs to another function");
        };
        let available = match defined {
            Place::NOWHERE => self.func[arg].op.is_floating(),
            _ if defined.block == place.block => defined.index < place.index,
            _ => self.cfg.is_reachable(defined.block) && self.cfg.dominates(defined.block, place.block),
        };
        if available || !self.cfg.is_reachable(place.block) {
            return Ok(());
        }
        self.refuse_use(user, arg)
    }

    #[cold]
    fn refuse_use(&self, user: Value, arg: Value) -> Verdict {
        let position = self.func.args(user).iter().position(|&other| other == arg);
        let user = &self.func[user];
        // The input orders the operands of some instructions in another way, so a number would mislead.
        let which = match position {
            Some(position) if !matches!(user.op, Op::Phi | Op::Store | Op::PtrAdd) => {
                format!("operand {}", position + 1)
            }
            _ => "an operand".to_owned(),
        };
        let name = user.op.name();
        let source = self.func[arg].op.name();
        refuse(user.loc, format!("the `{source}` that defines {which} of this `{name}` does not dominate it"))
    }

    fn check_terminator(&self, value: Value, succs: usize) -> Verdict {
        let inst = &self.func[value];
        let args = self.func.args(value);
        let wanted = match inst.op {
            Op::Jump => 1,
            Op::Branch => 2,
            Op::Switch => args.len(),
            _ => 0,
        };
        if succs != wanted {
            return refuse(
                inst.loc,
                format!("this `{}` needs {wanted} successors, but has {succs}", inst.op.name()),
            );
        }
        if let (Op::Switch, [_, cases @ ..]) = (inst.op, args) {
            let mut cases: Vec<_> = cases.iter().map(|&case| self.func.as_const(case)).collect();
            cases.sort_unstable();
            if cases.first() == Some(&None) || cases.windows(2).any(|pair| pair[0] == pair[1]) {
                return refuse(inst.loc, "the cases of a `switch` must be distinct constants");
            }
        }
        Ok(())
    }
}
