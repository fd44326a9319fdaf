//! Global variables. An initialiser becomes the bytes and relocations that an object file holds.

use super::Lowering;
use super::linkage::{Linkage, is_reserved};
use super::symbols::SymbolId;
use crate::error::{Fallible, refuse};
use crate::{AddrSpace, Global, GlobalId, Loc, Op, Relocation, Type, Value, limits};

/// What the input says about a global, beside its symbol, its initialiser and its alignment.
pub(crate) struct StatedGlobal {
    pub ty: Type,
    pub is_constant: bool,
    pub is_thread_local: bool,
    pub is_externally_initialized: bool,
}

/// Whether a global of this name only tells LLVM something, as `llvm.used` does, and is left out of the module.
pub(crate) fn is_directive(name: &[u8]) -> bool {
    // Link-time optimisation gives such names to the variables that it makes for LDS.
    is_reserved(name) && !name.starts_with(b"llvm.amdgcn.")
}

/// Refuses a [directive](is_directive) that is not empty, if it asks for code to be run.
pub(crate) fn check_directive(loc: Loc, name: &[u8]) -> Fallible<()> {
    if matches!(name, b"llvm.global_ctors" | b"llvm.global_dtors") {
        return refuse(loc, "global constructors and destructors are not supported");
    }
    Ok(())
}

/// The contents of a global, as far as they are known. All the rest is zero.
///
/// The elements of a vector may be narrower than a byte, so positions count bits.
#[derive(Default)]
pub(crate) struct Initializer {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Initializer {
    /// Writes the low `width` bits of `bits`.
    pub fn put(&mut self, position: u64, width: u32, bits: u128) {
        let bits = bits & (u128::MAX >> (128 - width));
        if bits == 0 {
            return;
        }
        let significant = u64::from(128 - bits.leading_zeros());
        let end = (position + significant).div_ceil(8) as usize;
        if self.bytes.len() < end {
            self.bytes.resize(end, 0);
        }
        // Byte by byte if the position allows it, and otherwise bit by bit.
        let step = if position.is_multiple_of(8) { 8 } else { 1 };
        for done in (0..significant).step_by(step) {
            let piece = (bits >> done) as u8 & (u8::MAX >> (8 - step));
            self.bytes[((position + done) / 8) as usize] |= piece << ((position + done) % 8);
        }
    }

    /// Writes an integer of `width` bits, given as 64-bit limbs, lowest first.
    pub fn put_limbs(&mut self, position: u64, width: u32, limbs: &[u64]) {
        for (&limb, start) in limbs.iter().zip((0..width).step_by(64)) {
            self.put(position + u64::from(start), (width - start).min(64), limb.into());
        }
    }

    pub fn put_bytes(&mut self, position: u64, bytes: &[u8]) {
        for (index, &byte) in (0..).zip(bytes) {
            self.put(position + 8 * index, 8, byte.into());
        }
    }
}

impl Lowering {
    /// Adds the global that a symbol in this address space is. It has no size so far.
    pub(super) fn declare_global(&mut self, id: SymbolId, space: u64) -> Fallible<GlobalId> {
        let symbol = &self.symbols[id];
        let global = Global {
            name: symbol.module_name(),
            space: self.address_space(symbol.loc, space)?,
            size: 0,
            align: 1,
            constant: false,
            exported: symbol.linkage != Linkage::Local,
            aliases: Vec::new(),
            defined: symbol.linkage != Linkage::Declared,
            data: None,
            relocations: Vec::new(),
            loc: symbol.loc,
        };
        Ok(self.module.globals.push(global))
    }

    /// Gives a global of the current unit its size.
    pub fn define_global(&mut self, id: GlobalId, stated: StatedGlobal) -> Fallible<()> {
        let loc = self.module.globals[id].loc;
        if stated.is_thread_local {
            return refuse(loc, "a `thread_local` global is not supported");
        }
        self.check_storable(loc, stated.ty)?;
        let size = self.module.size_of(stated.ty);
        let align = self.module.align_of(stated.ty);
        self.data_bytes = self.data_bytes.saturating_add(size);
        if self.data_bytes > limits::DATA_BYTES {
            let limit = limits::DATA_BYTES >> 20;
            return refuse(loc, format!("the globals are larger than the limit of {limit} MiB"));
        }
        let global = &mut self.module.globals[id];
        global.size = size;
        global.align = align;
        global.constant = stated.is_constant && !stated.is_externally_initialized;
        Ok(())
    }

