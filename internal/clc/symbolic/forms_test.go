package symbolic_test

import "testing"

func TestGuards(t *testing.T) {
	checkForms(t, []form{
		{"if", around(`if (i < n) a[i] = 1;`), `
			if (id0 < arg2)
			  write 4 of a at (id0 * 4)`},
		{"else", around(`if (i < n) a[i] = 1; else b[i] = 1;`), `
			if (id0 < arg2)
			  write 4 of a at (id0 * 4)
			if !(id0 < arg2)
			  write 4 of b at (id0 * 4)`},
		{"an early return", around(`if (i >= n) return; a[i] = 1;`), `
			if (id0 < arg2)
			  write 4 of a at (id0 * 4)
			if !(id0 < arg2)`},
		{"?:", around(`a[i] = i > 0 ? b[i - 1] : 0;`), `
			write 4 of a at (id0 * 4)
			if (0 < id0)
			  read 4 of b at ((id0 - 1) * 4)`},
		{"&& guards its right side", around(`if (i < n && b[i] > 0) a[i] = 1;`), `
			if (id0 < arg2)
			  read 4 of b at (id0 * 4)
			if ((id0 < arg2) && (0 < data7))
			  write 4 of a at (id0 * 4)`},
		{"|| guards its right side", around(`if (i >= n || b[i] == 0) return; a[0] = 1;`), `
			if (id0 < arg2)
			  read 4 of b at (id0 * 4)
			if ((id0 < arg2) && !(data6 == 0))
			  write 4 of a at 0
			if (!(id0 < arg2) || (data6 == 0))`},
		{"on a scalar alone", around(`if (n > 3) a[3] = 1;`), `
			if (3 < arg2)
			  write 4 of a at 12`},
		{"on a float argument", around(`if (f > 0.5f) a[0] = 1;`), `
			if (1056964608 <. arg4)
			  write 4 of a at 0`},
		{"on a pointer", around(`if (b) b[0] = 1;`), `
			if present1
			  write 4 of b at 0`},
		{"never true", around(`if (0) a[i] = 1;`), ``},
		{"switch", around(`switch (n) { case 1: a[1] = 1; case 2: a[2] = 1; break; default: a[3] = 1; }`), `
			if (arg2 == 1)
			  write 4 of a at 4
			if ((arg2 == 1) || (arg2 == 2))
			  write 4 of a at 8
			if (!(arg2 == 1) && !(arg2 == 2))
			  write 4 of a at 12`},
		{"a variable from either side", around(`size_t j = 0; if (i < n) j = i; a[j] = 1;`), `
			write 4 of a at (((id0 < arg2) ? id0 : 0) * 4)
			if (id0 < arg2)`},
	})
}

func TestIndices(t *testing.T) {
	checkForms(t, []form{
		{"affine", around(`a[get_global_id(1) * n + i + 1] = 1;`), `
			write 4 of a at ((((id1 * arg2) + id0) + 1) * 4)`},
		{"groups", around(`a[get_group_id(0) * get_local_size(0) + get_local_id(0)] = 1;`), `
			write 4 of a at (((group_id0 * local_size0) + local_id0) * 4)`},
		{"division and remainder", around(`a[i / n] = b[i % n];`), `
			read 4 of b at ((id0 % arg2) * 4)
			write 4 of a at ((id0 / arg2) * 4)`},
		{"shifts and masks", around(`a[i >> 1] = b[(i << 2) & 15];`), `
			read 4 of b at (((id0 << 2) & 15) * 4)
			write 4 of a at ((id0 >> 1) * 4)`},
		{"mad24", around(`a[mad24(m, 3, 1)] = b[mul24(m, m)];`), `
			read 4 of b at (ulong((arg3 *24 arg3)) * 4)
			write 4 of a at (ulong(((arg3 *24 3) + 1)) * 4)`},
		{"min and max", around(`a[min(i, n)] = b[max(m, 0)];`), `
			read 4 of b at (ulong((arg3 max 0)) * 4)
			write 4 of a at ((id0 min arg2) * 4)`},
		{"clamp", around(`a[clamp(m, 0, 7)] = 1;`), `
			write 4 of a at (ulong(((arg3 max 0) min 7)) * 4)`},
		{"select", around(`a[select(1, m, m > 2)] = 1;`), `
			write 4 of a at (ulong(((2 < arg3) ? arg3 : 1)) * 4)`},
		{"a narrow type wraps", around(`a[(uchar)m] = 1;`), `
			write 4 of a at (ulong(uchar(arg3)) * 4)`},
		{"an id is kept in an int", around(`int j = get_global_id(0); a[j] = 1;`), `
			keep id0 in int
			write 4 of a at (ulong(int(id0)) * 4)`},
		{"lanes of a vector", around(`int2 v = (int2)(m, 5) + 1; a[v.y] = b[v.x];`), `
			read 4 of b at (ulong((arg3 + 1)) * 4)
			write 4 of a at 24`},
		{"from data", around(`a[b[i]] = 1;`), `
			read 4 of b at (id0 * 4)
			write 4 of a at (ulong(data4) * 4)`},
	})
}

