"""Measures Triton's whole compile time, with its own AMD back end and with wavelift.

It needs the wheel and `triton`, and no GPU:  python benches/triton_compile.py --cpu gfx942
Each figure is the median over several rounds of the seconds that `triton.compile` takes, with an empty cache.
"""

import argparse
import itertools
import statistics
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import triton
from triton import knobs
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import wavelift.triton

# The kernels are those whose values the tests check.
sys.path.append(str(Path(__file__).parents[1] / "bindings/python/tests"))
import triton_kernels  # noqa: E402

# A kernel with its constants, and Triton's options for it.
Configuration = tuple[ASTSource, dict[str, int]]

# For each column, the hook, and whether LLVM's optimiser is skipped.
BACK_ENDS = {
    "LLVM": (None, False),
    "wavelift after -O3": (wavelift.triton.hook, False),
    "wavelift without -O3": (wavelift.triton.hook, True),
}


def source(function: Any, signature: dict[str, str], **constants: int) -> ASTSource:
    """The kernel as a launch on aligned tensors under 2 GB specialises it."""
    hints = {}
    for index, kind in enumerate(signature.values()):
        if kind.startswith("*"):
            hints[(index,)] = [["tt.divisibility", 16], ["tt.pointer_range", 32]]
        elif kind == "i32":
            hints[(index,)] = [["tt.divisibility", 16]]
    return ASTSource(function, signature, constants, hints)


def matmul(m: int, n: int, k: int, warps: int) -> Configuration:
    signature = {"c": "*fp32", "a": "*fp16", "b": "*fp16", "n": "i32", "k": "i32"}
    return source(triton_kernels.matmul, signature, TILE_M=m, TILE_N=n, TILE_K=k), {"num_warps": warps}


def attention(tile: int, width: int, warps: int, stages: int) -> Configuration:
    signature = {"out": "*fp32", "q": "*fp16", "k": "*fp16", "v": "*fp16", "scale": "fp32"}
    options = {"num_warps": warps, "num_stages": stages}
    return source(triton_kernels.attention, signature, TILE=tile, WIDTH=width), options


def workloads() -> Iterator[tuple[str, list[Configuration]]]:
    tiles = itertools.product([64, 128, 256], [64, 128, 256], [32, 64], [4, 8])
    yield "matmul sweep", list(itertools.starmap(matmul, tiles))
    heads = itertools.product([32, 64, 128], [64, 128], [4, 8], [1, 2])
    yield "attention sweep", list(itertools.starmap(attention, heads))
    yield "matmul, 256 x 256 x 64 on one wave", [matmul(256, 256, 64, warps=1)]


def seconds(configurations: list[Configuration], target: GPUTarget, back_end: str) -> float:
    knobs.runtime.add_stages_inspection_hook, wavelift.triton.skip_llvm_optimiser = BACK_ENDS[back_end]
    with tempfile.TemporaryDirectory() as knobs.cache.dir:
        start = time.perf_counter()
        for kernel, options in configurations:
            triton.compile(kernel, target, options | {"enable_fp_fusion": True})
        return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", default="gfx942")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--every", type=int, default=1, help="take only every Nth configuration of a sweep")
    parser.add_argument(
        "-k", default="", metavar="TEXT", help="take only the workloads with this in their name"
    )
    arguments = parser.parse_args()
    target = GPUTarget("hip", arguments.cpu, 64 if arguments.cpu.startswith("gfx9") else 32)
    # A fallback would put LLVM's time in our columns.
    warnings.simplefilter("error", wavelift.triton.FallbackWarning)
    # The first compilation loads libraries and hashes them.
    for back_end in BACK_ENDS:
        seconds([matmul(32, 32, 32, warps=4)], target, back_end)

    print("| Workload | Kernels |", " | ".join(BACK_ENDS), "|")
    print("|---" * (2 + len(BACK_ENDS)) + "|")
    for name, configurations in workloads():
        if arguments.k not in name:
            continue
        chosen = configurations[:: arguments.every]
        rounds = [[seconds(chosen, target, each) for each in BACK_ENDS] for _ in range(arguments.rounds)]
        llvm, *ours = map(statistics.median, zip(*rounds, strict=True))
        cells = [f"{llvm:.2f} s"] + [f"{own:.2f} s ({llvm / own:.2f}x)" for own in ours]
        print(f"| {name} | {len(chosen)} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
