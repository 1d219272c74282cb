package bounds_test

import (
	"fmt"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
)

func TestSizes(t *testing.T) {
	rules := [...]string{bounds.ByLength: "length", bounds.ByGuards: "guards", bounds.ByShapes: "shapes", bounds.ByStride: "stride"}
	for _, test := range []struct {
		body string
		call call
		want string
	}{
		{"a[x] = b[x];", call{a: 8, b: 8}, "length [8]"},
		{"a[x] = b[x];", call{a: 8, b: 9}, "none"},
		{"if (x < w) a[x] = b[x];", call{a: 8, b: 8, w: 5}, "length [8]"},
		{"a[x] = 0; if (w) b[x] = 0;", call{a: 8, b: 3}, "length [8]"},

		// A larger launch would store more.
		{"if (x < w) a[x] = 0; if (x < h) b[2 * x] = 0;", call{4, 20, 4, 10}, "guards [10]"},
		{"if (x < w) a[x] = 0; if (x == h) b[0] = 0;", call{4, 1, 4, 10}, "guards [11]"},
		{"if (x < w) a[x] = 0; if (x % 7 == 6) b[x / 7] = 0;", call{a: 4, b: 3, w: 4}, "none"},
		{"if (x > w) b[0] = a[x]; if (x * x != 2 * x) b[1] = 0;", call{b: 2, w: 10}, "none"},
		{"if ((x ^ w) < 7 && b[0]) a[x] = 0; if (x * x != 2 * x) b[1] = 0;", call{b: 2, w: 56}, "none"},
		{"if (b[0]) a[x] = 0; b[1] = 0;", call{b: 2}, "none"},
		// It would only store to the same places again.
		{"if (x < w) a[x] = 0; b[0] = 1;", call{a: 8, b: 1, w: 8}, "length [8]"},
		{"if (x < w) a[x] = 0; b[x % 4] = 1;", call{a: 8, b: 4, w: 8}, "length [8]"},
		{"atomic_add(b, x < w ? a[x] : 0);", call{a: 4, b: 1, w: 4}, "length [4]"},
		{"if (x < w) a[x] = 1; else atomic_inc(b);", call{a: 6, b: 1, w: 4}, "length [6]"},
		// Nothing but an untouched array gives a size.
		{"atomic_add(b, w ? a[x] : 1);", call{a: 4, b: 1}, "length [4]"},
		{"if (w) a[x] = 1; b[2 * x] = 7;", call{a: 4, b: 8}, "length [4]"},
		{"if (w) a[x] = 1; b[2 * x] = 7;", call{a: 4, b: 12}, "none"},
		{"if (x < w) a[x] = get_global_size(0);", call{a: 8}, "length [8]"},

		// The guard would let several work-items do the same work.
		{"int i = y * w + x; if (i < w * h) a[i] += 1;", call{a: 12, w: 4, h: 3}, "none"},
		{"for (int i = x; i < w; i += h) a[i] += 1;", call{a: 12, w: 12, h: 4}, "none"},
		{"int i = y * w + x; if (i < w * h) atomic_add(a, b[i]);", call{1, 12, 4, 3}, "none"},
		{"int i = y * w + x; if (i < w * h) a[b[i]] += 1;", call{99, 12, 4, 3}, "none"},
		{"for (int i = x; i < w; i += h) atomic_add(a, b[i]);", call{1, 12, 12, 4}, "none"},
		{"if (x < w && y < h) atomic_add(a, b[y * w + x]);", call{1, 12, 4, 3}, "guards [4 3]"},
		{"if (x < w) for (int k = 0; k < x; k++) atomic_add(a, b[k]);", call{1, 12, 12, 0}, "guards [12]"},
		{"if (x < w && y < x) atomic_add(a, b[y]);", call{1, 12, 12, 0}, "guards [12 11]"},
		{"int i = y * w + x; if (x < w && i < w * h) a[i] += 1;", call{a: 12, w: 4, h: 3}, "guards [4 3]"},
		{"if (x < w && y < h) atomic_inc(a + x + y);", call{a: 12, w: 4, h: 3}, "guards [4 3]"},
		{"for (int k = x; k < w; k++) a[k * w + x] = a[x * w + k] = 0;", call{a: 16, w: 4}, "guards [4]"},
		{"for (int i = 4 * x; i < 4 * x + 4 && i < w; i++) a[i] = 0;", call{a: 10, w: 10}, "guards [3]"},

		{"if (x < w) a[x] = b[x];", call{a: 8, b: 9, w: 5}, "guards [5]"},
		{"if (2 * x + 1 < w) a[2 * x + 1] = 0;", call{a: 9, w: 9}, "guards [4]"},
		{"if (x < w) a[2 * x] = 0;", call{a: 9, w: -3}, "guards [0]"},
		{"if (x * x * x < w) atomic_inc(a);", call{a: 1, w: 1000}, "guards [10]"},
		{"if (x * x + y * y < w * w) atomic_inc(a);", call{a: 1, w: 100}, "guards [100 100]"},
		{"int v = b[x + 1]; if (x * x < w) a[x * x] = v;", call{a: 82, b: 11, w: 100}, "guards [10]"},
		{"for (int k = x * x; k < w && x > 1; k += x) a[k] = 1;", call{a: 1000, w: 1000}, "guards [32]"},
		{matrixProduct, call{15, 25, 5, 3}, "guards [5 3]"},
		{stencil, call{20, 20, 5, 4}, "guards [4 3]"},

		{"a[2 * x] = 0; a[2 * x + 1] = 1;", call{a: 10}, "shapes [5]"},
		{"a[2 * x] = 0; a[2 * x + 1] = 1;", call{a: 11}, "none"},
		{"vstore4((int4)0, x, a);", call{a: 12}, "shapes [3]"},
		{"a[y * w + x] = 0;", call{a: 12, w: 4}, "shapes [4 3]"},
		{"if (x < w) a[x + 1] = 1; b[2 * x] = b[2 * x + 1] = 0;", call{a: 31, b: 40, w: 20}, "shapes [20]"},
		{"if (x < w) a[x + 1] = 1; b[2 * x] = b[2 * x + 1] = 0;", call{a: 31, b: 40, w: 30}, "none"},
		{"if (x < w) a[x + 1] = 1; else b[x - w] = 0;", call{a: 9, w: 4}, "none"},
		{"a[2 * x] = 0;", call{a: 10}, "none"},

		{"for (int k = get_global_id(0); k < w; k += get_global_size(0)) a[k] = 0;", call{a: 5000, w: 5000}, "stride [1024]"},

		{"a[x] = b[2 * x];", call{b: 8}, "b is unserved"},
		{"if (x < w) a[x] = b[2 * x];", call{b: 8, w: 4}, "b is unserved"},
		{"a[x] = b[x % 8];", call{b: 8}, "length [0]"},
	} {
		c := checkerOf(t, test.body)
		c.Bind(test.call.args())
		size := c.Size(bounds.SizeRequest{Spread: 1024})
		got := fmt.Sprint(rules[size.Rule], " ", size.Global[:size.Dims])
		switch {
		case size.Rule == bounds.NoRule:
			got = "none"
		case size.Unserved >= 0:
			got = fmt.Sprintf("%c is unserved", "ab"[size.Unserved])
		}
		if got != test.want {
			t.Errorf("%s with %+v: got %s, want %s", test.body, test.call, got, test.want)
		}
	}
}

func TestShapesGiveNoSizeThatLeavesInputOver(t *testing.T) {
	c := checkerOf(t, `__local int t[8];
		int i = get_group_id(0) * 16 + get_local_id(0);
		t[get_local_id(0)] = (i < w ? b[i] : 0) + (i + 8 < w ? b[i + 8] : 0);`+groupSum)
	for sums, want := range map[int]bounds.Rule{1: bounds.NoRule, 2: bounds.ByShapes} {
		c.Bind(call{a: sums, b: 32, w: 32}.args())
		if got := c.Size(bounds.SizeRequest{Local: [3]int{8, 1, 1}}); got.Rule != want {
			t.Errorf("with room for %d sums: got %+v", sums, got)
		}
	}
}
