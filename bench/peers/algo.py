"""The algorithms of PyOpenCL, CuPy or PyTorch, on the numbers of bench/algo.go. It speaks as peer.c does.

Each function below returns how to upload, to download and to wait, and the works. A work takes the numbers and
their indices. It returns an array, or the sorted keys and their values.
"""
import functools
import sys
import time

import numpy as np


def pyopencl():
    import pyopencl as cl
    from pyopencl import algorithm, array, reduction, scan

    try:
        devices = [d for p in cl.get_platforms() for d in p.get_devices() if sys.argv[1] in d.name]
    except cl.Error:  # the driver may not load beside Python's libraries
        devices = []
    if not devices:
        raise ImportError("PyOpenCL doesn't see the device")
    context = cl.Context(devices[:1])
    queue = cl.CommandQueue(context)
    pool = cl.tools.MemoryPool(cl.tools.ImmediateAllocator(queue))

    # It has neither an argmin nor a sort of floats. These take their bits, which is right only for positive ones.
    place = reduction.ReductionKernel(context, np.uint64, "ULONG_MAX", "min(a, b)", "upsample(as_uint(x[i]), (uint)i)", "const float *x")
    sort = algorithm.RadixSort(context, "float *x", "as_uint(x[i])", ["x"])
    by_key = algorithm.RadixSort(context, "float *x, int *v", "as_uint(x[i])", ["x", "v"])
    sums = scan.InclusiveScanKernel(context, np.float32, "a + b", neutral="0")

    def keep(x, _):
        kept, count, _ = algorithm.copy_if(x, "ary[i] > 0.5f")
        return kept[: int(count.get())]

    return lambda x: array.to_device(queue, x, allocator=pool), lambda x: x.get(), queue.finish, {
        "Sum": lambda x, _: float(array.sum(x).get()),
        "ArgMin": lambda x, _: int(place(x, allocator=pool).get()) % 2**32,
        "Scan": lambda x, _: sums(x, array.empty_like(x), allocator=pool),
        "Filter": keep,
        "Sort": lambda x, _: sort(x, allocator=pool)[0][0],
        "SortByKey": lambda x, v: by_key(x, v, allocator=pool)[0],
    }


def cupy():
    import cupy as cp

    def by_key(x, v):
        order = cp.argsort(x)
        return x[order], v[order]

    generator = cp.random.RandomState(1, method=cp.cuda.curand.CURAND_RNG_PSEUDO_PHILOX4_32_10)
    return cp.asarray, cp.asnumpy, cp.cuda.Device().synchronize, {
        "Sum": lambda x, _: float(x.sum()),
        "ArgMin": lambda x, _: int(x.argmin()),
        "Scan": lambda x, _: x.cumsum(),
        "Filter": lambda x, _: x[x > 0.5],
        "Sort": lambda x, _: cp.sort(x),
        "SortByKey": by_key,
        "Normal": lambda x, _: generator.standard_normal(x.size, dtype=cp.float32),
    }


def torch():
    import torch as t

    if not t.cuda.is_available():
        raise ImportError("PyTorch doesn't see a GPU")
    return lambda x: t.from_numpy(x).cuda(), lambda x: x.cpu().numpy(), t.cuda.synchronize, {
        "Sum": lambda x, _: float(x.sum()),
        "ArgMin": lambda x, _: int(x.argmin()),
        "Scan": lambda x, _: x.cumsum(0),
        "Filter": lambda x, _: x[x > 0.5],
        "Sort": lambda x, _: x.sort()[0],
        "SortByKey": lambda x, _: x.sort(stable=True),
        "Normal": lambda x, _: t.randn_like(x),
    }


library = functools.cache({"pyopencl": pyopencl, "cupy": cupy, "torch": torch}[sys.argv[2]])


@functools.lru_cache(1)
def arrays(n):
    i = (np.arange(n, dtype=np.uint32) + np.uint32(1)) * np.uint32(0x9E3779B1)
    i = (i ^ i >> 15) * np.uint32(0x85EBCA6B)
    host = ((i ^ i >> 13) >> 8).astype(np.float32) * np.float32(2**-24)
    facts = host.sum(dtype=np.float64), host.min(), host.max(), np.count_nonzero(host > 0.5)
    upload = library()[0]
    return host, facts, upload(host), upload(np.arange(n, dtype=np.int32))


def is_right(work, got, n):
    host, (total, least, greatest, kept), _, _ = arrays(n)

    def tail(x):
        return library()[1](x[max(len(x) - 2**16, 0) :])

    def is_sorted(x):
        return (np.diff(tail(x)) >= 0).all() and tail(x)[-1] == greatest

    return {
        "Sum": lambda: abs(got / total - 1) < 0.05,
        "ArgMin": lambda: host[got] == least,
        "Scan": lambda: abs(tail(got)[-1] / total - 1) < 0.05,
        "Filter": lambda: len(got) == kept and (tail(got) > 0.5).all(),
        "Sort": lambda: is_sorted(got),
        "SortByKey": lambda: is_sorted(got[0]) and (host[tail(got[1])] == tail(got[0])).all(),
        "Normal": lambda: abs(tail(got).std() - 1) < 0.05,
    }[work]()


def run(work, n, repeats):
    _, _, wait, works = library()
    if work not in works:
        return "absent"
    _, _, x, indices = arrays(n)
    if repeats > 1:  # one that is off the clock matters only to short work
        works[work](x, indices)
    wait()
    start = time.perf_counter()
    for _ in range(repeats):
        got = works[work](x, indices)
        wait()
    took = time.perf_counter() - start
    return took / repeats if is_right(work, got, n) else "wrong"


for line in sys.stdin:
    work, n, repeats = line.split()
    try:
        print(run(work, int(n), int(repeats)), flush=True)
    except ImportError:
        print("absent", flush=True)
