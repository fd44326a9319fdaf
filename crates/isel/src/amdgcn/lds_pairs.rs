//! Joins two loads of a word from LDS, at one address with different offsets, into one instruction.
//!
//! The middle end has merged neighbours already. This finds the words of a column, which lie a row apart. LLVM's
//! counterpart is `SILoadStoreOptimizer`.

use cranelift_entity::EntityRef;
use wavelift_ir::collections::Lookup;
use wavelift_isa::Opcode::*;
use wavelift_mir::{Bank, Function, Inst, Op, Order, Word};

/// How many instructions the second load may rise past.
const MAX_DISTANCE: usize = 24;
/// The offsets of a pair are eight bits each, and count words.
const WINDOW_BYTES: i32 = 4 << 8;

/// Needs each register to be defined once.
pub fn pair_loads(func: &mut Function) {
    let mut insts = func.blocks.values().flat_map(|data| &data.insts);
    if !insts.any(|inst| inst.op == Op::Machine(DsLoadB32)) {
        return;
    }
    // A word that has to join another tuple would only be moved out of the pair again.
    let mut is_in_tuple = vec![false; func.banks.len()];
    for inst in func.blocks.values().flat_map(|data| &data.insts).filter(|inst| inst.has_tuple_source()) {
        for tuple in (0..3).map(|index| inst.src(index)).filter(|words| words.len() > 1) {
            for reg in func.regs(tuple) {
                is_in_tuple[reg.id.index()] = true;
            }
        }
    }
    for block in func.blocks.keys() {
        let insts = std::mem::take(&mut func.blocks[block].insts);
        func.blocks[block].insts = pair_in_block(func, insts, &is_in_tuple);
    }
}

fn pair_in_block(func: &mut Function, mut insts: Vec<Inst>, is_in_tuple: &[bool]) -> Vec<Inst> {
    let is_single = |func: &Function, inst: &Inst| {
        inst.op == Op::Machine(DsLoadB32)
            && matches!(inst.order, Order::Reads(_))
            && inst.mods.offset % 4 == 0
            && func.regs(inst.defs()).all(|def| !is_in_tuple[def.id.index()])
    };
    let mut windows = Lookup::default();
    let mut output = Vec::with_capacity(insts.len());
    let mut next = 0;
    while let Some(&first) = insts.get(next) {
        next += 1;
        if !is_single(func, &first) {
            output.push(first);
            continue;
        }
        let address = func.words[first.src(0).start];
        let window = first.mods.offset / WINDOW_BYTES;
        let is_partner = |inst: &Inst| {
            is_single(func, inst)
                && func.words[inst.src(0).start] == address
                && (inst.order, inst.mods.offset / WINDOW_BYTES) == (first.order, window)
        };
        let is_passable = |inst: &&Inst| matches!(inst.order, Order::Free | Order::Reads(_));
        let Some(distance) =
            insts[next..].iter().take(MAX_DISTANCE).take_while(is_passable).position(is_partner)
        else {
            output.push(first);
            continue;
        };
        insts[next..=next + distance].rotate_right(1);
        let second = insts[next];
        next += 1;

        let base = *windows.get_or_insert_with((address, window), || {
            window_start(func, &first, address, window, &mut output)
        });
        let results = [first, second].map(|load| func.words[load.def(0).start]);
        let mut pair = func.create(Op::Machine(DsLoad2addrB32), &[&results], &[&[base]], first.loc);

        pair.order = first.order;
        pair.mods.offset = first.mods.offset % WINDOW_BYTES / 4;
        pair.mods.offset1 = (second.mods.offset % WINDOW_BYTES / 4) as u8;
        output.push(pair);
    }
    output
}

/// `address` plus so many windows, which takes an addition unless that is none.
fn window_start(
    func: &mut Function,
    load: &Inst,
    address: Word,
    window: i32,
    output: &mut Vec<Inst>,
) -> Word {
    if window == 0 {
        return address;
    }
    let start = Word::Reg(func.new_reg(Bank::Vector));
    let distance = Word::Const((window * WINDOW_BYTES) as u32);
    output.push(func.create(Op::Machine(VAddNcU32), &[&[start]], &[&[distance], &[address]], load.loc));
    start
}
