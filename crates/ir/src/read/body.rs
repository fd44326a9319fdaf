//! A function's body: its blocks, its names, and the uses that come before their definitions.

use std::ops::Range;

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::Reader;
use super::cursor::{Name, Parsed, refuse};
use super::names::Names;
use crate::{Block, Function, Inst, Loc, Op, Promises, Type, Value, limits};

/// A label, numbered when it is first mentioned. Blocks are numbered when they are defined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Label(u32);
entity_impl!(Label);

#[derive(Clone)]
struct LabelData<'a> {
    name: Name<'a>,
    first_mention: Loc,
    block: Option<Block>,
}

/// A value that is used before it is defined. Until the function ends, its uses name a stand-in:
/// an `Undef` whose immediate is one more than the index of this.
#[derive(Clone)]
struct Forward<'a> {
    name: Name<'a>,
    first_use: Loc,
    definition: Option<Value>,
}

#[derive(Clone)]
pub(super) struct Body<'a> {
    pub func: Function,
    /// Where the instruction being read starts.
    pub loc: Loc,
    /// The instructions of the open block.
    pub open: Vec<Value>,
    /// Constant expressions in phis, which go to the start of the function.
    pub prologue: Vec<Value>,
    /// The labels that each block's terminator names.
    pub edges: Vec<(Block, Label)>,
    /// Each phi, and its part of `incoming`.
    pub phis: Vec<(Block, Value, Range<usize>)>,
    pub incoming: Vec<(Label, Value)>,
    /// What the function's attributes promise about each of its floating-point atomics.
    pub float_atomic_promises: Promises,
    values: Names<'a, Value>,
    label_names: Names<'a, Label>,
    labels: PrimaryMap<Label, LabelData<'a>>,
    forwards: Vec<Forward<'a>>,
    /// The number that the next nameless value or block takes.
    next_number: u32,
    /// Its instructions and blocks so far, and the members of its constants.
    pub size: usize,
}

impl Default for Body<'_> {
    fn default() -> Self {
        Self::new(Function::new(String::new(), Vec::new(), Type::VOID), 0)
    }
}

impl<'a> Body<'a> {
    /// An empty body for `func`, with room for what `text_length` bytes usually hold.
    pub fn new(mut func: Function, text_length: usize) -> Self {
        func.reserve(text_length / 32);
        Self {
            func,
            loc: Loc::NONE,
            open: Vec::with_capacity(text_length / 64),
            prologue: Vec::new(),
            edges: Vec::new(),
            phis: Vec::new(),
            incoming: Vec::new(),
            float_atomic_promises: Promises::empty(),
            values: Names::new(text_length),
            label_names: Names::new(text_length),
            labels: PrimaryMap::new(),
            forwards: Vec::new(),
            next_number: 0,
            size: 0,
        }
    }

    /// Adds an instruction to the open block.
    pub fn emit(&mut self, inst: Inst, args: &[Value]) -> Value {
        let value = self.func.create(inst.at(self.loc), args);
        self.open.push(value);
        value
    }

    /// A vector or aggregate of these members, which is a constant if they all are.
    pub fn compound(&mut self, ty: Type, members: &[Value]) -> Value {
        self.size += members.len();
        let is_constant = |&member: &Value| {
            let op = self.func[member].op;
            op.is_floating() && op != Op::Param && self.forward_index(member).is_none()
        };
        if members.iter().all(is_constant) {
            self.func.create(Inst::new(Op::ConstList, ty), members)
        } else if ty.is_vector() {
            self.emit(Inst::new(Op::BuildVector, ty), members)
        } else {
            let empty = self.func.undef(ty);
            members.iter().zip(0..).fold(empty, |whole, (&member, index)| {
                self.emit(Inst::new(Op::InsertValue, ty).with_imm(index), &[whole, member])
            })
        }
    }

    /// A vector with `lane` in each of its `lanes`.
    pub fn broadcast(&mut self, lane: Value, lanes: u32) -> Value {
        self.compound(self.func[lane].ty.vector(lanes), &vec![lane; lanes as usize])
    }

    /// The result of an instruction that gives its operand back.
    pub fn copy_of(&mut self, value: Value) -> Value {
        match self.forward_index(value) {
            // Naming a stand-in again would make chains of them, and even cycles.
            Some(_) => self.emit(Inst::new(Op::Bitcast, self.func[value].ty), &[value]),
            None => value,
        }
    }

