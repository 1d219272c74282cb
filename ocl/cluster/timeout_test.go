package cluster_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/cltest"
	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/cluster"
)

func TestEveryTimeoutIsIncomplete(t *testing.T) {
	for step, silent := range map[string]cl.Func{"building": cl.FnBuildProgram, "a part": cl.FnEnqueueNDRangeKernel} {
		t.Run(step, func(t *testing.T) {
			g, c := group(t, separate(t, 2, 64<<10)...), ones(1000)
			own := ocl.Define("SILENT", int(silent)) // or the devices may still have the other step's program, and not build
			run := func() error {
				return g.Run(stencilSource, own, ocl.In(cluster.Halo(ones(1002), 1)), cluster.Split(c), 1, cluster.Start())
			}
			wake := make(chan struct{})
			cltest.Intercept(t, func(fn cl.Func, args []uintptr) uintptr {
				if fn == silent {
					<-wake
				}
				return cl.Call(fn, args)
			})
			g.SetTimeout(50 * time.Millisecond)
			for range 2 { // the second finds the devices still busy
				err := run()
				if e, ok := errors.AsType[*cluster.IncompleteError](err); !ok || e.Rows != 1000 || len(e.Done) != 0 {
					t.Errorf("got %#v", err)
				}
				ot.Refused(t, err, "of 1000 rows, none is done", "no answer within 50ms")
			}
			close(wake)
			ot.Equal(t, c, ones(1000))
			g.SetTimeout(0)
			ot.Check(t, g.Run(addSource, cluster.Split(ones(len(c))), cluster.Split(c), ones(3)))
			ot.Equal(t, c, slices.Repeat([]int32{3}, 1000))
		})
	}
}
