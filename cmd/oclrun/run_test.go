package main

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/ocltest"
)

const shellKernels = `
kernel void mul(global const float *a, global const float *b, global float *c) { size_t i = get_global_id(0); c[i] = a[i] * b[i]; }
kernel void shift(global const float *in, global float *out, int w, int h) {
	int x = get_global_id(0), y = get_global_id(1);
	if (x < w && y < h) out[y * w + x] = in[y * w + min(x + 1, w - 1)];
}
kernel void sums(global const int *in, global int *out, local int *part) {
	part[get_local_id(0)] = in[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	if (get_local_id(0) == 0) { int sum = 0; for (int i = 0; i < get_local_size(0); i++) sum += part[i]; out[get_group_id(0)] = sum; }
}
kernel void gather(global const int *index, global const float *x, global float *y, int n) { int i = get_global_id(0); if (i < n) y[i] = x[index[i]]; }
typedef struct { char tag; float3 at; } body;
kernel void move(global body *b, body by, ulong seed, global ulong *out) { b[get_global_id(0)].at += by.at; b[get_global_id(0)].tag = by.tag; *out = seed; }
kernel void pairs(global const float *in, global float *out) { size_t i = get_global_id(0); out[i] = in[i] + in[i + 1]; }
kernel void halves(global const float *in, global half *out) { size_t i = get_global_id(0); vstore_half2(vload2(i, in), i, out); }
kernel void copy(global const T *in, global T *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void invert(read_only image2d_t in, write_only image2d_t out, sampler_t s) {
	int2 at = (int2)(get_global_id(0), get_global_id(1));
	write_imagef(out, at, 1 - read_imagef(in, s, at));
}`

func shellFolder(t *testing.T) folder {
	return newFolder(t, map[string]string{"k.cl": "#ifndef T\n#define T float\n#endif\n" + shellKernels})
}

// python runs a script that has NumPy as np.
func (f folder) python(script string) {
	f.Helper()
	f.write("script.py", "import numpy as np\n"+script)
	f.exec("/usr/bin/python3", 0, "script.py")
}

func TestRunWorksOutLengths(t *testing.T) {
	f := shellFolder(t)
	f.oclrun(0, "run k.cl -kernel mul a=1,2.5,-3 b=ramp", "c = [0 2.5 -6]\n")
	f.oclrun(0, "run k.cl -kernel mul a=ramp b=ramp -global 3", "c = [0 1 4]\n")
	f.oclrun(0, "run k.cl -kernel shift in=ramp w=3 h=2", "out = [[1 2 2] [4 5 5]]\n")
	f.oclrun(0, "run k.cl -kernel pairs in=1,2,4", "out = [3 6]\n")
	f.oclrun(0, "run k.cl -kernel halves in=1,2,3,0.5", "out = [1 2 3 0.5]\n")
	f.oclrun(0, "run k.cl -kernel shift in=ramp out=zeros:2x3 w=3 h=2", "out = [[1 2] [2 4] [5 5]]\n")
	f.oclrun(0, "run k.cl -kernel sums in=ramp:8 -local 4", "out = [6 22]\n")
	f.oclrun(0, "run k.cl -kernel gather index=2,0 x=5,6,7 n=2", "y = [7 5]\n")
	f.oclrun(0, "run k.cl -kernel move b=ramp:2 by=9,1,1,0.5 seed=0xffffffffffffffff", "b = [[9 2 3 3.5] [9 6 7 7.5]]\n", "out = [18446744073709551615]")
	f.oclrun(0, "run k.cl -kernel copy in=ramp:1000", "out = [0 1 2 3 4 5 6 7 ...] has the shape [1000]")
	f.oclrun(0, "run k.cl -kernel copy in=nan,1 -json", `"NaN",`, `"name": "out"`)
	first := f.oclrun(0, "run k.cl -kernel copy in=random:4")
	if first != f.oclrun(0, "run k.cl -kernel copy in=random:4") || first == f.oclrun(0, "run k.cl -kernel copy in=random:4 -seed 1") {
		t.Errorf("%s doesn't follow the seed", first)
	}
	f.oclrun(0, "explain k.cl -kernel shift w=640 h=480", "640", "307200")
	f.oclrun(0, "explain k.cl -kernel shift w=640 h=480 -json", `"high": 307200`, `"proved": true`)
}

