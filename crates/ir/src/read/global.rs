//! Globals, whose first contents become bytes and relocations.

use super::Reader;
use super::cursor::{Parsed, refuse};
use super::link::module_name;
use super::outline::{GlobalPlace, Wanted};
use crate::{AddrSpace, Global, GlobalId, Loc, Op, Relocation, Type, Value, limits};

fn is_for_sanitizer(word: &[u8]) -> bool {
    word.starts_with(b"sanitize_") || word.starts_with(b"no_sanitize_")
}

/// A global's first contents, as far as they are read.
#[derive(Default)]
struct Image {
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Image {
    /// Lanes may be narrower than a byte, so positions count bits.
    fn put(&mut self, position: u64, width: u32, bits: u128) {
        let bits = bits & u128::MAX >> (128 - width);
        let significant = u64::from(128 - bits.leading_zeros());
        if significant != 0 {
            self.bytes.resize(self.bytes.len().max((position + significant).div_ceil(8) as usize), 0);
        }
        let step = if position.is_multiple_of(8) { 8 } else { 1 };
        for done in (0..significant).step_by(step) {
            let piece = (bits >> done) as u8 & (u8::MAX >> (8 - step));
            self.bytes[((position + done) / 8) as usize] |= piece << ((position + done) % 8);
        }
    }
}

/// What follows a global's contents, as far as it matters.
#[derive(Default)]
pub(super) struct Properties {
    align: Option<u64>,
    /// Where the node of `!absolute_symbol` is named.
    pub absolute_symbol: Option<usize>,
}

impl Reader<'_> {
    /// Gives each variable with an `!absolute_symbol` its address. Link-time optimisation lays out LDS so.
    pub(super) fn fix_lds_addresses(&mut self) -> Parsed<()> {
        for place in 0..self.globals.len() {
            let GlobalPlace { unit, start, absolute_symbol: Some(node), .. } = self.globals[place] else {
                continue;
            };
            self.enter(unit);
            let (global, _) = self.elsewhere(start, Self::global_header)?;
            let address = match self.elsewhere(node, Self::metadata_numbers)?[..] {
                [first, end] if end == first.wrapping_add(1) && global.space == AddrSpace::LOCAL => first,
                _ => {
                    return refuse(global.loc, "`!absolute_symbol` is supported only for one address in LDS");
                }
            };
            let end = u32::try_from(global.size).map_or(u32::MAX, |size| size.saturating_add(address));
            self.fixed_lds_bytes = self.fixed_lds_bytes.max(end);
            self.globals[place].fixed_address = Some(address);
        }
        Ok(())
    }

    /// Reads all that follows a global's contents.
    pub(super) fn global_properties(&mut self) -> Parsed<Properties> {
        let mut properties = Properties::default();
        while self.text.eat(b',') {
            if self.text.eat(b'!') {
                if self.text.word() == b"absolute_symbol" {
                    properties.absolute_symbol = Some(self.text.offset());
                }
                self.text.skip_metadata()?;
            } else if self.text.eat_word("align") {
                properties.align = Some(self.alignment()?);
            } else if self.text.eat_word("code_model") {
                self.text.string()?;
            } else if !self.text.skip_function_property()? {
                self.text
                    .keyword("a property such as `align`", |word| is_for_sanitizer(word).then_some(()))?;
            }
        }
        self.text.skip_attributes()?;
        Ok(properties)
    }

    /// The global at `place`. Its contents may hold the addresses of others, so they are read later.
    pub(super) fn want_global(&mut self, place: usize) -> Parsed<GlobalId> {
        let GlobalPlace { unit, start, id, .. } = self.globals[place];
        if let Some(id) = id {
            return Ok(id);
        }
        let ((global, ty), offset) =
            self.in_unit(unit, start, |this| Ok((this.global_header()?, this.text.offset())))?;

        self.data_bytes = self.data_bytes.saturating_add(global.size);
        if self.data_bytes > limits::DATA_BYTES {
            let limit = limits::DATA_BYTES >> 20;
            return refuse(global.loc, format!("the globals are larger than the limit of {limit} MiB"));
        }
        let id = self.module.globals.push(global);
        self.globals[place].id = Some(id);
        self.wanted.push(Wanted::Contents { id, ty, unit, offset });
        Ok(id)
    }

    /// The size of the global at `place`, which is in the text in hand.
    pub(super) fn global_size(&mut self, place: usize) -> Parsed<u64> {
        Ok(self.elsewhere(self.globals[place].start, Self::global_header)?.0.size)
    }

