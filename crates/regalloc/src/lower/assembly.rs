//! Assembles inline assembly, now that its operands have registers. What comes out is ordinary instructions, so the
//! passes for waits and hazards see them. LLVM leaves that text to its assembler, and so cannot look inside.
//!
//! A label belongs to its own statement. Labels and branches cut a block into several.

use wavelift_ir::collections::Lookup;
use wavelift_isa::{Assembler, Flags, Opcode, Operand, Parsed, Statement};
use wavelift_mir::program::{Block, Instruction, Note};
use wavelift_mir::{Inst, Signature};

use super::{Lowering, operand};

/// A branch in assembly goes to this number plus the index of a [`Cut`], until blocks are numbered again.
const FIRST_CUT: u32 = 1 << 31;

/// A place inside a block at which another must start.
pub struct Cut {
    block: usize,
    position: usize,
}

impl Lowering<'_> {
    /// The error says what is wrong with the text.
    pub(super) fn assembly(
        &mut self,
        inst: &Inst,
        signature: &Signature,
        template: &str,
    ) -> Result<(), String> {
        let text = self.fill_in(inst, signature, template)?;
        let assembler = self.assembler.get_or_insert_with(|| Assembler::new(self.target));
        let statements = assembler.statements(&text).map_err(|error| error.message)?;

        let mut labels = Lookup::default();
        let mut branches = Vec::new();
        for statement in statements {
            match statement {
                Statement::Label(name) => {
                    let cut = self.cut();
                    // Only a numbered label may be defined again.
                    if labels.insert(name, cut).is_some() && name.parse::<u32>().is_err() {
                        return Err(format!("the label `{name}` is defined twice"));
                    }
                    self.resolve_forward(&mut branches, name, cut);
                }
                Statement::Instruction(Parsed { inst, symbol: Some(name), .. })
                    if inst.opcode.info().is(Flags::BRANCH) =>
                {
                    let earlier = labels.get(&name).or_else(|| labels.get(&name.strip_suffix('b')?));
                    if earlier.is_none() {
                        branches.push((self.output.len(), name));
                    }
                    let note = Note::Target(earlier.copied().unwrap_or(0));
                    self.output.push(Instruction { inst, loc: self.loc, note });
                    self.cut();
                }
                Statement::Instruction(parsed) => self.verbatim(parsed)?,
            }
        }
        match branches.first() {
            Some((_, name)) => Err(format!("the label `{name}` is not defined in the same statement")),
            None => Ok(()),
        }
    }

    /// `template`, with the name of a register in place of each `$n`.
    fn fill_in(&self, inst: &Inst, signature: &Signature, template: &str) -> Result<String, String> {
        let words = &self.words[inst.words()];
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let rest = piece.trim_start_matches(|next: char| next.is_ascii_digit());
            let index = piece[..piece.len() - rest.len()].parse().unwrap_or(usize::MAX);
            let named =
                signature.operands().nth(index).and_then(|named| operand(&words[named.words.clone()]));
            match named {
                Some(Operand::Reg(reg)) => text += &reg.display(self.target).to_string(),
                Some(Operand::Const(bits)) => text += &format!("{bits:#x}"),
                _ => return Err("a `$` names no operand".into()),
            }
            text += rest;
        }
        Ok(text)
    }

    fn verbatim(&mut self, parsed: Parsed) -> Result<(), String> {
        let info = parsed.inst.opcode.info();
        if let Some(symbol) = parsed.symbol {
            return Err(format!("the symbol `{symbol}` cannot be used; pass its address as an operand"));
        }
        if info.is(Flags::BRANCH) || matches!(parsed.inst.opcode, Opcode::SSetpcB64 | Opcode::SSwappcB64) {
            return Err(format!("`{}` must go to a label", info.mnemonic(self.target)));
        }
        for inst in [parsed.inst].into_iter().chain(parsed.second) {
            self.output.push(Instruction { inst, loc: self.loc, note: Note::Verbatim });
        }
        Ok(())
    }

    /// Starts a new block here, and gives the number by which a branch names it.
    fn cut(&mut self) -> u32 {
        self.cuts.push(Cut { block: self.blocks.len(), position: self.output.len() });
        FIRST_CUT + self.cuts.len() as u32 - 1
    }

    /// Points the waiting branches that name `label` at `cut`. `1f` is the next label `1`.
    fn resolve_forward(&mut self, branches: &mut Vec<(usize, &str)>, label: &str, cut: u32) {
        let is_numbered = label.parse::<u32>().is_ok();
        let names_label =
            |name: &str| name == label || (is_numbered && name.strip_suffix('f') == Some(label));
        for (position, _) in branches.extract_if(.., |(_, name)| names_label(name)) {
            self.output[position].note = Note::Target(cut);
        }
    }
}

/// Cuts `blocks` at each of `cuts`, which are in order, and gives every branch the new number of its target.
pub fn cut_blocks(blocks: Vec<Block>, cuts: &[Cut]) -> Vec<Block> {
    let mut pieces = Vec::new();
    let mut block_numbers = Vec::new();
    let mut cut_numbers = Vec::new();
    let mut cuts = cuts.iter().peekable();
    for (index, block) in blocks.iter().enumerate() {
        block_numbers.push(pieces.len() as u32);
        let mut start = 0;
        while let Some(cut) = cuts.next_if(|cut| cut.block == index) {
            pieces.push(Block { insts: block.insts[start..cut.position].to_vec() });
            cut_numbers.push(pieces.len() as u32);
            start = cut.position;
        }
        pieces.push(Block { insts: block.insts[start..].to_vec() });
    }
    for instruction in pieces.iter_mut().flat_map(|piece| &mut piece.insts) {
        if let Note::Target(target) = &mut instruction.note {
            *target = match target.checked_sub(FIRST_CUT) {
                Some(cut) => cut_numbers[cut as usize],
                None => block_numbers[*target as usize],
            };
        }
    }
    pieces
}
