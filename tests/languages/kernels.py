#!/usr/bin/env python3
"""Kernels as Numba, Triton and CuPy take them."""
import math, sys
from dataclasses import dataclass

import cupy as cp
import triton
import triton.language as tl
from numba import cuda, float32

TILE = 16
SOURCE = r'''
#define STEP 2
// Clamps and scales.
__device__ float clamp(float x, float top) { return x < top ? x : top; }
__device__ int unused(int a) { return a * STEP; }
extern "C" __global__ void scale(const float *x, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        float v = clamp(x[i], 3.0f);
        y[i] = __fdividef(v, 7.0f) * STEP;
    }
}
'''


@dataclass
class Grid:
    rows: int
    columns: int = 4

    def size(self, padding=0):
        return self.rows * self.columns + padding


@cuda.jit(device=True, inline=True)
def square(x: float) -> float:
    return x * x


@cuda.jit
def norm(a, out):
    tile = cuda.shared.array(shape=(TILE, TILE), dtype=float32)
    i, j = cuda.grid(2)
    if i >= a.shape[0] or \
       j >= a.shape[1]:
        return
    elif i == j:
        tile[i, j] = 0.
    else:
        tile[i, j] = square(a[i, j])  # a remark
    cuda.syncthreads()
    for k in range(TILE):
        while k > 0: k //= 2; out[0] += 1e-3
    cuda.atomic.add(out, 0, math.sqrt(tile[i, j]))


@triton.autotune(configs=[triton.Config({'BLOCK': 1 << p}) for p in (6, 7) if p], key=['n'])
@triton.jit
def add(x_ptr, y_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(axis=0) * BLOCK + tl.arange(0, BLOCK)
    mask = offsets < n
    tl.store(y_ptr + offsets,
             tl.load(x_ptr + offsets, mask=mask) + 1,
             mask=mask)


def main(*arguments, **options):
    global TILE
    grid = Grid(8, columns=2)
    x = cp.ones((grid.size(), TILE), dtype=cp.float32)
    out = cp.zeros(1)
    norm[(1, 1), (TILE, TILE)](x, out)
    add[lambda meta: (triton.cdiv(x.size, meta['BLOCK']),)](x, x, x.size)
    try:
        with cp.cuda.Device(0) as device:
            cp.RawKernel(SOURCE, 'scale')((1,), (32,), (x, x[1:, ::2], 32))
    except RuntimeError as problem:
        print(f"{{failed}} on {device!r}: {problem}", file=sys.stderr)
    finally:
        print(f'norm = {out[0] + square(2):.{TILE}f} {x["a"] != 1}')


if __name__ == "__main__":
    main()
