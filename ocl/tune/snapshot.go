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
	mem  *rt.Mem // of a resident array
	data []byte
}

func planOf(k *ocl.Kernel, args []any) (*plan.Plan, error) { return (*exec.Handle)(k).Plan(args) }

func takeSnapshot(p *plan.Plan) (snapshot, error) {
	var all snapshot
	for i := range p.Args {
		a := &p.Args[i]
		if !isChangeable(a) {
			continue
		}
		s, err := copyOf(a)
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

// canSave reports whether a is an array that copyOf can read, and that has elements.
func canSave(a *plan.Argument) bool {
	if a.Kind == plan.HostArray {
		return !a.IsOpaque() && a.Host.Len() > 0
	}
	return a.Kind == plan.ResidentArray && a.Size > 0
}

// isChangeable reports whether a launch may change a in the caller's memory.
func isChangeable(a *plan.Argument) bool {
	return canSave(a) && (a.Stores || a.Kind == plan.ResidentArray && a.Changes)
}

// copyOf reads an array that isn't opaque.
func copyOf(a *plan.Argument) (saved, error) {
	s := saved{Argument: a}
	if a.Kind == plan.ResidentArray {
		s.mem = exec.MemOf(a)
	}
	return s.readAgain()
}

// readAgain returns s with the bytes that the array has now.
func (s saved) readAgain() (saved, error) {
	if s.Kind == plan.HostArray {
		s.data = make([]byte, s.Host.Len()*s.Host.Size)
		return s, layout.Raw(s.Host.Size).Pack(s.data, &s.Host, 0)
	}
	s.data = make([]byte, s.Size)
	return s, rt.Do(func(o *rt.Op) error { return o.Download(s.moves()) }, rt.Use{Mem: s.mem})
}

func (s *saved) restore() error {
	if s.Kind == plan.HostArray {
		return layout.Raw(s.Host.Size).Unpack(s.data, &s.Host, 0, layout.Results{})
	}
	return rt.Do(func(o *rt.Op) error { return o.Upload(s.moves()) }, rt.Use{Mem: s.mem, Write: true})
}

// moves returns the transfers between a resident array and s.data.
func (s *saved) moves() (moves []transfer.Move) {
	part, rest, raw := cmp.Or(s.Part(), &layout.Part{View: layout.Flat(nil, s.Size, 1)}), s.data, layout.Raw(1)
	for offset, n := range part.Runs {
		moves = append(moves, transfer.Move{Mem: s.mem.Store(), Offset: s.mem.Offset + offset, Image: s.mem.Image, Host: layout.FlatBytes(rest[:n]), Codec: raw})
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
