//! Statements and control flow.

use wavelift_ir::Type;

use super::{Block, Generator};

impl Generator {
    pub(super) fn new_block(&mut self) -> usize {
        self.blocks.push(Block::default());
        self.blocks.len() - 1
    }

    /// Records an edge from the current block, and returns the operand that names its target.
    fn edge(&mut self, target: usize) -> String {
        self.blocks[target].incoming.push((self.current, self.values.clone()));
        format!("label %b{target}")
    }

    pub(super) fn jump(&mut self, target: usize) {
        let target = self.edge(target);
        self.line(format!("br {target}"));
    }

    pub(super) fn branch(&mut self, condition: &str, yes: usize, no: usize) {
        let yes = self.edge(yes);
        let no = self.edge(no);
        self.line(format!("br i1 {condition}, {yes}, {no}"));
    }

    /// Goes on in a block that has all its edges.
    pub(super) fn enter(&mut self, block: usize) {
        let incoming = &self.blocks[block].incoming;
        let first = incoming[0].1.clone();
        let differs = (0..first.len()).map(|at| incoming.iter().any(|(_, values)| values[at] != first[at]));
        let differs = differs.collect();
        self.values = first;
        self.start(block, differs);
    }

    /// Goes on in a block that will get more edges.
    fn enter_header(&mut self, block: usize) {
        self.start(block, self.variables.iter().map(|variable| !variable.in_memory).collect());
    }

    fn start(&mut self, block: usize, needs_phi: Vec<bool>) {
        self.current = block;
        for variable in (0..needs_phi.len()).filter(|&variable| needs_phi[variable]) {
            self.values[variable] = self.fresh_name();
            self.blocks[block].phis.push((variable, self.values[variable].clone()));
        }
    }

    /// A value for control flow to depend on, which is uniform as often as not.
    pub(super) fn steering(&mut self, ty: Type) -> String {
        self.uniform = self.dice.one_in(2);
        let value = self.expression(ty, 2);
        self.uniform = false;
        value
    }

    /// Half of the conditions are single bits, since comparisons tend to come out the same way.
    pub(super) fn condition(&mut self) -> String {
        if self.dice.one_in(2) {
            return self.steering(Type::I1);
        }
        let word = self.steering(Type::I32);
        let bit = 1 << self.dice.below(6);
        let masked = self.emit(format!("and i32 {word}, {bit}"));
        self.emit(format!("icmp ne i32 {masked}, 0"))
    }

    /// Statements that the whole workgroup runs together.
    pub(super) fn convergent_statements(&mut self, count: u32, depth: u32) {
        for _ in 0..count {
            match self.dice.below(10) {
                0 => self.exchange_through_lds(),
                1 if !self.is_modest => self.exchange_between_lanes(),
                2 if depth > 0 => {
                    let turns = self.emit("and i32 %word, 3".into());
                    self.counted_loop(&turns, |this, _| this.convergent_statements(3, depth - 1));
                }
                _ => self.statement(3),
            }
        }
    }

    pub(super) fn statements(&mut self, depth: u32) {
        for _ in 0..1 + self.dice.below(3) {
            self.statement(depth);
        }
    }

    fn statement(&mut self, depth: u32) {
        if !self.signatures.is_empty() && self.dice.one_in(if self.is_function { 3 } else { 6 }) {
            return self.guarded_call();
        }
        match self.dice.below(if depth == 0 { 15 } else { 23 }) {
            0..=6 => self.assignment(),
            7 => self.trace(),
            8 => self.array_access(),
            9 => self.atomic(),
            10 | 11 => self.escape(),
            12 | 13 => self.neighbouring_accesses(),
            14 => self.bulk_access(),
            15..=17 => self.conditional(depth - 1),
            18..=20 => self.loop_with_exits(depth - 1),
            21 => self.switch(depth - 1),
            _ => self.tangle(),
        }
    }

    fn assignment(&mut self) {
        let variable = self.dice.below(self.fuel as u32) as usize;
        let ty = self.variables[variable].ty;
        let depth = 1 + self.dice.below(3);
        self.uniform = self.variables[variable].uniform;
        let value = self.expression(ty, depth);
        if self.dice.one_in(if ty.is_float() { 2 } else { 4 }) {
            self.write(variable, value);
        } else {
            self.absorb_into(variable, &value, ty);
        }
        self.uniform = false;
    }

    /// A `break`, `continue` or `return`, through any number of levels.
    fn escape(&mut self) {
        if self.escapes.is_empty() {
            return self.assignment();
        }
        let target = self.dice.pick(&self.escapes);
        let condition = self.condition();
        let next = self.new_block();
        self.branch(&condition, target, next);
        self.enter(next);
    }

