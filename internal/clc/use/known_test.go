package use_test

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/clc"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

const overloadable = "__attribute__((overloadable)) "

// analyse returns a kernel that runs a statement between a read of a[i] and a store to b[i], and whether it has a record.
func analyse(t *testing.T, before, statement string, linked map[string]sig.Usage) (*sig.Kernel, bool) {
	t.Helper()
	source := before + "\nkernel void k(global int *a, global int *b) { int i = get_global_id(0), v = a[i]; " + statement + "; b[i] = v; }"
	flat, err := cpp.Run([]cpp.Source{{Name: "<source>", Text: source}}, cpp.Config{})
	if err != nil {
		t.Fatal(err)
	}
	unit, failure := clc.Read(flat, linked)
	if failure != nil {
		t.Fatal(failure)
	}
	set := unit.Kernels()
	return set.Kernel("k"), set.Record("k") != nil
}

func TestAnUnknownFunctionProvesNothing(t *testing.T) {
	for _, test := range []struct{ before, statement, why string }{
		{"", "v = acme_lane()", "acme_lane"},
		{"", "v = arm_get_core_id()", "arm_get_core_id"},
		{"", "acme_store(a, v)", "acme_store"},
		{"", "v = vload_and_clear(i, a)", "vload_and_clear"},
		{"", "v = vload5(i, a).x", "vload5"},
		{"", "vstore_scatter(v, i, a)", "vstore_scatter"},
		{"", "atomic_broadcast(a, v)", "atomic_broadcast"},
		{"", "v = convert_int_by_lane(v)", "convert_int_by_lane"},
		{"", "v = mad24_lane(v, v, v)", "mad24_lane"},
		{"", "v = get_image_lane()", "get_image_lane"},
		{"", "v = work_group_global_rank()", "work_group_global_rank"},
		{"", "v = acme_sub_group_exit()", "acme_sub_group_exit"},
		{"", "__builtin_memset(a, 0, 4)", "__builtin_memset"},
		{"", "v = __nvvm_read_ptx_sreg_ctaid_x()", "ctaid"},
		{"int f(void) { return acme_lane(); }", "v = f()", "acme_lane"},
		{"", `__asm__("mov.u32 %0, %%ctaid.x;" : "=r"(v))`, "assembly"},
		{`int f(int) __asm__("_Z12get_local_idj");`, "v = f(0)", "declaration"},
		{`int f(int) __asm__("g"); int f(int x) { return x; }`, "v = f(0)", "declaration"},
		{"", "enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ a[0] = 1; })", "block"},
		{"", "void (^f)(void) = ^{ a[0] = 1; }; f()", "block"},
		{"int (^const f)(int) = ^(int x) { return (int)get_local_id(0); };", "v = f(0)", ""},
		{overloadable + "int acme_lane(int x) { return x; }", "v = acme_lane()", "compiler's own"},
		{overloadable + "int intel_lane(char x) { return x; }", "v = intel_lane(v)", "compiler's own"},
		{overloadable + "int intel_sub_group_shuffle(char x, int l) { return x; }", "v = intel_sub_group_shuffle(v, 0)", "compiler's own"},
		{"uint get_num_sub_groups(int x) { return 1; }", "v = get_num_sub_groups()", "compiler's own"},
	} {
		k, recorded := analyse(t, test.before, test.statement, nil)
		if k.Usage.Known || !strings.Contains(k.Usage.Why, test.why) || recorded || k.Params[0].Use != (sig.Use{}) || k.Params[1].Use != (sig.Use{}) {
			t.Errorf("%s %s: got %+v, %+v, %+v and a record: %t", test.before, test.statement, k.Usage, k.Params[0].Use, k.Params[1].Use, recorded)
		}
	}
}

func TestKnownFunctionsKeepTheirProofs(t *testing.T) {
	for _, test := range []struct {
		before, statement string
		group, readOnly   bool
	}{
		{"", "v = convert_int_sat_rtn(as_float(v)) + vload4(0, a).x + bit_reverse(v) + amd_bfe(v, 1, 2)", false, true},
		{"", "vstorea_half4_rte((float4)0, 0, (global half *)a)", false, false},
		{"", "atomic_fetch_add_explicit((global atomic_int *)a, 1, memory_order_relaxed)", false, false},
		{"", "*to_global(a) = 0", false, false},
		{"", "v = sub_group_non_uniform_reduce_mul(v) + work_group_reduce_add(v) + get_sub_group_lt_mask().x", true, true},
		{"", "intel_sub_group_block_write(a, v)", true, false},
		{overloadable + "int min(int x, int y, int z) { return x; }", "v = min(v, 1)", false, true},
		{overloadable + "int get_cell(long x) { return x; }", "v = get_cell(v)", false, true},
		{overloadable + "int intel_lane(int x) { return x; }", "v = intel_lane(v)", false, true},
		{overloadable + "void vstore4(int x, global int *p) {}", "vstore4((int4)0, 0, a)", false, false},
	} {
		k, _ := analyse(t, test.before, test.statement, nil)
		if !k.Usage.Known || k.Usage.Group != test.group || k.Params[0].Use.ReadOnly != test.readOnly || !k.Params[1].Use.Overwritten {
			t.Errorf("%s %s: got %+v, %+v, %+v", test.before, test.statement, k.Usage, k.Params[0].Use, k.Params[1].Use)
		}
	}
}

func TestALibrarysOverloadHidesNoBuiltin(t *testing.T) {
	k, _ := analyse(t, "", "v = sub_group_reduce_add(v)", map[string]sig.Usage{"sub_group_reduce_add": {Known: true}})
	if !k.Usage.Known || !k.Usage.Group {
		t.Errorf("got %+v", k.Usage)
	}
}