    /// The value called `name`; if there is none yet, a stand-in of type `ty`.
    pub fn use_value(&mut self, name: Name<'a>, ty: Type, loc: Loc) -> Value {
        let slot = self.values.slot(name);
        slot.expand().unwrap_or_else(|| {
            self.forwards.push(Forward { name, first_use: loc, definition: None });
            let stand_in =
                self.func.create(Inst::new(Op::Undef, ty).with_imm(self.forwards.len() as u32), &[]);
            *slot = stand_in.into();
            stand_in
        })
    }

    fn forward_index(&self, value: Value) -> Option<usize> {
        let inst = &self.func[value];
        if inst.op == Op::Undef { (inst.imm as usize).checked_sub(1) } else { None }
    }

    fn name_or_number(&mut self, name: Option<Name<'a>>) -> Name<'a> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            self.next_number = number + 1;
        }
        name
    }

    pub fn mention_label(&mut self, name: Name<'a>, loc: Loc) -> Label {
        let slot = self.label_names.slot(name);
        let label = slot
            .expand()
            .unwrap_or_else(|| self.labels.push(LabelData { name, first_mention: loc, block: None }));
        *slot = label.into();
        label
    }

    /// The block being read.
    pub fn block(&self) -> Block {
        Block::new(self.func.blocks.len() - 1)
    }

    fn start_block(&mut self, name: Option<Name<'a>>, loc: Loc) -> Parsed<()> {
        let name = self.name_or_number(name);
        let label = self.mention_label(name, loc);
        match self.labels[label].block.replace(self.func.new_block()) {
            Some(_) => refuse(loc, format!("the label `%{name}` is defined twice")),
            None => Ok(()),
        }
    }

    fn block_of(&self, label: Label) -> Parsed<Block> {
        let LabelData { name, first_mention, block } = self.labels[label];
        block.map_or_else(|| refuse(first_mention, format!("the label `%{name}` is not defined")), Ok)
    }

    /// Resolves everything that was used before it was defined.
    fn finish(mut self) -> Parsed<Function> {
        if let Some(forward) = self.forwards.iter().find(|forward| forward.definition.is_none()) {
            return refuse(forward.first_use, format!("`%{}` is not defined", forward.name));
        }
        for &(from, label) in &self.edges {
            let to = self.block_of(label)?;
            self.func.blocks[from].succs.push(to);
            if self.func.blocks[to].preds.last() != Some(&from) {
                self.func.blocks[to].preds.push(from);
            }
        }
        if !self.forwards.is_empty() {
            for value in (0..self.func.value_count()).map(Value::new) {
                for index in 0..self.func.args(value).len() {
                    if let Some(definition) = self.definition(self.func.arg(value, index)) {
                        self.func.args_mut(value)[index] = definition;
                    }
                }
            }
        }
        let mut args = Vec::new();
        for (block, phi, range) in &self.phis {
            self.order_incoming(*block, self.func[*phi].loc, &self.incoming[range.clone()], &mut args)?;
            self.func.set_args(*phi, &args);
        }
        self.func.blocks[Block::ENTRY].insts.splice(..0, self.prologue);
        Ok(self.func)
    }

    fn definition(&self, stand_in: Value) -> Option<Value> {
        self.forwards[self.forward_index(stand_in)?].definition
    }

    /// Fills `args` with a phi's operands, in the order of its block's predecessors.
    fn order_incoming(
        &self,
        block: Block,
        loc: Loc,
        incoming: &[(Label, Value)],
        args: &mut Vec<Value>,
    ) -> Parsed<()> {
        let preds = &self.func.blocks[block].preds;
        args.clear();
        args.resize(preds.len(), Value::reserved_value());
        for &(label, value) in incoming {
            let name = self.labels[label].name;
            let value = self.definition(value).unwrap_or(value);
            let Ok(position) = preds.binary_search(&self.block_of(label)?) else {
                return refuse(loc, format!("this phi lists `%{name}`, which does not lead to its block"));
            };
            let earlier = std::mem::replace(&mut args[position], value);
            // A compound constant or an expression is a new value each time it is written.
            let is_fresh = |value: Value| self.func[value].op == Op::ConstList || self.func[value].loc == loc;
            if !earlier.is_reserved_value() && earlier != value && !is_fresh(value) {
                return refuse(loc, format!("this phi lists two values for `%{name}`"));
            }
        }
        let Some(missing) = args.iter().position(Value::is_reserved_value) else { return Ok(()) };
        let label = self.labels.values().find(|label| label.block == Some(preds[missing]));
        let name = label.map_or(String::new(), |label| label.name.to_string());
        refuse(loc, format!("this phi lists no value for `%{name}`, which leads to its block"))
    }
}

