"""PyOpenCL, and cuBLAS and cuSOLVER through CuPy. It speaks as peer.c does."""
import functools
import sys
import time

SOURCE = """__kernel void mul(__global const float *a, __global const float *b, __global float *c) {
    size_t i = get_global_id(0); c[i] = a[i] * b[i]; }"""


@functools.cache
def opencl():
    import pyopencl as cl

    try:
        devices = [d for p in cl.get_platforms() for d in p.get_devices() if sys.argv[1] in d.name]
    except cl.Error:  # the driver may not load beside Python's libraries
        devices = []
    if not devices:
        raise ImportError("PyOpenCL doesn't see the device")
    context = cl.Context(devices[:1])
    return cl, context, cl.CommandQueue(context), cl.Program(context, SOURCE).build().mul


def launch(work, n, repeats):
    import numpy as np

    cl, context, queue, mul = opencl()
    x = np.arange(n, dtype=np.float32)
    a, b, c = (cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=x) for _ in range(3))
    mul(queue, (n,), None, b, c, c).wait()
    start = time.perf_counter()
    for _ in range(repeats):
        mul(queue, (n,), None, a, b, c)
        if work == "waited":
            queue.finish()
    queue.finish()
    took = time.perf_counter() - start
    got = np.empty_like(x)
    cl.enqueue_copy(queue, got, c)
    return took, (got == x * x).all()


def gemm(work, n, repeats):
    import cupy

    x = (cupy.arange(n * n) * 7 % 13 - 6).reshape(n, n)
    a = x.astype(work)
    c = a @ a
    c.fill(0)
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        cupy.matmul(a, a, out=c)
    cupy.cuda.Device().synchronize()
    return time.perf_counter() - start, bool((c[-1] == (x[-1][:, None] * x).sum(axis=0)).all())


def factorize(work, n, repeats):
    import cupy
    import cupyx.scipy.linalg

    a = cupy.random.RandomState(1).randn(n, n)
    if work == "Cholesky":
        a = cupy.triu(a, 1) + cupy.triu(a, 1).T + (3 * n**0.5 + 5) * cupy.eye(n)
        step = lambda: cupy.linalg.cholesky(a)
    else:
        a = cupy.asfortranarray(a)
        step = lambda: cupyx.scipy.linalg.lu_factor(a, check_finite=False)
    factors = step()
    cupy.cuda.Device().synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        factors = step()
        cupy.cuda.Device().synchronize()
    took, v = time.perf_counter() - start, cupy.ones(n)
    miss = factors @ (factors.T @ v) - a @ v if work == "Cholesky" else a @ cupyx.scipy.linalg.lu_solve(factors, v) - v
    return took, bool(abs(miss).max() < 1e-6)


WORKS = {"float32": gemm, "float64": gemm, "Cholesky": factorize, "LU": factorize}

for line in sys.stdin:
    work, n, repeats = line.split()
    try:
        took, right = WORKS.get(work, launch)(work, int(n), int(repeats))
        print(took / int(repeats) if right else "wrong", flush=True)
    except ImportError:
        print("absent", flush=True)
