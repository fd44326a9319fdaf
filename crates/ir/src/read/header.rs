//! A function's header: its parameters and the attributes that change its code.

use super::Reader;
use super::cursor::{Name, Parsed, refuse, shown, unescape};
use super::nvvm::LaunchBounds;
use crate::{Attributes, Function, Loc, Param, limits};

/// Attributes as they are gathered.
#[derive(Default)]
struct Gathered {
    attributes: Attributes,
    /// The mode for `float` alone, which overrides the general one wherever it stands.
    flush_f32: Option<bool>,
    bounds: LaunchBounds,
}

impl<'a> Reader<'a> {
    pub(super) fn function(&mut self, index: usize) -> Parsed<Function> {
        self.enter(self.functions[index].unit);
        let place = &self.functions[index];
        let (kernel, body_length, bounds) = (place.kernel, place.body_length, place.bounds);
        self.text.seek(place.start);
        self.skip_to_type()?;
        let result = self.any_type()?;
        let loc = self.text.loc();
        self.text.name(b'@')?;

        let (mut params, mut names) = (Vec::new(), Vec::new());
        self.text.expect(b'(')?;
        self.list(b')', |this| {
            let (param, name) = this.parameter()?;
            params.push(param);
            names.push(name);
            if params.len() > limits::PARAMETERS {
                return refuse(
                    loc,
                    format!("there are more parameters than the limit of {}", limits::PARAMETERS),
                );
            }
            Ok(())
        })?;
        let mut func = Function::new(self.function_name(index), params, result);
        func.loc = loc;
        if body_length == 0 {
            return Ok(func);
        }
        func.attributes = Attributes { kernel, ..self.function_attributes(bounds)? };
        self.function_body(func, &names, body_length)
    }

    fn parameter(&mut self) -> Parsed<(Param, Option<Name<'a>>)> {
        if self.text.at_word("...") {
            return refuse(
                self.text.loc(),
                "functions with a variable number of arguments are not supported",
            );
        }
        let mut param = Param::new(self.ty()?);
        while !matches!(self.text.peek(), b'%' | b',' | b')') {
            match self.text.peek_word() {
                b"align" => {
                    self.text.word();
                    param.align = self.alignment()?;
                }
                word @ (b"byval" | b"byref") => {
                    self.text.word();
                    self.text.expect(b'(')?;
                    (param.pointee, param.copied) = (Some(self.ty()?), word == b"byval");
                    self.text.expect(b')')?;
                }
                word if word.is_empty() && self.text.peek() != b'"' => {
                    return self.text.expected("a parameter's name");
                }
                word => {
                    param.noalias |= word == b"noalias";
                    param.readonly |= matches!(word, b"readonly" | b"readnone");
                    self.skip_attribute()?;
                }
            }
        }
        let name = if self.text.peek() == b'%' { Some(self.text.name(b'%')?) } else { None };
        if let Some(text @ Name::Text(_)) = name {
            param.name = text.decoded();
        }
        Ok((param, name))
    }

    /// Everything between the parameters and the body.
    fn function_attributes(&mut self, bounds: LaunchBounds) -> Parsed<Attributes> {
        let mut gathered = Gathered { bounds, ..Gathered::default() };
        while self.text.peek() != b'{' {
            if self.text.eat(b'#') {
                // As in LLVM, a group that is never defined is empty.
                let number = self.text.number()?;
                if let Some(&offset) = self.outline.attribute_groups.get(&number) {
                    self.elsewhere(offset, |this| this.attribute_group(&mut gathered))?;
                }
            } else if !self.text.eat(b'!') {
                self.attribute(&mut gathered)?;
            } else if self.text.word() == b"reqd_work_group_size" {
                gathered.attributes.required_workgroup = Some(self.workgroup_shape()?);
            } else {
                self.skip_metadata()?;
            }
        }
        let Gathered { mut attributes, flush_f32, bounds } = gathered;
        bounds.apply(&mut attributes);
        Ok(Attributes { flush_f32: flush_f32.unwrap_or(attributes.flush_f16_f64), ..attributes })
    }

    fn attribute_group(&mut self, gathered: &mut Gathered) -> Parsed<()> {
        self.text.expect(b'{')?;
        while self.text.peek() != b'}' {
            self.attribute(gathered)?;
        }
        Ok(())
    }

    fn attribute(&mut self, gathered: &mut Gathered) -> Parsed<()> {
        if self.text.peek() != b'"' {
            return self.text.skip_item();
        }
        let (loc, key) = (self.text.loc(), self.text.string()?);
        let value = if self.text.eat(b'=') { self.text.string()? } else { b"" };
        let text = || String::from_utf8_lossy(&unescape(value)).into_owned();
        let flushes = || value.starts_with(b"preserve-sign") || value.starts_with(b"positive-zero");
        let attributes = &mut gathered.attributes;
        match key {
            b"amdgpu-flat-work-group-size" => attributes.max_workgroup_size = Some(range(loc, value)?.1),
            b"amdgpu-waves-per-eu" => attributes.waves_per_simd = Some(range(loc, value)?),
            b"uniform-work-group-size" => attributes.whole_workgroups = value != b"false",
            b"denormal-fp-math" => attributes.flush_f16_f64 = flushes(),
            b"denormal-fp-math-f32" => gathered.flush_f32 = Some(flushes()),
            b"target-cpu" => attributes.target_cpu = text(),
            b"target-features" => attributes.target_features = text(),
            [b'n', b'v', b'v', b'm', b'.', bound @ ..] => gathered.bounds.attribute(loc, bound, value)?,
            _ => {}
        }
        Ok(())
    }

    fn workgroup_shape(&mut self) -> Parsed<[u32; 3]> {
        let (loc, mut sizes) = (self.text.loc(), Vec::new());
        self.metadata_members(|this| {
            this.ty()?;
            this.text.number().map(|size| sizes.push(u32::try_from(size).unwrap_or(u32::MAX)))
        })?;
        sizes.try_into().or_else(|_| refuse(loc, "`!reqd_work_group_size` needs three sizes"))
    }
}

/// `least,most`, or `least` alone.
fn range(loc: Loc, value: &[u8]) -> Parsed<(u32, u32)> {
    let numbers = str::from_utf8(value).ok().and_then(|text| match text.split_once(',') {
        Some((least, most)) => least.trim().parse().ok().zip(most.trim().parse().ok()),
        None => text.trim().parse().ok().zip(Some(u32::MAX)),
    });
    numbers.map_or_else(
        || refuse(loc, format!("expected a range such as \"1,256\", found \"{}\"", shown(value))),
        Ok,
    )
}
