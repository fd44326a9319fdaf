//! What a runtime or a driver reads in the output.

use wavelift::{FileType, Options};
use wavelift_sim::{Arg, Launch};

use crate::everywhere::{buffer, check, compile, listing, target};
use crate::harness::execute::simulate;

const EMPTY: &str = "define amdgpu_kernel void @k() { ret void }";
const FORMATS: &str = "!llvm.printf.fmts = !{!0}\n!0 = !{!\"1:1:4:%d\\0A\"}";

/// A kernel that has `%block`, the pointer to the hidden arguments.
fn with_block(attributes: &str, body: &str) -> String {
    format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {attributes} {{
           %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
           {body}
           ret void
         }}\n"
    )
}

fn read_at(offset: &str, ty: &str) -> String {
    format!(
        "%at = getelementptr i8, ptr addrspace(4) %block, i32 {offset}
         %v = load {ty}, ptr addrspace(4) %at, align 4
         store {ty} %v, ptr addrspace(1) %out"
    )
}

fn hidden(text: &str) -> Vec<String> {
    let listing = listing(text, target("gfx1100"));
    listing.lines().filter_map(|line| Some(line.split_once("hidden_")?.1.to_owned())).collect()
}

#[test]
fn exactly_the_hidden_arguments_that_are_read_are_listed() {
    let reads = |offset, ty| hidden(&(with_block("", &read_at(offset, ty)) + FORMATS));
    assert_eq!(reads("4", "i32"), ["block_count_y"]);
    assert_eq!(reads("72", "i64"), ["printf_buffer"]);
    assert_eq!(reads("80", "<3 x i64>"), ["hostcall_buffer", "multigrid_sync_arg", "heap_v1"]);
    assert_eq!(reads("120", "i32"), ["dynamic_lds_size"]);
    assert_eq!(hidden(EMPTY), [""; 0]);

    let any_axis = format!("%step = and i32 %n, 4\n{}", read_at("%step", "i32"));
    assert_eq!(hidden(&with_block("", &any_axis)), ["block_count_x", "block_count_y"]);
}

#[test]
fn a_pointer_that_escapes_may_read_all_that_is_not_ruled_out() {
    let escape = "store ptr addrspace(4) %block, ptr addrspace(1) %out";
    let has = |text: &str, name: &str| hidden(text).iter().any(|listed| listed == name);
    let plain = with_block("", escape);
    assert!(has(&plain, "hostcall_buffer") && has(&plain, "heap_v1") && has(&plain, "grid_dims"));
    assert!(!has(&plain, "printf_buffer") && !has(&plain, "dynamic_lds_size"));

    let promised = with_block("\"amdgpu-no-hostcall-ptr\"", escape);
    assert!(!has(&promised, "hostcall_buffer") && has(&promised, "heap_v1"));

    let with_lds = with_block("", &format!("{escape}\nstore volatile i8 0, ptr addrspace(3) @lds"));
    assert!(has(&(with_lds + "@lds = external addrspace(3) global [0 x i8]"), "dynamic_lds_size"));
}

#[test]
fn a_subroutine_gets_only_the_services_that_it_reads() {
    let services = |body: &str| {
        let mut listed = hidden(&format!(
            "define void @f(ptr addrspace(1) %out, i32 %n) noinline {{
               %block = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
               {body}
               ret void
             }}
             define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %n) {{
               call void @f(ptr addrspace(1) %out, i32 %n)
               ret void
             }}"
        ));
        listed.retain(|name| ["hostcall_buffer", "heap_v1"].contains(&name.as_str()));
        listed
    };
    assert_eq!(services(&read_at("80", "i64")), ["hostcall_buffer"]);
    assert_eq!(services(&read_at("96", "i64")), ["heap_v1"]);
    assert_eq!(services(&read_at("%n", "i64")), ["hostcall_buffer", "heap_v1"]);
}

