"""Triton kernels for the tests of `wavelift.triton`."""

import triton
import triton.language as tl


@triton.jit
def softmax(out, x, columns, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    place = tl.program_id(0) * columns + column
    row = tl.load(x + place, mask=column < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + place, powers / tl.sum(powers), mask=column < columns)


@triton.jit
def matmul(c, a, b, n, k, TILE_M: tl.constexpr, TILE_N: tl.constexpr, TILE_K: tl.constexpr):
    """The tiles must divide the matrices."""
    rows = tl.program_id(0) * TILE_M + tl.arange(0, TILE_M)[:, None]
    columns = tl.program_id(1) * TILE_N + tl.arange(0, TILE_N)[None, :]
    step = tl.arange(0, TILE_K)
    total = tl.zeros((TILE_M, TILE_N), tl.float32)
    for start in range(0, k, TILE_K):
        left = tl.load(a + rows * k + (start + step)[None, :])
        right = tl.load(b + (start + step)[:, None] * n + columns)
        total = tl.dot(left, right, total)
    tl.store(c + rows * n + columns, total)


@triton.jit
def attention(out, q, k, v, scale, TILE: tl.constexpr, WIDTH: tl.constexpr):
    """Causal attention for one head, with a running softmax."""
    first = tl.program_id(0) * TILE
    rows = first + tl.arange(0, TILE)
    features = tl.arange(0, WIDTH)[None, :]
    queries = tl.load(q + rows[:, None] * WIDTH + features)
    peak = tl.full((TILE,), -float("inf"), tl.float32)
    weight = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, WIDTH), tl.float32)
    for start in range(0, first + TILE, TILE):
        seen = start + tl.arange(0, TILE)
        keys = tl.load(k + seen[:, None] * WIDTH + features)
        values = tl.load(v + seen[:, None] * WIDTH + features)
        scores = tl.dot(queries, tl.trans(keys)) * scale
        scores = tl.where(seen[None, :] <= rows[:, None], scores, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        shares = tl.exp(scores - new_peak[:, None])
        decay = tl.exp(peak - new_peak)
        weight = weight * decay + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), values, total * decay[:, None])
        peak = new_peak
    tl.store(out + rows[:, None] * WIDTH + features, total / weight[:, None])


@triton.jit
def multiply_add(out, a, b, c):
    tl.store(out, a * b + c)


@triton.jit
def copy_tile(out, tile, corner):
    """Copies 8 by 8 elements from the descriptor `tile`."""
    places = tl.arange(0, 8)[:, None] * 8 + tl.arange(0, 8)[None, :]
    tl.store(out + places, tile.load([corner[0], corner[1]]))


@triton.jit
def assembler_directive(out):
    """Only LLVM's assembler evaluates `.rept`."""
    text: tl.constexpr = "v_mov_b32 $0, 0\n.rept 3\nv_add_u32 $0, 2, $0\n.endr"
    tl.store(out, tl.inline_asm_elementwise(text, "=v", [], tl.int32, is_pure=True, pack=1))


@triton.jit
def report(x):
    value = tl.load(x)
    tl.device_print("value", value)
    tl.device_assert(value > 0, "not positive")
