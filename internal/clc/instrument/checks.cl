// What instrumented code calls. Package instrument puts OCLRUN_FINDS, OCLRUN_KNOWN and OCLRUN_SIMULATED before it.
#pragma clang diagnostic ignored "-Weverything"

#if __OPENCL_C_VERSION__ >= 120
#define OCLRUN_STATIC static
#else
#define OCLRUN_STATIC
#endif
#if OCLRUN_SIMULATED
#define OCLRUN_FUNCTION OCLRUN_STATIC
#define OCLRUN_PEEK(p) atomic_or(p, 0u)
#else
#define OCLRUN_FUNCTION OCLRUN_STATIC __attribute__((always_inline))
#define OCLRUN_PEEK(p) (*(p))
#endif

// oclrun_zero gives a zero that a compiler can't foresee.
OCLRUN_FUNCTION char oclrun_zero(void) { return get_work_dim() >> 2; }

// A pointer as a number. Address spaces may each count from 0, so the top bits tell them apart.
#define OCLRUN_IN(space, p) ((ulong)(size_t)(p) + ((ulong)space << 60))
// PoCL 3 crashes on a constant expression that has a local array's address twice, so a zero is added as the kernel runs.
#define OCLRUN_NO_CONSTANT(p) ((__local const volatile char *)(p) + oclrun_zero())
#define OCLRUN_CONSTANT(p) OCLRUN_IN(3, p)
#if (__OPENCL_C_VERSION__ == 200 || defined(__opencl_c_generic_address_space)) && !OCLRUN_SIMULATED
#define OCLRUN_PRIVATE(p) OCLRUN_IN(0, (const volatile char *)(p))
#define OCLRUN_LOCAL(p) OCLRUN_PRIVATE(OCLRUN_NO_CONSTANT(p))
#define OCLRUN_GLOBAL(p) OCLRUN_PRIVATE(p)
#else
#define OCLRUN_PRIVATE(p) OCLRUN_IN(1, p)
#define OCLRUN_LOCAL(p) OCLRUN_IN(2, OCLRUN_NO_CONSTANT(p))
#define OCLRUN_GLOBAL(p) OCLRUN_IN(0, p)
#endif

// The array that a pointer came from. Of an image only the number is used, and a sampler has its flags in start.
typedef struct {
	ulong start, size;
	uint unit, array;
} oclrun_bounds;

OCLRUN_FUNCTION oclrun_bounds oclrun_array(ulong start, ulong size, uint unit, uint array) {
	oclrun_bounds b = {start, size, unit, array};
	return b;
}

#define OCLRUN_ANYWHERE oclrun_array(0, ULONG_MAX, 1, 0)
#define OCLRUN_NOWHERE oclrun_array(0, 0, 1, 1 << 2)
#define OCLRUN_LOCAL_CLASS 1
#define OCLRUN_GLOBAL_CLASS 2

#define OCLRUN_CLAMPS 1
#define OCLRUN_NORMALIZED 2
#define OCLRUN_ADDRESSING (CLK_ADDRESS_CLAMP | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT | CLK_ADDRESS_NONE)
#define OCLRUN_SAMPLER(flags) oclrun_array(                                      \
	(((flags) & OCLRUN_ADDRESSING) != CLK_ADDRESS_NONE ? OCLRUN_CLAMPS : 0) |    \
	((flags) & CLK_NORMALIZED_COORDS_TRUE ? OCLRUN_NORMALIZED : 0), 0, 1, 0)
#define OCLRUN_ANY_SAMPLER oclrun_array(OCLRUN_CLAMPS, 0, 1, 0)

// The first fault of a launch. report.go describes it.
typedef struct {
	uint fault, site, array, unit;
	ulong at, size, width, item[3];
} oclrun_report;

#define OCLRUN_OUTSIDE_BYTES 1
#define OCLRUN_OUTSIDE 2
#define OCLRUN_MISALIGNED 3
#define OCLRUN_INFINITY 4
#define OCLRUN_NAN 5

// What a work-item knows of pointers that have passed through memory or an integer.
#define OCLRUN_REMEMBERED 16
typedef struct {
	uint count;
	ulong address[OCLRUN_REMEMBERED];
	oclrun_bounds of[OCLRUN_REMEMBERED];
	oclrun_bounds known[OCLRUN_KNOWN];
} oclrun_table;