#[test]
fn formats_reach_the_object_even_through_machine_ir() {
    let text = with_block("", &read_at("72", "i64")) + FORMATS;
    let gfx1100 = target("gfx1100");
    let object = compile(&text, gfx1100).unwrap();
    let entry = b"\xadamdhsa.printf\x91\xa91:1:4:%d\n";
    assert!(object.windows(entry.len()).any(|bytes| bytes == entry));
    assert!(listing(&text, gfx1100).contains(r#"amdhsa.printf: [!str "1\x3a1\x3a4\x3a\x25d\x0a"]"#));

    let mut options = Options::new(gfx1100);
    options.stop_after = Some("select".into());
    let machine_ir = String::from_utf8(wavelift::compile(&text, &options).unwrap().bytes).unwrap();
    assert_eq!(compile(&machine_ir, gfx1100).unwrap(), object);
}

#[test]
fn attributes_reach_the_metadata_and_the_descriptor() {
    for (attribute, setting) in [
        (r#""uniform-work-group-size"="true""#, ".uniform_work_group_size: 1"),
        (r#""amdgpu-ieee"="false""#, ".amdhsa_ieee_mode 0"),
        (r#""amdgpu-dx10-clamp"="false""#, ".amdhsa_dx10_clamp 0"),
    ] {
        let text = EMPTY.replace("()", &format!("() {attribute}"));
        assert!(listing(&text, target("gfx1100")).contains(setting));
        assert!(!listing(EMPTY, target("gfx1100")).contains(setting));
    }
}

#[test]
fn scratch_is_enabled_only_where_it_is_used() {
    let with_stack =
        EMPTY.replace("ret", "%s = alloca i32, addrspace(5) store volatile i32 1, ptr addrspace(5) %s ret");
    for cpu in ["gfx900", "gfx90a", "gfx1030"] {
        assert!(listing(EMPTY, target(cpu)).contains("private_segment_wavefront_offset 0"));
        assert!(listing(&with_stack, target(cpu)).contains("private_segment_wavefront_offset 1"));
    }
}

#[test]
fn a_packed_struct_follows_its_neighbour_without_padding() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(1) %out, i8 %pad, ptr addrspace(4) byref({ i32 }) align 1 %s) {
          %v = load i32, ptr addrspace(4) %s, align 1
          store i32 %v, ptr addrspace(1) %out
          ret void
        }";
    assert!(listing(text, target("gfx942")).contains(".offset: 9\n"));
    let args = vec![buffer([0]), Arg::Bytes(vec![9]), Arg::Bytes(vec![1, 2, 3, 4])];
    check(text, &Launch::new("k", &[1], &[1], args).unwrap(), &[0x0403_0201]);
}

#[test]
fn no_ptx_parameter_points_to_shared_memory() {
    let ptx = listing("define ptx_kernel void @k(ptr addrspace(3) %s) { ret void }", target("sm_90"));
    assert!(ptx.contains(".param .u64 $param0") && !ptx.contains(".shared"), "{ptx}");
}

#[test]
fn a_module_needs_no_kernel() {
    let text = "@table = addrspace(1) global [2 x i32] [i32 1, i32 2]
        @other = alias i32, ptr addrspace(1) @table
        define void @unused() { call void asm \"\", \"\"() ret void }";
    let assembly = listing(text, target("gfx1100"));
    assert!(assembly.contains(".globl table") && assembly.contains(".globl other"));

    let text = text.replace("@other = alias", "; ");
    assert!(listing(&text, target("sm_80")).contains(".visible .global .align 4 .u32 table[2]"));
    for cpu in ["gfx1100", "cypress", "sm_80"] {
        let mut options = Options::new(target(cpu));
        options.debug_info = true;
        let object = wavelift::compile(&text, &options).unwrap().bytes;
        let error = simulate(&object, &Launch::new("k", &[1], &[1], Vec::new()).unwrap()).unwrap_err();
        assert!(error.contains("kernel"), "{error}");
    }
    let mut options = Options::default();
    options.file_type = FileType::Assembly;
    assert!(wavelift::compile(&text, &options).unwrap_err().message().contains("no processor"));
}

#[test]
fn a_generic_processor_gets_code_object_version_6() {
    const ABI_VERSION: usize = 8;
    const FLAGS: std::ops::Range<usize> = 48..52;
    let object = compile(EMPTY, target("gfx11-generic")).unwrap();
    assert_eq!((object[ABI_VERSION], &object[FLAGS]), (4, &[0x54, 0, 0, 1][..]));
    let object = compile(EMPTY, target("gfx1101")).unwrap();
    assert_eq!((object[ABI_VERSION], &object[FLAGS]), (3, &[0x46, 0, 0, 0][..]));
}

#[test]
fn ir_for_another_runtime_is_refused() {
    let for_triple = |triple: &str, text: &str| {
        compile(&format!("target triple = \"{triple}\"\n{text}"), target("gfx1100"))
    };
    for triple in ["amdgcn-mesa-mesa3d", "amdgcn-amd-amdpal", "amdgcn--mesa3d"] {
        assert!(for_triple(triple, EMPTY).unwrap_err().contains("another runtime"));
    }
    assert!(for_triple("amdgcn--", EMPTY).is_ok());
    assert!(for_triple("amdgcn--", &with_block("", "")).unwrap_err().contains("Mesa"));
    let annotated = format!("{EMPTY}\n!nvvm.annotations = !{{!0}}\n!0 = !{{ptr @k, !\"kernel\", i32 1}}");
    assert!(for_triple("amdgcn-amd-amdhsa", &annotated).is_ok());
}
