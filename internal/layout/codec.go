// Package layout matches Go types with OpenCL C types, and moves data between
// the two layouts. It needs no device.
package layout

import "slices"

// A Codec moves elements of one Go type to and from one OpenCL type.
type Codec struct {
	HostSize, DeviceSize int
	// Same says that both sides have the same bytes, so nothing needs repacking.
	Same bool
	// Converts says that some number changes its type, and Narrows that one may
	// not fit on the way back.
	Converts, Narrows bool
	// Addresses says that the layout holds only on a device with 64-bit addresses.
	Addresses bool
	// Advice lists the changes that would give the Go type the device's layout.
	Advice []string

	padded bool // the parts leave bytes of the device's element out
	parts  []part
}

// part is a run of numbers, or of plain bytes if both types are zero.
type part struct {
	host, device, n int
	from, to        Num
	swap            bool // big-endian 16-bit values on the host
}

// hostBytes and deviceBytes return the run's length on each side.
func (p *part) hostBytes() int   { return p.n * max(p.from.Size, 1) }
func (p *part) deviceBytes() int { return p.n * max(p.to.Size, 1) }

// continues reports whether p is of the same types as last, and follows it on both sides.
func (p *part) continues(last *part) bool {
	sameTypes := p.from == last.from && p.to == last.to
	return sameTypes && p.host == last.host+last.hostBytes() && p.device == last.device+last.deviceBytes()
}

// Raw returns the codec that leaves elements of the given size as they are.
func Raw(size int) *Codec {
	return &Codec{HostSize: size, DeviceSize: size, Same: true, parts: []part{{n: size}}}
}

// Equal reports whether c and d make the same bytes of the same host data.
func (c *Codec) Equal(d *Codec) bool {
	return c.HostSize == d.HostSize && c.DeviceSize == d.DeviceSize && slices.Equal(c.parts, d.parts)
}

// BigEndian16 returns the codec for elements of n numbers of 16 bits, as Go's images keep them.
func BigEndian16(n int) *Codec {
	return &Codec{HostSize: 2 * n, DeviceSize: 2 * n, parts: []part{{n: 2 * n, swap: true}}}
}