func TestRunGivesResultsTheirShapes(t *testing.T) {
	f := newFolder(t, map[string]string{"k.cl": `
		#define XY int x = get_global_id(0), y = get_global_id(1);
		kernel void transpose(global const int *in, global int *out, int w, int h) { XY if (x < w && y < h) out[x * h + y] = in[y * w + x]; }
		kernel void flip(global const int *in, global int *out, int w, int h) { XY if (x < w && y < h) out[(h - 1 - y) * w + x] = in[y * w + x]; }
		kernel void turn(global const int *in, global int *out, int w, int h) { XY if (x < w && y < h) out[(w - 1 - x) * h + y] = in[y * w + x]; }
		kernel void shifted(global const int *in, global const int *k, global int *out) { out[get_global_id(0) + 1] = in[get_global_id(0)] * *k; }
		kernel void inner(global const int *in, global int *out, int w, int h) {
			XY if (x > 0 && x < w - 1 && y > 0 && y < h - 1) out[y * w + x] = in[(y + 1) * w + x];
		}
		kernel void line(global const int *coef, global const int *in, global int *out) { size_t i = get_global_id(0); out[i] = coef[0] + coef[1] * in[i]; }
		kernel void twos(global const int *in, global int *out) { size_t i = get_global_id(0); out[i] = in[2 * i] + in[2 * i + 1]; }
		kernel void sums(global const int *in, global int *out, local int *part, int n) {
			int i = get_global_id(0);
			part[get_local_id(0)] = i < n ? in[i] : 0;
			barrier(CLK_LOCAL_MEM_FENCE);
			if (get_local_id(0) == 0) out[get_group_id(0)] = part[0] + part[1];
		}`})
	f.oclrun(0, "run k.cl -kernel transpose in=ramp:3x2 w=3 h=2", "out = [[0 3] [1 4] [2 5]]\n")
	f.oclrun(0, "run k.cl -kernel flip in=ramp:3x2 w=3 h=2", "out = [[3 4 5] [0 1 2]]\n")
	f.oclrun(0, "run k.cl -kernel turn in=ramp:3x2 w=3 h=2", "out = [[2 5] [1 4] [0 3]]\n")
	f.oclrun(0, "run k.cl -kernel shifted in=1,2,3 k=1,1,1,1,1", "out = [0 1 2 3]\n")
	f.oclrun(0, "run k.cl -kernel inner in=ramp:4x3 w=4 h=3", "out = [[0 0 0 0] [0 9 10 0] [0 0 0 0]]\n")
	f.oclrun(1, "run k.cl -kernel line coef=1,2", "in=random:1024")
	f.oclrun(0, "run k.cl -kernel line coef=1,2 in=ramp:3", "out = [1 3 5]\n")
	f.oclrun(0, "run k.cl -kernel sums in=ramp:5 n=5 -local 2", "out = [1 5 4]\n")
	f.oclrun(0, "run k.cl -kernel twos in=ramp:5", "out = [1 5]\n", "in has 5 elements", "only the first 4")
	f.oclrun(0, "run k.cl -kernel transpose in=ramp:24 w=3 h=2", "only the first 6")
	f.oclrun(0, "explain k.cl -kernel twos in=ramp:4", "lengths were worked out for")
}

