package layout

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/oclrun/oclrun/internal/clc/sig"
)

// mode is unpacking, unless it has the pack bit.
type mode int

const (
	pack    mode = 1 << iota
	changes      // pass over the numbers that equal what pack makes of the host's
	dryRun       // store nothing

	unpackAll mode = 0
)

// Pack fills dst with the view's elements from first on, in the device's layout.
func (c *Codec) Pack(dst []byte, v *View, first int) error {
	if c.padded {
		clear(dst)
	}
	return c.walk(pack, dst, v, first)
}

// CheckPack returns the error that packing the whole view would, and needs little memory.
func (c *Codec) CheckPack(v *View) error {
	if !c.Converts {
		return nil
	}
	const step = 4096 // elements
	trial := make([]byte, min(step, v.Len())*c.DeviceSize)
	for first := 0; first < v.Len(); first += step {
		n := min(step, v.Len()-first)
		if err := c.Pack(trial[:n*c.DeviceSize], v, first); err != nil {
			return err
		}
	}
	return nil
}

// walk cuts the work into the view's rows.
func (c *Codec) walk(m mode, device []byte, v *View, first int) error {
	for len(device) > 0 {
		row, col := first/v.Cols, first%v.Cols
		n := min(v.Cols-col, len(device)/c.DeviceSize)
		if i, err := c.row(m, unsafe.Pointer(&device[0]), v.at(row, col), n, v.ColStep); err != nil {
			return atElement(first+i, err)
		}
		device, first = device[n*c.DeviceSize:], first+n
	}
	return nil
}

func atElement(index int, err error) error { return fmt.Errorf("element %d: %w", index, err) }

// row moves n elements. With an error it returns the element's index.
func (c *Codec) row(m mode, device, host unsafe.Pointer, n, step int) (int, error) {
	if step == c.HostSize && c.hasNoGaps() {
		p, each := c.parts[0], c.parts[0].n
		p.n *= n // the whole row is one run
		i, err := p.move(m, device, host)
		return i / each, err
	}
	for i := range n {
		d, h := unsafe.Add(device, i*c.DeviceSize), unsafe.Add(host, i*step)
		for j := range c.parts {
			p := &c.parts[j]
			if _, err := p.move(m, unsafe.Add(d, p.device), unsafe.Add(h, p.host)); err != nil {
				return i, err
			}
		}
	}
	return 0, nil
}

// hasNoGaps reports whether an element is one run, which fills it on both sides.
func (c *Codec) hasNoGaps() bool {
	return len(c.parts) == 1 && !c.padded && c.parts[0].hostBytes() == c.HostSize
}

// move moves a run. With an error it returns the number's index in it.
func (p *part) move(m mode, device, host unsafe.Pointer) (int, error) {
	if !p.from.IsNumber() {
		p.moveBytes(m, device, host)
		return 0, nil
	}
	doublesAsFloats := p.from == Num{sig.Float, 8} && p.to == Num{sig.Float, 4}
	if doublesAsFloats && moveFloats(m, unsafe.Slice((*float32)(device), p.n), unsafe.Slice((*float64)(host), p.n)) {
		return 0, nil
	}
	for i := range p.n {
		if err := p.convert(m, unsafe.Add(device, i*p.to.Size), unsafe.Add(host, i*p.from.Size)); err != nil {
			return i, err
		}
	}
	return 0, nil
}

func (p *part) moveBytes(m mode, device, host unsafe.Pointer) {
	dst, src := Bytes(host, p.n), Bytes(device, p.n)
	if m == pack {
		dst, src = src, dst
	}
	switch {
	case m&dryRun != 0:
	case p.swap:
		for i := 0; i < len(src); i += 2 {
			dst[i], dst[i+1] = src[i+1], src[i]
		}
	default:
		copy(dst, src)
	}
}

func isInf(y float32) bool { return math.Float32bits(y)<<1 == 0xFF<<24 }

// moveFloats is the common conversion, made fast. It gives up on an overflow.
func moveFloats(m mode, device []float32, host []float64) bool {
	host = host[:len(device)]
	switch m {
	case pack:
		for i, x := range host {
			y := float32(x)
			if isInf(y) && !math.IsInf(x, 0) {
				return false
			}
			device[i] = y
		}
	case unpackAll, changes:
		for i, y := range device {
			if m == unpackAll || math.Float32bits(y) != math.Float32bits(float32(host[i])) || isInf(y) {
				host[i] = float64(y)
			}
		}
	}
	return true
}

func (p *part) convert(m mode, device, host unsafe.Pointer) error {
	if m == pack {
		v := p.from.decode(loadBits(host, p.from.Size))
		b, err := p.to.encode(v)
		if err != nil {
			return fmt.Errorf("%v %w for the kernel's %v", v, err, p.to)
		}
		storeBits(device, p.to.Size, b)
		return nil
	}
	now := loadBits(device, p.to.Size)
	if m&changes != 0 {
		if sent, err := p.to.encode(p.from.decode(loadBits(host, p.from.Size))); err == nil && sent == now {
			return nil
		}
	}
	v := p.to.decode(now)
	b, err := p.from.encode(v)
	if err != nil {
		return fmt.Errorf("the result %v %w for %v", v, err, p.from)
	}
	if m&dryRun == 0 {
		storeBits(host, p.from.Size, b)
	}
	return nil
}
