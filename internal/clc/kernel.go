package clc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// maxNodes bounds the parts in the types of all parameters of a source, written out as trees.
const maxNodes = 1 << 22

// Kernels returns the kernels that the source defines, or else those that it declares. Each one's body is
// analysed when the set is first asked for it.
func (u *Unit) Kernels() *sig.Set {
	kernels, declarations := u.Signatures()
	return sig.NewSet(kernels, func(i int, k *sig.Kernel) *access.Kernel {
		u.analyse(k, declarations[i])
		if !k.Usage.Known {
			return nil
		}
		record := u.recorder.Kernel(declarations[i].Func)
		markBounded(k, record)
		return record
	})
}

// FillNeeds sets the Needs of kernels that were stored without them, and whose source this is.
func (u *Unit) FillNeeds(stored []sig.Kernel) {
	kernels, declarations := u.Signatures()
	byName := make(map[string]int, len(kernels))
	for i, k := range kernels {
		byName[k.Name] = i
	}
	for s := range stored {
		k := &stored[s]
		if i, ok := byName[k.Name]; ok && !k.Needs.Read && kernels[i].Err == nil && len(kernels[i].Params) == len(k.Params) {
			k.Needs = u.needs.Kernel(declarations[i])
		}
	}
}

// markBounded sets Use.Bounded from a kernel's record, which may be nil.
func markBounded(k *sig.Kernel, record *access.Kernel) {
	if record != nil {
		for i, bounded := range record.Bounded() {
			if a := record.Arrays[i]; a.Kind == access.Argument || a.Kind == access.Image {
				k.Params[a.Param].Use.Bounded = bounded
			}
		}
	}
	for i := range k.Params {
		if use := &k.Params[i].Use; use.Unused {
			use.Bounded = true
		}
	}
}

// Signatures returns the kernels of Kernels without any analysis, and the declaration of each.
func (u *Unit) Signatures() ([]sig.Kernel, []*types.External) {
	var defined, declared struct {
		kernels []sig.Kernel
		from    []*types.External
	}
	prototypes := map[string]int{} // indexes declared
	s := signer{Unit: u}
	for i := range u.Externals {
		e := &u.Externals[i]
		at := u.File.FunctionName(e.External)
		if at < 0 || e.Typedef {
			continue
		}
		// A definition inherits what its prototype says, even that it is a kernel.
		var prototype sig.Kernel
		earlier, known := prototypes[u.File.Text(at)]
		if known {
			prototype = declared.kernels[earlier]
		}
		switch {
		case !e.Body.Empty() && (e.Kernel || known):
			defined.kernels = append(defined.kernels, s.kernel(e, at, prototype))
			defined.from = append(defined.from, e)
		case e.Kernel && known:
			declared.kernels[earlier], declared.from[earlier] = s.kernel(e, at, prototype), e
		case e.Kernel:
			prototypes[u.File.Text(at)] = len(declared.kernels)
			declared.kernels = append(declared.kernels, s.kernel(e, at, prototype))
			declared.from = append(declared.from, e)
		}
	}
	if len(defined.kernels) == 0 {
		return declared.kernels, declared.from
	}
	return defined.kernels, defined.from
}

func (u *Unit) analyse(k *sig.Kernel, e *types.External) {
	if k.Err != nil {
		return
	}
	k.Needs = u.needs.Kernel(e)
	switch {
	case e.Body.Empty():
		k.Usage.Why = "a kernel without a body at " + k.Pos.String()
	case e.Func == nil:
		k.Usage.Why = "a declaration that isn't understood at " + u.Position(e.Start).String()
	default:
		var uses []sig.Use
		k.Usage, uses = u.analyser.Kernel(e.Func)
		for i, use := range uses {
			use.Texel = k.Needs.Texel(i)
			k.Params[i].Use = use
		}
	}
}

// A signer makes the signatures of one source.
type signer struct {
	*Unit
	nodes int
}

