package main

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

const products = `
#define EACH int x = get_global_id(0), y = get_global_id(1); if (x < n && y < ROWS)
#define PARAMS global const REAL *a, global const REAL *b, global REAL *c, int n
#ifndef REAL
#define REAL float
#endif
#define ROWS n
kernel void naive(PARAMS) { EACH { REAL sum = 0; for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x]; c[y * n + x] = sum; } }
kernel void strided(PARAMS) { EACH { REAL sum = 0; for (int k = 0; k < n; k += STEP) sum += a[y * n + k] * b[k * n + x]; c[y * n + x] = sum; } }
#undef ROWS
#define ROWS n / 2
kernel void lazy(PARAMS) { EACH { REAL sum = 0; for (int k = 0; k < n; k++) sum += a[y * n + k] * b[k * n + x]; c[y * n + x] = sum; } }
`

// bench returns the rows by their names.
func (f folder) bench(status int, args string) map[string]row {
	f.Helper()
	var rows []row
	ocltest.Check(f, json.Unmarshal([]byte(f.oclrun(status, "bench -json -time 5ms "+args)), &rows))
	byName := map[string]row{}
	for _, r := range rows {
		byName[r.Name] = r
	}
	return byName
}

func (f folder) wantStages(rows map[string]row, want map[string]string) {
	f.Helper()
	for name, stage := range want {
		if r, ok := rows[name]; !ok || string(r.Failed) != stage || len(rows) != len(want) || (stage == "") != (len(r.Measurements) == 1) {
			f.Errorf("%s of %d rows should end with %q: %+v", name, len(rows), stage, r)
		}
	}
}

func TestBenchTimesAKernel(t *testing.T) {
	f := shellFolder(t)
	f.oclrun(0, "bench k.cl -kernel shift w=64 h=32 -time 5ms", " copies ", "of a copy", "shift ", "64x32", "±")
	r := f.bench(0, "k.cl -kernel shift w=64 h=32")["shift"]
	if m := r.Measurements[0]; r.Bytes != 4*(2*64*32-1) || m.GBPerSecond != float64(r.Bytes)/float64(m.Kernel.Median) || r.CopyRate <= 0 {
		t.Errorf("got %+v", r)
	}
	f.oclrun(0, "bench k.cl -kernel gather n=2 x=random:9 index=0,8 -time 5ms", "unknown")
	f.write("edge.cl", "kernel void k(global float *x, int n) { int i = get_global_id(0); if (i < n - 1) x[i] += 1; else x[i] = 0; }")
	ocltest.Equal(t, f.bench(0, "edge.cl n=9")["k"].Global, []int{8})
	f.oclrun(1, "run edge.cl n=9", "-global")
	f.oclrun(1, "bench k.cl -kernel gather n=2", "index may hold indices")
	f.oclrun(1, "bench k.cl -kernel shift w=1 h=1 z=1", "no kernel has a parameter z")
	f.oclrun(1, "bench k.cl -kernel shift,other", "choose among them")
	f.oclrun(1, "bench none.cl", "none.cl")
	f.oclrun(2, "bench k.cl -kernel shift w=1,2 h=1,2,3", "equally many")
	f.oclrun(1, "bench k.cl -kernel shift w=1,2 h=1 -plot nowhere/p.png", "nowhere")
	f.oclrun(2, "bench k.cl -kernel shift w=1 h=1 -plot p.png", "list of values")

	lines := f.oclrun(0, "bench k.cl -kernel shift w=8,16 h=8,4 -time 5ms -benchstat -count 2 -plot times.svg")
	format := regexp.MustCompile(`(?m)^BenchmarkKernel/shift/h=(8/w=8|4/w=16) \d+ \d+ ns/op \d+ upload-ns/op \d+ download-ns/op \S+ GB/s$`)
	if len(format.FindAllString(lines, -1)) != 4 || !strings.Contains(f.read("times.svg"), "kernel time") {
		t.Errorf("got %s", lines)
	}
}

