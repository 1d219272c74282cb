package cl

// Func names an entry point.
type Func int

// The entry points, each named as in C without its "cl".
const (
	FnGetPlatformIDs Func = iota
	FnGetPlatformInfo
	FnGetDeviceIDs
	FnGetDeviceInfo
	FnCreateContext
	FnRetainContext
	FnReleaseContext
	FnGetContextInfo
	FnCreateCommandQueue
	FnRetainCommandQueue
	FnReleaseCommandQueue
	FnGetCommandQueueInfo
	FnCreateBuffer
	FnCreateImage2D
	FnCreateImage3D
	FnRetainMemObject
	FnReleaseMemObject
	FnGetMemObjectInfo
	FnGetSupportedImageFormats
	FnCreateSampler
	FnReleaseSampler
	FnCreateProgramWithSource
	FnCreateProgramWithBinary
	FnBuildProgram
	FnReleaseProgram
	FnGetProgramInfo
	FnGetProgramBuildInfo
	FnCreateKernel
	FnReleaseKernel
	FnSetKernelArg
	FnGetKernelInfo
	FnGetKernelWorkGroupInfo
	FnWaitForEvents
	FnReleaseEvent
	FnGetEventInfo
	FnGetEventProfilingInfo
	FnFlush
	FnFinish
	FnEnqueueReadBuffer
	FnEnqueueWriteBuffer
	FnEnqueueCopyBuffer
	FnEnqueueReadImage
	FnEnqueueWriteImage
	FnEnqueueMapBuffer
	FnEnqueueUnmapMemObject
	FnEnqueueNDRangeKernel
	FnEnqueueMarker
	FnCreateSubBuffer
	FnEnqueueCopyBufferRect
	FnCreateUserEvent
	FnSetUserEventStatus
	FnCreateSubDevices
	FnReleaseDevice
	FnCompileProgram
	FnLinkProgram
	FnGetKernelArgInfo
	FnEnqueueFillBuffer
	FnEnqueueBarrierWithWaitList
	FnCreateImage
	FnGetExtensionFunctionAddressForPlatform
	FnCreateCommandQueueWithProperties
	FnCreateProgramWithIL
	numFuncs
)

var funcs = [numFuncs]struct {
	name  string
	since int
}{
	FnGetPlatformIDs:                         {"clGetPlatformIDs", 100},
	FnGetPlatformInfo:                        {"clGetPlatformInfo", 100},
	FnGetDeviceIDs:                           {"clGetDeviceIDs", 100},
	FnGetDeviceInfo:                          {"clGetDeviceInfo", 100},
	FnCreateContext:                          {"clCreateContext", 100},
	FnRetainContext:                          {"clRetainContext", 100},
	FnReleaseContext:                         {"clReleaseContext", 100},
	FnGetContextInfo:                         {"clGetContextInfo", 100},
	FnCreateCommandQueue:                     {"clCreateCommandQueue", 100},
	FnRetainCommandQueue:                     {"clRetainCommandQueue", 100},
	FnReleaseCommandQueue:                    {"clReleaseCommandQueue", 100},
	FnGetCommandQueueInfo:                    {"clGetCommandQueueInfo", 100},
	FnCreateBuffer:                           {"clCreateBuffer", 100},
	FnCreateImage2D:                          {"clCreateImage2D", 100},
	FnCreateImage3D:                          {"clCreateImage3D", 100},
	FnRetainMemObject:                        {"clRetainMemObject", 100},
	FnReleaseMemObject:                       {"clReleaseMemObject", 100},
	FnGetMemObjectInfo:                       {"clGetMemObjectInfo", 100},
	FnGetSupportedImageFormats:               {"clGetSupportedImageFormats", 100},
	FnCreateSampler:                          {"clCreateSampler", 100},
	FnReleaseSampler:                         {"clReleaseSampler", 100},
	FnCreateProgramWithSource:                {"clCreateProgramWithSource", 100},
	FnCreateProgramWithBinary:                {"clCreateProgramWithBinary", 100},
	FnBuildProgram:                           {"clBuildProgram", 100},
	FnReleaseProgram:                         {"clReleaseProgram", 100},
	FnGetProgramInfo:                         {"clGetProgramInfo", 100},
	FnGetProgramBuildInfo:                    {"clGetProgramBuildInfo", 100},
	FnCreateKernel:                           {"clCreateKernel", 100},
	FnReleaseKernel:                          {"clReleaseKernel", 100},
	FnSetKernelArg:                           {"clSetKernelArg", 100},
	FnGetKernelInfo:                          {"clGetKernelInfo", 100},
	FnGetKernelWorkGroupInfo:                 {"clGetKernelWorkGroupInfo", 100},
	FnWaitForEvents:                          {"clWaitForEvents", 100},
	FnReleaseEvent:                           {"clReleaseEvent", 100},
	FnGetEventInfo:                           {"clGetEventInfo", 100},
	FnGetEventProfilingInfo:                  {"clGetEventProfilingInfo", 100},
	FnFlush:                                  {"clFlush", 100},
	FnFinish:                                 {"clFinish", 100},
	FnEnqueueReadBuffer:                      {"clEnqueueReadBuffer", 100},
	FnEnqueueWriteBuffer:                     {"clEnqueueWriteBuffer", 100},
	FnEnqueueCopyBuffer:                      {"clEnqueueCopyBuffer", 100},
	FnEnqueueReadImage:                       {"clEnqueueReadImage", 100},
	FnEnqueueWriteImage:                      {"clEnqueueWriteImage", 100},
	FnEnqueueMapBuffer:                       {"clEnqueueMapBuffer", 100},
	FnEnqueueUnmapMemObject:                  {"clEnqueueUnmapMemObject", 100},
	FnEnqueueNDRangeKernel:                   {"clEnqueueNDRangeKernel", 100},
	FnEnqueueMarker:                          {"clEnqueueMarker", 100},
	FnCreateSubBuffer:                        {"clCreateSubBuffer", 110},
	FnEnqueueCopyBufferRect:                  {"clEnqueueCopyBufferRect", 110},
	FnCreateUserEvent:                        {"clCreateUserEvent", 110},
	FnSetUserEventStatus:                     {"clSetUserEventStatus", 110},
	FnCreateSubDevices:                       {"clCreateSubDevices", 120},
	FnReleaseDevice:                          {"clReleaseDevice", 120},
	FnCompileProgram:                         {"clCompileProgram", 120},
	FnLinkProgram:                            {"clLinkProgram", 120},
	FnGetKernelArgInfo:                       {"clGetKernelArgInfo", 120},
	FnEnqueueFillBuffer:                      {"clEnqueueFillBuffer", 120},
	FnEnqueueBarrierWithWaitList:             {"clEnqueueBarrierWithWaitList", 120},
	FnGetExtensionFunctionAddressForPlatform: {"clGetExtensionFunctionAddressForPlatform", 120},
	FnCreateImage:                            {"clCreateImage", 120},
	FnCreateCommandQueueWithProperties:       {"clCreateCommandQueueWithProperties", 200},
	FnCreateProgramWithIL:                    {"clCreateProgramWithIL", 210},
}

// entries holds each function's address, or zero where the library lacks it.
var entries [numFuncs]uintptr

func (fn Func) String() string { return funcs[fn].name }

// Since returns the OpenCL version that introduced fn: 120 for 1.2.
func (fn Func) Since() int { return funcs[fn].since }

// Has reports whether the library has fn. A loader has functions that an older
// driver behind it lacks, so callers check the device's version too.
func Has(fn Func) bool { return entries[fn] != 0 }
