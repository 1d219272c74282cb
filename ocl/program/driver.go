package program

import (
	"strings"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/driver"
	"github.com/oclrun/oclrun/internal/rt"
)

// recipe is how a driver makes a program from source. It needs no other live object.
type recipe struct {
	text, flags string
	object      bool     // compile without linking
	link        bool     // then link,
	objects     [][]byte // with these libraries,
	reload      bool     // and load the result from its binary
	foreign     []byte   // or else, what LoadBinary was given
}

// refusal releases p, which the driver refused to make of text, and returns the error with its log.
func refusal(d *rt.Device, p cl.Program, text string, err error) error {
	defer p.Release()
	if cl.OutOfMemory(err) {
		return err
	}
	e := &BuildError{device: d.Info.Name, cause: err}
	if p != 0 {
		log, _ := p.Log(d.ID) // without a log, the error shows its cause
		e.Log = locate(log, text)
	}
	if !strings.Contains(e.Log, "error:") { // the compiler found no fault in the source
		if cause, remedy := driver.WhyNoBuild(&d.Info); cause != "" {
			e.Log = strings.TrimSpace(e.Log + "\n" + cause + "; " + remedy)
		}
	}
	return e
}

func compileSource(d *rt.Device, text, flags string, object bool) (cl.Program, error) {
	defer takeTurn(d, text)()
	p, err := d.Context.ProgramFromSource(text)
	if err != nil {
		return 0, err
	}
	if object {
		err = p.Compile(d.ID, flags)
	} else {
		err = p.Build(d.ID, flags)
	}
	if err != nil {
		return 0, refusal(d, p, text, err)
	}
	return p, nil
}

// loadBinary makes a program of a driver's bytes. An executable still needs a build.
func loadBinary(d *rt.Device, data []byte, flags string, object bool) (cl.Program, error) {
	p, err := d.Context.ProgramFromBinary(d.ID, data)
	if err == nil && !object {
		err = p.Build(d.ID, flags)
	}
	if err != nil {
		return 0, refusal(d, p, "", err)
	}
	return p, nil
}

// finish links a compiled object if the recipe says so, and takes it over.
func (r *recipe) finish(d *rt.Device, object cl.Program) (cl.Program, error) {
	if !r.link {
		return object, nil
	}
	defer takeTurn(d, r.text)()
	all := []cl.Program{object}
	defer func() {
		for _, p := range all {
			p.Release()
		}
	}()
	for _, data := range r.objects {
		lib, err := loadBinary(d, data, "", true)
		if err != nil {
			return 0, err
		}
		all = append(all, lib)
	}
	p, err := d.Context.Link(d.ID, all)
	if err != nil {
		return 0, refusal(d, p, "", err)
	}
	if !r.reload {
		return p, nil
	}
	all = append(all, p)
	data, err := p.Binary()
	if err != nil {
		return 0, err
	}
	return loadBinary(d, data, r.flags, false)
}