func TestBenchSearches(t *testing.T) {
	ocltest.NotInShort(t, "it starts many processes")
	f := newFolder(t, map[string]string{"p.cl": products})
	rows := f.bench(0, "p.cl n=16 -kernel naive,strided,lazy -D STEP=1,2")
	f.wantStages(rows, map[string]string{
		"naive STEP=1": "", "naive STEP=2": "", "strided STEP=1": "", "strided STEP=2": "check", "lazy STEP=1": "check", "lazy STEP=2": "check",
	})
	if rows["naive STEP=2"].SameAs != "naive STEP=1" || rows["naive STEP=1"].Best == rows["strided STEP=1"].Best {
		t.Errorf("got %+v", rows)
	}
	f.wantStages(f.bench(0, "p.cl n=16 -kernel naive -D STEP=1 -D REAL=double,float,nothing,int"),
		map[string]string{"naive REAL=double": "", "naive REAL=float": "", "naive REAL=nothing": "build", "naive REAL=int": "check"})
	f.wantStages(f.bench(0, "p.cl n=16 -kernel lazy,naive -D STEP=1"), map[string]string{"lazy": "", "naive": "check"})
	f.write("i.cl", "kernel void k(global int *index) { index[get_global_id(0)] = 1000000 + OFF; }")
	f.wantStages(f.bench(0, "i.cl -global 4 -D OFF=0,1 -rtol 1e-3"), map[string]string{"k OFF=0": "", "k OFF=1": "check"})
	f.wantStages(f.bench(0, "i.cl -global 4 -D OFF=0,1,2 -atol 1"), map[string]string{"k OFF=0": "", "k OFF=1": "", "k OFF=2": "check"})
	f.python("np.save('near.npy', np.float32([2**30]))") // which is printed as 1.0737418e+09
	f.wantStages(f.bench(0, "i.cl -global 1 -D OFF=1072741800,1072741825 -want index=near.npy -atol 1"),
		map[string]string{"k OFF=1072741800": "check", "k OFF=1072741825": ""})
	f.oclrun(1, "bench i.cl -global 4 -D OFF=0,1 -ignore typo", "no kernel has an array typo")
	f.oclrun(2, "bench i.cl -rtol NaN", "must be finite")
	if rows := f.bench(0, "p.cl n=16 -kernel naive -D STEP=1,2,3,4,5 -trials 2"); len(rows) != 2 || rows["naive STEP=1"].Name == "" {
		t.Errorf("got %+v", rows)
	}

	f.python("a = np.arange(16.).reshape(4, 4)\nnp.save('c.npy', a @ a)")
	f.wantStages(f.bench(0, "p.cl n=4 a=ramp b=ramp -kernel strided -D STEP=2,1 -want c=c.npy"), map[string]string{"strided STEP=2": "check", "strided STEP=1": ""})
	f.write("c.png", "a reference")
	f.oclrun(1, "bench p.cl n=4,8 -kernel naive -D STEP=1 -want c=c.png -plot ./c.png", "would replace the input c.png")
	f.oclrun(1, "bench p.cl n=4 -kernel naive -D STEP=1 -local 1x1,2x2 -want c=c.npy", "naive local=2x2 failed (check): c: element 0 is")
}

func TestBenchComparesEachNumberInItsOwnType(t *testing.T) {
	ocltest.NotInShort(t, "it starts many processes")
	f := newFolder(t, map[string]string{"k.cl": `
		typedef struct { float w; ulong id; } item;
		kernel void items(global item *q) { q[get_global_id(0)] = (item){V == 1 ? 1.00001f : 1, 0xfffffffffffffff0UL + (V == 2)}; }
		kernel void halves(global const float *in, global half *out) { vstore_half(in[get_global_id(0)] / 3, get_global_id(0), out); }
		kernel void floats(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)] / 3; }`})
	const args = "k.cl -kernel items -global 4 -D V=0,1,2"
	f.wantStages(f.bench(0, args), map[string]string{"items V=0": "", "items V=1": "", "items V=2": "check"})
	f.wantStages(f.bench(0, args+" -rtol 0"), map[string]string{"items V=0": "", "items V=1": "check", "items V=2": "check"})
	f.wantStages(f.bench(0, "k.cl -kernel items -global 4 -D V=0,2 -atol 0.5"), map[string]string{"items V=0": "", "items V=2": "check"})
	f.wantStages(f.bench(0, "k.cl -kernel floats,halves -global 9 -D V=0"), map[string]string{"floats": "", "halves": ""})
}

