package plan

import (
	"fmt"
	"reflect"
	"strings"
)

// Errorf returns an error that names the kernel.
func (k *Kernel) Errorf(format string, args ...any) error {
	return fmt.Errorf("ocl: %s: %w", k.Sig.Name, fmt.Errorf(format, args...))
}

// Refuse returns the error that blames an argument: what was wanted, what came,
// and then the given reason or remedy.
func (p *Plan) Refuse(a *Argument, format string, args ...any) error {
	if p.onTrial {
		return errTrial
	}
	cause := fmt.Errorf("kernel wants %v, got %s; %w", *a.Param, a.describe(), fmt.Errorf(format, args...))
	return p.Face.argError(p.Sig.Name, a.Param.Name, a.Index, cause)
}

func (p *Plan) tooMany(v any) error {
	var a Argument
	a.unwrap(v, p.Face)
	n := len(p.Args)
	cause := fmt.Errorf("kernel wants %d arguments, got a further %s; call it as %s", n, a.describe(), p.declaration())
	return p.Face.argError(p.Sig.Name, "", n, cause)
}

func (p *Plan) tooFew(n int) error {
	missing := p.Sig.Params[n]
	cause := fmt.Errorf("kernel wants %v, got nothing, since the call has %d arguments of %d; call it as %s", missing, n, len(p.Args), p.declaration())
	return p.Face.argError(p.Sig.Name, missing.Name, n, cause)
}

func (k *Kernel) declaration() string {
	params := make([]string, len(k.Sig.Params))
	for i, param := range k.Sig.Params {
		params[i] = param.String() + " " + param.Name
	}
	return k.Sig.Name + "(" + strings.Join(params, ", ") + ")"
}

// describe spells the argument's type, inside its wrappers.
func (a *Arg) describe() string {
	text := "nil"
	switch {
	case a.has(localMem):
		text = fmt.Sprintf("ocl.LocalMem(%d)", a.local)
	case a.has(null):
		text = "ocl.Null()"
	case a.has(placeholder):
		text = "a cluster placeholder"
	case a.value != nil:
		text = reflect.TypeOf(a.value).String()
	}
	for _, w := range wrapperNames {
		if a.has(w.wrap) {
			text = w.name + "(" + text + ")"
		}
	}
	return text
}

// wrapperNames is from the innermost to the outermost.
var wrapperNames = []struct {
	wrap Wrap
	name string
}{{split, "cluster.Split"}, {In, "ocl.In"}, {Out, "ocl.Out"}, {Convert, "ocl.Convert"}}
