package bounds_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
)

// describe gives the witness, or else the verdict on the first array, in elements.
func describe(r *bounds.Result) string {
	o, v := &r.Overrun, r.Args[0]
	switch {
	case o.Array != nil && o.Overflow:
		return fmt.Sprintf("%s overflows", o.Array.Name)
	case o.Array != nil:
		return fmt.Sprintf("%s[%d] in %v", o.Array.Name, o.Index, o.WorkItem)
	case !v.Proved:
		return "unknown"
	case !v.Touched:
		return "untouched"
	}
	return fmt.Sprintf("%d to %d", v.Low/4, (v.High+3)/4)
}

func TestVerdicts(t *testing.T) {
	for _, test := range []struct {
		body   string
		call   call
		launch bounds.Launch
		want   string
	}{
		{"a[x] = 0;", call{a: 8}, over(8), "0 to 8"},
		{"a[x] = 0;", call{a: 8}, over(0), "untouched"},
		{"a[x] = 0;", call{a: 8}, from(2, 6), "2 to 8"},
		{"a[x + 1] = 0;", call{a: 8}, over(8), "a[8] in [7 0 0]"},
		{"a[x - 1] = 0;", call{a: 8}, over(8), "a[-1] in [0 0 0]"},

		// Guards
		{"if (x < w) a[x] = 0;", call{a: 8, w: 8}, over(64), "0 to 8"},
		{"if (x <= w) a[x] = 0;", call{a: 8, w: 8}, over(64), "a[8] in [8 0 0]"},
		{"if (x < w) a[x] = 0;", call{a: 8, w: -1}, over(64), "untouched"},
		{"if (get_global_id(0) < w) a[x] = 0;", call{a: 8, w: -1}, over(9), "a[8] in [8 0 0]"},
		{"if (x != 0) a[x - 1] = 0;", call{a: 8}, over(9), "0 to 8"},
		{"b[x] = x > 0 && a[x - 1];", call{a: 7, b: 8}, over(8), "0 to 7"},
		{"if (w > 0) a[100] = 0;", call{a: 8}, over(1), "untouched"},
		{"if (b[x]) a[x + 1] = 0;", call{a: 8, b: 8}, over(8), "unknown"},
		{"int i = b[x]; if (i >= 0 && i < w) a[i] = 0;", call{a: 8, b: 4, w: 8}, over(4), "0 to 8"},
		{"a[b[x]] = 0;", call{a: 8, b: 8}, over(8), "unknown"},

		// Two dimensions, and groups
		{"a[y * w + x] = 0;", call{a: 12, w: 4}, over(4, 3), "0 to 12"},
		{"a[y * w + x] = 0;", call{a: 12, w: 4}, over(3, 4), "a[14] in [2 3 0]"},
		{stencil, call{20, 20, 5, 4}, over(16, 16), "6 to 14"},
		{matrixProduct, call{16, 16, 4, 4}, over(16, 16), "0 to 16"},
		{"a[get_group_id(0)] = 0;", call{a: 4}, inGroups(32, 8), "0 to 4"},
		{"a[get_group_id(0)] = 0;", call{a: 4}, over(32), "unknown"},
		{"__local int t[4]; t[get_local_id(0)] = 0;", call{}, inGroups(5, 5), "t[4] in [4 0 0]"},

		// Loops
		{"for (int k = 0; k < w; k++) a[x * w + k] = 0;", call{a: 12, w: 3}, over(4), "0 to 12"},
		{"for (int k = w; k > 0; k--) a[k] = 0;", call{a: 8, w: 8}, over(1), "a[8] in [0 0 0]"},
		{"for (int k = 0; k < x; k++) a[x - k] = 0;", call{a: 8}, over(8), "1 to 8"},
		{"for (int k = x; k < w; k += get_global_size(0)) a[k] = 0;", call{a: 1000, w: 1000}, over(64), "0 to 1000"},
		{"for (int k = w; k > 0; k >>= 1) a[k] = 0;", call{a: 17, w: 16}, over(1), "1 to 17"},
		{"for (int k = 0; k <= w; k++) a[k] = 0;", call{a: 1 << 20, w: 1 << 20}, over(1), "a[1048576] in [0 0 0]"},
		{"for (uchar k = 0; k < w; k++) a[k] = 0;", call{a: 256, w: 300}, over(1), "0 to 256"},

		// Operators
		{"a[x / 2] = 0;", call{a: 4}, over(8), "0 to 4"},
		{"a[(x + 1) % w] = 0;", call{a: 8, w: 8}, over(8), "0 to 8"},
		{"a[(x - 1) % w] = 0;", call{a: 8, w: 8}, over(8), "a[-1] in [0 0 0]"},
		{"a[x / w] = 0;", call{a: 8}, over(8), "unknown"},
		{"a[b[x] & 7] = 0;", call{a: 8, b: 8}, over(8), "0 to 8"},
		{"a[clamp(x - 2, 0, w - 1)] = 0;", call{a: 8, w: 8}, over(64), "0 to 8"},
		{"a[mad24(y, w, x)] = 0;", call{a: 12, w: 4}, over(4, 3), "0 to 12"},
		{"vstore4((int4)0, x, a);", call{a: 7}, over(2), "a[7] in [1 0 0]"},
		{"((__global char *)a)[x] = 0;", call{a: 2}, over(8), "0 to 2"},

		// Types
		{"a[(uchar)(x + 200)] = 0;", call{a: 256}, over(100), "0 to 256"},
		{"uint i = x; if (i - 1 < w) a[i - 1] = 0;", call{a: 8, w: 8}, over(64), "0 to 8"},
		{"if (x < w) a[0] = 0;", call{a: 1}, over(1<<31 + 1), "int[2147483648] in [2147483648 0 0]"},
		{"a[x * w] = 0;", call{a: 1 << 33, w: math.MaxInt32}, over(3), "a overflows"},
	} {
		c := checkerOf(t, test.body)
		c.Bind(test.call.args())
		if got := describe(c.Check(test.launch)); got != test.want {
			t.Errorf("%s with %+v over %v: got %s, want %s", test.body, test.call, test.launch.Global, got, test.want)
		}
	}
}