func TestBenchMindsItsReference(t *testing.T) {
	ocltest.NotInShort(t, "it starts many processes")
	f := newFolder(t, map[string]string{"k.cl": `
		kernel void idle(global float *in, global float *out) {}
		kernel void blind(global const float *in) {}
		kernel void nans(global const float *in, global float *out) { out[get_global_id(0)] = NAN; }
		kernel void right(global const float *in, global float *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
		kernel void renamed(global const float *src, global float *out) { out[get_global_id(0)] = src[get_global_id(0)]; }`})
	rows := f.bench(0, "k.cl -global 4 -kernel idle,nans,right,renamed")
	f.wantStages(rows, map[string]string{"idle": "check", "nans": "check", "right": "", "renamed": "check"})
	f.wantStages(f.bench(0, "k.cl -global 4 -kernel idle,right -ignore in"), map[string]string{"idle": "check", "right": ""})
	for _, args := range []string{"-kernel blind", "-kernel idle -ignore in,out"} {
		f.oclrun(0, "bench k.cl -time 1ms -global 4 -local 1,2 "+args, "best")
	}
	if r := rows["renamed"]; r.Reference != "right" || !strings.Contains(r.Error, "right has no parameter src") {
		t.Errorf("got %+v", r)
	}
}

func TestBenchTakesNoReferenceWithoutAStore(t *testing.T) {
	ocltest.NotInShort(t, "it starts many processes")
	f := newFolder(t, map[string]string{"k.cl": `
		#define I get_global_id(0)
		kernel void bare() {}
		kernel void reads(global const float *x) {}
		kernel void idle(global float *x) {}
		kernel void over(global float *x) { x[I + 1] = 1; }
		kernel void relu(global float *x) { x[I] = fmax(x[I], 0); }
		kernel void look(global const int *at, global float *x) { float v = x[at[I]]; if (MODE) x[4 + I] = v; }
		kernel void flag(global int *bad, global float *x) { if (MODE) { x[I] *= 2; if (x[I] < 0) *bad = 1; } }
		kernel void mode(global float *x) { float old = x[I]; if (MODE > 0) x[I] = old + MODE; }`})
	f.wantStages(f.bench(0, "k.cl -global 4 -kernel mode -D MODE=0,1,2"), map[string]string{"mode MODE=0": "check", "mode MODE=1": "", "mode MODE=2": "check"})
	rows := f.bench(0, "k.cl -global 4 -kernel bare,reads,mode -D MODE=1")
	f.wantStages(rows, map[string]string{"bare": "check", "reads": "check", "mode": ""})
	if !rows["mode"].Best || rows["bare"].Best || rows["reads"].Best {
		t.Errorf("got %+v", rows)
	}
	f.oclrun(0, "bench k.cl -time 1ms -global 4 -kernel bare,reads -D MODE=1", "best", "no result was compared")

	f.wantStages(f.bench(1, "k.cl -global 4 x=random:4 -kernel bare,over -D MODE=1"), map[string]string{"bare": "check", "over": "launch"})
	f.wantStages(f.bench(0, "k.cl -global 4 -kernel relu,reads,idle -D MODE=1"), map[string]string{"relu": "", "reads": "check", "idle": "check"})
	f.wantStages(f.bench(0, "k.cl -global 4 x=random:8 at=1,0,3,2 -kernel look -D MODE=0,1"), map[string]string{"look MODE=0": "check", "look MODE=1": ""})
	f.python("np.save('zero.npy', np.int32([0]))")
	f.wantStages(f.bench(0, "k.cl -global 4 x=random:4 bad=0 -want bad=zero.npy -kernel flag -D MODE=0,1"), map[string]string{"flag MODE=0": "check", "flag MODE=1": ""})
}

func TestBenchTakesParametersThatDependOnDefines(t *testing.T) {
	ocltest.NotInShort(t, "it starts many processes")
	f := newFolder(t, map[string]string{"k.cl": `
		#if GUARD
		kernel void k(global int *x, int n) { if (get_global_id(0) < n) x[get_global_id(0)] *= 2; }
		#else
		kernel void k(global int *x) { x[get_global_id(0)] *= 2; }
		#endif`})
	for _, list := range []string{"0,1", "1,0"} {
		f.wantStages(f.bench(0, "k.cl x=ramp:8 n=8 -D GUARD="+list), map[string]string{"k GUARD=0": "", "k GUARD=1": ""})
	}
	f.oclrun(1, "bench k.cl x=ramp:8 m=8 -D GUARD=0,1", "no kernel has a parameter m")
}

