package cluster

import "slices"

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

// packShared returns the arrays that aren't split, in the device's layout. It
// also tries the conversion of those that are, so that a refusal comes before any result.
func (d *division) packShared() ([][]byte, error) {
	packed := make([][]byte, len(d.args))
	for i := range d.args {
		a := &d.args[i]
		var err error
		switch {
		case !a.IsArray() || a.AliasOf != nil:
		case !a.IsSplit():
			packed[i] = make([]byte, a.Size)
			err = a.Codec.Pack(packed[i], &a.elements, 0)
		case !a.IsOut():
			err = a.Codec.CheckPack(&a.elements)
		}
		if err != nil {
			return nil, d.conversionError(a, err)
		}
	}
	return packed, nil
}

// store puts a part's results in place: all of them, or none.
func (d *division) store(r Range, scratch [][]byte) error {
	results := d.results()
	for _, a := range results {
		if !a.Codec.Narrows {
			continue
		}
		if err := a.Codec.Check(scratch[a.Index], &a.elements, a.firstElement(r), a.keepsOldElements()); err != nil {
			return d.conversionError(a, err)
		}
	}
	for _, a := range results {
		if err := a.Codec.Unpack(scratch[a.Index], &a.elements, a.firstElement(r), a.keepsOldElements()); err != nil {
			return d.conversionError(a, err)
		}
	}
	return nil
}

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
