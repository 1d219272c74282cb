package algo

import (
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
)

func TestTextsThatWouldGiveWrongNumbersAreRefused(t *testing.T) {
	r := usual(t)
	type waves struct {
		Mass float32
		U, V complex64
	}
	on := ocl.On(r.Device)
	vars := Vars{
		"z": []complex64{3 + 4i}, "wide": []complex128{1}, "x": []float32{2}, "host": [][3]float32{{}},
		"v": upload(t, r, [][3]float32{{}}), "p": upload(t, r, []particle{{}}), "w": upload(t, r, []waves{{}}),
	}
	const both, array = "would put this real number in both parts", "one of C's arrays"
	for code, want := range map[string][]string{
		"z = (z + z) * z":               {"statements:1:13: OpenCL C would do this to each part", "oclrun_cmul"},
		"z *= (float2)(0, 1)":           {"statements:1:3", "oclrun_cmul"},
		"wide = 1 / wide":               {"statements:1:10", "oclrun_zdiv"},
		"z = exp(z)":                    {"statements:1:5", "oclrun_cexp"},
		"z = native_powr(z, z)":         {"each part"},
		"wide += 1":                     {both, "(double2)(v, 0)"},
		"z = x - z":                     {both},
		"z = x":                         {both},
		"z = oclrun_cdiv(1, z)":         {both},
		"z = x > 0 ? 1.0f : z":          {both},
		"float2 t = x; z = t":           {both},
		"x = length((float3)(v - v))":   {"statements:1:23", array},
		"host = host - v":               {array},
		"x = v == v":                    {array},
		"p.pos += x * p.vel_now":        {array},
		"x = oclrun_cabs(w.u - w.v)":    {array},
		"x == 2":                        {"statements:1:3", "isn't stored anywhere"},
		"if (x > 0) { x + 2; } x = 1.0": {"isn't stored anywhere"},
	} {
		ot.Refused(t, Map(code, vars, on), want...)
	}
	_, err := Reduce("z", "a * b", complex64(1), vars, on)
	ot.Refused(t, err, "combine:1:3:", "oclrun_cmul")
	_, err = Reduce("x", "a + b", complex64(0), vars, on)
	ot.Refused(t, err, "value:1:1:", both)
	_, err = Reduce("x / 4", "a + b", 0, vars, on)
	ot.Refused(t, err, "value:1:1:", "cut off its fraction")
}

func TestTheRemediesForThoseWork(t *testing.T) {
	r := usual(t)
	z, y, v := []complex64{2i}, []complex64{1}, upload(t, r, [][3]float32{{3, 0, 4}, {1, 1, 1}})
	ot.Check(t, Map("y = 0; z = oclrun_cdiv((float2)(1, 0), z) + (float2)(k, 0)", Vars{"z": z, "y": y, "k": 2.0}, ocl.On(r.Device)))
	ot.Equal(t, append(z, y...), []complex64{2 - 0.5i, 0})
	sum := ot.Must(Reduce("vload3(0, v) * v[0]", "a + b", [3]float32{}, Vars{"v": v}))
	ot.Equal(t, sum[:], []float32{10, 1, 13})
}
