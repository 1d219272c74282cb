package tune

import (
	"cmp"
	"errors"

	"github.com/oclrun/oclrun/internal/exec"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/ocl"
)

// A snapshot is the content of every array that a launch may change.
type snapshot []saved

// saved is an array with a copy of its bytes, in Go's layout.
type saved struct {
	*plan.Argument
	data []byte
}

// An identity is equal only for the same elements of the same memory.
type identity struct {
	host     layout.View
	resident *rt.Mem
	part     layout.Part
}

func identityOf(a *plan.Argument) identity {
	if a.Kind == plan.HostArray {
		return identity{host: a.Host}
	}
	return identity{resident: exec.MemOf(a), part: *cmp.Or(a.Part(), &layout.Part{})}
}

func planOf(k *ocl.Kernel, args []any) (*plan.Plan, error) { return (*exec.Handle)(k).Plan(args) }

// takeSnapshot leaves out the arrays that are known, and makes the others so. known may be nil.
func takeSnapshot(p *plan.Plan, known map[identity]bool) (snapshot, error) {
	var all snapshot
	for i := range p.Args {
		a := &p.Args[i]
		if !isChangeable(a) || known[identityOf(a)] {
			continue
		}
		if known != nil {
			known[identityOf(a)] = true
		}
		s, err := copyOf(a)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// isChangeable reports whether a launch may change a in the caller's memory.
func isChangeable(a *plan.Argument) bool {
	if a.Kind == plan.HostArray {
		return a.Stores && !a.IsOpaque() && a.Host.Len() > 0
	}
	return a.Kind == plan.ResidentArray && (a.Stores || a.Changes) && a.Size > 0
}

// copyOf reads an array that isn't opaque.
func copyOf(a *plan.Argument) (saved, error) {
	if a.Kind == plan.HostArray {
		s := saved{a, make([]byte, a.Host.Len()*a.Host.Size)}
		return s, layout.Raw(a.Host.Size).Pack(s.data, &a.Host, 0)
	}
	s := saved{a, make([]byte, a.Size)}
	return s, rt.Do(func(o *rt.Op) error { return o.Download(s.moves()) }, rt.Use{Mem: exec.MemOf(a)})
}

func (s *saved) restore() error {
	if s.Kind == plan.HostArray {
		return layout.Raw(s.Host.Size).Unpack(s.data, &s.Host, 0, layout.Results{})
	}
	return rt.Do(func(o *rt.Op) error { return o.Upload(s.moves()) }, rt.Use{Mem: exec.MemOf(s.Argument), Write: true})
}

// moves returns the transfers between a resident array and s.data.
func (s *saved) moves() (moves []transfer.Move) {
	mem := exec.MemOf(s.Argument)
	part, rest, raw := cmp.Or(s.Part(), &layout.Part{View: layout.Flat(nil, s.Size, 1)}), s.data, layout.Raw(1)
	for offset, n := range part.Runs {
		moves = append(moves, transfer.Move{Mem: mem.Store(), Offset: mem.Offset + offset, Image: mem.Image, Host: layout.FlatBytes(rest[:n]), Codec: raw})
		rest = rest[n:]
	}
	return moves
}

// restoreInputs puts back the arrays that the kernel may read.
func (all snapshot) restoreInputs() (err error) {
	for i := range all {
		if !all[i].IsOut() {
			err = errors.Join(err, all[i].restore())
		}
	}
	return err
}

// restoreAll puts back every array.
func (all snapshot) restoreAll() (err error) {
	for i := range all {
		err = errors.Join(err, all[i].restore())
	}
	return err
}
