//! Reads the blocks of a kernel with virtual registers.

use cranelift_entity::SecondaryMap;
use wavelift_ir::wave::{Arrival, Stop, add_waiting};
use wavelift_ir::{Block, Error, Loc};

use super::line::{Line, Operand, Parts, number};
use super::read::{BlockText, Scope};
use super::{Draft, constraints};
use crate::program::Interface;
use crate::{Bank, BlockData, Body, Function, Inst, Op, Phi, Reg, Signature, VReg, Word};

pub fn draft(interface: Interface, loc: Loc, blocks: &[BlockText], scope: &Scope) -> Result<Draft, Error> {
    let mut reader =
        Reader { scope, code: Function::default(), banks: SecondaryMap::new(), phis: Vec::new() };
    reader.code.frame = interface.frame();
    for _ in blocks {
        reader.code.blocks.push(BlockData::default());
    }
    for (&(_, lines), block) in blocks.iter().zip(reader.code.blocks.keys()) {
        for &line in lines {
            reader.line(line, block)?;
        }
    }
    // Only now are the predecessors known.
    for (block, line) in std::mem::take(&mut reader.phis) {
        reader.phi(block, line, &line.parts(blocks.len())?)?;
    }

    let count = blocks.iter().take_while(|(label, _)| label.text != "edge").count();
    if let Some((label, _)) = blocks[count..].iter().find(|(label, _)| label.text != "edge") {
        return Err(label.fault("the blocks on edges must come last"));
    }
    let plan = (0..count)
        .map(|position| stop(blocks[position].0, position as u32, count))
        .collect::<Result<_, _>>()?;
    Ok(Draft { interface, code: reader.code, plan, loc })
}

/// A block's entry in the wave plan, from the words after its label.
fn stop(label: Line, position: u32, count: usize) -> Result<Stop, Error> {
    let mut stop = Stop::default();
    for word in label.text.split_whitespace() {
        let (key, block) = word.split_once(':').unwrap_or((word, "b0"));
        match (key, label.block(block, count)?.as_u32()) {
            ("gather", _) => stop.arrival = Arrival::Reconverge,
            ("restore", earlier) if earlier < position => stop.arrival = Arrival::Restore(earlier),
            ("waiting", later) if later > position => add_waiting(&mut stop.waiting, later),
            ("skip", later) if later > position => stop.skip_to = Some(later),
            _ => {
                return Err(label.expected(
                    "`gather`, `restore` of an earlier block, or `waiting` or `skip` of a later one",
                    word,
                ));
            }
        }
    }
    Ok(stop)
}

/// What an instruction does, if it is opaque.
fn body(parts: &Parts) -> Option<Body> {
    match parts.operation {
        "opaque" => Some(parts.assembly.clone().map_or(Body::Empty, Body::Assembly)),
        "return" => Some(Body::Return),
        operation => number(operation.strip_prefix("call:")?).map(Body::Call),
    }
}

