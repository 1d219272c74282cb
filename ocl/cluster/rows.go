package cluster

import (
	"slices"

	"github.com/oclrun/oclrun/internal/binding"
)

// rowBytes returns the size of one of b's rows on a device.
func rowBytes(b *binding.Bound) int { return b.Host.Len() / b.Rows * b.Codec.DeviceSize }

// firstElement returns where r starts among b's elements on the host.
func firstElement(b *binding.Bound, r Range) int { return b.Host.Len() / b.Rows * r.Start }

// aligned returns size bytes, in old if they fit. Go aligns large allocations
// to pages, so that a CPU can use them in place.
func aligned(old []byte, size int) []byte {
	if cap(old) < size {
		old = make([]byte, max(size, 40<<10))
	}
	return old[:size]
}

func (p *plan) argumentError(i int, err error) error {
	return p.errorf("argument %d (%s): %v", i+1, p.sig.Params[i].Name, err)
}

// packShared returns the arrays that aren't split, in the device's layout. It
// also tries the conversion of those that are, so that a refusal comes before any result.
func (p *plan) packShared() ([][]byte, error) {
	packed := make([][]byte, len(p.Args))
	for i, b := range p.Args {
		var err error
		switch {
		case b.Codec == nil || b.Twin > 0:
		case !b.Split:
			packed[i] = make([]byte, b.Host.Len()*b.Codec.DeviceSize)
			err = b.Codec.Pack(packed[i], &b.Host, 0)
		case b.Codec.Converts && !b.Out:
			const step = 4096
			trial := make([]byte, min(step, b.Host.Len())*b.Codec.DeviceSize)
			for first := 0; first < b.Host.Len() && err == nil; first += step {
				err = b.Codec.Pack(trial[:min(step, b.Host.Len()-first)*b.Codec.DeviceSize], &b.Host, first)
			}
		}
		if err != nil {
			return nil, p.argumentError(i, err)
		}
	}
	return packed, nil
}

// store puts a part's results in place: all of them, or none.
func (p *plan) store(r Range, scratch [][]byte) error {
	for _, check := range []bool{true, false} {
		for i, b := range p.Args {
			stores := b.Stores || slices.ContainsFunc(p.Args, func(twin binding.Bound) bool { return twin.Twin == i+1 && twin.Stores })
			var err error
			switch onlyChanges := !b.Out && !p.sig.Params[i].Use.Overwritten; {
			case !stores || b.Twin > 0:
			case !check:
				err = b.Codec.Unpack(scratch[i], &b.Host, firstElement(&b, r), onlyChanges)
			case b.Codec.Narrows:
				err = b.Codec.Check(scratch[i], &b.Host, firstElement(&b, r), onlyChanges)
			}
			if err != nil {
				return p.argumentError(i, err)
			}
		}
	}
	return nil
}
