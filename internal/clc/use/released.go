package use

import (
	"github.com/oclrun/oclrun/internal/clc/ir"
	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// ByID is more than a proof: a call without a global size needs all arrays that have it to be equally long.
// To prove it of one more array would refuse calls that earlier releases run. So the forms in this file, and
// the value of an assignment that defines no variable, stay without it, though they could be followed.

// isUnaryPlus reports whether a conversion is that of +x.
func isUnaryPlus(in *ir.Instr) bool {
	e, ok := in.Node.(*syntax.Unary)
	return ok && e.Op == "+"
}

// keepsElements reports whether a pointer to elem still counts as the parameter itself, as a pointer to to.
// Two array types must come from one declaration.
func keepsElements(elem, to *types.Type) bool {
	return !to.Custom && types.Identical(to, elem) && (to.Kind != sig.Array || to.Bracket == elem.Bracket)
}

// inCustomVector reports whether a place is, or is part of, a vector that an attribute has made.
func inCustomVector(place *ir.Instr) bool {
	for !place.Type.Custom {
		if place.Op != ir.Member && place.Op != ir.Subscript {
			return false
		}
		place = place.Args[0]
	}
	return true
}
