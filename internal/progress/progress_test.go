package progress

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgressBar(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		bar := New(&out, "matmul", 4)
		for _, d := range []time.Duration{2 * time.Second, redrawInterval - 1, time.Second, 0} {
			time.Sleep(d)
			bar.Step()
		}
		bar.Close()
		const want = "" +
			"\rmatmul  25% |██████████                              | (1/4) [2s:6s]" +
			"\rmatmul  75% |██████████████████████████████          | (3/4) [3s:1s]" +
			"\rmatmul 100% |████████████████████████████████████████| (4/4)        \n"
		if out.String() != want {
			t.Errorf("got  %q\nwant %q", &out, want)
		}
	})
}
