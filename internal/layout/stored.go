package layout

import "unsafe"

// A ByteSet is some of an array's bytes, in the device's layout.
type ByteSet interface {
	// Has reports whether all of size bytes from an offset on are in the set.
	Has(offset, size int64) bool
}

// UnpackStored follows an Unpack of only the changes. It also takes the numbers that the kernel is known to have
// stored, even where they equal what was sent. With check it only returns the error that this would give.
func (c *Codec) UnpackStored(src []byte, v *View, first int, stored ByteSet, check bool) error {
	m := unpackAll
	if check {
		m = dryRun
	}
	// Runs of whole elements go at Unpack's speed.
	size, n := c.DeviceSize, len(src)/c.DeviceSize
	for i := 0; i < n; {
		run := 0
		for step := 1; i+step <= n && stored.Has(int64((first+i)*size), int64(step*size)); step *= 2 {
			run = step
		}
		var err error
		if run > 0 {
			err = c.walk(m, src[i*size:(i+run)*size], v, first+i)
		} else {
			err = c.unpackStoredNumbers(m, unsafe.Pointer(&src[i*size]), v, first+i, stored)
		}
		if err != nil {
			return err
		}
		i += max(run, 1)
	}
	return nil
}

// unpackStoredNumbers is UnpackStored for one element that isn't stored whole.
func (c *Codec) unpackStoredNumbers(m mode, device unsafe.Pointer, v *View, index int, stored ByteSet) error {
	for j := range c.parts {
		p := &c.parts[j]
		for i := 0; i < p.n && p.from.IsNumber() && p.to.Size < c.DeviceSize; i++ {
			at := p.device + i*p.to.Size
			if !stored.Has(int64(index*c.DeviceSize+at), int64(p.to.Size)) {
				continue
			}
			host := unsafe.Add(v.Ptr, index/v.Cols*v.RowStep+index%v.Cols*v.ColStep+p.host+i*p.from.Size)
			if err := p.convert(m, unsafe.Add(device, at), host); err != nil {
				return atElement(index, err)
			}
		}
	}
	return nil
}
