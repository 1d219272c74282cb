package cluster

import (
	"slices"

	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
)

// rowBytes returns the size of one of a's rows on a device.
func (a *argument) rowBytes() int { return a.Size / a.rows }

// firstElement returns where r starts among a's elements on the host.
func (a *argument) firstElement(r Range) int { return a.elements.Len() / a.rows * r.Start }

// aligned returns size bytes, in old if they fit. Go aligns large allocations
// to pages, so that a CPU can use them in place.
func aligned(old []byte, size int) []byte {
	if cap(old) < size {
		old = make([]byte, max(size, 40<<10))
	}
	return old[:size]
}

// conversionError reports a number of a's that doesn't fit.
func (d *division) conversionError(a *argument, err error) error {
	return d.whole.Errorf("argument %d (%s): %v", a.Index+1, a.Param.Name, err)
}

// packShared returns the arrays that aren't split, in the device's layout.
func (d *division) packShared() ([][]byte, error) {
	packed := make([][]byte, len(d.args))
	for i := range d.args {
		a := &d.args[i]
		if !a.IsArray() || a.AliasOf != nil || a.IsSplit() {
			continue
		}
		packed[i] = make([]byte, a.Size)
		if err := a.Codec.Pack(packed[i], &a.elements, 0); err != nil {
			return nil, d.conversionError(a, err)
		}
	}
	return packed, nil
}

// tryConversions converts the arrays that are split, so that a refusal comes before any result.
func (d *division) tryConversions() error {
	for i := range d.args {
		a := &d.args[i]
		if !a.IsSplit() || a.AliasOf != nil || a.IsOut() {
			continue
		}
		if err := a.Codec.CheckPack(&a.elements); err != nil {
			return d.conversionError(a, err)
		}
	}
	return nil
}

// store puts a part's results in place: all of them, or none.
func (d *division) store(r Range, scratch [][]byte) error {
	arrays := d.results()
	results := make([]layout.Results, len(arrays))
	for i, a := range arrays {
		results[i] = d.resultsIn(a, r)
		if !a.Codec.Narrows {
			continue
		}
		if err := a.Codec.Check(scratch[a.Index], &a.elements, a.firstElement(r), results[i]); err != nil {
			return d.conversionError(a, err)
		}
	}
	for i, a := range arrays {
		if err := a.Codec.Unpack(scratch[a.Index], &a.elements, a.firstElement(r), results[i]); err != nil {
			return d.conversionError(a, err)
		}
	}
	return nil
}

// resultsIn says which numbers of a's rows are the kernel's.
func (d *division) resultsIn(a *argument, r Range) layout.Results {
	results := layout.Results{OnlyChanges: a.keepsOldElements()}
	if a.Codec.Converts && results.OnlyChanges {
		stored := d.whole.StoredInPart(d.cut, r.Start/d.grain, r.len()/d.grain, a.Argument)
		results.Stored = &shifted{stored, int64(a.firstElement(r) * a.Codec.DeviceSize)}
	}
	return results
}

// shifted is what a part stores, counted from the whole array's start.
type shifted struct {
	part  plan.Stored
	start int64
}

func (s *shifted) Has(offset, size int64) bool { return s.part.Has(offset-s.start, size) }

// results returns the arrays that receive results under any of their names, each once.
func (d *division) results() (results []*argument) {
	for i := range d.args {
		a := &d.args[i]
		storesThroughAlias := slices.ContainsFunc(d.args, func(b argument) bool { return b.AliasOf == a.Argument && b.Stores })
		if a.AliasOf == nil && (a.Stores || storesThroughAlias) {
			results = append(results, a)
		}
	}
	return results
}

// keepsOldElements reports whether the kernel may leave some of a as it was.
func (a *argument) keepsOldElements() bool { return !a.IsOut() && !a.Param.Use.Overwritten }