    /// Gives a variable of type `ty` the address that the `range` of its `!absolute_symbol` holds. Link-time
    /// optimisation lays out LDS in this way. The variable is not added to the module, and every kernel leaves room for it.
    pub fn fix_lds_address(&mut self, id: SymbolId, space: u64, ty: Type, range: &[u128]) -> Fallible<()> {
        let symbol = &mut self.symbols[id];
        let address = match *range {
            [first, end] if end.wrapping_sub(first) as u32 == 1 && space == AddrSpace::LOCAL.0.into() => {
                first as u32
            }
            _ => return refuse(symbol.loc, "`!absolute_symbol` is supported only for one address in LDS"),
        };
        symbol.fixed_address = Some(address);
        let size = u32::try_from(self.module.size_of(ty)).unwrap_or(u32::MAX);
        self.fixed_lds_bytes = self.fixed_lds_bytes.max(address.saturating_add(size));
        Ok(())
    }

    /// Lets the host find a global by the name of an alias. If its own name is local, this replaces it.
    pub(super) fn export_global_as(&mut self, id: GlobalId, alias: String) {
        let global = &mut self.module.globals[id];
        if global.exported {
            global.aliases.push(alias);
        } else {
            global.name = alias;
            global.exported = true;
        }
    }

    /// Counts a global against [`limits::STORED_BYTES`], before an initialiser other than zero is lowered.
    pub fn reserve_contents(&mut self, id: GlobalId) -> Fallible<()> {
        let Global { size, loc, .. } = self.module.globals[id];
        self.stored_bytes += size;
        if self.stored_bytes > limits::STORED_BYTES {
            let limit = limits::STORED_BYTES >> 20;
            return refuse(
                loc,
                format!("the globals with contents are larger than the limit of {limit} MiB"),
            );
        }
        Ok(())
    }

    /// Completes a global. It has no `contents` if it is only declared, or starts as `undef`.
    pub fn finish_global(&mut self, id: GlobalId, contents: Option<Initializer>, align: Option<u64>) {
        let global = &mut self.module.globals[id];
        if let Some(contents) = contents {
            global.data = Some(contents.bytes);
            global.relocations = contents.relocations;
        }
        global.align = align.unwrap_or(global.align);
        // No other object can define LDS, so to declare some is to ask for it.
        global.defined |= global.space == AddrSpace::LOCAL && global.size > 0;
    }

    /// Writes a scalar or vector constant, which may have been lowered to instructions, into `contents`.
    pub fn put_constant(
        &self,
        contents: &mut Initializer,
        position: u64,
        loc: Loc,
        value: Value,
    ) -> Fallible<()> {
        let func = &self.body.func;
        if !matches!(func[value].op, Op::ConstList | Op::BuildVector) {
            return self.put_scalar(contents, position, loc, value);
        }
        let element_bits = u64::from(func[value].ty.element_bits());
        for (index, &element) in (0..).zip(func.args(value)) {
            self.put_scalar(contents, position + index * element_bits, loc, element)?;
        }
        Ok(())
    }

    /// Evaluates a constant expression, which must come to a number, or to the address of a global plus a number.
    fn put_scalar(
        &self,
        contents: &mut Initializer,
        position: u64,
        loc: Loc,
        mut value: Value,
    ) -> Fallible<()> {
        let func = &self.body.func;
        let width = func[value].ty.bits();
        let address_bits = self.module.pointer_type(AddrSpace::GLOBAL).bits();
        let holds_address =
            |value: Value| func[value].ty.bits() == address_bits && !func[value].ty.is_vector();
        let mut addend = 0i64;
        loop {
            match (func[value].op, func.args(value)) {
                (Op::Undef, _) => return Ok(()),
                (Op::Const, _) if let Some(bits) = func.as_const(value) => {
                    contents.put(
                        position,
                        width.min(limits::SCALAR_BITS),
                        bits.wrapping_add_signed(addend.into()),
                    );
                    return Ok(());
                }
                (Op::GlobalAddr, _) if holds_address(value) && position.is_multiple_of(8) => {
                    let target = GlobalId::from_u32(func[value].imm);
                    contents.relocations.push(Relocation { offset: position / 8, target, addend });
                    return Ok(());
                }
                (Op::PtrAdd | Op::Add, &[base, offset]) if let Some(offset) = func.as_signed(offset) => {
                    addend = addend.wrapping_add(offset);
                    value = base;
                }
                (Op::PtrToInt, &[source]) if func[source].op == Op::Const => value = source,
                (Op::AddrSpaceCast | Op::PtrToInt | Op::IntToPtr, &[source])
                    if holds_address(source) && holds_address(value) =>
                {
                    value = source;
                }
                _ => return refuse(loc, "this constant expression is not supported in a global's contents"),
            }
        }
    }
}
