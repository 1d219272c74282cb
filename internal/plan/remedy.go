package plan

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/layout"
)

// A remedy must work when it is followed. So a change to an argument is offered only once the changed argument has
// been bound on trial. What suggest names in its place always binds.

// errTrial is all that a trial's failure says.
var errTrial = errors.New("the trial has failed")

// binds reports whether changed would do in a's place.
func (p *Plan) binds(a *Argument, changed Arg) bool {
	if p.onTrial {
		return false
	}
	p.onTrial = true
	defer func() { p.onTrial = false }()
	trial := Argument{Index: a.Index, Param: a.Param, Arg: changed}
	return p.bind(&trial) == nil
}

// changes returns the small changes to a that would do, each in words.
func (p *Plan) changes(a *Argument) (remedies []string) {
	try := func(remedy string, changed Arg) {
		if changed.wrap != a.wrap && p.binds(a, changed) {
			remedies = append(remedies, remedy)
		}
	}
	without := func(w Wrap) Arg { return Arg{a.value, a.wrap &^ w, a.local} }
	try("drop ocl.Out", without(Out))
	try("drop ocl.In", without(In))
	try("drop ocl.Convert", without(Convert))
	if a.Param.Type.Kind == sig.Pointer || a.Param.Type.Kind == sig.Image && a.Param.Access != sig.WriteOnly {
		try("wrap it in ocl.In", a.With(In))
	}
	if !a.isFloatForInteger() { // that is more likely a swapped argument
		try("wrap it in ocl.Convert", a.With(Convert))
	}
	if v := reflect.ValueOf(a.value); v.Kind() == reflect.Pointer && !v.IsNil() && a.Param.Type.Kind != sig.Pointer {
		switch value := (Arg{v.Elem().Interface(), a.wrap, a.local}); {
		case p.binds(a, value):
			remedies = append(remedies, "drop the &")
		case v.Elem().Kind() == reflect.Struct && p.binds(a, value.With(Convert)):
			remedies = append(remedies, "drop the & and wrap it in ocl.Convert")
		}
	}
	return remedies
}

func (a *Argument) isFloatForInteger() bool {
	to := layout.DeviceNum(a.Param.Type)
	return a.value != nil && to.IsNumber() && to.Kind != sig.Float && layout.GoNum(reflect.TypeOf(a.value)).Kind == sig.Float
}

// wrongKind refuses an argument that isn't what its parameter takes, and says what is.
func (p *Plan) wrongKind(a *Argument) error { return p.Refuse(a, "%s", p.remedies(a)) }

func (p *Plan) remedies(a *Argument) string {
	return strings.Join(append([]string{p.suggest(a.Param)}, p.changes(a)...), ", or ")
}

// wrongForm refuses an argument for a reason. It offers the changes that would do, or else something in its place.
func (p *Plan) wrongForm(a *Argument, reason error) error {
	remedies := p.changes(a)
	if len(remedies) == 0 {
		remedies = append(remedies, p.suggest(a.Param))
	}
	return p.Refuse(a, "%w; %s", reason, strings.Join(remedies, ", or "))
}

// mismatch refuses an argument whose form has an error.
func (p *Plan) mismatch(a *Argument, f *form) error {
	switch changes := p.changes(a); {
	case errors.Is(f.err, layout.ErrMismatch), layout.Plain(f.typ) != nil && len(changes) > 0:
		return p.wrongKind(a)
	case layout.Plain(f.typ) != nil, errors.Is(f.err, errFlatTriples):
		return p.Refuse(a, "%w; %s", f.err, p.suggest(a.Param))
	case len(changes) > 0:
		return p.Refuse(a, "%w, or %s", f.err, strings.Join(changes, ", or "))
	case a.Param.Type.Kind == sig.Pointer && a.Param.Type.Elem.Kind == sig.SizeT:
		return p.Refuse(a, "%w", f.err)
	}
	return p.Refuse(a, "%w, or %s", f.err, p.suggest(a.Param)) // the value may be another struct altogether
}

// suggest says what a parameter takes.
func (p *Plan) suggest(param *sig.Param) string {
	switch t := param.Type; {
	case param.Space == sig.Local:
		return "pass ocl.LocalMem(n)"
	case t.Kind == sig.Image:
		return p.suggestImage(t)
	case t.Kind == sig.Opaque && t.Name == "queue_t":
		return "no Go value can stand for a queue, so let the kernel call get_default_queue()"
	case t.Kind == sig.Sampler:
		return "pass a buffers.Sampler"
	case t.Kind == sig.Int || t.Kind == sig.Uint:
		return "pass an integer, such as " + layout.GoName(t)
	case t.Kind == sig.Pointer && p.caller == Enqueued && layout.ResidentName(t.Elem) != "":
		return fmt.Sprintf("pass a *buffers.Buffer[%s]", layout.ResidentName(t.Elem))
	case t.Kind == sig.Pointer && layout.GoName(t.Elem) != "":
		return "pass []" + layout.GoName(t.Elem)
	case layout.GoName(t) != "":
		return "pass " + layout.GoName(t)
	}
	return "no Go value can stand for that type"
}
