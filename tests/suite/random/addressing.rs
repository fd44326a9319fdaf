//! Accesses that tempt a compiler to merge them, reorder them or take their addresses apart.
//!
//! Each work-item has an area of its own in global, local and private memory, and may read the input.

use wavelift_ir::{AddrSpace, Type};

use super::{Generator, PLACE, TRACE_PLACES};

/// The bytes in an area. The global one is the start of the work-item's row.
pub(super) const AREA: u32 = TRACE_PLACES * PLACE;

const AREAS: [(AddrSpace, &str); 4] = [
    (AddrSpace::LOCAL, "%local"),
    (AddrSpace::PRIVATE, "%private"),
    (AddrSpace::GLOBAL, "%row"),
    (AddrSpace::GLOBAL, "%in"),
];

impl Generator {
    pub(super) fn prepare_areas(&mut self) {
        self.line(format!(
            "%local = getelementptr inbounds [{AREA} x i8], ptr addrspace(3) @shared.areas, i32 %item"
        ));
        self.line(format!("%private = alloca [{AREA} x i8], align {PLACE}, addrspace(5)"));
        self.line(format!(
            "call void @llvm.memset(ptr addrspace(3) align 16 %local, i8 %byte, i32 {AREA}, i1 false)"
        ));
        self.line(format!("call void @llvm.memcpy(ptr addrspace(5) align 16 %private, ptr addrspace(1) align 16 %in, i64 {AREA}, i1 false)"));
    }

    /// The type and value of a pointer to an area. A generic one may point to either of two.
    fn area(&mut self, writable: bool) -> (Type, String) {
        let choices = &AREAS[if self.uses_areas { 0 } else { 2 }..if writable { 3 } else { 4 }];
        let [first, second] =
            [(); 2].map(|()| self.dice.pick(choices)).map(|(space, name)| (Type::ptr(space), name));
        if !self.dice.one_in(5) || self.is_modest && first.0 != second.0 {
            return (first.0, first.1.to_owned());
        }
        let [first, second] =
            [first, second].map(|(ty, name)| self.emit(format!("addrspacecast {ty} {name} to ptr")));
        let condition = self.expression(Type::I1, 1);
        (
            Type::ptr(AddrSpace::GENERIC),
            self.emit(format!("select i1 {condition}, ptr {first}, ptr {second}")),
        )
    }

    /// An `i32` from 0 to 7.
    fn small_number(&mut self) -> String {
        match self.counters.last() {
            _ if self.dice.one_in(4) => self.dice.below(8).to_string(),
            Some(counter) if self.dice.one_in(2) => counter.clone(),
            _ => {
                self.uniform = self.dice.one_in(2);
                let word = self.expression(Type::I32, 0);
                self.uniform = false;
                self.emit(format!("and i32 {word}, 7"))
            }
        }
    }

    /// The address of element `variable + constant`, reached in one of several ways.
    fn element(
        &mut self,
        ty: Type,
        (pointer, base): &(Type, String),
        variable: &str,
        constant: u32,
    ) -> String {
        let step = |this: &mut Self, flags: &str, from: &str, index: String| {
            this.emit(format!("getelementptr {flags}{ty}, {pointer} {from}, {index}"))
        };
        match self.dice.below(5) {
            0 | 1 => {
                let middle = step(self, "inbounds ", base, format!("i32 {variable}"));
                step(self, "inbounds ", &middle, format!("i32 {constant}"))
            }
            2 => {
                let flags = self.dice.pick(&["", "nsw ", "nuw nsw "]);
                let extend = self.dice.pick(&["sext", "zext"]);
                let sum = self.emit(format!("add {flags}i32 {variable}, {constant}"));
                let wide = self.emit(format!("{extend} i32 {sum} to i64"));
                step(self, "inbounds ", base, format!("i64 {wide}"))
            }
            3 => {
                // Backwards from further on.
                let middle = step(self, "inbounds ", base, format!("i32 {}", constant + 7));
                let back = self.emit(format!("sub nsw i32 {variable}, 7"));
                step(self, "inbounds ", &middle, format!("i32 {back}"))
            }
            _ => {
                // By way of an address outside the area.
                let detour = self.dice.pick(&[8, 1000, 5000, 70000, -3000]);
                let outside = self.emit(format!("sub i32 {variable}, {detour}"));
                let middle = step(self, "", base, format!("i32 {outside}"));
                step(self, "", &middle, format!("i32 {}", detour + constant as i32))
            }
        }
    }

    /// A run of loads and stores near each other, with now and then one that may overlap them.
    pub(super) fn neighbouring_accesses(&mut self) {
        let ty = self.dice.pick(&[Type::I8, Type::I16, Type::I32, Type::I32, Type::I64]);
        let stores = self.dice.pick(&[0, 0, 2, 4, 4]);
        let area = self.area(stores > 0);
        let variable = self.small_number();
        let first = self.dice.below(8);
        let shuffle = self.dice.pick(&[0, 0, 1, 7]);
        let mut loaded = Vec::new();
        for number in 0..2 + self.dice.below(7) {
            let is_stray = self.dice.one_in(8);
            let variable = if is_stray { self.small_number() } else { variable.clone() };
            let pointer = area.0;
            let address = self.element(ty, &area, &variable, ((first + number) % 8) ^ shuffle);
            if self.dice.below(4) < stores {
                let value = self.expression(ty, 0);
                self.line(format!("store {ty} {value}, {pointer} {address}"));
            } else {
                loaded.push(self.emit(format!("load {ty}, {pointer} {address}")));
            }
        }
        loaded.iter().for_each(|value| self.absorb(value, ty));
    }

    /// `memset` or `memmove`, of a constant length or not.
    pub(super) fn bulk_access(&mut self) {
        let [to, from] = [true, false].map(|writable| {
            let area = self.area(writable);
            let variable = self.small_number();
            let constant = self.dice.below(32);
            format!("{} {}", area.0, self.element(Type::I8, &area, &variable, constant))
        });
        let length = if self.dice.one_in(3) { self.small_number() } else { self.dice.below(24).to_string() };
        if self.dice.one_in(2) {
            let byte = self.expression(Type::I8, 0);
            self.line(format!("call void @llvm.memset({to}, i8 {byte}, i32 {length}, i1 false)"));
        } else {
            self.line(format!("call void @llvm.memmove({to}, {from}, i32 {length}, i1 false)"));
        }
    }
}
