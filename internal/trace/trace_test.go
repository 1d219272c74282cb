package trace_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/ocltest/sample"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/buffers"
)

func TestMain(m *testing.M) { ot.Main(m) }

func TestTraceAndLog(t *testing.T) {
	if !ot.Isolate(t, "OCL_TRACE="+filepath.Join(t.TempDir(), "trace.json")) {
		return
	}
	var log bytes.Buffer
	slog.SetDefault(slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})))
	dev := ot.Forced(t, ot.Copied)
	k, x := sample.Kernel(t, sample.MulSource, "mul", ocl.On(dev)), ot.Must(buffers.From(dev, sample.Ramp(1024)))
	sample.CheckMul(t, 1009, k.Run)
	ot.Check(t, errors.Join(k.Enqueue(x, x, x), dev.Finish()))
	ot.Refused(t, errors.New(log.String()), "ocl: device", "ocl: build", "with a tail", "the kernel overwrites it")

	var events []struct {
		Name, Cat, Ph string
		Ts, Dur       float64
	}
	ot.Check(t, json.Unmarshal(ot.Must(os.ReadFile(os.Getenv("OCL_TRACE"))), &events))
	counts := map[string]int{}
	for _, e := range events {
		counts[e.Cat]++
		if e.Ph == "X" && (e.Ts < 0 || e.Dur < 0 || e.Cat == "kernel" && e.Name != "mul") {
			t.Errorf("%+v", e)
		}
	}
	ot.Equal(t, []int{counts["build"], counts["transfer"], counts["kernel"]}, []int{1, 4, 3})
}
