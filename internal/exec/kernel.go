// Package exec carries out the plans of package plan, and decides nothing itself.
//
// A launch goes from run.go or start.go through place.go, which gives each array
// its memory by the way that the plan names:
//
//	resident.go  a buffer is used as it is, shifted, or through a duplicate
//	inplace.go   the kernel works in the host's memory
//	packed.go    small inputs share one transfer
//	mapped.go    the kernel works on a copy in the host's pinned memory
//	copied.go    a pooled buffer holds a copy, made directly or staged
//	image.go     an image is made for the launch
//	guarded.go   an array lies between guard zones
//
// A streamed launch runs in stream.go. In checked mode, checked.go launches the kernel's instrumented copy and reads its report.
package exec

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/plan"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/core"
)

// A Kernel is a driver's kernel, with what its calls have in common.
type Kernel struct {
	live     *rt.Kernel
	planner  plan.Kernel
	launches sync.Pool // of *launch
	warned   sync.Once // that it has only guard zones
}

// KernelOf returns the one Kernel of live, for calls whose arguments are of face's types.
func KernelOf(live *rt.Kernel, face *plan.Face) *Kernel {
	return core.Slot(&live.Slots, func() *Kernel {
		k := &Kernel{live: live}
		k.planner = plan.Kernel{
			Sig: live.Sig, Record: live.Record, Device: describeDevice(live.Program.Dev), Face: face,
			MaxGroup: live.MaxGroup, LocalMemory: live.LocalMemory, HasVariables: live.Program.Private,
			UnevenGroups: live.Program.Dev.Info.NonUniformGroups && allowsUnevenGroups(live.Program.Origin.Flags()),
			Copy:         checkedCopy{live}, Windowed: windowedCopy{live},
		}
		k.planner.Init()
		return k
	})
}

// allowsUnevenGroups reports whether build flags ask for OpenCL C 2.0 or later, and not for uniform groups.
func allowsUnevenGroups(flags []string) bool {
	version := "CL1.2"
	for flag := range strings.FieldsSeq(strings.Join(flags, " ")) {
		if flag == "-cl-uniform-work-group-size" {
			return false
		}
		if asked, ok := strings.CutPrefix(flag, "-cl-std="); ok {
			version = strings.ToUpper(asked)
		}
	}
	return !strings.HasPrefix(version, "CL1.")
}

// Program returns the kernel's program.
func (k *Kernel) Program() *rt.Program { return k.live.Program }

// A Handle is a user's access to a Kernel, which ends when its program's handle
// is closed. The public kernel type is defined over it.
type Handle struct {
	kernel *Kernel
	owner  *rt.ProgramHandle
}

// NewHandle returns the access to k that owner gives.
func NewHandle(k *Kernel, owner *rt.ProgramHandle) Handle { return Handle{k, owner} }

// Signature returns the kernel's signature, which is read-only, or nil if h has no kernel.
func (h *Handle) Signature() *sig.Kernel {
	if h == nil || h.kernel == nil {
		return nil
	}
	return h.kernel.planner.Sig
}

// LaunchKey stands for all of a planned launch but its arrays' content, among builds that differ only in macros.
// It is the same in every process, and "" if the kernel's share of the source isn't known.
func (h *Handle) LaunchKey(p *plan.Plan) string {
	code := h.kernel.Program().Origin.Fingerprint(p.Sig.Name)
	if code == "" {
		return ""
	}
	key := sha256.New()
	fmt.Fprintln(key, p.Device.Info.Index, p.Sig.Name, code, p.Whole)
	for i := range p.Args {
		a := &p.Args[i]
		fmt.Fprintln(key, a.Kind, hex.EncodeToString(a.Bytes), a.Sampler, a.Size, a.Image, a.Stores, a.IsOut(), a.Route.Way)
	}
	return hex.EncodeToString(key.Sum(nil))
}

// hold keeps the kernel's program and device open, until Program.Leave.
func (h *Handle) hold() error {
	if h == nil || h.kernel == nil {
		return errors.New("ocl: the kernel is nil; pass one from Program.Kernel")
	}
	if _, err := h.owner.Acquire(); err != nil {
		return h.kernel.planner.Errorf("%w", err)
	}
	return nil
}

// enter holds the program, and returns the planned launch. Its leave undoes both.
func (h *Handle) enter(args []any, caller plan.Caller) (*launch, error) {
	if err := h.hold(); err != nil {
		return nil, err
	}
	return h.kernel.prepare(args, caller)
}
