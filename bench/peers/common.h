// What the peers in C and C++ share. The benchmark puts it ahead of their sources.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call) check(call, __LINE__)
static void check(cl_int code, int line) {
	if (code == CL_SUCCESS) return;
	fprintf(stderr, "peer:%d: OpenCL error %d\n", line, code);
	exit(1);
}

static double now(void) {
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec * 1e-9;
}

static cl_device_id find(const char *name) {
	cl_platform_id platforms[17];
	cl_uint n = 0, more = 0;
	if (clGetPlatformIDs(16, platforms, &n)) n = 0;
	if (n > 16) n = 16;
	void *nvidia = dlopen("libnvidia-opencl.so.1", RTLD_NOW); // it may be unregistered
	if (nvidia) {
		typedef void *(*lookup_function)(const char *);
		typedef cl_int (*list_function)(cl_uint, cl_platform_id *, cl_uint *);
		lookup_function lookup = (lookup_function)dlsym(nvidia, "clGetExtensionFunctionAddress");
		list_function list = lookup ? (list_function)lookup("clIcdGetPlatformIDsKHR") : NULL;
		if (list && !list(1, platforms + n, &more) && more) n++;
	}
	for (cl_uint p = 0; p < n; p++) {
		cl_device_id devices[16];
		if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &more)) continue;
		for (cl_uint d = 0; d < more && d < 16; d++) {
			char have[512];
			CHECK(clGetDeviceInfo(devices[d], CL_DEVICE_NAME, sizeof have, have, NULL));
			if (strstr(have, name)) return devices[d];
		}
	}
	fprintf(stderr, "peer: no device is called %s\n", name);
	exit(1);
}
