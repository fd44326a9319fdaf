//! Image instructions and formatted buffer accesses, on the texture objects that a launch makes.

use wavelift_sim::amdgcn::{CodeObject, Options};
use wavelift_sim::launch::Request;
use wavelift_sim::{Error, Launch};

use crate::assemble::object;

/// Runs `body` in one lane, with the descriptor of `texture` in `s[8:15]` and its sampler in `s[16:19]`.
fn run(cpu: &str, texture: &str, body: &str) -> Result<Launch, Error> {
    let descriptors = "s_load_b256 s[8:15], s[2:3], 0; s_load_b128 s[16:19], s[2:3], 48; wait scalar:0";
    let mut launch = Request::from_words("test", &[1], &[1], &[texture.into()])?.launch;
    CodeObject::parse(&object(cpu, &format!("{descriptors}; {body}")))?
        .run(&mut launch, &mut Options::default())?;
    Ok(launch)
}

/// What `instruction` gives for the coordinates `x` and `y`. It is stored in the first texel.
#[track_caller]
fn sampled(cpu: &str, options: &str, instruction: &str, [x, y]: [&str; 2]) -> f32 {
    let dim = if cpu == "gfx900" { "" } else { "dim:2D" };
    let wait = if cpu == "gfx1201" { "s_wait_samplecnt 0; wait load:0" } else { "wait load:0" };
    let body = format!(
        "v_mov_b32 v4, {x}; v_mov_b32 v5, {y}; v_mov_b32 v6, 0; v_mov_b32 v7, 0; {instruction} dmask:1 {dim}; {wait};
         image_store v8, v[6:7], s[8:15] dmask:1 {dim}"
    );
    let launch = run(cpu, &format!("texture(3x2{options}):f32[]:1,2,4,8,16,32"), &body).unwrap();
    f32::from_le_bytes(*launch.buffer(0).unwrap().first_chunk().unwrap())
}

#[test]
fn texels_are_loaded_sampled_and_stored() {
    let load = "image_load v8, v[4:5], s[8:15]";
    let sample = "image_sample_lz v8, v[4:5], s[8:15], s[16:19]";
    for cpu in ["gfx900", "gfx1030", "gfx1100", "gfx1201"] {
        assert_eq!(sampled(cpu, "", load, ["2", "1"]), 32.0);
        assert_eq!(sampled(cpu, "", load, ["3", "0"]), 0.0);
        assert_eq!(sampled(cpu, "", sample, ["1.9", "7.0"]), 16.0);
        assert_eq!(sampled(cpu, ",linear", sample, ["1.0", "1.0"]), (1.0 + 2.0 + 8.0 + 16.0) / 4.0);
        assert_eq!(sampled(cpu, ",linear,border", sample, ["0", "0.5"]), 0.5);
        assert_eq!(sampled(cpu, ",normalized,wrap", sample, ["1.5", "-0.25"]), 16.0);
        assert_eq!(sampled(cpu, ",normalized,mirror", sample, ["1.1", "-0.25"]), 4.0);
        assert_eq!(
            sampled(cpu, "", "image_gather4_lz v[8:11], v[4:5], s[8:15], s[16:19]", ["2.0", "1.0"]),
            16.0
        );
        assert_eq!(sampled(cpu, "", "image_get_resinfo v8, v6, s[8:15]", ["0", "0"]).to_bits(), 3);
    }
}

#[test]
fn a_formatted_buffer_converts_in_both_directions() {
    let body = "v_mov_b32 v3, 1; buffer_load_format_xy v[4:5], v3, s[8:11], 0 idxen; wait load:0;
        v_mul_f32 v4, 0.5, v4; v_mul_f32 v5, 4.0, v5; buffer_store_format_xy v[4:5], v0, s[8:11], 0 idxen";
    for cpu in ["gfx942", "gfx1030", "gfx1100"] {
        let launch = run(cpu, "texture(2,fetch,float):u8[]:0,0,100,200", body).unwrap();
        assert_eq!(launch.buffer(0).unwrap(), [50, 255, 100, 200]);
    }
}

#[test]
fn what_does_not_fit_is_refused() {
    let refusal = |texture: &str, body: &str| run("gfx1100", texture, body).unwrap_err().to_string();
    assert!(refusal("texture(3x2):f32[7]", "").contains("1, 2 or 4 elements"));
    assert!(refusal("texture(3,cubic):f32[3]", "").contains("no option `cubic`"));
    let load = "image_load v2, v0, s[8:15] dmask:1 dim:1D";
    assert!(refusal("texture(3x2):f32[6]", load).contains("another shape"));
    assert!(
        refusal("texture(3):f32[3]", &format!("s_bitset1_b32 s11, 20; {load}")).contains("not simulated")
    );
}
