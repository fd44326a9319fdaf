//! Each ordering and scope must give the sequence that LLVM's `AMDGPUUsage` prescribes. No executor
//! models caches, so this is the only check of them.

use wavelift::{FileType, Options, Target};

const SCOPES: [&str; 3] = ["syncscope(\"workgroup\")", "syncscope(\"agent\")", ""];

/// What one family needs at workgroup, device and system scope. `W` is a wait for device memory and
/// LDS, and `L` one for LDS alone.
struct Family {
    processors: &'static [&'static str],
    release: [&'static str; 3],
    acquire: [&'static str; 3],
    load_bits: [&'static str; 3],
    store_bits: [&'static str; 3],
    exchange_bits: [&'static str; 3],
    /// What must come before even a relaxed read, because uncached accesses may pass each other.
    before_read: [&'static str; 3],
}

const GFX9: Family = Family {
    processors: &["gfx900", "gfx908"],
    release: ["L", "W", "W"],
    acquire: ["L", "W; buffer_wbinvl1_vol", "W; buffer_wbinvl1_vol"],
    load_bits: ["", "glc", "glc"],
    store_bits: [""; 3],
    exchange_bits: [""; 3],
    before_read: [""; 3],
};
const GFX10: Family = Family {
    processors: &["gfx1010", "gfx1030"],
    release: ["W"; 3],
    acquire: ["W; buffer_gl0_inv", "W; buffer_gl1_inv; buffer_gl0_inv", "W; buffer_gl1_inv; buffer_gl0_inv"],
    load_bits: ["glc", "glc dlc", "glc dlc"],
    ..GFX9
};
const GFX12_SCOPES: [&str; 3] = ["scope:SCOPE_SE", "scope:SCOPE_DEV", "scope:SCOPE_SYS"];

const FAMILIES: [Family; 6] = [
    GFX9,
    Family {
        processors: &["gfx90a"],
        release: ["L", "W", "buffer_wbl2; W"],
        acquire: ["L", "W; buffer_wbinvl1_vol", "W; buffer_invl2; buffer_wbinvl1_vol"],
        ..GFX9
    },
    Family {
        processors: &["gfx942", "gfx950"],
        release: ["L", "buffer_wbl2 sc1; W", "buffer_wbl2 sc0 sc1; W"],
        acquire: ["L", "W; buffer_inv sc1", "W; buffer_inv sc0 sc1"],
        load_bits: ["sc0", "sc1", "sc0 sc1"],
        store_bits: ["sc0", "sc1", "sc0 sc1"],
        exchange_bits: ["", "", "sc1"],
        before_read: [""; 3],
    },
    GFX10,
    Family { processors: &["gfx1100", "gfx1151"], load_bits: ["glc"; 3], ..GFX10 },
    Family {
        processors: &["gfx1200", "gfx1201"],
        release: ["W", "W", "global_wb scope:SCOPE_SYS; W"],
        acquire: [
            "W; global_inv scope:SCOPE_SE",
            "W; global_inv scope:SCOPE_DEV",
            "W; global_inv scope:SCOPE_SYS",
        ],
        load_bits: GFX12_SCOPES,
        store_bits: GFX12_SCOPES,
        exchange_bits: GFX12_SCOPES,
        before_read: ["", "", "W; "],
    },
];

fn assembly(processor: &str, features: &str, text: &str) -> String {
    let mut options = Options::new(Target::parse(processor, features).unwrap());
    options.file_type = FileType::Assembly;
    String::from_utf8(wavelift::compile(text, &options).unwrap().bytes).unwrap()
}

/// The instructions of `operation`, which runs while a store to LDS and one to device memory are in flight.
/// An access shows as `access` with its cache bits.
fn sequence(processor: &str, features: &str, operation: &str) -> String {
    let text = format!(
        "define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %other, ptr addrspace(3) %lds) {{
           store i8 1, ptr addrspace(3) %lds
           store i8 1, ptr addrspace(1) %other
           fence syncscope(\"wavefront\") seq_cst
           {operation}
           fence syncscope(\"wavefront\") seq_cst
           store i16 1, ptr addrspace(1) %other
           ret void
         }}"
    );
    let listing = assembly(processor, features, &text);
    let lines: Vec<_> = listing.lines().map(str::trim).collect();
    let stores =
        |width: [&str; 2], line: &&str| width.iter().any(|suffix| line.contains(&format!("{suffix} ")));
    let start = lines.iter().rposition(|line| stores(["_b8", "_byte"], line)).unwrap() + 1;
    let end = lines.iter().position(|line| stores(["_b16", "_short"], line)).unwrap();

    let mut steps: Vec<String> = Vec::new();
    for line in &lines[start..end] {
        let is_wait = line.starts_with("s_wait") && !line.contains("depctr") && !line.contains("alu");
        if is_wait {
            let after_wait = steps.pop_if(|last| last == "W" || last == "L");
            let for_memory =
                ["vmcnt(0)", "vscnt", "storecnt", "loadcnt"].iter().any(|counter| line.contains(counter));
            steps.push(if for_memory || after_wait.as_deref() == Some("W") { "W" } else { "L" }.into());
        } else if let Some((_, operands)) = line.split_once("s[").filter(|_| line.starts_with("global_")) {
            steps.push(format!("access{}", operands.split_once(']').unwrap().1));
        } else if line.starts_with("global_") || line.starts_with("buffer_") {
            steps.push(line.to_string());
        }
    }
    steps.join("; ")
}

fn for_each_scope(check: impl Fn(&Family, &str, usize)) {
    for family in &FAMILIES {
        family
            .processors
            .iter()
            .for_each(|processor| (0..3).for_each(|scope| check(family, processor, scope)));
    }
}

fn access(bits: &str) -> String {
    format!("access {bits}").trim_end().into()
}

#[test]
fn fences() {
    for_each_scope(|family, processor, scope| {
        for (ordering, expected) in [("release", family.release[scope]), ("acquire", family.acquire[scope])] {
            let fence = format!("fence {} {ordering}", SCOPES[scope]);
            assert_eq!(sequence(processor, "", &fence), expected, "{fence} on {processor}");
        }
    });
}

#[test]
fn a_release_comes_before_its_store_and_an_acquire_after_its_load() {
    for_each_scope(|family, processor, scope| {
        let store = format!("store atomic i32 1, ptr addrspace(1) %p {} release, align 4", SCOPES[scope]);
        let expected = format!("{}; {}", family.release[scope], access(family.store_bits[scope]));
        assert_eq!(sequence(processor, "", &store), expected, "{store} on {processor}");

        let load = format!("%v = load atomic i32, ptr addrspace(1) %p {} acquire, align 4", SCOPES[scope]);
        let expected = format!(
            "{}{}; {}",
            family.before_read[scope],
            access(family.load_bits[scope]),
            family.acquire[scope]
        );
        // A wait for the unused result may follow, if its register is wanted again.
        let found = sequence(processor, "", &load).replace("; W; W", "; W");
        assert!(
            found == expected || found == expected.replace("; L", "; W"),
            "{load} on {processor}: {found}"
        );
    });
}

#[test]
fn a_relaxed_exchange_only_names_its_scope() {
    for_each_scope(|family, processor, scope| {
        let exchange = format!("%v = atomicrmw xchg ptr addrspace(1) %p, i32 1 {} monotonic", SCOPES[scope]);
        assert_eq!(
            sequence(processor, "", &exchange),
            format!("{}{}", family.before_read[scope], access(family.exchange_bits[scope])),
            "{exchange} on {processor}"
        );
    });
}

#[test]
fn a_workgroup_on_one_compute_unit_acquires_without_its_caches() {
    for processor in ["gfx1030", "gfx1100", "gfx1201"] {
        assert_eq!(sequence(processor, "+cumode", "fence syncscope(\"workgroup\") acquire"), "L");
        assert_eq!(sequence(processor, "+cumode", "fence syncscope(\"workgroup\") release"), "W");
    }
}

#[test]
fn a_release_waits_for_a_scalar_load_of_memory_that_others_may_then_write() {
    let text = "define amdgpu_kernel void @k(ptr addrspace(1) %p) {
          %old = load i32, ptr addrspace(1) %p
          fence syncscope(\"workgroup\") release
          call void @llvm.amdgcn.s.barrier()
          %new = add i32 %old, 1
          store i32 %new, ptr addrspace(1) %p
          ret void
        }";
    let listing = assembly("gfx1201", "", text);
    let (_, after_load) = listing.split_once("s_load_b32").unwrap();
    assert!(after_load.find("s_wait_kmcnt").unwrap() < after_load.find("s_barrier").unwrap(), "{listing}");
}