func TestRunFollowsTheStridesOfAResult(t *testing.T) {
	const given = " in=ramp:4x6 w=4 h=6 "
	for _, test := range []struct{ body, args, want string }{
		{"if (x < h && y < w) out[y * h + x] = in[x * w + y]", given, "[4 6]"},
		{"if (x < w && y < h) out[x * h + y] = in[y * w + x]", given + "-global 8x8", "[4 6]"},
		{"if (x < w * h) out[x % w * h + x / w] = in[x]", given, "[4 6]"},
		{"if (x < h && y < w) out[x * w + y] = in[(x + 1) % h * w + y]", given + "-global 8x4", "[6 4]"},
		{"if (x < h && y < w) for (int i = 0; i < h; i++) out[x * w + y] += in[i * w + y]", given + "-global 8x4", "[6 4]"},
		{"if (x < 4) for (int i = 0; i < 6; i++) out[6 * x + i] = in[6 * x + i]", given, "[6 4]"},
		{"out[(get_group_id(0) * w + get_local_id(0)) * h + y] = in[y * w + x]", given + "-global 4x6 -local 4x2", "[4 6]"},
		{"if (x < w && y < h && z < 2) out[(z * w + x) * h + y] = in[(z * h + y) * w + x]", " in=ramp:4x6x2 w=4 h=6", "[2 4 6]"},
		{"if (x < 2 && y < w && z < h) out[(x * h + z) * w + y] = in[(x * h + z) * w + y]", " in=ramp:4x6x2 w=4 h=6", "[2 6 4]"},
		{"if (x < h && y < w) out[x * w + y] = *in", " in=1 w=4 h=6", "[6 4]"},
		{"if (x > 0 && x < w - 1) out[x] = in[x + 1] - in[x - 1]", " in=ramp:8 w=8 h=1", "[8]"},
		{"if (x < w) for (int j = 0; j < 2; j++) out[(x + 2 * j) * h + y] = in[y * w + x + 2 * j]", given + "-global 2x6", "[4 6]"},
		{"for (int j = 0; j < 2; j++) out[2 * x * h + j * h + y] = in[y * w + 2 * x + j]", given + "-global 2x6", "[4 6]"},
		{"out[2 * x * h + y] = in[y * w + 2 * x], out[(2 * x + 1) * h + y] = in[y * w + 2 * x + 1]", " in=ramp:10x6 w=10 h=6 -global 5x6", "[10 6]"},
		{"out[2 * y * w + x] = in[x], out[(2 * y + 1) * w + x] = in[x]", given + "-global 4x3", "[6 4]"},
		{"if (x < 4) { int s = 0; for (int i = 0; i < 6; i++) s += in[6 * x + i]; vstore3((int3)s, 0, out + 6 * x); vstore3((int3)s, 1, out + 6 * x); }", given, "[6 4]"},
		{"if (x < w && y < h) for (int c = 0; c < 3; c++) out[(x * h + y) * 3 + c] = in[(y * w + x) * 3 + c]", " in=ramp:3x4x6 w=4 h=6", "[4 6 3]"},
		{"if (x < w && y < h) out[x * h + y] = in[y * w + x]", " in=ramp:4x6x1 w=4 h=6", "[1 4 6]"},
		{"if (x < w && y < h) out[x * h + y] = in[y * w + x]", " in=ramp:1x4x6 w=4 h=6", "[4 6 1]"},
		{"if (x < w && y < h) out[y * w + x] = in[(y * w + x) * 5 % 24]", " in=ramp:12x2 w=4 h=6", "[6 4]"},
		{"if (x > 0 && x < w - 1 && y > 0 && y < h - 1) for (int d = -1; d < 2; d += 2) out[y * w + x] += in[(y + d) * w + x]", " in=ramp:24 w=4 h=6", "[24]"},
		{"if (x < 8 && y < w && z < h) out[(x * h + z) * w + y] = in[(z * w + y) * 8 + x]", " in=ramp:8x4x2 w=4 h=2", "[8 2 4]"},
		{"if (x < 16 && y < w && z < h) out[(x * h + z) * w + y] = in[(z * w + y) * 16 + x]", " in=ramp:16x4x4 w=4 h=4", "[16 4 4]"},
		{"out[1] = in[2]", " in=1,2,3 w=1 h=1 -global 1", "[2]"},
		{"out[2 * x] = out[2 * x + 1] = in[x]", " in=ramp:3 w=1 h=1", "[6]"},
	} {
		source := "kernel void k(global const int *in, global int *out, int w, int h) {\n"
		for dim, id := range []string{"x", "y", "z"} {
			source += fmt.Sprintf("#define %s (int)get_global_id(%d)\n", id, dim)
		}
		f := newFolder(t, map[string]string{"k.cl": source + test.body + "; }"})
		f.oclrun(0, "run k.cl -o out=out.npy"+test.args, "out: the shape "+test.want)
	}
}

