package clc

import (
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// WindowedName returns what a kernel's copy is called in the result of Windowed.
func WindowedName(kernel string) string { return "oclrun_windowed_" + kernel }

// groupID stands in for get_group_id, which starts anew in a launch at an offset.
const groupID = `size_t oclrun_group_id(uint d) { return get_group_id(d) + get_global_offset(d) / get_local_size(d); }
`

// Windowed returns the source with a copy of a kernel that runs a chunk of a launch on parts of its arrays. After
// the kernel's own parameters it takes a ulong for each global pointer: the byte of the whole array that the buffer
// begins with. Its group ids are those of a whole launch that has no offset.
func (u *Unit) Windowed(kernel string) (string, error) {
	o := u.Lookup(kernel)
	if o == nil || len(o.Overloads) != 1 || o.Overloads[0].Def == nil || u.IsForeign() {
		return "", fmt.Errorf("the definition of %s isn't understood", kernel)
	}
	fn := o.Overloads[0]
	s := speller{Unit: u, pragmas: u.File.Src.Pragmas, resets: map[string]bool{}, replaced: map[int]string{}}
	for at, t := range u.File.Src.Tokens {
		if t.Text == "get_group_id" {
			s.replaced[at] = "oclrun_group_id"
		}
	}
	var b strings.Builder
	b.WriteString("#pragma clang diagnostic ignored \"-Weverything\"\n" + groupID)
	for i := range u.Externals {
		e := &u.Externals[i]
		b.WriteString(s.pragmasBefore(e.Start))
		inside := s.pragmas
		b.WriteString(s.external(e))
		if e.External == fn.Def {
			s.pragmas = inside
			s.shiftPointers(fn)
			if !e.Kernel { // its prototype says so
				b.WriteString("__kernel ")
			}
			b.WriteString(s.external(e))
		}
	}
	return b.String(), nil
}

// shiftPointers has a kernel spelled as its Windowed copy.
func (s *speller) shiftPointers(fn *types.Func) {
	var params, variables string
	for i, p := range fn.Type.Func.Params {
		if p.Type.Kind != sig.Pointer || p.Type.Elem.Space != types.Global {
			continue
		}
		params += fmt.Sprintf(", ulong oclrun_start%d", i)
		if p.Name != "" {
			// As an integer, since a compiler may take a pointer before its buffer for undefined.
			s.replaced[p.At] = fmt.Sprint("oclrun_window", i)
			variables += fmt.Sprintf("__typeof__(oclrun_window%[1]d) %[2]s = (__typeof__(oclrun_window%[1]d))((size_t)oclrun_window%[1]d - oclrun_start%[1]d); ", i, p.Name)
		}
	}
	for at := fn.Def.Body.Start; at < fn.Def.Body.End; at++ {
		if name := s.File.Text(at); name == "__func__" || name == "__FUNCTION__" {
			s.replaced[at] = `"` + fn.Name + `"`
		}
	}
	d, first := fn.Def.Decl.Declarators[0], fn.Def.Body.Start+1
	s.replaced[d.Ident().At] = WindowedName(fn.Name)
	s.replaced[d.Function().End-1] = params + ")"
	s.replaced[first] = variables + s.text(first)
}
