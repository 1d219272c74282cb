package launch

import (
	"slices"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/twin"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// Signature returns a copy of the kernel's signature.
func (k *Kernel) Signature() sigparse.Kernel {
	s := k.handle().Signature()
	if s == nil {
		return sigparse.Kernel{}
	}
	clone := cloneSignature(*s)
	clone.Needs = sig.Needs{} // the public API has none
	return twin.As[sigparse.Kernel](clone)
}

// cloneSignature copies k so deeply that a caller may change it.
func cloneSignature(k sig.Kernel) sig.Kernel {
	k.Params = slices.Clone(k.Params)
	for i := range k.Params {
		k.Params[i].Type = cloneType(k.Params[i].Type)
	}
	return k
}

func cloneType(t *sig.Type) *sig.Type {
	if t == nil {
		return nil
	}
	c := *t
	c.Elem, c.Fields = cloneType(t.Elem), slices.Clone(t.Fields)
	for i := range c.Fields {
		c.Fields[i].Type = cloneType(c.Fields[i].Type)
	}
	return &c
}