func TestAScalarThatVariesCountsWithAllItsValues(t *testing.T) {
	c, args := checkerOf(t, "a[x + w] = 0;"), call{a: 10}.args()
	for most, want := range []string{"0 to 8", "0 to 9", "0 to 10", "unknown"} {
		args[2].Varies, args[2].Most = true, int64(most)
		c.Bind(args)
		if got := describe(c.Check(over(8))); got != want {
			t.Errorf("w up to %d: got %s, want %s", most, got, want)
		}
	}
}

func TestAnswersAreKeptWhileWhatMattersIsTheSame(t *testing.T) {
	c, args := checkerOf(t, "if (w % 100 == 0) a[x + 1] = h;"), call{a: 8, w: 1}.args()
	c.Bind(args)
	for _, step := range []struct {
		w, h byte
		same bool
		want string
	}{{1, 9, true, "untouched"}, {2, 9, true, "untouched"}, {100, 9, false, "a[8] in [7 0 0]"}, {101, 9, false, "untouched"}} {
		args[2].Bytes[0], args[3].Bytes[0] = step.w, step.h
		if same, got := c.BindValues(), describe(c.Check(over(8))); same != step.same || got != step.want {
			t.Errorf("%+v: got %t, %s", step, same, got)
		}
	}
}

func TestAKernelThatIsTooHardIsUnknown(t *testing.T) {
	c := checkerOf(t, "uint i = x;"+strings.Repeat("i = (i * i + 12345) % 1000003;", 30)+"a[i * (i + 1) % 2 * 8] = 0;")
	c.Bind(call{a: 8}.args())
	if got := describe(c.Check(over(1 << 30))); got != "unknown" {
		t.Errorf("got %s", got)
	}
}

func TestCanPad(t *testing.T) {
	for body, want := range map[string]bounds.Padding{
		"if (x < w) a[x] = b[x];":                                                     bounds.Harmless,
		"__local int t[8]; t[x % 8] = 0; if (x < w) a[x] = 0;":                        bounds.Harmless,
		"int v = b[min(x, w - 1)]; if (x < w) a[x] = v;":                              bounds.Harmless,
		"int v = b[x]; if (x < w) a[x] = v;":                                          bounds.MayDoHarm,
		"__local int t[8]; t[get_local_id(0)] = x < w ? b[x] : 0;" + groupSum:         bounds.Harmless,
		"__local int t[8]; t[get_local_id(0)] = x < w - 1 ? b[x] : 0;" + groupSum:     bounds.Harmless,
		"__local int t[8]; t[get_local_id(0)] = x < w ? x : 0;" + groupSum:            bounds.Harmless,
		"__local int t[8]; t[get_local_id(0)] = b[x / 2];" + groupSum:                 bounds.MayDoHarm,
		"__local int t[8]; t[get_local_id(0)] = x < w + 2 ? b[x / 2] : 0;" + groupSum: bounds.MayDoHarm,
		"__local int t[8]; t[get_local_id(0)] = 1;" + groupSum:                        bounds.MayDoHarm,
		"if (x >= w) return; barrier(CLK_LOCAL_MEM_FENCE); a[x] = 0;":                 bounds.MayMissBarrier,
		"barrier(CLK_LOCAL_MEM_FENCE); if (x < w) a[x] = 0;":                          bounds.Harmless,
		"if (x <= w) a[0] = 0;":                                                       bounds.MayDoHarm,
		"if (x < w) a[x] = 0; atomic_inc(b);":                                         bounds.MayDoHarm,
	} {
		c := checkerOf(t, body)
		c.Bind(call{a: 10, b: 10, w: 10}.args())
		if got := c.CanPad(inGroups(16, 8), [3]int{10, 1, 1}); got != want {
			t.Errorf("%s: got %d, want %d", body, got, want)
		}
	}
}

func TestStored(t *testing.T) {
	for body, want := range map[string]string{
		"a[x] = 0;":                                     "####........",
		"a[2 * x + 1] = 0;":                             ".#.#.#.#....",
		"a[11 - x] = 0;":                                "........####",
		"if (x > 0 && x < w) a[x] = 0;":                 ".##.........",
		"vstore3((int3)0, x, a);":                       "############",
		"for (int k = 0; k < 2; k++) a[x * w + k] = 0;": "##.##.##.##.",
		"if (b[x]) a[x] = 0;":                           "............",
		"atomic_cmpxchg(a + x, 0, 1);":                  "............",
	} {
		c := checkerOf(t, body)
		c.Bind(call{a: 12, b: 4, w: 3}.args())
		got := []byte("............")
		for _, l := range c.Stored(nil, over(4), 0) {
			for i := range got {
				if l.Has(4*int64(i), 4) {
					got[i] = '#'
				}
			}
		}
		if string(got) != want {
			t.Errorf("%s: got %s, want %s", body, got, want)
		}
	}
}
