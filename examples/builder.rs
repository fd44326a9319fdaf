//! Builds a kernel without text, compiles it, and prints the IR, the assembly and what it needs.
//!
//! Run it with `cargo run --example builder`.

use wavelift::ir::{Axis, Builder, IntPred, Module, Param, Type};
use wavelift::{FileType, Options, Target};

const WORKGROUP: u32 = 64;

/// `y = matrix * x`, with one work-item for each row. The matrix is stored column by column.
fn matrix_times_vector() -> Result<Module, wavelift::ir::Error> {
    let buffer = |name| Param::buffer(name, 4);
    let count = |name| Param::named(name, Type::I32);
    let params = [buffer("y"), buffer("matrix"), buffer("x"), count("rows"), count("columns")];

    let mut module = Module::default();
    let (mut b, [y, matrix, x, rows, columns]) = Builder::kernel(&mut module, "gemv", params);
    b.set_workgroup_size([WORKGROUP, 1, 1]);

    let group = b.workgroup_id(Axis::X);
    let item = b.work_item_id(Axis::X);
    let group_size = b.int(Type::I32, WORKGROUP.into());
    let first_row = b.mul(group, group_size);
    let row = b.add(first_row, item);
    let has_row = b.icmp(IntPred::Ult, row, rows);
    b.when(has_row, |b| {
        let zero = b.float(Type::F32, 0.0);
        let [sum] = b.repeat(columns, [zero], |b, column, [sum]| {
            let column_start = b.mul(column, rows);
            let index = b.add(column_start, row);
            let [entry, factor] = [(matrix, index), (x, column)].map(|(array, index)| {
                let address = b.element(array, Type::F32, index);
                b.load(Type::F32, address)
            });
            [b.fma(entry, factor, sum)]
        });
        let address = b.element(y, Type::F32, row);
        b.store(address, sum);
    });
    b.ret(None);
    b.finish()?;
    Ok(module)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module = matrix_times_vector()?;
    println!("{module}");

    let mut options = Options::new(Target::parse("gfx1100", "")?);
    options.file_type = FileType::Assembly;
    let output = wavelift::compile_module(module, &options)?;
    println!("{}", String::from_utf8(output.bytes)?);
    println!("{:#?}", output.kernels[0]);
    Ok(())
}