func TestLoops(t *testing.T) {
	checkForms(t, []form{
		{"counted", around(`for (size_t j = 0; j < n; j++) a[j] = 1;`), `
			repeat while (round0 < arg2)
			  if (round0 < arg2)
			    write 4 of a at (round0 * 4)`},
		{"descending", around(`for (size_t j = n; j > 0; j--) a[j] = 1;`), `
			repeat while (0 < (arg2 + (round0 * -1)))
			  if (0 < (arg2 + (round0 * -1)))
			    write 4 of a at ((arg2 + (round0 * -1)) * 4)`},
		{"triangular", around(`for (size_t j = 0; j < n; j++) for (size_t k = 0; k < j; k++) a[k] = 1;`), `
			repeat while (round0 < arg2)
			  if (round0 < arg2)
			    repeat while (round1 < round0)
			      if (round1 < round0)
			        write 4 of a at (round1 * 4)`},
		{"grid-stride", around(`for (; i < n; i += get_global_size(0)) a[i] = 1;`), `
			repeat while ((id0 + (round0 * size0)) < arg2)
			  if ((id0 + (round0 * size0)) < arg2)
			    write 4 of a at ((id0 + (round0 * size0)) * 4)`},
		{"halving", around(`for (size_t s = n; s > 0; s >>= 1) a[s] = 1;`), `
			repeat while (0 < (arg2 / 2**round0))
			  if (0 < (arg2 / 2**round0))
			    write 4 of a at ((arg2 / 2**round0) * 4)`},
		{"do", around(`do a[i++] = 1; while (i < n);`), `
			repeat while (((id0 + round0) + 1) < arg2)
			  write 4 of a at ((id0 + round0) * 4)`},
		{"a second counter", around(`for (size_t j = 0; j < n; j++, i += 3) a[i] = 1;`), `
			repeat while (round0 < arg2)
			  if (round0 < arg2)
			    write 4 of a at ((id0 + (round0 * 3)) * 4)`},
		{"break", around(`for (size_t j = 0; ; j++) { if (j == n) break; a[j] = 1; }`), `
			repeat while !(round0 == arg2)
			  if !(round0 == arg2)
			    write 4 of a at (round0 * 4)`},
		{"continue", around(`for (size_t j = 0; j < n; j++) { if (j == i) continue; a[j] = 1; }`), `
			repeat while (round0 < arg2)
			  if (round0 < arg2)
			    if !(round0 == id0)
			      write 4 of a at (round0 * 4)
			    if (round0 == id0)`},
		{"a counter that data moves", around(`for (size_t j = 0; j < n; j++) if (b[j]) a[i++] = 1;`), `
			repeat while (round0 < arg2)
			  if (round0 < arg2)
			    read 4 of b at (round0 * 4)
			    if !(data6 == 0)
			      write 4 of a at (data10 * 4)`},
		{"a pointer after the loop", around(`for (size_t j = 0; j < n; j++) a += 2; *a = 1;`), `
			write 4 of a at (((0 < arg2) ? arg2 : 0) * 8)`},
		{"a pointer through nested loops", around(`for (int y = 0; y < 3; y++) for (int x = 0; x < 5; x++) *a++ = 1;`), `
			repeat while (int(round0) < 3)
			  if (int(round0) < 3)
			    repeat while (int(round1) < 5)
			      if (int(round1) < 5)
			        write 4 of a at ((round0 * 20) + (round1 * 4))`},
		{"an unrolled loop's remainder", around(`int j = 1; for (; j + 4 <= 11; j += 4) {} a[j] = 1;`), `
			write 4 of a at 36`},
		{"an int against a uint", around(`int j = -3; for (; j < 4u; j++) {} a[j] = 1; for (j = 9; j - 2 > 4u; j--) {} b[j] = 1;`), `
			write 4 of a at -12
			write 4 of b at 24`},
		{"after a break", around(`for (i = 0; i < n; i++) if (b[0]) break; a[i] = 1;`), `
			write 4 of a at (data1 * 4)
			repeat while ((round0 < arg2) && (data7 == 0))
			  if (round0 < arg2)
			    read 4 of b at 0`},
		{"after a test that counts", around(`for (size_t j = 0; i++, j < 4; j++) {} a[i] = 1;`), `
			write 4 of a at (data1 * 4)`},
		{"after an end that moves", around(`for (i = 0; i < n; i++) n--; a[i] = 1;`), `
			write 4 of a at (data1 * 4)`},
	})
}