impl<'a> Reader<'a> {
    /// Reads from `{` to `}`.
    pub(super) fn function_body(
        &mut self,
        func: Function,
        params: &[Option<Name<'a>>],
        length: usize,
        float_atomic_promises: Promises,
    ) -> Parsed<Function> {
        // Comments and long names make a body look larger than any can be.
        let length = length.min(8 * limits::INSTRUCTIONS);
        self.body = Body::new(func, length);
        self.body.loc = self.body.func.loc;
        self.body.float_atomic_promises = float_atomic_promises;
        for (number, &name) in params.iter().enumerate() {
            self.define(name, Value::new(number))?;
        }
        self.text.expect(b'{')?;
        loop {
            self.block()?;
            while self.text.at_word("uselistorder") {
                self.text.skip_use_list_order()?;
            }
            if self.text.peek() == b'}' {
                self.instructions += self.body.size;
                return std::mem::take(&mut self.body).finish();
            }
        }
    }

    /// Counts one more instruction, block or constant, unless the module is too large already.
    pub(super) fn grow(&mut self) -> Parsed<()> {
        self.body.size += 1;
        if self.instructions + self.body.size > limits::INSTRUCTIONS {
            let limit = limits::INSTRUCTIONS;
            let message = format!(
                "there are more instructions, blocks and lanes of constants than the limit of {limit}"
            );
            return refuse(self.text.loc(), message);
        }
        Ok(())
    }

    fn block(&mut self) -> Parsed<()> {
        let loc = self.text.loc();
        let mut ahead = self.text;
        let name = ahead.bare_name().ok().filter(|_| ahead.eat(b':'));
        if name.is_some() {
            self.text = ahead;
        }
        self.grow()?;
        self.body.start_block(name, loc)?;
        while !self.statement()? {}
        let block = self.body.block();
        self.body.func.blocks[block].insts = self.body.open.clone();
        self.body.open.clear();
        Ok(())
    }

    /// Reads an instruction or a debug record, and tells whether it ends the block.
    fn statement(&mut self) -> Parsed<bool> {
        self.body.loc = self.text.loc();
        let name = match self.text.peek() {
            b'%' => {
                let name = self.text.name(b'%')?;
                self.text.expect(b'=')?;
                Some(name)
            }
            b'#' if self.text.rest().starts_with(b"#dbg_") => {
                self.text.advance(1);
                self.text.word();
                return self.text.skip_item().map(|()| false);
            }
            _ => None,
        };
        self.grow()?;
        let before = self.body.func.value_count();
        let value = self.instruction()?;
        let attached = self.attachments()?;
        if value.index() >= before && !self.body.func[value].op.is_floating() {
            self.body.func[value].flags |= attached.flags;
        }
        let Inst { op, ty, .. } = self.body.func[value];
        match name {
            _ if ty != Type::VOID => self.define(name, value)?,
            Some(name) => {
                return refuse(self.body.loc, format!("`%{name}` names an instruction that gives no value"));
            }
            None => {}
        }
        Ok(op.is_terminator())
    }

    #[inline(always)]
    fn define(&mut self, name: Option<Name<'a>>, value: Value) -> Parsed<()> {
        let name = self.body.name_or_number(name);
        let Some(earlier) = std::mem::replace(self.body.values.slot(name), value.into()).expand() else {
            return Ok(());
        };
        let Some(index) = self.body.forward_index(earlier) else {
            return refuse(self.body.loc, format!("`%{name}` is defined twice"));
        };
        self.body.forwards[index].definition = Some(value);
        let func = &self.body.func;
        let loc = self.body.forwards[index].first_use;
        self.check_type(loc, format_args!("`%{name}`"), func[value].ty, func[earlier].ty)
    }
}