func TestBenchHoldsCandidatesToTheReferencesArrays(t *testing.T) {
	ocltest.NotInShort(t, "it starts many processes")
	f := newFolder(t, map[string]string{"k.cl": `
		#define INNER int i = get_global_id(0); if (i > 0 && i < 7)
		kernel void far(global const int *in, global int *out) { INNER out[i] = in[min(i * i, 7)] * 0 + i; }
		kernel void near(global const int *in, global int *out) { INNER out[i] = in[i] * 0 + i; }
		kernel void clobber(global int *in, global int *out) { INNER out[i] = in[i] = i; }`})
	const args = "k.cl -global 8 in=random:8 -kernel "
	f.wantStages(f.bench(0, args+"far,near,clobber"), map[string]string{"far": "", "near": "", "clobber": "check"})
	f.wantStages(f.bench(0, args+"near,far,clobber -ignore in"), map[string]string{"far": "", "near": "", "clobber": ""})
}

func TestBenchKeepsAReferenceThatChangesLittle(t *testing.T) {
	ocltest.NotInShort(t, "it starts many processes")
	f := newFolder(t, map[string]string{"k.cl": `
		#define PARAMS global float *x, global float *other
		#define X x[get_global_id(0)]
		kernel void relu(PARAMS) { X = fmax(X, 0); }
		kernel void twice(PARAMS) { X *= 2; }
		kernel void branch(PARAMS) { if (X < 0) X = 0; }
		kernel void further(PARAMS) { other[get_global_id(0)] = X = fmax(X, 0); }`})
	rows := f.bench(0, "k.cl -global 4 -kernel relu,twice,branch,further")
	f.wantStages(rows, map[string]string{"relu": "", "twice": "check", "branch": "", "further": "check"})
	if !strings.Contains(strings.Join(rows["relu"].Notes, ""), "changes no array") || !strings.Contains(rows["further"].Error, "-ignore other") {
		t.Errorf("got %+v", rows)
	}
	f.wantStages(f.bench(0, "k.cl -global 4 -kernel relu,further -ignore other"), map[string]string{"relu": "", "further": ""})
}

func TestBenchGoesOnIfTheFirstCandidateDoesNotBuild(t *testing.T) {
	ocltest.NotInShort(t, "it starts many processes")
	f := newFolder(t, map[string]string{"k.cl": "#ifdef cl_khr_fp64\n#endif\n#if A + B > 8\n#error too large\n#endif\nkernel void k(global int *x) { *x = B; }"})
	f.wantStages(f.bench(0, "k.cl -global 1 -D A=9,1 -D B=typo,2"),
		map[string]string{"k A=9 B=typo": "build", "k A=9 B=2": "build", "k A=1 B=typo": "build", "k A=1 B=2": ""})
	f.oclrun(1, "bench k.cl -global 1 -D A=1 -D B=typo", "undeclared identifier")
	f.oclrun(1, "bench k.cl -global 1 -D A=9,10 -D B=1", "too large")
	f.oclrun(1, "bench k.cl -global 1 -D A=1 -D B=1 -device nothing", "nothing")
	f.write("some.cl", "kernel void other() {}\n#if V\nkernel void k(global int *x) { *x = 1; }\n#endif")
	f.wantStages(f.bench(0, "some.cl -global 1 -kernel k -D V=0,1"), map[string]string{"k V=0": "build", "k V=1": ""})
}

// These kernels harm a process, so they are only for a CPU.
func TestBenchOutlivesItsCandidates(t *testing.T) {
	ocltest.NotInShort(t, "it needs a driver that lets a kernel crash")
	f := newFolder(t, map[string]string{"k.cl": `kernel void k(global volatile long *x) {
		if (FATE == 1) x[x[0]] = 1;
		while (FATE == 2 && x[0] > 0) x[1]++;
		x[1] = 5;
	}`})
	const args = "k.cl -device cpu x=0x100000000000,0 "
	f.wantStages(f.bench(0, args+"-D FATE=1,0"), map[string]string{"k FATE=1": "crash", "k FATE=0": ""})
	f.wantStages(f.bench(1, args+"-D FATE=2,2+0 -timeout 2s"), map[string]string{"k FATE=2": "timeout", "k FATE=2+0": "timeout"})
}
