// The steps of solves and factorizations that aren't products. On a CPU a group is one work-item, which is a thread's task.

#include "common.cl"

#if GROUP > 1
#define SYNC() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SYNC()
#endif

// Lets a GPU have the loads of several turns of a loop under way at once. A CPU does so by itself.
#if GROUP >= 32
#define OVERLAP _Pragma("unroll 8")
#else
#define OVERLAP
#endif

#include "elements.cl"
#include "triangle.cl"
#include "panel.cl"
