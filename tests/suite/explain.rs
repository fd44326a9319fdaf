//! The data of the page that `explain` writes. `tests/page.py` tries its script in a browser.

use serde_json::Value;
use wavelift::{Compiler, Options, Target};

const KERNEL: &str = r#"define amdgpu_kernel void @"</script><b>"(ptr addrspace(1) %out, i32 %n) {
  %id = call i32 @llvm.amdgcn.workitem.id.x() ; <!-- <script>alert(1)</script>
  %is_wanted = icmp ult i32 %n, 9
  br i1 %is_wanted, label %test, label %end
test:
  %is_low = icmp ult i32 %id, %n
  br i1 %is_low, label %work, label %end
work:
  %place = getelementptr i32, ptr addrspace(1) %out, i32 %id
  %old = load i32, ptr addrspace(1) %place
  %same = add i32 %old, 0
  %new = mul i32 %same, %old
  store i32 %new, ptr addrspace(1) %place
  br label %end
end:
  ret void
}"#;

fn page(text: &str, cpu: &str) -> String {
    Compiler::new(Options::new(Target::parse(cpu, "").unwrap())).explain("k.ll", text).unwrap()
}

fn kernel(cpu: &str) -> Value {
    let page = page(&KERNEL.replace("\"</script><b>\"", "k"), cpu);
    let data = page.split("application/json\">").nth(1).unwrap().split("</script>").next().unwrap();
    serde_json::from_str::<Value>(data).unwrap()["kernels"][0].take()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

#[test]
fn the_users_text_stays_text() {
    let first = page(KERNEL, "gfx1100");
    assert_eq!(first.matches("<script").count(), 2);
    assert_eq!(first.matches("</script").count(), 2);
    assert!(!first.contains("<b>") && !first.contains("<!--"));
    assert_eq!(first, page(KERNEL, "gfx1100"));
}

#[test]
fn every_family_has_passes_branches_and_linked_lines() {
    for (cpu, multiply) in [("gfx1100", "v_mul_lo_u32"), ("cypress", "MULLO"), ("sm_90", "mul.lo")] {
        let kernel = kernel(cpu);
        let simplify = items(&kernel["passes"]).find(|pass| pass["name"] == "simplify").unwrap();
        assert!(items(&simplify["changes"]).any(|change| change[1].as_u64() > change[3].as_u64()), "{cpu}");
        assert_eq!(items(&kernel["blocks"]).filter(|block| block["diverges"] == true).count(), 1, "{cpu}");
        let product = items(&kernel["code"]).filter(|row| row["origin"] == "k.ll:12").last().unwrap();
        assert!(product["text"].as_str().unwrap().contains(multiply), "{product}");
        let source = items(&kernel["source"]).find(|row| row["key"] == product["key"]).unwrap();
        assert_eq!(source["text"], "  %new = mul i32 %same, %old");
    }
}

#[test]
fn pressure_and_bundles_are_there_where_they_exist() {
    let amdgcn = kernel("gfx1100");
    let r600 = kernel("cypress");
    assert_eq!(amdgcn["plots"][1]["stage"], "clustered");
    assert_eq!(items(&amdgcn["plots"][1]["vgprs"]).filter_map(Value::as_u64).max(), Some(2));
    assert_eq!(amdgcn["steps"][0], serde_json::json!([16, 96]));

    let mut seats = items(&r600["bundles"]).flat_map(items);
    assert_eq!(seats.find(|seat| seat["text"].as_str().unwrap().contains("MULLO")).unwrap()["slot"], 4);
}
