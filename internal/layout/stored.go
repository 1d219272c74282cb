package layout

import "unsafe"

// A ByteSet is some of an array's bytes, in the device's layout.
type ByteSet interface {
	// Has reports whether all of size bytes from an offset on are in the set.
	Has(offset, size int64) bool
}

// Results says which of a converted array's numbers are the kernel's. The others keep their full precision.
type Results struct {
	// OnlyChanges passes over the numbers that equal what was sent.
	OnlyChanges bool
	// Stored, if set, holds those that the kernel is known to have stored, which count even so.
	Stored ByteSet
}

// Unpack stores src in the view's elements from first on.
func (c *Codec) Unpack(src []byte, v *View, first int, r Results) error {
	return c.unpack(unpackAll, src, v, first, r)
}

// Check returns the error that Unpack would, without storing anything.
func (c *Codec) Check(src []byte, v *View, first int, r Results) error {
	return c.unpack(dryRun, src, v, first, r)
}

func (c *Codec) unpack(m mode, src []byte, v *View, first int, r Results) error {
	if !r.OnlyChanges {
		return c.walk(m, src, v, first)
	}
	if err := c.walk(m|changes, src, v, first); err != nil || r.Stored == nil {
		return err
	}
	return c.unpackStored(m, src, v, first, r.Stored)
}

func (c *Codec) unpackStored(m mode, src []byte, v *View, first int, stored ByteSet) error {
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

// unpackStoredNumbers is unpackStored for one element that isn't stored whole.
func (c *Codec) unpackStoredNumbers(m mode, device unsafe.Pointer, v *View, index int, stored ByteSet) error {
	for j := range c.parts {
		p := &c.parts[j]
		for i := 0; i < p.n && p.from.IsNumber() && p.to.Size < c.DeviceSize; i++ {
			at := p.device + i*p.to.Size
			if !stored.Has(int64(index*c.DeviceSize+at), int64(p.to.Size)) {
				continue
			}
			host := unsafe.Add(v.at(index/v.Cols, index%v.Cols), p.host+i*p.from.Size)
			if err := p.convert(m, unsafe.Add(device, at), host); err != nil {
				return atElement(index, err)
			}
		}
	}
	return nil
}
