//! Images and formatted buffers, on the texture objects that a launch makes. Only the simulator runs them.

use wavelift_sim::launch::Request;

use crate::everywhere::{compile, target};
use crate::harness::execute::simulate;

/// Runs `body` in one lane, which has `texture` as `%image` or `%buffer`, and its `%sampler`. Gives the texels afterwards.
fn texels_after(processor: &str, texture: &str, body: &str) -> Vec<u8> {
    let text = format!(
        "define amdgpu_kernel void @k(ptr addrspace(4) %object) {{
           %image = load <8 x i32>, ptr addrspace(4) %object
           %buffer = load <4 x i32>, ptr addrspace(4) %object
           %sampler.at = getelementptr i8, ptr addrspace(4) %object, i32 48
           %sampler = load <4 x i32>, ptr addrspace(4) %sampler.at, align 16
           {body}
           ret void
         }}"
    );
    let launch = Request::from_words("k", &[1], &[1], &[texture.into()]).unwrap().launch;
    let object = compile(&text, target(processor)).unwrap();
    simulate(&object, &launch).unwrap().buffer(0).unwrap().to_vec()
}

#[test]
fn a_texel_and_a_filtered_sample_are_stored() {
    let body = "%texel = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 1, i32 2, i32 1, <8 x i32> %image, i32 0, i32 0)
        %red = extractelement <4 x float> %texel, i32 0
        %mean = call float @llvm.amdgcn.image.sample.lz.2d.f32.f32(i32 1, float 1.0, float 1.0, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
        %sum = fadd float %red, %mean
        call void @llvm.amdgcn.image.store.2d.f32.i32(float %sum, i32 1, i32 2, i32 0, <8 x i32> %image, i32 0, i32 0)";
    let sum = 32.0 + (1.0 + 2.0 + 8.0 + 16.0) / 4.0;
    let expected = [1.0, 2.0, sum, 8.0, 16.0, 32.0].map(f32::to_le_bytes).concat();
    for processor in ["gfx900", "gfx1030", "gfx1100", "gfx1201"] {
        let texels = texels_after(processor, "texture(3x2,linear):f32[]:1,2,4,8,16,32", body);
        assert_eq!(texels, expected, "on {processor}");
    }
}

#[test]
fn a_formatted_buffer_converts_in_both_directions() {
    let body = "%pair = call <2 x float> @llvm.amdgcn.struct.buffer.load.format.v2f32(<4 x i32> %buffer, i32 1, i32 0, i32 0, i32 0)
        %scaled = fmul <2 x float> %pair, <float 0.5, float 4.0>
        call void @llvm.amdgcn.struct.buffer.store.format.v2f32(<2 x float> %scaled, <4 x i32> %buffer, i32 0, i32 0, i32 0, i32 0)";
    for processor in ["gfx942", "gfx1030", "gfx1100"] {
        let texels = texels_after(processor, "texture(2,fetch,float):u8[]:0,0,100,200", body);
        assert_eq!(texels, [50, 255, 100, 200], "on {processor}");
    }
}