// A work-item's state, which every instrumented function gets.
typedef struct {
	__global oclrun_report *report;
	__local uint *vote;
	__private oclrun_table *table;
	uint rounds;
	oclrun_bounds returned;
} oclrun_context;

OCLRUN_STATIC __attribute__((noinline)) void oclrun_write(__global oclrun_report *r, uint fault, uint site, uint array, uint unit,
	ulong at, ulong size, ulong width, ulong x, ulong y, ulong z) {
	if (atomic_cmpxchg((volatile __global uint *)&r->fault, 0u, fault) == 0) {
		r->site = site, r->array = array, r->unit = unit;
		r->at = at, r->size = size, r->width = width;
		r->item[0] = x, r->item[1] = y, r->item[2] = z;
	}
}

// oclrun_fail reports a fault, and returns false as the check does.
OCLRUN_FUNCTION int oclrun_fail(__private oclrun_context *c, uint fault, uint site, oclrun_bounds b, ulong at, ulong size, ulong width) {
	oclrun_write(c->report, fault, site, b.array, b.unit, at, size, width, get_global_id(0), get_global_id(1), get_global_id(2));
	return 0;
}

OCLRUN_FUNCTION int oclrun_failed(__private oclrun_context *c) { return OCLRUN_PEEK((volatile __global uint *)&c->report->fault) != 0; }

// Each check returns whether the access may be carried out.

OCLRUN_FUNCTION int oclrun_inside(__private oclrun_context *c, uint site, oclrun_bounds b, ulong address, ulong width) {
	ulong starts = width <= b.size ? b.size - width + 1 : 0;
	if (__builtin_expect(address - b.start < starts, 1)) return 1;
	return oclrun_fail(c, OCLRUN_OUTSIDE_BYTES, site, b, address - b.start, b.size, width);
}

OCLRUN_FUNCTION int oclrun_aligned(__private oclrun_context *c, uint site, oclrun_bounds b, ulong address, ulong alignment) {
	if (__builtin_expect((address & (alignment - 1)) == 0, 1)) return 1;
	return oclrun_fail(c, OCLRUN_MISALIGNED, site, b, address - b.start, b.size, alignment);
}

OCLRUN_FUNCTION int oclrun_index(__private oclrun_context *c, uint site, oclrun_bounds b, ulong index, ulong length) {
	if (__builtin_expect(index < length, 1)) return 1;
	return oclrun_fail(c, OCLRUN_OUTSIDE, site, b, index, length, 0);
}

// An index of 64 bits can be so large that its address wraps around into the array.
#define OCLRUN_HUGE (1UL << 44)
OCLRUN_FUNCTION int oclrun_near(__private oclrun_context *c, uint site, oclrun_bounds b, ulong index) {
	if (__builtin_expect(index + OCLRUN_HUGE < 2 * OCLRUN_HUGE, 1)) return 1;
	return oclrun_fail(c, OCLRUN_OUTSIDE, site, b, index, b.size / b.unit, 0);
}

// oclrun_copies checks count elements of a width, which lie stride elements apart.
OCLRUN_FUNCTION int oclrun_copies(__private oclrun_context *c, uint site, oclrun_bounds b, ulong address, ulong width, ulong count, ulong stride) {
	if (count == 0) return 1;
	ulong last = mul_hi(count - 1, stride) != 0 ? OCLRUN_HUGE : min((count - 1) * stride, OCLRUN_HUGE);
	return oclrun_inside(c, site, b, address, (last + 1) * width);
}

// oclrun_pixel gives the pixel at a coordinate that isn't an integer.
OCLRUN_FUNCTION long oclrun_pixel(oclrun_bounds sampler, float x, long length) {
	return convert_long_sat(floor(sampler.start & OCLRUN_NORMALIZED ? x * length : x));
}

// oclrun_stored checks a number that was stored, given its bits without the sign and those of an infinity.
// In local memory an infinity is the usual start of a minimum.
OCLRUN_FUNCTION void oclrun_stored(__private oclrun_context *c, uint site, oclrun_bounds b, ulong address, ulong bits, ulong infinity) {
	if (__builtin_expect(bits < infinity, 1)) return;
	if ((b.array & OCLRUN_GLOBAL_CLASS) || ((b.array & OCLRUN_LOCAL_CLASS) && bits > infinity))
		oclrun_fail(c, bits > infinity ? OCLRUN_NAN : OCLRUN_INFINITY, site, b, address - b.start, b.size, 0);
}