struct Reader<'a> {
    scope: &'a Scope<'a>,
    code: Function,
    /// The bank of each register that has been named.
    banks: SecondaryMap<VReg, Option<Bank>>,
    phis: Vec<(Block, Line<'a>)>,
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: Line<'a>, block: Block) -> Result<(), Error> {
        let parts = line.parts(self.code.blocks.len())?;
        if parts.operation == "phi" {
            self.phis.push((block, line));
            return Ok(());
        }
        let mut inst = match body(&parts) {
            Some(body) => self.opaque(line, &parts, body)?,
            None => self.with_slots(line, &parts)?,
        };
        let attributes = parts.attributes;
        inst.mods = attributes.mods;
        inst.encoding = attributes.encoding;
        inst.order = attributes.order;
        inst.note = attributes.note;
        self.code.blocks[block].insts.push(inst);
        for &target in &parts.targets {
            self.code.add_edge(block, target);
        }
        Ok(())
    }

    /// Any instruction but a phi or an opaque one.
    fn with_slots(&mut self, line: Line, parts: &Parts) -> Result<Inst, Error> {
        let defs = self.operands(line, &parts.defs)?;
        let srcs = self.operands(line, &parts.srcs)?;
        if defs.len() > Inst::DEF_SLOTS || srcs.len() > Inst::SRC_SLOTS {
            return Err(line.fault("there are too many operands"));
        }
        let defs: Vec<_> = defs.iter().map(Vec::as_slice).collect();
        let srcs: Vec<_> = srcs.iter().map(Vec::as_slice).collect();
        let inst = self.code.create(self.operation(line, parts.operation)?, &defs, &srcs, line.loc);
        let Some(tied) = &parts.tied else { return Ok(inst) };
        let tied = self.operands(line, std::slice::from_ref(tied))?.concat();
        Ok(self.code.tie(&inst, &tied))
    }

    fn opaque(&mut self, line: Line, parts: &Parts, body: Body) -> Result<Inst, Error> {
        let is_constraint =
            |operand: &Operand| matches!(operand[..], [word] if constraints::is_constraint(word));
        let (constraints, srcs): (Vec<_>, Vec<_>) = parts.srcs.iter().cloned().partition(is_constraint);
        let defs = self.operands(line, &parts.defs)?;
        let srcs = self.operands(line, &srcs)?;
        if parts.tied.is_some() || defs.iter().chain(&srcs).any(Vec::is_empty) {
            return Err(line.fault("an opaque instruction has no `_` and no `tied:`"));
        }
        let words = [defs.concat(), srcs.concat()].concat();
        if words.len() > Inst::MAX_WORDS {
            return Err(line.fault(format!("the operands have more than {} words", Inst::MAX_WORDS)));
        }
        let widths = |operands: &[Vec<Word>]| operands.iter().map(Vec::len).collect::<Vec<_>>();
        let mut signature = Signature { body, ..Signature::new(&widths(&defs), &widths(&srcs)) };
        for word in constraints.concat() {
            constraints::read(word, &mut signature, &words, self.scope.names).ok_or_else(|| {
                line.expected("a clobber, or the one constraint that fits an operand", word)
            })?;
        }
        Ok(self.code.create_opaque(signature, &words, line.loc))
    }

    fn operation(&self, line: Line, word: &str) -> Result<Op, Error> {
        let Some((name, detail)) = word.split_once(':') else {
            return Ok(match word {
                "input" => Op::Input,
                "frame_size" => Op::FrameSize,
                "stack_mark" => Op::StackMark,
                "move" => Op::Move,
                "swap" => Op::Swap,
                _ => Op::Machine(self.scope.names.opcode(line, word)?),
            });
        };
        Ok(match (name, number::<u32>(detail)) {
            ("masked", _) => Op::Masked(self.scope.names.opcode(line, detail)?),
            ("row_scan", _) => Op::RowScan(self.scope.names.opcode(line, detail)?),
            ("address_of", Some(index)) if (index as usize) < self.scope.variables => {
                Op::VariableAddress(index)
            }
            ("diverge", Some(taken @ ..=1)) => Op::Diverge { taken: taken as u8 },
            ("spill", Some(slot)) if slot < self.scope.register_limit => Op::Spill(slot),
            ("reload", Some(slot)) if slot < self.scope.register_limit => Op::Reload(slot),
            _ => return Err(line.expected("an operation", word)),
        })
    }

    fn phi(&mut self, block: Block, line: Line, parts: &Parts) -> Result<(), Error> {
        let def = match self.operands(line, &parts.defs)?.concat()[..] {
            [Word::Reg(def)] => def,
            _ => return Err(line.fault("a phi has one result")),
        };
        let mut given = Vec::new();
        for input in &parts.srcs {
            let [word, pred] = input[..] else {
                return Err(line.expected("`[value block]`", &input.join(" ")));
            };
            given.push((line.block(pred, self.code.blocks.len())?, self.word(line, word)?));
        }
        let data = &mut self.code.blocks[block];
        given.sort_by_key(|&(pred, _)| pred);
        let input_from = |pred: &Block| {
            let (from, word) = given.get(given.partition_point(|(from, _)| from < pred))?;
            (from == pred).then_some(*word)
        };
        match data.preds.iter().map(input_from).collect() {
            Some(inputs) if given.len() == data.preds.len() => data.phis.push(Phi { def, inputs }),
            _ => return Err(line.fault("a phi needs one input for each predecessor")),
        }
        Ok(())
    }

    fn operands(&mut self, line: Line, operands: &[Operand]) -> Result<Vec<Vec<Word>>, Error> {
        if operands.iter().any(|words| words.len() > Inst::MAX_TUPLE_WORDS) {
            return Err(line.fault(format!("a tuple has more than {} words", Inst::MAX_TUPLE_WORDS)));
        }
        operands.iter().map(|words| words.iter().map(|word| self.word(line, word)).collect()).collect()
    }

    fn word(&mut self, line: Line, word: &str) -> Result<Word, Error> {
        let Some(name) = word.strip_prefix('%') else {
            if word == "undef" {
                return Ok(Word::Undef);
            }
            if let Some(bits) = number(word) {
                return Ok(Word::Const(bits));
            }
            let fixed = self.scope.names.register(word).map(Word::Fixed);
            return fixed.ok_or_else(|| line.expected("a register, a constant or an attribute", word));
        };
        let reg = self.register(name).ok_or_else(|| line.expected("a virtual register", word))?;
        if reg.id.as_u32() >= self.scope.register_limit {
            let limit = self.scope.register_limit;
            return Err(
                line.fault(format!("in a text of this size, this kernel's registers must be below {limit}"))
            );
        } else if self.banks[reg.id].replace(reg.bank).is_some_and(|other| other != reg.bank) {
            return Err(line.fault(format!("`{word}` has the number of a register in another bank")));
        }
        while !self.code.banks.is_valid(reg.id) {
            self.code.new_reg(Bank::Scalar);
        }
        self.code.banks[reg.id] = reg.bank;
        Ok(Word::Reg(reg))
    }

    fn register(&self, name: &str) -> Option<Reg> {
        let bank = Bank::ALL.into_iter().find(|bank| name.starts_with(bank.letter()))?;
        let (id, at) = name[1..].split_once('@').unwrap_or((&name[1..], "0"));
        let id = number(id).filter(|&id| id < u32::MAX)?;
        Some(Reg { id: VReg::from_u32(id), bank, dies: false, at: number(at)? })
    }
}
