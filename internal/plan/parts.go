package plan

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/clc/access"
	"github.com/oclrun/oclrun/internal/clc/sig"
)

// ProveCut returns what holds for a launch over several devices, wherever it is cut. Without a record, nothing does.
func (p *Plan) ProveCut(cut *bounds.Cut) bounds.CutProof {
	if p.checker == nil {
		return bounds.CutProof{Args: make([]bounds.ShareProof, len(p.Args))}
	}
	p.bindChecker()
	return p.bounds.ProveCut(p.facts, cut)
}

// A part is a run of a cut's bands.
type part struct{ first, bands int }

// CheckParts refuses a launch over several devices in which a work-item leaves its rows, or a part overruns an
// array. It tries parts that cover the launch, of the most bands that one can have, and the smallest at both ends.
func (p *Plan) CheckParts(cut *bounds.Cut, proof bounds.CutProof, most int) error {
	if p.checker == nil {
		return nil
	}
	all := cut.Whole.Global[cut.Dim] / cut.Band
	var parts []part
	for first := 0; first < all; first += most {
		large := part{first, min(most, all-first)}
		suspects, err := p.checkRows(cut, proof, large)
		if err != nil {
			return err
		}
		parts = append(append(parts, suspects...), large)
	}
	if p.IsUnchecked() {
		return nil
	}
	for _, part := range append(parts, part{0, 1}, part{all - 1, 1}) {
		launch, _ := p.bindPart(p.checker, cut, part)
		o := p.checker.Check(launch).Overrun
		if o.Array == nil {
			continue
		}
		o.WorkItem[cut.Dim] += part.first * cut.Band
		return p.refusePart(&o)
	}
	return nil
}

// checkRows refuses a part in which a work-item leaves its own rows. Where the caller vouches, it need only
// stay in its part: then checkRows returns its band, as the part that it is most likely to leave.
func (p *Plan) checkRows(cut *bounds.Cut, proof bounds.CutProof, large part) (suspects []part, err error) {
	launch, facts := p.bindPart(p.checker, cut, large)
	for i := range p.Args {
		a := &p.Args[i]
		if !a.IsSplit() || proof.Args[i].Inside {
			continue
		}
		o := p.bounds.Stray(facts, launch, cut, i)
		o.WorkItem[cut.Dim] += large.first * cut.Band
		switch {
		case o.Array != nil && a.Vouched:
			suspects = append(suspects, part{o.WorkItem[cut.Dim] / cut.Band, 1})
		case o.Array != nil:
			return nil, p.refusePart(&o)
		case !a.Vouched:
			if o = p.bounds.MayStray(facts, launch, cut, i); o.Array != nil {
				o.WorkItem[cut.Dim] += large.first * cut.Band
				return nil, p.Errorf("%s is split, but if the data lets it, %s:%d reaches another row in work-item %s; "+
					"use cluster.Halo(v, n) for neighbours, or cluster.Halo(v, 0) if it does keep to its own rows", a.Param.Name, o.File, o.Line, p.formatID(o.WorkItem))
			}
		}
	}
	return suspects, nil
}

// bindPart gives a checker a part's arguments, and returns its launch. It follows ProveCut, and changes nothing
// in the plan.
func (p *Plan) bindPart(c *bounds.Checker, cut *bounds.Cut, part part) (bounds.Launch, []bounds.Arg) {
	launch, facts := cut.Whole, slices.Clone(p.facts)
	launch.Global[cut.Dim] = part.bands * cut.Band
	for i, share := range cut.Shares {
		switch share.Kind {
		case bounds.PartStart:
			facts[i].Bytes = integerBytes(p.Args[i].Param.Type, part.first*cut.Band)
		case bounds.PartLen:
			facts[i].Bytes = integerBytes(p.Args[i].Param.Type, part.bands*cut.Band)
		case bounds.OwnRows:
			facts[i].Size = int64(part.bands)*share.Band + share.Halos
		}
	}
	c.Bind(facts)
	return launch, facts
}

// integerBytes returns n as a t. If that is no integer it returns nil, which the checker takes for unknown.
func integerBytes(t *sig.Type, n int) []byte {
	if t.Kind != sig.Int && t.Kind != sig.Uint {
		return nil
	}
	return binary.LittleEndian.AppendUint64(nil, uint64(n))[:t.Size]
}

// refusePart returns the error for an overrun in a part. For a split array, it counts in that part's rows.
func (p *Plan) refusePart(o *bounds.Overrun) error {
	if o.Array.Kind != access.Argument || o.Overflow || !p.Args[o.Array.Param].IsSplit() {
		return p.refuseOverrun(o)
	}
	a := &p.Args[o.Array.Param]
	name, verb := a.Param.Name, "reads"
	remedy := "pass it as cluster.Halo(v, n) with n more rows at each end, and index it from the first of those; or pass it whole, and add cluster.Start() to the id"
	if o.Write {
		verb, remedy = "writes", "a work-item can store only in its own rows, so check the sizes and the scalars, or cut another dimension"
	}
	facts := Overrun{Kernel: p.Sig.Name, Param: name, File: o.File, Line: o.Line, Index: o.Index, Len: o.Len, Write: o.Write}
	text := fmt.Sprintf("%s:%d %s outside its rows in work-item %s: %s[%d] of a part that has %d elements, with a halo of %d rows; %s",
		o.File, o.Line, verb, p.formatID(o.WorkItem), name, o.Index, o.Len, a.Halo, remedy)
	return p.Face.argError(p.Sig.Name, name, a.Index, p.Face.BoundsError(facts, text))
}
