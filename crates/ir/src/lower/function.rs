//! A function as a whole: its calling convention, its parameters, and the start and end of its body.

use super::Lowering;
use super::attributes::FunctionAttributes;
use super::blocks::LocalNames;
use super::body::Body;
use super::linkage::Linkage;
use super::symbols::SymbolId;
use crate::error::{Fallible, refuse, shown};
use crate::{Attributes, Dialect, FuncId, Function, Loc, Param, Type, limits};

// LLVM's numbers for the calling conventions of kernels.
pub(crate) const PTX_KERNEL: u64 = 71;
pub(crate) const SPIR_KERNEL: u64 = 76;
pub(crate) const AMDGPU_KERNEL: u64 = 91;

/// Refuses a definition of a function whose name is [reserved](super::linkage::is_reserved).
pub(crate) fn check_is_only_declared(loc: Loc, name: &[u8], linkage: Linkage) -> Fallible<()> {
    if linkage != Linkage::Declared {
        return refuse(loc, format!("the name `@{}` is reserved", shown(name)));
    }
    Ok(())
}

pub(crate) fn check_parameter_count(loc: Loc, count: usize) -> Fallible<()> {
    if count > limits::PARAMETERS {
        return refuse(loc, format!("there are more parameters than the limit of {}", limits::PARAMETERS));
    }
    Ok(())
}

/// Who calls a function.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FunctionKind {
    /// The host launches it, and passes its arguments in memory.
    Kernel,
    /// Other functions call it.
    Device,
}

/// A parameter whose attributes are being collected.
pub(crate) struct ParamBuilder {
    loc: Loc,
    kind: FunctionKind,
    param: Param,
    stated_align: Option<u64>,
}

impl ParamBuilder {
    pub fn new(loc: Loc, ty: Type, kind: FunctionKind) -> Self {
        Self { loc, kind, param: Param::new(ty), stated_align: None }
    }

    pub fn set_align(&mut self, align: u64) {
        self.stated_align = Some(align);
    }

    /// Takes `byval(pointee)` or `byref(pointee)`.
    pub fn set_pointee(&mut self, keyword: &[u8], pointee: Type) {
        self.param.pointee = Some(pointee);
        self.param.copied = keyword == b"byval";
    }

    /// Takes any other keyword attribute.
    pub fn add_keyword(&mut self, loc: Loc, keyword: &[u8]) -> Fallible<()> {
        match keyword {
            b"noalias" => self.param.noalias = true,
            b"inreg" => self.param.preload = self.kind == FunctionKind::Kernel,
            b"readonly" | b"readnone" => self.param.readonly = true,
            b"alignstack" if self.kind == FunctionKind::Kernel => {
                return refuse(loc, "`alignstack` on a kernel's parameter is not supported");
            }
            _ => super::attributes::check_keyword(loc, keyword)?,
        }
        Ok(())
    }
}

impl Lowering {
    /// Who calls a function with this calling convention. That may also tell what a module without a triple is for.
    pub fn function_kind(&mut self, loc: Loc, convention: u64, linkage: Linkage) -> Fallible<FunctionKind> {
        if convention == PTX_KERNEL {
            self.module.dialect = Dialect::Nvptx;
        }
        match convention {
            _ if linkage == Linkage::Declared => Ok(FunctionKind::Device),
            PTX_KERNEL | SPIR_KERNEL | AMDGPU_KERNEL => Ok(FunctionKind::Kernel),
            // `amdgpu_vs`, `amdgpu_ps` and their relatives.
            87..=90 | 93 | 95 | 96 | 104 | 105 => {
                refuse(loc, "this is a shader, which needs a graphics driver; only kernels are supported")
            }
            _ => Ok(FunctionKind::Device),
        }
    }

    /// Adds a function that has only its name so far.
    pub fn declare_function(&mut self, name: String) -> FuncId {
        self.module.functions.push(Function::new(name, Vec::new(), Type::VOID))
    }

    /// The finished parameter, without its name.
    pub fn parameter(&self, builder: ParamBuilder) -> Fallible<Param> {
        let ParamBuilder { loc, kind, mut param, stated_align } = builder;
        let mut default_align = 1;
        if kind == FunctionKind::Kernel {
            match param.pointee {
                Some(pointee) => default_align = self.module.align_of(pointee),
                None => self.check_storable(loc, param.ty)?,
            }
        }
        param.align = stated_align.unwrap_or(default_align);
        Ok(param)
    }

    /// The attributes that the function `id` has if it states none.
    pub fn default_attributes(&self, id: SymbolId) -> FunctionAttributes {
        let symbol = &self.symbols[id];
        let mut attributes = Attributes::default();
        if symbol.is_kernel() {
            attributes.kernel = true;
            attributes.reserved_lds = self.fixed_lds_bytes;
        }
        FunctionAttributes { attributes, bounds: symbol.bounds, ..FunctionAttributes::default() }
    }

    /// Makes `func` the function under construction, with room for `expected_values`.
    pub fn start_body(
        &mut self,
        mut func: Function,
        stated: FunctionAttributes,
        expected_values: usize,
    ) -> Fallible<()> {
        func.attributes = stated.attributes;
        stated.bounds.apply(&mut func.attributes);
        stated.denormals.apply(&mut func.attributes)?;
        self.body = Body::new(func, expected_values);
        self.body.float_atomic_promises = stated.float_atomic_promises;
        self.body.is_variadic = stated.is_variadic;
        Ok(())
    }

    /// Ends the function under construction, and hands it over.
    pub fn finish_body(&mut self, names: &impl LocalNames) -> Fallible<Function> {
        self.finished_size += self.body.size;
        std::mem::take(&mut self.body).finish(names)
    }
}
