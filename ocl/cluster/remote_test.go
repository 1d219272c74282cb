//go:build remote

package cluster_test

import (
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	ot "github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/ocl"
	"github.com/oclrun/oclrun/ocl/cluster"
)

// TestRemote runs under scripts/remote.sh, which starts two servers.
func TestRemote(t *testing.T) {
	const source = `__kernel void k(__global uint *x, int steps) {
		size_t i = get_global_id(0);
		for (int s = 0; s < steps; s++) x[i] = (x[i] ^ (x[i] >> 13)) * 2654435761u + 1;
	}`
	const n, steps = 400_003, 1000
	servers := strings.Fields(os.Getenv("POCLD_PIDS"))
	if len(servers) != 2 {
		t.Fatal("run this test through scripts/remote.sh")
	}
	devices := []*ocl.Device{ot.Must(ocl.Open("0")), ot.Must(ocl.Open("1"))}
	g := group(t, devices...)
	want := ot.Make(n, func(i int) uint32 {
		x := uint32(i)
		for range steps {
			x = (x^x>>13)*2654435761 + 1
		}
		return x
	})
	run := func() []int {
		x := ot.Make(n, func(i int) uint32 { return uint32(i) })
		ot.Check(t, g.Run(source, cluster.Split(x), steps))
		ot.Equal(t, x, want)
		t.Log("rows:", g.Shares())
		return g.Shares()
	}
	run() // the servers compile
	if shares := run(); shares[0] == 0 || shares[1] == 0 {
		t.Errorf("the servers did %v rows", shares)
	}

	var launches atomic.Int64
	onLaunch(t, devices, func(i int) bool {
		if i == 1 && launches.Add(1) == 3 {
			server := ot.Must(os.FindProcess(ot.Must(strconv.Atoi(servers[1]))))
			if err := server.Kill(); err != nil {
				t.Error(err)
			}
		}
		return true
	})
	g.SetTimeout(10 * time.Second)
	if run(); launches.Load() < 3 {
		t.Error("no server was killed")
	}
	if shares := run(); shares[1] != 0 {
		t.Errorf("the dead server did %d rows", shares[1])
	}
}