#define OCLRUN_ITEM (get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2)))
#define OCLRUN_ITEMS (get_local_size(0) * get_local_size(1) * get_local_size(2))

// oclrun_stops says whether a loop should be left, since the launch has failed. It seldom looks, but once it has
// seen a fault it says so every time.
OCLRUN_FUNCTION int oclrun_stops(__private oclrun_context *c) {
	if (__builtin_expect(c->rounds < 255, 1)) {
		c->rounds++;
		return 0;
	}
	if (oclrun_failed(c)) return 1;
	c->rounds = 0;
	return 0;
}

// A loop with a barrier is left by its whole group at once: oclrun_propose stands before the barrier, and
// oclrun_group_stops after it.
OCLRUN_FUNCTION void oclrun_propose(__private oclrun_context *c) {
	if (OCLRUN_ITEM == 0) *c->vote = oclrun_failed(c);
	barrier(CLK_LOCAL_MEM_FENCE);
}

OCLRUN_FUNCTION int oclrun_group_stops(__private oclrun_context *c) {
	uint vote = *c->vote;
	barrier(CLK_LOCAL_MEM_FENCE);
	return vote != 0 && oclrun_failed(c); // the first work-item may have left the kernel, and not voted
}

OCLRUN_FUNCTION void oclrun_know_shared(__private oclrun_context *oclrun_c);

#if OCLRUN_FINDS
#define OCLRUN_TABLE oclrun_table oclrun_own_table = {0}; oclrun_c->table = &oclrun_own_table; oclrun_know_shared(oclrun_c);
#define OCLRUN_KNOW(i, b) (oclrun_c->table->known[i] = (b))
#define OCLRUN_REMEMBER(address, b) oclrun_remember(oclrun_c->table, address, b)
#else
#define OCLRUN_TABLE
#define OCLRUN_KNOW(i, b)
#define OCLRUN_REMEMBER(address, b)
#endif

#if OCLRUN_FINDS
// oclrun_remember notes a pointer's array. One array's end may be another's start, and then either may be meant.
OCLRUN_STATIC void oclrun_remember(__private oclrun_table *t, ulong address, oclrun_bounds b) {
	for (uint i = 0; i < min(t->count, (uint)OCLRUN_REMEMBERED); i++) {
		if (t->address[i] != address) continue;
		oclrun_bounds old = t->of[i];
		ulong end = max(old.start + old.size, b.start + b.size);
		if (old.start < b.start) b = old;
		b.size = end - b.start;
		t->of[i] = b;
		return;
	}
	uint i = t->count++ % OCLRUN_REMEMBERED;
	t->address[i] = address;
	t->of[i] = b;
}

// oclrun_search returns the array that a pointer was remembered with, or else one that it lies in. If every
// array of the pointer's address space is known, it is held to the nearest.
OCLRUN_STATIC oclrun_bounds oclrun_search(__private oclrun_table *t, ulong address, int all_known) {
	uint count = min(t->count, (uint)OCLRUN_REMEMBERED);
	for (uint i = 0; i < count; i++)
		if (t->address[i] == address) return t->of[i];
	oclrun_bounds found = OCLRUN_ANYWHERE;
	ulong least = all_known ? 1UL << 59 : 1;
	for (uint i = 0; i < OCLRUN_KNOWN; i++) {
		oclrun_bounds b = t->known[i];
		ulong distance = address - b.start < b.size ? 0 : address < b.start ? b.start - address : address - b.start - b.size + 1;
		if (b.unit != 0 && (distance < least || (distance == 0 && b.size > found.size))) found = b, least = distance;
	}
	for (uint back = 1; back <= count && found.array == 0; back++) {
		oclrun_bounds b = t->of[(t->count - back) % OCLRUN_REMEMBERED];
		if (address != b.start && address - b.start < b.size) found = b; // its start may be another's end
	}
	return found;
}

OCLRUN_FUNCTION oclrun_bounds oclrun_find(__private oclrun_context *c, ulong address, int is_null, int all_known) {
	oclrun_bounds b = oclrun_search(c->table, address, all_known && !is_null);
	// After a fault, a pointer may be made of the zeros that were read instead.
	return b.array == 0 && (is_null || oclrun_failed(c)) ? OCLRUN_NOWHERE : b;
}
#endif