    fn global_header(&mut self) -> Parsed<(Global, Type)> {
        let loc = self.text.loc();
        let name = self.text.name(b'@')?;
        let mut space = AddrSpace::GENERIC;
        let mut exported = true;
        let mut defined = true;
        let mut host_writes = false;
        let constant = loop {
            match self.text.peek_word() {
                b"addrspace" => {
                    space = self.address_space()?;
                    continue;
                }
                b"global" | b"constant" => break self.text.word() == b"constant" && !host_writes,
                b"private" | b"internal" => exported = false,
                b"external" | b"extern_weak" => defined = false,
                b"externally_initialized" => host_writes = true,
                b"thread_local" => return refuse(loc, "a `thread_local` global is not supported"),
                _ => {}
            }
            self.text.skip_item()?;
        };
        let ty = if defined { self.ty()? } else { self.any_type()? };
        self.check_storable(loc, ty)?;
        let name = module_name(name, self.unit, !exported);
        let size = self.module.size_of(ty);
        let align = self.module.align_of(ty);
        let aliases = Vec::new();
        let data = None;
        let relocations = Vec::new();
        Ok((
            Global { name, space, size, align, constant, exported, aliases, defined, data, relocations, loc },
            ty,
        ))
    }

    pub(super) fn global_contents(&mut self, id: GlobalId, ty: Type) -> Parsed<()> {
        if self.module.globals[id].defined && !self.text.eat_word("undef") && !self.text.eat_word("poison") {
            if !self.text.at_word("zeroinitializer") {
                self.reserve_contents(id)?;
            }
            let mut image = Image::default();
            self.fill(&mut image, ty, 0)?;
            let global = &mut self.module.globals[id];
            global.data = Some(image.bytes);
            global.relocations = image.relocations;
        }
        let stated_align = self.global_properties()?.align;
        let global = &mut self.module.globals[id];
        global.align = stated_align.unwrap_or(global.align);
        // No other object can define LDS, so to declare some is to ask for it.
        global.defined |= global.space == AddrSpace::LOCAL && global.size > 0;
        Ok(())
    }

    fn reserve_contents(&mut self, id: GlobalId) -> Parsed<()> {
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

    /// Reads a constant of type `ty` into `image`, starting at bit `position`.
    fn fill(&mut self, image: &mut Image, ty: Type, position: u64) -> Parsed<()> {
        if let Some(bits) = self.literal(ty)? {
            image.put(position, ty.bits(), bits);
            return Ok(());
        }
        if let Some(bits) = self.module.wide_bits(ty).filter(|_| self.text.at_integer()) {
            for (limb, start) in self.text.limbs(bits)?.into_iter().zip((0..bits).step_by(64)) {
                image.put(position + u64::from(start), (bits - start).min(64), limb.into());
            }
            return Ok(());
        }
        match self.text.peek_word() {
            b"zeroinitializer" | b"undef" | b"poison" => _ = self.text.word(),
            b"c" => {
                for (byte, index) in self.string_bytes(ty)?.into_iter().zip(0..) {
                    image.put(position + 8 * index, 8, byte.into());
                }
            }
            _ if ty.is_aggregate() => self.nested(|this| {
                this.members(ty, |this, member, offset| this.fill(image, member, position + offset))
            })?,
            _ => {
                let loc = self.text.loc();
                let value = self.constant(ty)?;
                let is_list = matches!(self.body.func[value].op, Op::ConstList | Op::BuildVector);
                let lanes = if is_list { self.body.func.args(value) } else { std::slice::from_ref(&value) };
                for (&lane, index) in lanes.iter().zip(0..) {
                    self.place(image, lane, position + index * u64::from(ty.element_bits()), loc)?;
                }
            }
        }
        Ok(())
    }

    /// Stores a scalar constant expression, which must come to a number or an address plus one.
    fn place(&self, image: &mut Image, mut value: Value, position: u64, loc: Loc) -> Parsed<()> {
        let func = &self.body.func;
        let width = func[value].ty.bits();
        let mut addend = 0i64;
        let address_bits = self.module.pointer_type(AddrSpace::GLOBAL).bits();
        let is_wide = |value: Value| func[value].ty.bits() == address_bits && !func[value].ty.is_vector();
        loop {
            match (func[value].op, func.args(value)) {
                (Op::Undef, _) => return Ok(()),
                (Op::Const, _) => {
                    let bits = func.as_const(value).unwrap_or(0).wrapping_add_signed(addend.into());
                    image.put(position, width.min(limits::SCALAR_BITS), bits);
                    return Ok(());
                }
                (Op::GlobalAddr, _) if is_wide(value) && position.is_multiple_of(8) => {
                    let target = GlobalId::from_u32(func[value].imm);
                    image.relocations.push(Relocation { offset: position / 8, target, addend });
                    return Ok(());
                }
                (Op::PtrAdd | Op::Add, &[base, offset]) if func.as_signed(offset).is_some() => {
                    addend = addend.wrapping_add(func.as_signed(offset).unwrap_or(0));
                    value = base;
                }
                (Op::PtrToInt, &[source]) if func[source].op == Op::Const => value = source,
                (Op::AddrSpaceCast | Op::PtrToInt | Op::IntToPtr, &[source])
                    if is_wide(source) && is_wide(value) =>
                {
                    value = source;
                }
                _ => return refuse(loc, "this constant expression is not supported in a global's contents"),
            }
        }
    }
}
