import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import wavelift

SAXPY = (Path(__file__).parents[3] / "examples/saxpy.ll").read_text()


@pytest.mark.parametrize("cpu", wavelift.targets())
def test_saxpy_runs_on_every_target(cpu):
    x, y = np.arange(100, dtype=np.float32), np.ones(100, dtype=np.float32)
    wavelift.run(wavelift.compile(SAXPY, cpu), y, x, np.float32(2), grid=64)
    assert y.tolist() == (2 * x[:64] + 1).tolist() + [1] * 36


def test_a_view_gets_its_results_in_place():
    whole = np.zeros(8, dtype=np.float32)
    x = np.broadcast_to(np.float32(3), 4)
    wavelift.run(SAXPY, whole[::2], x, np.float32(2), grid=[4], workgroup=[4], kernel="saxpy")
    assert whole.tolist() == [6, 0] * 4


def test_statistics_and_assembly():
    output = wavelift.Compiler("gfx1100", assembly=True, debug_info=True).compile(SAXPY, name="mine.ll")
    assert [(kernel.name, kernel.occupancy, kernel.scratch_bytes) for kernel in output.kernels] == [
        ("saxpy", 16, 0)
    ]
    assert b"s_endpgm" in output.data and b"mine.ll" in output.data


def test_optimisation_can_be_switched_off():
    quick = wavelift.Compiler("gfx1100", assembly=True, optimise=False).compile(SAXPY)
    best = wavelift.Compiler("gfx1100", assembly=True).compile(SAXPY)
    assert b"s_clause" in best.data and b"s_clause" not in quick.data


def test_libraries_are_linked():
    compiler = wavelift.Compiler("gfx950", libraries={"answer.ll": "define i32 @answer() { ret i32 42 }"})
    text = """declare i32 @answer()
              define amdgpu_kernel void @ask(ptr addrspace(1) %out, ptr addrspace(3) %shared) {
                %answer = call i32 @answer()
                store volatile i32 %answer, ptr addrspace(3) %shared
                %again = load volatile i32, ptr addrspace(3) %shared
                store i32 %again, ptr addrspace(1) %out
                ret void
              }"""
    out = np.zeros(1, dtype=np.int32)
    wavelift.run(compiler.compile(text), out, wavelift.Local(4), grid=1)
    assert out[0] == 42
    assert "@ask" in compiler.explain(text)


def test_a_refusal_has_its_place_and_survives_pickling():
    with pytest.raises(wavelift.CompileError) as caught:
        wavelift.compile(SAXPY.replace("fmul", "fmull"), "gfx1100")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.line) == ("input", 11)
    assert "fmull" in str(error)


def test_wrong_arguments_are_named():
    y = np.zeros(4, dtype=np.float32)
    with pytest.raises(ValueError, match="gfx1100"):
        wavelift.Compiler("gfx1")
    with pytest.raises(TypeError, match="argument 2 needs a width"):
        wavelift.run(SAXPY, y, y, 2.0, grid=4)
    with pytest.raises(TypeError, match="argument 1 has elements of >f4"):
        wavelift.run(SAXPY, y, y.astype(">f4"), np.float32(2), grid=4)
    with pytest.raises(ValueError, match="nope"):
        wavelift.run(SAXPY, y, y, np.float32(2), grid=4, kernel="nope")


def test_a_fault_leaves_the_arrays_alone():
    y = np.ones(100, dtype=np.float32)
    with pytest.raises(wavelift.Fault) as caught:
        wavelift.run(wavelift.compile(SAXPY, "gfx1100"), y, y.copy(), np.float32(2), grid=128)
    assert caught.value.rule == "out-of-bounds"
    assert (y == 1).all()


def test_threads_share_a_compiler():
    compiler = wavelift.Compiler("gfx942")
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(compiler.compile, [SAXPY] * 32)) == {compiler.compile(SAXPY)}


def test_an_array_that_is_given_twice_gets_both_changes():
    text = """define amdgpu_kernel void @k(ptr addrspace(1) %a, ptr addrspace(1) %b) {
                store i32 1, ptr addrspace(1) %a
                %second = getelementptr i32, ptr addrspace(1) %b, i32 1
                store i32 2, ptr addrspace(1) %second
                ret void
              }"""
    both = np.zeros(2, dtype=np.int32)
    wavelift.run(text, both, both, grid=1)
    assert both.tolist() == [1, 2]
