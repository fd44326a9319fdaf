"""`wavelift.triton`, and `wavelift.run` on what Triton compiles."""

import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest
import triton
import triton_kernels as kernels
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import wavelift
import wavelift.triton

pytestmark = pytest.mark.filterwarnings("error::wavelift.triton.FallbackWarning")
on_each_cpu = pytest.mark.parametrize("cpu", ["gfx942", "gfx950", "gfx1100", "gfx1201"])

SOFTMAX = {"out": "*fp32", "x": "*fp32", "columns": "i32"}
MULTIPLY_ADD = {"out": "*fp32", "a": "fp32", "b": "fp32", "c": "fp32"}
MATMUL = {"c": "*fp32", "a": "*fp16", "b": "*fp16", "n": "i32", "k": "i32"}


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))


@pytest.fixture(params=[False, True], ids=["optimised", "raw"])
def either_ir(request, monkeypatch):
    monkeypatch.setattr(wavelift.triton, "skip_llvm_optimiser", request.param)


def build(function, signature, constants=None, cpu="gfx942", aligned=(), **options):
    """`aligned` names the arguments that are multiples of 16."""
    hints = {(function.arg_names.index(name),): [["tt.divisibility", 16]] for name in aligned}
    target = GPUTarget("hip", cpu, 64 if cpu.startswith("gfx9") else 32)
    return triton.compile(ASTSource(function, signature, constants, hints), target, options)


