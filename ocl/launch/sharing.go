package launch

// checkSharing finds arguments that share memory. The same array in the same
// form becomes one buffer, as it would be in C; any other sharing with an
// argument that receives results is an error.
func (c *call) checkSharing() error {
	for i := 1; i < len(c.args); i++ {
		a := &c.args[i]
		if !a.isArray() {
			continue
		}
		for j := range i {
			if b := &c.args[j]; a.shares(b) {
				if err := c.share(i, j); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (a *argument) shares(b *argument) bool {
	if a.mem != nil {
		return b.mem != nil && a.mem.Overlaps(b.mem)
	}
	return b.codec != nil && a.fill == nil && b.fill == nil && a.host.Overlaps(&b.host)
}

// sameForm reports whether one buffer can serve for both.
func (a *argument) sameForm(b *argument) bool {
	switch {
	case a.wrap != b.wrap || a.halo != b.halo || a.image != nil || b.image != nil:
		return false
	case a.mem != nil:
		return a.mem.Offset == b.mem.Offset && a.mem.Size == b.mem.Size
	}
	return a.host == b.host && a.codec.Equal(b.codec)
}

func (c *call) share(i, j int) error {
	a, b, p, q := &c.args[i], &c.args[j], &c.sig.Params[i], &c.sig.Params[j]
	same, restrict := a.sameForm(b), p.Restrict || q.Restrict
	switch {
	case same && !restrict:
		if a.twin == 0 {
			a.twin, c.values[i] = j+1, c.values[j]
		}
	case !a.stores && !b.stores:
		a.crowded, b.crowded = true, true
	case same:
		return c.wrong(i, "it is the same array as argument %d (%s), which restrict forbids; pass a copy, or drop restrict", j+1, q.Name)
	default:
		return c.wrong(i, "it overlaps argument %d (%s), a %s, and one of them receives results; pass a copy, or the very same array in the same form", j+1, q.Name, b.describe())
	}
	return nil
}
