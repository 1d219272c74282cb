package tune

import (
	"fmt"
	"hash/maphash"

	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/plan"
)

var contentSeed = maphash.MakeSeed()

// twinKey returns what twins share, or "" if it can't tell. Twins are candidates of one variant whose kernels have the
// same code, and get the same sizes, values and data. Only the first is timed. Each is still launched and checked, since
// Check may tell them apart.
func (h *harness) twinKey(c Candidate) string {
	code := (*exec.Handle)(h.kernel).Fingerprint()
	if code == "" || h.inputs.restoreInputs() != nil {
		return ""
	}
	key := fmt.Sprintln(c.Variant, c.Local, code, h.plan.Whole)
	for i := range h.plan.Args {
		a := &h.plan.Args[i]
		content, ok := contentOf(a)
		if !ok {
			return ""
		}
		key += fmt.Sprintln(a.Kind, maphash.Bytes(contentSeed, content), a.Sampler, a.Size, a.Image, a.Stores, a.IsOut(), a.Route.Way)
	}
	return key
}

// contentOf returns the bytes that an argument brings to a launch.
func contentOf(a *plan.Argument) (_ []byte, ok bool) {
	if !a.IsArray() || a.IsOut() || a.Size == 0 {
		return a.Bytes, true
	}
	if a.IsOpaque() {
		return nil, false
	}
	s, err := copyOf(a)
	return s.data, err == nil
}