func TestRunAsksForWhatItCannotWorkOut(t *testing.T) {
	f := shellFolder(t)
	for args, want := range map[string]string{
		"":                                             "choose one with -kernel",
		"-kernel other":                                "no kernel other with these defines; it has [",
		"-kernel mul":                                  "give it with -global",
		"-kernel mul a=1,2 b=1,2,3":                    "argument 2 (b)",
		"-kernel mul a=1 d=2":                          "no parameter d; it has a, b, c",
		"-kernel mul a=one":                            `"one" is no number`,
		"-kernel mul a=1e-60":                          "would become zero",
		"-kernel mul a=zeros:999999999999999":          "more than the memory",
		"-kernel mul a=zeros:-1":                       "is not a size",
		"-kernel shift w=3":                            "NAME=VALUE for h (int)",
		"-kernel shift w=3.5 h=1":                      "not a whole number",
		"-kernel shift w=3,4 h=1":                      "it has 2 numbers",
		"-kernel shift in=ramp:5 w=3 h=2":              "in[5]",
		"-kernel sums in=ramp:8":                       "pass -local\n",
		"-kernel gather n=2":                           "the length of x can't be worked out",
		"-kernel gather n=2 x=ramp:9":                  "index may hold indices",
		"-kernel gather n=2 x=ramp:9 index=0,9 -check": "x[9]",
		"-kernel copy -DT=char in=ramp:200":            "the ramp is too long",
		"-kernel copy in=1 -o none=x.npy":              "no array none",
		"-kernel invert":                               "in=zeros:256x256",
	} {
		f.oclrun(1, "run k.cl "+args, want)
	}
	f.oclrun(2, "run k.cl -kernel copy in=1 in=2", "in is given twice")
	f.oclrun(2, "run k.cl -kernel copy in=1 -o out=x.txt", ".npy or .png")
}

func TestRunReadsWhatNumPyWritesAndBack(t *testing.T) {
	f := shellFolder(t)
	const cases = `
cube = np.arange(24).reshape(2, 3, 4)
cases = dict(c=cube.astype('<f4'), fortran=np.asfortranarray(cube.astype('>f8')), half=cube.astype('>f2'), wide=cube.astype('<i8'),
	small=np.asfortranarray(cube.astype('u1')), flags=cube > 5, lone=np.array(7.0), empty=np.zeros((0, 3)), v3=cube.astype('>i2'),
	odd=np.array([np.nan, -np.inf, -0.0, 0.5]))
z = np.asfortranarray((cube[0] + 1j * cube[1]).astype('>c16'))
`
	f.python(cases + `
for name, a in dict(cases, z=z, big=np.array([2**63 + 1], 'u8')).items():
	with open(name + '.npy', 'wb') as file: np.lib.format.write_array(file, a, (3, 0) if name == 'v3' else None)`)
	for name := range strings.FieldsSeq("c fortran half wide small flags lone empty v3 odd") {
		f.oclrun(0, fmt.Sprintf("run k.cl -kernel copy in=%s.npy -o out=%[1]s.out.npy", name))
	}
	f.oclrun(0, "run k.cl -kernel copy -DT=float2 in=z.npy -o out=z.out.npy", "the shape [3 4 2]")
	f.oclrun(0, "run k.cl -kernel copy -DT=ulong in=big.npy -o out=big.out.npy")
	f.python(cases + `
for name, a in cases.items():
	got = np.load(name + '.out.npy')
	assert got.dtype == np.float32 and (got.shape == a.shape or a.size < 2), name
	assert np.array_equal(got.ravel(), a.ravel().astype('f4'), equal_nan=True), name
assert np.array_equal(np.load('z.out.npy') @ [1, 1j], z)
assert np.load('big.out.npy').tolist() == [2**63 + 1]`)
}

