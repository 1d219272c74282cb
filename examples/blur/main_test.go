package main

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
)

func TestMain(m *testing.M) { ot.Main(m) }

func TestAPointBecomesABox(t *testing.T) {
	point := image.NewGray(image.Rect(0, 0, 7, 5))
	point.SetGray(3, 2, color.Gray{Y: 180})
	var data bytes.Buffer
	ot.Check(t, png.Encode(&data, point))
	from, to := filepath.Join(t.TempDir(), "in.png"), filepath.Join(t.TempDir(), "out.png")
	ot.Check(t, os.WriteFile(from, data.Bytes(), 0o600))

	ot.Check(t, blur(from, to, 1))

	got := ot.Must(png.Decode(bytes.NewReader(ot.Must(os.ReadFile(to)))))
	for i := range 35 {
		want := color.RGBA{A: 255}
		if image.Pt(i%7, i/7).In(image.Rect(2, 1, 5, 4)) {
			want = color.RGBA{20, 20, 20, 255}
		}
		if pixel := got.At(i%7, i/7); pixel != want {
			t.Errorf("pixel (%d, %d) is %v, want %v", i%7, i/7, pixel, want)
		}
	}
}