func TestPointers(t *testing.T) {
	checkForms(t, []form{
		{"arithmetic", around(`global int *p = a + i; p[1] = *(p - 1);`), `
			read 4 of a at ((id0 * 4) + -4)
			write 4 of a at ((id0 * 4) + 4)`},
		{"a cast to another size", around(`((global char *)a)[i] = ((global int4 *)b)[i].x;`), `
			read 16 of b at (id0 * 16)
			write 1 of a at id0`},
		{"one of two arrays", around(`global int *p = m ? a : b + 1; p[i] = 1;`), `
			if !(arg3 == 0)
			  write 4 of a at (id0 * 4)
			if (arg3 == 0)
			  write 4 of b at (4 + (id0 * 4))`},
		{"an array or null", around(`global int *p = 0; if (m) p = a; if (p) *p = 1;`), `
			if (!(arg3 == 0) && present0)
			  if !(arg3 == 0)
			    write 4 of a at 0
			  if (arg3 == 0)
			    write elsewhere`},
		{"one of two, compared", around(`global int *p = m ? a : b; if (p == a) *p = 1;`), `
			if !(data1 == 0)
			  if !(arg3 == 0)
			    write 4 of a at 0
			  if (arg3 == 0)
			    write 4 of b at 0
			a is lost
			b is lost`},
		{"swapped in a loop", around(`for (int j = 0; j < m; j++) { global int *p = a; a = b; b = p; } *a = 1;`), `
			write elsewhere
			a is lost
			b is lost`},
		{"kept in memory", around(`global int *ps[1] = {a}; *ps[0] = 1;`), `
			write elsewhere
			a is lost`},
		{"made an integer", around(`b[0] = (size_t)a;`), `
			write 4 of b at 0
			a is lost`},
		{"a private array", around(`int t[4]; t[n] = 1; t[3] = 2;`), `
			write 4 of t at (arg2 * 4)`},
		{"a local array", around(`local short t[4][8]; t[i][n] = 1;`), `
			write 2 of t at ((id0 * 16) + (arg2 * 2))`},
	})
}

func TestBuiltins(t *testing.T) {
	checkForms(t, []form{
		{"vload and vstore", around(`vstore4(vload4(i, b), n, a);`), `
			read 16 of b at (id0 * 16)
			write 16 of a at (arg2 * 16)`},
		{"three lanes are packed", around(`vload3(i, b);`), `
			read 12 of b at (id0 * 12)`},
		{"half", around(`vload_half2(i, (global half *)b);`), `
			read 4 of b at (id0 * 4)`},
		{"an atomic", around(`atomic_add(a + i, 1);`), `
			write 4 of a at (id0 * 4)`},
		{"an asynchronous copy", around(`local int t[8]; async_work_group_strided_copy(t, b, n, 2, 0);`), `
			repeat while (round0 < arg2)
			  if (round0 < arg2)
			    write 4 of t at (round0 * 4)
			    read 4 of b at ((round0 * 2) * 4)`},
		{"printf", around(`printf("%d", m);`), `
			write elsewhere`},
	})
}

func TestFunctionsTypesAndImages(t *testing.T) {
	checkForms(t, []form{
		{"a helper", `size_t at(size_t x, size_t n) { if (x >= n) return 0; return x; }
			kernel void k(global int *a, ulong n) { a[at(get_global_id(0), n)] = 1; }`, `
			write 4 of a at ((!(id0 < arg1) ? 0 : id0) * 4)
			if !(id0 < arg1)`},
		{"a helper that takes a pointer", `void set(global int *p) { p[1] = 1; }
			kernel void k(global int *a) { set(a); set(a + 2); }`, `
			write 4 of a at 4
			write 4 of a at 12`},
		{"members", `typedef struct { int n; float v[3]; } S;
			kernel void k(global S *a, S s) { a[2].v[s.n] = 1; }`, `
			write 4 of a at (36 + (ulong(arg1) * 4))`},
		{"a constant table", `constant int t[] = {1, 2, 3};
			kernel void k(global int *a, ulong n) { *a = t[n]; }`, `
			read 4 of t at (arg1 * 4)
			write 4 of a at 0`},
		{"images", `constant sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE;
			kernel void k(read_only image2d_t in, write_only image2d_t out, int2 at) {
				write_imagef(out, at, read_imagef(in, edge, at + 1) + read_imagef(in, (int2)(1, 2)));
			}`, `
			read in at x = 1
			read in at y = 2
			write out at x = ulong(arg2)
			write out at y = ulong(arg2@4)`},
	})
}
