package ocl_test

import (
	"bytes"
	"errors"
	"image"
	"os"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestMain(m *testing.M) { ot.Main(m) }

func TestNoOpenCL(t *testing.T) {
	if !ot.InChild() {
		ot.NotOnOclgrind(t, "it is preloaded")
		ot.Child(t, "OCL_LIBRARY=libNoSuchOpenCL.so", "WANT=libNoSuchOpenCL.so")
		ot.Child(t, "OCL_LIBRARY=libOpenCL.so.1", "OCL_ICD_FILENAMES=", "OCL_ICD_VENDORS="+t.TempDir(), "WANT=no platform")
		ot.Child(t, "OCL_DEVICE=abacus", "WANT="+ot.Device(t).Info().Name)
		return
	}
	err := sample.RunMul(sample.Ramp(1), sample.Ramp(1), sample.Ramp(1))
	if !errors.Is(err, ocl.ErrNoDevice) {
		t.Fatalf("got %v", err)
	}
	ot.Refused(t, err, os.Getenv("WANT"), "install")
}

// Debian's loader ignores OCL_ICD_FILENAMES, so to it this driver is as unknown
// as NVIDIA's is in a container.
func TestUnregisteredDriver(t *testing.T) {
	if ot.Isolate(t, ot.PoCL(t, "OCL_ICD_VENDORS="+t.TempDir(), "OCL_ICD_FILENAMES=libpocl.so.2")...) {
		sample.CheckMul(t, 1009, sample.RunMul)
	}
}

func TestNilAndZeroValuesGiveErrors(t *testing.T) {
	var (
		k *ocl.Kernel
		p *ocl.Program
		l *ocl.Library
		d *ocl.Device
		e *ocl.Event
		b *buffers.Buffer[int32]
		i *buffers.Image
	)
	second := func(_ any, err error) error { return err }
	for n, err := range []error{
		ocl.Run(k), new(ocl.Kernel).Enqueue(), p.Run("k"), new(ocl.Program).Export(nil), l.Export(nil), d.Finish(),
		new(ocl.Device).Finish(), e.Wait(t.Context()), b.Read(nil), new(buffers.Buffer[int32]).Fill(1), b.CopyFrom(b),
		i.Read(image.NewGray(image.Rect(0, 0, 1, 1))), second(ocl.Load(nil)), second(ocl.Load((*bytes.Buffer)(nil))), second(ocl.BuildFS(nil, "k.cl")),
		second(ocl.Build(sample.MulSource, ocl.Link(l))), second(buffers.New[int32](d, 1)), second(ocl.BuildSources(nil)),
		sample.Kernel(t, sample.MulSource, "mul").Run(ocl.Define("N", 1)),
	} {
		if err == nil {
			t.Errorf("call %d gave no error", n)
		}
	}
	ot.Check(t, errors.Join(p.Close(), l.Close(), d.Close(), b.Close(), i.Close()))
}