    fn conditional(&mut self, depth: u32) {
        let condition = self.condition();
        let yes = self.new_block();
        let join = self.new_block();
        let no = if self.dice.one_in(2) { self.new_block() } else { join };
        self.branch(&condition, yes, no);
        for arm in [yes, no].into_iter().filter(|&arm| arm != join) {
            self.enter(arm);
            self.statements(depth);
            self.jump(join);
        }
        self.enter(join);
    }

    fn loop_with_exits(&mut self, depth: u32) {
        let turns = if self.dice.one_in(3) {
            self.dice.below(5).to_string()
        } else {
            let word = self.steering(Type::I32);
            self.emit(format!("and i32 {word}, 3"))
        };
        self.counted_loop(&turns, |this, exits| {
            this.escapes.extend(exits);
            this.statements(depth);
            this.escapes.truncate(this.escapes.len() - exits.len());
        });
    }

    /// A loop that tests at its top or at its bottom. `body` is told its latch and its exit.
    fn counted_loop(&mut self, turns: &str, body: impl FnOnce(&mut Self, [usize; 2])) {
        let before = self.current;
        let [header, latch, exit] = [(); 3].map(|()| self.new_block());
        let index = self.fresh_name();
        let next = self.fresh_name();
        let tests_first = self.dice.one_in(2);
        let less = self.dice.pick(&["ult", "slt"]);
        self.jump(header);
        self.enter_header(header);
        self.line(format!("{index} = phi i32 [ 0, %b{before} ], [ {next}, %b{latch} ]"));
        if tests_first {
            let goes_on = self.emit(format!("icmp {less} i32 {index}, {turns}"));
            let inside = self.new_block();
            self.branch(&goes_on, inside, exit);
            self.enter(inside);
        }
        self.absorb(&index, Type::I32);
        self.counters.push(index.clone());
        body(self, [latch, exit]);
        self.counters.pop();
        self.jump(latch);
        self.enter(latch);
        self.line(format!("{next} = add nuw nsw i32 {index}, 1"));
        if tests_first {
            self.jump(header);
        } else {
            let goes_on = self.emit(format!("icmp {less} i32 {next}, {turns}"));
            self.branch(&goes_on, header, exit);
        }
        self.enter(exit);
    }

    /// Cases may share an arm, and an arm may fall into the next.
    fn switch(&mut self, depth: u32) {
        let ty = self.dice.pick(&[Type::I8, Type::I32, Type::I32, Type::I64]);
        let value = self.steering(ty);
        let lowest = self.dice.pick(&[0, -5]);
        let masked = self.emit(format!("and {ty} {value}, 15"));
        let tested = self.emit(format!("add {ty} {masked}, {lowest}"));
        let arms: Vec<_> = (0..2 + self.dice.below(3)).map(|_| self.new_block()).collect();
        let join = arms[arms.len() - 1];
        let (count, step) = self.dice.pick(&[(4, 1), (4, 3), (10, 1)]);
        let mut cases = String::new();
        for case in 0..count {
            let arm = arms.get(case as usize).copied().unwrap_or_else(|| self.dice.pick(&arms));
            cases += &format!(" {ty} {}, {}", lowest + case * step, self.edge(arm));
        }
        let default = self.dice.pick(&arms);
        let default = self.edge(default);
        self.line(format!("switch {ty} {tested}, {default} [{cases} ]"));
        for pair in arms.windows(2) {
            self.enter(pair[0]);
            self.statements(depth);
            let next = self.dice.pick(&[join, join, pair[1]]);
            self.jump(next);
        }
        self.enter(join);
    }

    /// Blocks that jump to each other at will until the fuel runs out: most often an irreducible loop.
    fn tangle(&mut self) {
        let knots: Vec<_> = (0..2 + self.dice.below(3)).map(|_| self.new_block()).collect();
        let exit = self.new_block();
        self.values[self.fuel] = (2 + self.dice.below(6)).to_string();
        let condition = self.condition();
        let other = self.dice.pick(&knots[1..]);
        self.branch(&condition, knots[0], other);
        for (number, &knot) in knots.iter().enumerate() {
            self.enter_header(knot);
            self.statements(0);
            self.values[self.fuel] = self.emit(format!("sub i32 {}, 1", self.values[self.fuel]));
            let has_fuel = self.emit(format!("icmp sgt i32 {}, 0", self.values[self.fuel]));
            let onward = self.new_block();
            self.branch(&has_fuel, onward, exit);
            self.enter(onward);
            let condition = self.condition();
            let other = self.dice.pick(&knots);
            self.branch(&condition, knots[(number + 1) % knots.len()], other);
        }
        self.enter(exit);
    }
}
