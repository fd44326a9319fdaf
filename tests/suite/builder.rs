//! The builder's variables and conversions, and what it makes of its caller's mistakes.

use wavelift::ir::{AddrSpace, Atomic, Axis, Builder, IntPred, Module, Param, Type, Value};
use wavelift::sim::{Launch, Program};
use wavelift::{Options, Target};

use crate::everywhere::buffer;

#[test]
fn variables_become_registers() {
    let mut module = Module::default();
    let (mut b, [out]) = Builder::kernel(&mut module, "k", [Param::buffer("out", 4)]);
    let item = b.work_item_id(Axis::X);
    let [zero, one, four] = [0, 1, 4].map(|number| b.int(Type::I32, number));
    let start = b.float(Type::F32, -1.5);
    let is_first = b.icmp(IntPred::Eq, item, zero);
    let [left, sum, flag] = [item, start, is_first].map(|value| b.variable(value));
    let has_turns = |b: &mut Builder| {
        let turns = b.get(left);
        b.icmp(IntPred::Ne, turns, zero)
    };
    b.repeat_while(has_turns, |b| {
        let turns = b.get(left);
        let old = b.get(sum);
        let fewer = b.sub(turns, one);
        let doubled = b.fadd(old, old);
        b.set(left, fewer);
        b.set(sum, doubled);
    });
    let is_first = b.get(flag);
    let sum = b.get(sum);
    let own = b.element(out, Type::I32, item);
    let shared = b.element(out, Type::I32, four);
    let whole = b.convert_signed(sum, Type::I32);
    b.either(is_first, |b| b.store(own, four), |b| b.store(own, whole));
    b.atomic(Atomic::SMin, shared, whole);
    b.ret(None);
    b.finish().unwrap();

    for target in Target::all() {
        let output = wavelift::compile_module(module.clone(), &Options::new(target)).unwrap();
        assert_eq!(output.kernels[0].scratch_bytes, 0, "{target}");
        let mut launch = Launch::new("k", &[4], &[4], vec![buffer([0; 5])]).unwrap();
        Program::load(&output.bytes).unwrap().run(&mut launch, &mut Default::default()).unwrap();
        assert_eq!(launch.args, [buffer([4, -3, -6, -12, -12].map(i32::cast_unsigned))], "{target}");
    }
}

fn mistake(make: impl FnOnce(&mut Builder, Value)) -> String {
    let mut module = Module::default();
    let (mut b, [number]) = Builder::kernel(&mut module, "k", [Param::new(Type::I32)]);
    make(&mut b, number);
    b.ret(None);
    b.finish().unwrap_err().to_string()
}

#[test]
fn a_mistake_is_an_error_and_no_panic() {
    let mut elsewhere = Module::default();
    let (mut other, params) = Builder::kernel(&mut elsewhere, "k", [(); 9].map(|()| Param::new(Type::I32)));
    let foreign = params[8];
    let far = other.new_block();

    assert_eq!(mistake(|b, _| _ = b.param(1)), "there is no parameter 1");
    assert_eq!(mistake(|b, x| _ = b.add(x, foreign)), "a value belongs to another function");
    assert_eq!(mistake(|b, _| b.jump(far)), "a block belongs to another function");
    assert_eq!(mistake(|b, _| b.switch_to(far)), "a block belongs to another function");
    assert_eq!(mistake(|b, x| b.incoming(x, far, x)), "only a phi has incoming values");
    assert!(mistake(|b, _| _ = b.float(Type::I32, 1.0)).contains("cannot have the type `i32`"));
    assert!(mistake(|b, x| _ = b.fadd(x, x)).contains("fadd"));
    let wrong_type = mistake(|b, x| {
        let variable = b.variable(x);
        let half = b.float(Type::F32, 0.5);
        b.set(variable, half);
    });
    assert_eq!(wrong_type, "a variable of type `i32` is set to a `float`");
    for ty in [
        Type::int(0),
        Type::int(200),
        Type::int(u32::MAX),
        Type::I8.vector(1 << 20),
        Type::ptr(AddrSpace(77)),
    ] {
        assert!(mistake(|b, x| _ = b.bitcast(x, ty)).contains("not supported"));
        assert!(mistake(|b, _| _ = b.private_array(ty, 2)).contains("not supported"));
    }
}

#[test]
fn float_modes_hold_from_where_they_are_set() {
    let mut module = Module::default();
    let params = vec![Param::buffer("out", 4), Param::new(Type::F32)];
    let mut b = Builder::new(&mut module, "k", params, Type::VOID);
    let entry = b.current_block();
    let out = b.param(0);
    let x = b.param(1);
    b.mark_kernel();
    b.allow_fusion(true);
    let fusable = b.fmul(x, x);
    b.allow_fusion(false);
    let exact = b.fadd(fusable, x);
    b.allow_approximation(true);
    let rough = b.fdiv(exact, x);
    b.store(out, rough);
    assert_eq!(b.current_block(), entry);
    b.ret(None);
    b.finish().unwrap();

    let text = module.to_string();
    for words in ["amdgpu_kernel", "fmul contract float", "fadd float", "fdiv arcp afn float"] {
        assert!(text.contains(words), "no `{words}` in {text}");
    }
}