// kernel reads a definition or a prototype whose name is at a token. Any earlier prototype fills in what it
// leaves out.
func (s *signer) kernel(e *types.External, name int, prototype sig.Kernel) sig.Kernel {
	k := sig.Kernel{Name: s.File.Text(name), Pos: s.Position(name), Err: prototype.Err}
	k.Doc = cmp.Or(stripMarkers(s.File.Src.Comment(e.Start)), prototype.Doc)
	params, err := s.params(e)
	if err != nil {
		k.Err = &sig.Error{Pos: s.Position(err.At), Msg: fmt.Sprintf("kernel %s: %s", k.Name, err.Msg)}
	}
	if k.Err == nil {
		k.Params, k.WorkGroupSize = params, cmp.Or(e.Declared[0].WorkGroupSize, prototype.WorkGroupSize)
	}
	return k
}

func (s *signer) params(e *types.External) ([]sig.Param, *syntax.Error) {
	if e.Err != nil {
		return nil, e.Err
	}
	if len(e.Declared) == 0 {
		return nil, &syntax.Error{At: e.Start, Msg: "expected a name and a parameter list"}
	}
	d := e.Declared[0]
	switch {
	case d.Err != nil || d.Type.Err != nil:
		return nil, cmp.Or(d.Err, d.Type.Err)
	case d.Type.Func == nil || d.Name == "":
		return nil, &syntax.Error{At: d.At, Msg: "expected a name and a parameter list"}
	case d.Type.Func.Ellipsis != 0:
		return nil, &syntax.Error{At: d.Type.Func.Ellipsis, Msg: `unexpected "..."`}
	}
	var params []sig.Param
	if n := len(d.Type.Func.Params); n > 0 {
		params = make([]sig.Param, n)
	}
	for i, o := range d.Type.Func.Params {
		if err := s.param(&params[i], o, e.End); err != nil {
			return nil, err
		}
	}
	return params, nil
}

var spaces = map[types.Space]sig.AddressSpace{types.Global: sig.Global, types.Local: sig.Local, types.Constant: sig.Constant}

// param fills in p, with its type's layout as it is at the end of the kernel's declaration.
func (s *signer) param(p *sig.Param, o *types.Object, end int) *syntax.Error {
	refuse := func(format string, args ...any) *syntax.Error {
		return &syntax.Error{At: o.At, Msg: fmt.Sprintf(format, args...)}
	}
	t := o.Type
	layout, err := types.LayoutOf(t, end)
	if err != nil && err.At == end {
		return refuse("%s", err.Msg)
	}
	if err != nil {
		return err
	}
	s.nodes += layout.Nodes
	if s.nodes > maxNodes {
		return refuse("the types of the source's parameters have more than %d parts", maxNodes)
	}
	*p = sig.Param{Name: o.Name, TypeName: t.Spelling(), Type: layout.Type, Pos: s.Position(o.At)}
	switch t.Kind {
	case sig.Pointer:
		p.Space, p.Restrict, p.Volatile = spaces[t.Elem.Space], t.Restrict, t.Elem.Volatile
		p.Const = t.Elem.Const || p.Space == sig.Constant
		if p.Space == sig.Private {
			return refuse("the pointer %s must be __global, __constant or __local", o.Name)
		}
	case sig.Image, sig.Pipe:
		p.Space, p.Access = sig.Global, cmp.Or(t.Access, sig.ReadOnly)
	case sig.Void:
		return refuse("a parameter cannot be void")
	}
	return nil
}

// stripMarkers returns the text of a run of comments.
func stripMarkers(comments string) string {
	var lines []string
	for comments = strings.TrimSpace(comments); comments != ""; comments = strings.TrimSpace(comments) {
		var text string
		if strings.HasPrefix(comments, "//") {
			text, comments, _ = strings.Cut(comments, "\n")
			lines = append(lines, strings.TrimSpace(strings.TrimLeft(text, "/!")))
			continue
		}
		text, comments, _ = strings.Cut(strings.TrimPrefix(comments, "/*"), "*/")
		for line := range strings.Lines(strings.Trim(text, "*!")) {
			lines = append(lines, strings.TrimSpace(strings.TrimLeft(line, " \t*")))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
