//! A function's header: its parameters, and all that stands between them and the body.

use super::Reader;
use super::attributes::Gathered;
use super::cursor::{Name, Parsed, refuse, shown};
use crate::{Attributes, Function, Param, limits};

impl<'a> Reader<'a> {
    pub(super) fn function(&mut self, index: usize) -> Parsed<Function> {
        self.enter(self.functions[index].unit);
        let place = &self.functions[index];
        let kernel = place.kernel;
        let body_length = place.body_length;
        let bounds = place.bounds;
        self.text.seek(place.start);
        self.skip_to_type()?;
        let result = self.any_type()?;
        let loc = self.text.loc();
        self.text.name(b'@')?;

        let mut params = Vec::new();
        let mut names = Vec::new();
        self.text.expect(b'(')?;
        self.list(b')', |this| {
            let (param, name) = this.parameter(kernel)?;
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
        let reserved_lds = if kernel { self.fixed_lds_bytes } else { 0 };
        let attributes = Attributes { kernel, reserved_lds, ..Attributes::default() };
        let mut gathered = Gathered { attributes, bounds, ..Gathered::default() };
        self.rest_of_header(&mut gathered)?;
        func.attributes = gathered.attributes;
        self.function_body(func, &names, body_length, gathered.float_atomic_promises)
    }

    fn parameter(&mut self, is_kernel: bool) -> Parsed<(Param, Option<Name<'a>>)> {
        if self.text.at_word("...") {
            return refuse(
                self.text.loc(),
                "functions with a variable number of arguments are not supported",
            );
        }
        let loc = self.text.loc();
        let ty = self.ty()?;
        let mut param = Param::new(ty);
        let mut stated_align = None;
        while !matches!(self.text.peek(), b'%' | b',' | b')') {
            match self.text.peek_word() {
                b"align" => {
                    self.text.word();
                    stated_align = Some(self.alignment()?);
                }
                word @ (b"byval" | b"byref") => {
                    self.text.word();
                    self.text.expect(b'(')?;
                    param.pointee = Some(self.ty()?);
                    param.copied = word == b"byval";
                    self.text.expect(b')')?;
                }
                b"alignstack" if is_kernel => {
                    return refuse(self.text.loc(), "`alignstack` on a kernel's parameter is not supported");
                }
                word if word.is_empty() && self.text.peek() != b'"' => {
                    return self.text.expected("a parameter's name");
                }
                word => {
                    param.noalias |= word == b"noalias";
                    param.readonly |= matches!(word, b"readonly" | b"readnone");
                    self.harmless_attribute()?;
                }
            }
        }
        let natural_align = param.pointee.filter(|_| is_kernel).map(|pointee| self.module.align_of(pointee));
        param.align = stated_align.or(natural_align).unwrap_or(1);
        if is_kernel && param.pointee.is_none() {
            self.check_storable(loc, ty)?;
        }
        let name = if self.text.peek() == b'%' { Some(self.text.name(b'%')?) } else { None };
        if let Some(text @ Name::Text(_)) = name {
            param.name = text.decoded();
        }
        Ok((param, name))
    }

    /// Everything between the parameters and the body.
    fn rest_of_header(&mut self, gathered: &mut Gathered) -> Parsed<()> {
        while self.text.peek() != b'{' {
            if let word @ (b"prefix" | b"prologue" | b"gc") = self.text.peek_word() {
                return refuse(self.text.loc(), format!("`{}` on a function is not supported", shown(word)));
            } else if self.text.eat(b'!') {
                self.function_metadata(&mut gathered.attributes)?;
            } else if !self.text.skip_function_property()? {
                self.function_attribute(gathered)?;
            }
        }
        gathered.bounds.apply(&mut gathered.attributes);
        gathered.denormals.apply(&mut gathered.attributes)
    }

    /// One `kind !node`. Unlike an instruction's metadata, a kernel's may tell the runtime what to do.
    fn function_metadata(&mut self, attributes: &mut Attributes) -> Parsed<()> {
        let loc = self.text.loc();
        match self.text.word() {
            b"reqd_work_group_size" => attributes.required_workgroup = Some(self.workgroup_shape()?),
            b"llvm.amdgcn.lds.kernel.id" => {
                attributes.lds_kernel_id = self.metadata_numbers()?.first().copied()
            }
            b"kernel_arg_base_type" | b"kernel_arg_type_qual" if attributes.kernel => {
                self.check_opencl_arguments()?
            }
            b"associated" if attributes.kernel => {
                return refuse(
                    loc,
                    "`!associated` marks a kernel that other kernels launch, which is not supported",
                );
            }
            _ => self.text.skip_metadata()?,
        }
        Ok(())
    }

    fn workgroup_shape(&mut self) -> Parsed<[u32; 3]> {
        let loc = self.text.loc();
        let mut sizes = Vec::new();
        self.metadata_members(|this| {
            this.ty()?;
            this.text.number().map(|size| sizes.push(u32::try_from(size).unwrap_or(u32::MAX)))
        })?;
        sizes.try_into().or_else(|_| refuse(loc, "`!reqd_work_group_size` needs three sizes"))
    }

    /// Refuses the OpenCL arguments for which a runtime passes an object of its own, if the metadata asks for one.
    fn check_opencl_arguments(&mut self) -> Parsed<()> {
        self.metadata_members(|this| {
            this.text.expect(b'!')?;
            let loc = this.text.loc();
            let name = this.text.string()?;
            let is_image = matches!(name, [b'i', b'm', b'a', b'g', b'e', b'1'..=b'3', b'd', .., b't']);
            if is_image || matches!(name, b"sampler_t" | b"queue_t" | b"pipe") {
                return refuse(
                    loc,
                    format!("a kernel argument of the kind `{}` is not supported", shown(name)),
                );
            }
            Ok(())
        })
    }
}
