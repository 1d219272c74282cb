package tune

import (
	"fmt"

	"github.com/oclrun/oclrun/internal/exec"
)

// twinKey returns what twins share, or "" if it can't tell. Twins are candidates of one variant whose kernels have the
// same code, and get the same sizes and values. Only the first is timed. Each is still launched and checked, since Args
// and Check may tell them apart.
func (h *harness) twinKey(c Candidate) string {
	code := (*exec.Handle)(h.kernel).Fingerprint()
	if code == "" {
		return ""
	}
	key := fmt.Sprintln(c.Variant, c.Local, code, h.plan.Whole)
	for i := range h.plan.Args {
		a := &h.plan.Args[i]
		key += fmt.Sprintln(a.Kind, a.Bytes, a.Sampler, a.Size, a.Image, a.Stores, a.IsOut(), a.Route.Way)
	}
	return key
}
