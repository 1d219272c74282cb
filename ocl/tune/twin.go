package tune

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/oclrun/oclrun/internal/exec"
)

// twinKey returns what twins share, or "" if it can't tell. Twins are candidates of one variant whose kernels have the
// same code, and get the same sizes, values and data. Only the first is timed. Each is still launched and checked, since
// Check may tell them apart.
func (h *harness) twinKey(c Candidate) string {
	if len(c.Defines)+len(c.Values) == 0 { // twins differ in those
		return ""
	}
	launch := (*exec.Handle)(h.kernel).LaunchKey(h.plan)
	if launch == "" || h.inputs.restoreInputs() != nil {
		return ""
	}
	key := sha256.New()
	fmt.Fprintln(key, c.Variant, c.Local, launch)
	for i := range h.plan.Args {
		a := &h.plan.Args[i]
		if !a.IsArray() || a.IsOut() || a.Size == 0 {
			continue
		}
		if a.IsOpaque() {
			return ""
		}
		content, err := copyOf(a)
		if err != nil {
			return ""
		}
		key.Write(content.data)
	}
	return hex.EncodeToString(key.Sum(nil))
}