def normal(shape, dtype, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def softmax(x):
    powers = np.exp(x - x.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


@on_each_cpu
def test_softmax(cpu, either_ir):
    kernel = build(kernels.softmax, SOFTMAX, {"BLOCK": 512}, cpu)
    x = normal((3, 300), np.float32)
    out = np.zeros_like(x)
    wavelift.run(kernel, out, x, 300, grid=3)
    np.testing.assert_allclose(out, softmax(x), rtol=1e-5)
    assert (kernel.name, kernel.metadata.wavelift) == ("softmax", wavelift.__version__)


@on_each_cpu
def test_matmul(cpu, either_ir):
    kernel = build(kernels.matmul, MATMUL, {"TILE_M": 32, "TILE_N": 64, "TILE_K": 32}, cpu, aligned=MATMUL)
    a, b = normal((64, 96), np.float16, 1), normal((96, 128), np.float16, 2)
    c = np.zeros((64, 128), np.float32)
    wavelift.run(kernel, c, a, b, 128, 96, grid=(2, 2))
    np.testing.assert_allclose(c, np.float32(a) @ np.float32(b), atol=1e-4)
    assert ("v_mfma" if cpu.startswith("gfx9") else "v_wmma") in kernel.asm["amdgcn"]


@on_each_cpu
def test_attention(cpu, either_ir):
    pointers = {"out": "*fp32", "q": "*fp16", "k": "*fp16", "v": "*fp16"}
    kernel = build(kernels.attention, pointers | {"scale": "fp32"}, {"TILE": 32, "WIDTH": 32}, cpu, pointers)
    q, k, v = normal((3, 96, 32), np.float16)
    out = np.zeros((96, 32), np.float32)
    wavelift.run(kernel, out, q, k, v, 0.25, grid=3)
    scores = np.where(np.tri(96), np.float32(q) @ np.float32(k).T * 0.25, -np.inf)
    np.testing.assert_allclose(out, softmax(scores) @ v, atol=2e-3)


@pytest.mark.parametrize(("fusion", "expected"), [(True, -(2.0**-26)), (False, 0)])
def test_fusion_is_as_asked(fusion, expected):
    kernel = build(kernels.multiply_add, MULTIPLY_ADD, enable_fp_fusion=fusion)
    out = np.ones(1, np.float32)
    wavelift.run(kernel, out, 1 + 2.0**-13, 1 - 2.0**-13, -1, grid=1)
    assert out[0] == expected


@pytest.mark.parametrize(("flush", "expected"), [(True, 0), (False, 2.0**-140)])
def test_denormals_are_as_asked(flush, expected):
    kernel = build(kernels.multiply_add, MULTIPLY_ADD, allow_flush_denorm=flush)
    out = np.ones(1, np.float32)
    wavelift.run(kernel, out, 2.0**-70, 2.0**-70, 0, grid=1)
    assert out[0] == expected


def test_modes_and_register_budgets_are_as_asked():
    for mode, bit in [("cu", 0), ("wgp", 1)]:
        kernel = build(kernels.multiply_add, MULTIPLY_ADD, cpu="gfx1100", wgp_cu_mode=mode)
        assert f".amdhsa_workgroup_processor_mode {bit}" in kernel.asm["amdgcn"]
    for waves, spills in [(0, False), (8, True)]:
        kernel = build(kernels.softmax, SOFTMAX, {"BLOCK": 4096}, num_warps=1, waves_per_eu=waves)
        assert ("scratch_store" in kernel.asm["amdgcn"]) == spills


def test_too_much_lds_is_left_for_the_autotuner_to_find():
    tiles = {"TILE_M": 64, "TILE_N": 64, "TILE_K": 128}
    kernel = build(kernels.matmul, MATMUL, tiles, aligned=MATMUL, num_stages=4)
    assert kernel.metadata.shared > 65536 and kernel.metadata.wavelift


def test_a_refused_kernel_falls_back_with_one_warning(either_ir):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        kernel = build(kernels.assembler_directive, {"out": "*i32"})
    (warning,) = caught
    assert warning.category is wavelift.triton.FallbackWarning
    assert "assembler_directive" in str(warning.message) and "assembly" in str(warning.message)
    out = np.zeros(1, np.int32)
    wavelift.run(kernel, out, grid=1)
    assert (out[0], kernel.metadata.wavelift) == (6, None)


def test_the_cache_keeps_our_code_apart(monkeypatch):
    assert build(kernels.multiply_add, MULTIPLY_ADD).metadata.wavelift
    monkeypatch.setattr(triton.knobs.runtime, "add_stages_inspection_hook", None)
    assert not hasattr(build(kernels.multiply_add, MULTIPLY_ADD).metadata, "wavelift")


def test_assembly_that_a_later_hook_changes_is_what_runs(monkeypatch):
    def edit(*arguments):
        key = wavelift.triton.hook(*arguments)
        if arguments:
            stages = arguments[1]
            make = stages["amdgcn"]
            stages["amdgcn"] = lambda *inputs: make(*inputs).replace("v_add_f32", "v_max_f32")
        return key

    monkeypatch.setattr(triton.knobs.runtime, "add_stages_inspection_hook", edit)
    out = np.zeros(1, np.float32)
    wavelift.run(build(kernels.multiply_add, MULTIPLY_ADD, enable_fp_fusion=False), out, 2, 3, 4, grid=1)
    assert out[0] == 6


def test_nvidia_targets_are_left_alone():
    kernel = triton.compile(ASTSource(kernels.multiply_add, MULTIPLY_ADD), GPUTarget("cuda", 80, 32))
    assert "cubin" in kernel.asm and not hasattr(kernel.metadata, "wavelift")


EARLIER_HOOK = """
import triton
seen = []
def spy(backend=None, stages=None, *rest):
    if backend is None:
        return "spy", "spy"
    make = stages["hsaco"]
    stages["hsaco"] = lambda text, metadata: seen.append(metadata["wavelift"]) or make(text, metadata)
triton.knobs.runtime.add_stages_inspection_hook = spy

from test_triton import MULTIPLY_ADD, build, kernels, wavelift
build(kernels.multiply_add, MULTIPLY_ADD)
assert seen == [wavelift.__version__]
assert all("spy" in key and wavelift.__version__ in key for key in wavelift.triton.hook())
"""


def test_an_earlier_hook_still_runs():
    subprocess.run([sys.executable, "-B", "-c", EARLIER_HOOK], cwd=Path(__file__).parent, check=True)


def test_descriptors_and_tuples_are_flattened():
    signature = {"out": "*fp32", "tile": "tensordesc<fp32[8, 8]>", "corner": ("i32", "i32")}
    matrix, out = normal((12, 16), np.float32), np.ones((8, 8), np.float32)
    wavelift.run(build(kernels.copy_tile, signature), out, matrix, (8, 4), grid=1)
    np.testing.assert_array_equal(out, np.pad(matrix[8:, 4:12], [(0, 4), (0, 0)]))


def test_prints_and_assertions_reach_python(capsys):
    kernel = build(kernels.report, {"x": "*i32"}, num_warps=1, debug=True)
    wavelift.run(kernel, np.int32([7]), grid=1)
    assert "value: 7" in capsys.readouterr().out
    with pytest.raises(wavelift.Fault):
        wavelift.run(kernel, np.int32([-7]), grid=1)
    assert "not positive" in "".join(capsys.readouterr())


def test_wrong_arguments_are_named():
    kernel = build(kernels.softmax, SOFTMAX, {"BLOCK": 64}, aligned=["columns"])
    x = np.zeros(16, np.float32)
    for arguments, words in [
        ((x, x), r"takes 3 arguments \(out, x, columns\)"),
        ((x, np.zeros(16), 16), "`x` .* not float64"),
        ((x, x[::2], 16), "contiguous"),
        ((x, x, 15), "multiple of 16"),
        ((x, x, 16, 128), "compiled for 64"),
    ]:
        with pytest.raises(TypeError, match=words):
            wavelift.run(kernel, *arguments, grid=1)
    with pytest.raises(wavelift.Fault, match="triton_kernels.py"):
        wavelift.run(kernel, x, x, 16, 64, grid=2)


def test_the_readme_example_prints_what_it_says(tmp_path):
    readme = (Path(__file__).parents[3] / "README.md").read_text()
    example = next(block for block in readme.split("```") if block.startswith("python") and "triton" in block)
    script = tmp_path / "example.py"
    script.write_text(example.removeprefix("python") + "assert kernel.metadata.wavelift")
    printed = subprocess.check_output([sys.executable, script], text=True)
    assert f"# {printed}" in example
