"""Prints, as JSON, do_bench_cudagraph's nanoseconds for the bodies of two shipped cases."""

import json

import torch
from triton.testing import do_bench_cudagraph


def nanoseconds(operator, shape: tuple[int, ...], dtype: torch.dtype) -> float:
    a, b = (torch.randn(shape, device="cuda", dtype=dtype) for _ in range(2))
    torch.cuda.synchronize()
    return 1e6 * do_bench_cudagraph(lambda: operator(a, b))


if __name__ == "__main__":
    times = {
        "gpu/bandwidth/add/mib=256/cache=warm": nanoseconds(torch.add, (64 << 20,), torch.float32),
        "gpu/gemm/bf16/n=4096": nanoseconds(torch.mm, (4096, 4096), torch.bfloat16),
    }
    print(json.dumps(times))
