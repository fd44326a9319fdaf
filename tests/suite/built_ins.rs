//! One kernel from the builder, which uses only the built-ins that every family has, runs on them all.

use wavelift::ir::{AddrSpace, Axis, Builder, Module, Param, Type};
use wavelift::{Family, Options, Target};
use wavelift_sim::Launch;

use crate::everywhere::buffer;
use crate::harness::execute::{interpret, simulate};

const AXES: [Axis; 3] = [Axis::X, Axis::Y, Axis::Z];

/// Each work-item stores the position in the grid of its mirror image in its workgroup, plus a thousand
/// times the number of workgroups.
fn mirror() -> Module {
    let mut module = Module::default();
    let (mut b, [out]) = Builder::kernel(&mut module, "mirror", [Param::new(Type::ptr(AddrSpace::GLOBAL))]);
    let [zero, one, thousand] = [0, 1, 1000].map(|number| b.int(Type::I32, number));
    let mut item = zero;
    let mut items = one;
    let mut group = zero;
    let mut groups = one;
    for axis in AXES {
        let parts =
            [b.work_item_id(axis), b.workgroup_size(axis), b.workgroup_id(axis), b.workgroup_count(axis)];
        let steps = [b.mul(parts[0], items), b.mul(parts[2], groups)];
        item = b.add(item, steps[0]);
        group = b.add(group, steps[1]);
        items = b.mul(items, parts[1]);
        groups = b.mul(groups, parts[3]);
    }
    let first = b.mul(group, items);
    let last_item = b.sub(items, one);
    let position = b.add(first, item);
    let mirrored = b.sub(last_item, item);

    let tile = b.local_array("tile", Type::I32, 128);
    let [own, other] = [item, mirrored].map(|index| b.element(tile, Type::I32, index));
    b.store(own, position);
    b.barrier();
    let taken = b.load(Type::I32, other);
    let tag = b.mul(groups, thousand);
    let place = b.element(out, Type::I32, position);
    let sum = b.add(taken, tag);
    b.store(place, sum);
    b.ret(None);
    b.finish().unwrap();
    module
}

#[test]
fn ids_sizes_and_the_barrier() {
    let launch = Launch::new("mirror", &[16, 9, 8], &[8, 3, 4], vec![buffer([0; 12 * 96])]).unwrap();
    let expected = buffer((0..12 * 96).map(|position| 12_000 + position / 96 * 96 + 95 - position % 96));
    let mut families = Vec::new();
    for target in Target::all() {
        let mut options = Options::new(target);
        options.verify = true;
        let output =
            wavelift::compile_module(mirror(), &options).unwrap_or_else(|error| panic!("{target}: {error}"));
        let found = simulate(&output.bytes, &launch).unwrap_or_else(|error| panic!("{target}: {error}"));
        assert!(found.args[0] == expected, "on {target}");
        families.push(target.family());
    }
    assert!([Family::Amdgcn, Family::R600, Family::Ptx].iter().all(|family| families.contains(family)));

    let as_text = interpret(mirror().to_string().as_bytes(), &launch, Target::all().next().unwrap());
    assert!(as_text.unwrap().args[0] == expected);
}

#[test]
fn a_partial_workgroup_counts() {
    let text = "define amdgpu_kernel void @k(ptr %out) {
          %count = call i32 @llvm.wavelift.workgroup.count.x()
          call void @llvm.wavelift.barrier()
          store i32 %count, ptr %out
          ret void
        }";
    crate::everywhere::check(text, &Launch::new("k", &[129], &[64], vec![buffer([0])]).unwrap(), &[3]);
}
