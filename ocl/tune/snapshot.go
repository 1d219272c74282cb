package tune

import (
	"errors"
	"slices"
	"unsafe"

	"github.com/oclrun/oclrun/internal/binding"
	"github.com/oclrun/oclrun/internal/layout"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/transfer"
	"github.com/oclrun/oclrun/ocl"
)

// A snapshot is the content of every array that a launch may change.
type snapshot []saved

type saved struct {
	binding.Bound
	data []byte
}

func takeSnapshot(k *ocl.Kernel, args []any) (snapshot, error) {
	var call binding.Inspection
	if err := k.Run(append(slices.Clone(args), &call)...); err != nil {
		return nil, err
	}
	var all snapshot
	for _, b := range call.Args {
		size := b.Host.Len() * b.Host.Size
		if b.Mem != nil {
			size = b.Mem.Size
		}
		if (b.Stores || b.Mem != nil && b.Changes) && size > 0 {
			s := saved{b, make([]byte, size)}
			if err := s.copy(false); err != nil {
				return nil, err
			}
			all = append(all, s)
		}
	}
	return all, nil
}

// copy saves the array, or puts it back.
func (s *saved) copy(back bool) error {
	if s.Mem == nil {
		if back {
			return layout.Raw(s.Host.Size).Unpack(s.data, &s.Host, 0, false)
		}
		return layout.Raw(s.Host.Size).Pack(s.data, &s.Host, 0)
	}
	host := layout.Flat(unsafe.Pointer(&s.data[0]), len(s.data), 1)
	moves := []transfer.Move{{Mem: s.Mem.Store(), Offset: s.Mem.Offset, Image: s.Mem.Image, Host: host, Codec: layout.Raw(1)}}
	return rt.Do(func(o *rt.Op) error {
		if back {
			return o.Upload(moves)
		}
		return o.Download(moves)
	}, rt.Use{Mem: s.Mem, Write: back})
}

// restore puts back the arrays that the kernel may read, or all of them.
func (all snapshot) restore(outputsToo bool) (err error) {
	for i := range all {
		if outputsToo || !all[i].Out {
			err = errors.Join(err, all[i].copy(true))
		}
	}
	return err
}