func TestRunRefusesBadFilesAndLosesNothing(t *testing.T) {
	f := shellFolder(t)
	f.python(`
np.save('good.npy', np.arange(6, dtype='f4').reshape(2, 3))
np.save('tenth.npy', [1, 0.1])
np.save('words.npy', ['a'])
np.save('records.npy', np.zeros(2, [('x', 'f4')]))
with open('huge.npy', 'wb') as file: np.lib.format.write_array_header_1_0(file, dict(descr='<f4', fortran_order=False, shape=(2**40, 2**40)))`)
	good := f.read("good.npy")
	f.write("short.npy", good[:len(good)-1])
	f.write("head.npy", good[:30])
	f.write("long.npy", "\x93NUMPY\x02\x00\xff\xff\xff\xff{}")
	f.write("text.npy", "1 2 3")
	f.write("text.png", "1 2 3")
	f.write("sparse.npy", good)
	ocltest.Check(t, os.Truncate(filepath.Join(f.dir, "sparse.npy"), 1<<40))
	f.write("old.npy", "kept")
	for name, want := range map[string]string{
		"tenth.npy": "number 1: the float64 0.1 has no exact float32", "words.npy": "<U1", "records.npy": "astype", "huge.npy": "damaged or cut short",
		"short.npy": "cut short", "head.npy": "header is damaged", "long.npy": "header is damaged", "text.npy": "isn't a .npy file",
		"text.png": "no PNG or JPEG", "sparse.npy": "the limit on this device", "missing.npy": "no such file",
	} {
		f.oclrun(1, "run k.cl -kernel copy -o out=old.npy in="+name, name, want)
	}
	f.oclrun(1, "run k.cl -kernel copy -DT=float2 in=good.npy", "its shape is [2 3]")
	f.oclrun(1, "run k.cl -kernel copy in=good.npy -o out=./good.npy", "would replace the input")
	f.oclrun(1, "run k.cl -kernel copy in=0.5 -o in=old.npy -o out=x.png", "a picture has the shape")
	if f.read("old.npy") != "kept" || f.read("good.npy") != good {
		t.Error("a file has changed")
	}
}

func TestRunTakesPictures(t *testing.T) {
	f, r := shellFolder(t), image.Rect(0, 0, 2, 1)
	save := func(name string, img image.Image) {
		var file bytes.Buffer
		if strings.HasSuffix(name, ".png") {
			ocltest.Check(t, png.Encode(&file, img))
		} else {
			ocltest.Check(t, jpeg.Encode(&file, img, &jpeg.Options{Quality: 100}))
		}
		f.write(name, file.String())
	}
	save("colour.png", &image.NRGBA{Pix: []byte{1, 2, 3, 4, 250, 251, 252, 255}, Stride: 8, Rect: r})
	save("deep.png", &image.Gray16{Pix: []byte{1, 2, 255, 0}, Stride: 4, Rect: r})
	save("gray.jpg", &image.Gray{Pix: []byte{80, 80}, Stride: 2, Rect: r})
	f.oclrun(0, "run k.cl -kernel copy -DT=uchar4 in=colour.png", "out = [[[1 2 3 4] [250 251 252 255]]]")
	f.oclrun(0, "run k.cl -kernel copy in=deep.png", "out = [[258 65280]]")
	f.oclrun(0, "run k.cl -kernel copy in=gray.jpg", "out = [[80 80]]")
	f.oclrun(1, "run k.cl -kernel copy in=colour.png", "4 numbers a pixel")
	f.oclrun(1, "run k.cl -kernel copy -DT=uchar in=ramp:8 -o out=flat.png", "zeros:4x640x480")
	f.oclrun(0, "run k.cl -kernel copy -DT=uchar in=ramp:8 out=zeros:4x2x1 -o out=flat.png", "the shape [1 2 4]")
	if said := f.oclrun(0, "run k.cl -kernel invert in=colour.png s=nearest,edge -o out=inverse.png"); strings.Contains(said, "only the first") {
		t.Errorf("every pixel is read, but: %s", said)
	}
	got, ok := ocltest.Must(png.Decode(strings.NewReader(f.read("inverse.png")))).(*image.NRGBA)
	if !ok || !bytes.Equal(got.Pix, []byte{254, 253, 252, 251, 5, 4, 3, 0}) {
		t.Errorf("got %v", got)
	}
}
