package bundle

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// Records are the access records of a target's kernels.
type Records struct {
	// Kernels has an entry for each of the target's kernels, which is nil if that has no record. Or it is empty.
	Kernels []*access.Kernel
}

// RecordsOf returns a set's records. It leaves out any that Read would refuse, and the whole bundle with it.
func RecordsOf(set *sig.Set) Records {
	kernels, records := set.All(), slices.Clone(set.Records())
	for i, record := range records {
		if checkRecord(record, &kernels[i]) != nil {
			records[i] = nil
		}
	}
	return Records{records}
}

// storedRecords is the JSON of Records. Another analysis may give its records another shape.
type storedRecords[T any] struct {
	Analysis int `json:"analysis"`
	Kernels  T   `json:"kernels"`
}

// IsZero reports whether there are none.
func (r Records) IsZero() bool { return len(r.Kernels) == 0 }

// MarshalJSON gives the records with the version of the analysis.
func (r Records) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedRecords[[]*access.Kernel]{access.Version, r.Kernels})
}

// UnmarshalJSON is the inverse of MarshalJSON. It passes over the records of another analysis.
func (r *Records) UnmarshalJSON(text []byte) error {
	var stored storedRecords[json.RawMessage]
	*r = Records{}
	if err := json.Unmarshal(text, &stored); err != nil || stored.Analysis != access.Version {
		return err
	}
	return json.Unmarshal(stored.Kernels, &r.Kernels)
}

// forgetUntrusted drops the claims of a target that was read in a format's version, where they can't be relied on.
func (t *Target) forgetUntrusted(version uint32) {
	if version == 1 {
		t.Records = Records{}
	}
	for _, k := range t.Kernels {
		for i := range k.Params {
			use := &k.Params[i].Use
			if version == 1 { // the releases that wrote it proved some strides that are wrong
				use.Strides = [3]sig.Stride{}
			}
			if t.Records.IsZero() {
				use.Bounded = use.Bounded && use.Unused
			}
		}
	}
}

// checkRecords returns an error unless a launch can use each record with its kernel's signature.
func (t *Target) checkRecords() error {
	if n := len(t.Records.Kernels); n > 0 && n != len(t.Kernels) {
		return fmt.Errorf("it has %d access records for %d kernels", n, len(t.Kernels))
	}
	for i, record := range t.Records.Kernels {
		k := &t.Kernels[i]
		if err := checkRecord(record, k); err != nil {
			return fmt.Errorf("the access record of kernel %q: %w", k.Name, err)
		}
	}
	return nil
}

// checkRecord returns an error unless a record is nil, or is well formed and takes each parameter for what the
// signature says it is.
func checkRecord(record *access.Kernel, k *sig.Kernel) error {
	if record == nil {
		return nil
	}
	if err := record.Check(len(k.Params)); err != nil {
		return err
	}
	if k.Err != nil || !k.Usage.Known {
		return errors.New("the kernel wasn't analysed")
	}
	arrays := make([]int, len(k.Params))
	for i, a := range record.Arrays {
		if a.Kind != access.Argument && a.Kind != access.Image {
			continue
		}
		if !arrayFits(a, k.Params[a.Param].Type) {
			return fmt.Errorf("array %d doesn't fit its parameter", i)
		}
		arrays[a.Param]++
	}
	for i, p := range k.Params {
		if hasArray(p.Type) && arrays[i] != 1 {
			return fmt.Errorf("parameter %d has %d arrays", i+1, arrays[i])
		}
	}
	for i, n := range record.Nodes[1:] {
		if !nodeFits(n, k.Params) {
			return fmt.Errorf("node %d doesn't fit its parameter", i+1)
		}
	}
	return nil
}

func hasArray(t *sig.Type) bool { return t.Kind == sig.Pointer || t.Kind == sig.Image }

func arrayFits(a access.Array, t *sig.Type) bool {
	if a.Kind == access.Image {
		return t.Kind == sig.Image
	}
	return t.Kind == sig.Pointer && (t.Elem.Size == 0 || a.Elem == int64(t.Elem.Size))
}

func nodeFits(n access.Node, params []sig.Param) bool {
	param, _ := n.Unpair()
	switch n.Op {
	case access.Present:
		return params[n.N].Type.Kind == sig.Pointer
	case access.ImageSize:
		return params[param].Type.Kind == sig.Image
	case access.Scalar:
		return !hasArray(params[param].Type)
	}
	return true
}
