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
		size := changeableBytes(a)
		if size == 0 || known[identityOf(a)] {
			continue
		}
		if known != nil {
			known[identityOf(a)] = true
		}
		s := saved{a, make([]byte, size)}
		if err := s.save(); err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// changeableBytes returns a's size in the caller's memory if a launch may change that, and otherwise 0.
func changeableBytes(a *plan.Argument) int {
	switch {
	case a.Kind == plan.HostArray && a.Stores && !a.IsOpaque():
		return a.Host.Len() * a.Host.Size
	case a.Kind == plan.ResidentArray && (a.Stores || a.Changes):
		return a.Size
	}
	return 0
}

func (s *saved) save() error {
	if s.Kind == plan.HostArray {
		return layout.Raw(s.Host.Size).Pack(s.data, &s.Host, 0)
	}
	return rt.Do(func(o *rt.Op) error { return o.Download(s.moves()) }, rt.Use{Mem: exec.MemOf(s.Argument)})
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
