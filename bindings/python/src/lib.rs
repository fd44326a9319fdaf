//! `wavelift._native`, the PyO3 extension module behind the Python package, which gives these calls their
//! Python form. Compiling and running release the GIL.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyDict};
use wavelift::sim::{self, Arg, Launch, Program};
use wavelift::{ErrorKind, FileType, KernelStats, OptLevel, Options, Strategy, Target};

pyo3::import_exception!(wavelift._errors, CompileError);
pyo3::import_exception!(wavelift._errors, Fault);

#[pyclass(frozen)]
struct Compiler(wavelift::Compiler);

/// The options of a compiler, as the keys of a dictionary.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    assembly: bool,
    listing: bool,
    debug_info: bool,
    dynamic_lds: u32,
    fp_fusion: bool,
    optimise: bool,
    strategy: String,
}

/// The bytes of an output, its listing, and the statistics of its kernels.
type Compiled<'py> = (Bound<'py, PyBytes>, String, Vec<Bound<'py, PyDict>>);

#[pymethods]
impl Compiler {
    #[new]
    fn new(
        cpu: Option<&str>,
        features: Option<&str>,
        settings: Settings,
        libraries: Vec<(String, PyBackedBytes)>,
    ) -> PyResult<Self> {
        let options = Options::with_defaults_from_ir(cpu, features.unwrap_or_default());
        let mut options = options.map_err(|error| PyValueError::new_err(error.to_string()))?;
        options.file_type = if settings.assembly { FileType::Assembly } else { FileType::Object };
        options.listing = settings.listing;
        options.debug_info = settings.debug_info;
        options.dynamic_lds = settings.dynamic_lds;
        options.fp_fusion = settings.fp_fusion;
        options.opt_level = if settings.optimise { OptLevel::Full } else { OptLevel::None };
        options.strategy = match settings.strategy.as_str() {
            "max-occupancy" => Strategy::MaxOccupancy,
            "max-ilp" => Strategy::MaxIlp,
            "memory-clause" => Strategy::MemoryClause,
            other => return Err(PyValueError::new_err(format!("there is no strategy `{other}`"))),
        };
        let mut compiler = wavelift::Compiler::new(options);
        for (name, text) in &libraries {
            compiler.link(name, &text[..]);
        }
        Ok(Self(compiler))
    }

    fn compile<'py>(&self, py: Python<'py>, name: &str, text: &[u8]) -> PyResult<Compiled<'py>> {
        let output = py.detach(|| self.0.compile(name, text)).map_err(|error| refusal(&error, name))?;
        let kernels = output.kernels.iter().map(|kernel| fields(py, kernel)).collect::<PyResult<_>>()?;
        Ok((PyBytes::new(py, &output.bytes), output.listing, kernels))
    }

    fn explain(&self, py: Python, name: &str, text: &[u8]) -> PyResult<String> {
        py.detach(|| self.0.explain(name, text)).map_err(|error| refusal(&error, name))
    }
}

/// The `CompileError` for `error`, in an input called `name`.
fn refusal(error: &wavelift::Error, name: &str) -> PyErr {
    let kind = match error.kind() {
        ErrorKind::Input => "input",
        ErrorKind::Options => "options",
        ErrorKind::Target => "target",
        _ => "internal",
    };
    let report = error.render(name).trim_start_matches("error: ").to_owned();
    let position = error.position();
    CompileError::new_err((report, kind, position.map(|at| at.line), position.map(|at| at.column)))
}

/// A kernel's statistics as a dictionary.
fn fields<'py>(py: Python<'py>, kernel: &KernelStats) -> PyResult<Bound<'py, PyDict>> {
    let fields = PyDict::new(py);
    fields.set_item("name", &kernel.name)?;
    for (name, count) in [
        ("vgprs", kernel.vgprs),
        ("agprs", kernel.agprs),
        ("sgprs", kernel.sgprs),
        ("vgpr_spills", kernel.vgpr_spills),
        ("sgpr_spills", kernel.sgpr_spills),
        ("lds_bytes", kernel.lds_bytes),
        ("scratch_bytes", kernel.scratch_bytes),
        ("occupancy", kernel.occupancy),
        ("code_bytes", kernel.code_bytes),
    ] {
        fields.set_item(name, count)?;
    }
    Ok(fields)
}

/// A size of LDS, or bytes and whether they are a buffer.
#[derive(FromPyObject)]
enum Argument {
    Local(u32),
    Data(PyBackedBytes, bool),
}

/// Prints what the kernel prints, and gives each argument's bytes after the run, if it is a buffer.
#[pyfunction]
fn run<'py>(
    py: Python<'py>,
    program: &[u8],
    kernel: Option<&str>,
    grid: Vec<u32>,
    workgroup: Vec<u32>,
    arguments: Vec<Argument>,
) -> PyResult<Vec<Option<Bound<'py, PyBytes>>>> {
    let copy = |argument: &Argument| match argument {
        Argument::Local(size) => Arg::Local(*size),
        Argument::Data(bytes, true) => Arg::Buffer(bytes.to_vec()),
        Argument::Data(bytes, false) => Arg::Bytes(bytes.to_vec()),
    };
    let args = arguments.iter().map(copy).collect();
    let program = py.detach(|| Program::load(program)).map_err(failure)?;
    let kernel = match kernel {
        Some(name) => name,
        None => program.only_kernel().map_err(failure)?,
    };
    let mut launch = Launch::new(kernel, &grid, &workgroup, args).map_err(failure)?;
    let outcome = py.detach(|| program.run(&mut launch, &mut sim::Options::default()));
    // What the kernel printed may explain a fault.
    for (stream, text) in [("stdout", &launch.printed.stdout), ("stderr", &launch.printed.stderr)] {
        if !text.is_empty() {
            py.import("sys")?.getattr(stream)?.call_method1("write", (text,))?;
        }
    }
    outcome.map_err(failure)?;
    Ok((0..arguments.len()).map(|index| Some(PyBytes::new(py, launch.buffer(index)?))).collect())
}

/// The exception for an error of the simulator.
fn failure(error: sim::Error) -> PyErr {
    match &error {
        sim::Error::Fault(fault) => Fault::new_err((error.to_string(), fault.rule().name())),
        _ => PyValueError::new_err(error.to_string()),
    }
}

#[pyfunction]
fn targets() -> Vec<&'static str> {
    Target::all().map(Target::name).collect()
}

/// The most LDS that a workgroup may have on `cpu`.
#[pyfunction]
fn lds_bytes(cpu: &str) -> PyResult<u32> {
    let target = Target::parse(cpu, "").map_err(|error| PyValueError::new_err(error.to_string()))?;
    Ok(target.lds_bytes())
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Compiler>()?;
    module.add_function(wrap_pyfunction!(run, module)?)?;
    module.add_function(wrap_pyfunction!(lds_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(targets, module)?)
}
