package cpp

import (
	"regexp"
	"strconv"
	"strings"
)

// A decision is the outcome of one condition that was evaluated.
type decision struct {
	end   int // the offset in Flat that follows the directive
	next  int // the number of the line that starts there
	holds bool
}

// decide records the outcome of the directive that has just been read.
func (p *preprocessor) decide(holds bool) {
	p.copyTo(p.file.eol)
	p.decisions = append(p.decisions, decision{p.flat.Len(), p.file.resume, holds})
}

// HasConditions reports whether any #if or its like was evaluated.
func (r *Result) HasConditions() bool { return len(r.decisions) > 0 }

const disputeMark = "oclrun took another branch at condition "

var dispute = regexp.MustCompile(disputeMark + `([0-9]+)\.`)

// Guarded returns Flat in a form that a compiler refuses unless it takes the branches that Tokens come from.
// Each condition is asked as it was written, with an #error behind the other outcome, and is then given its answer:
//
//	#if CONDITION
//	#else
//	#error oclrun took another branch at condition 0.
//	#endif
//	#line 1
//	#if 1
func (r *Result) Guarded() string {
	if len(r.decisions) == 0 {
		return r.Flat
	}
	var b strings.Builder
	b.Grow(len(r.Flat) + 96*len(r.decisions))
	copied := 0
	for i, d := range r.decisions {
		b.WriteString(r.Flat[copied:d.end])
		copied = d.end
		if d.holds {
			b.WriteString("#else\n")
		}
		b.WriteString("#error " + disputeMark + strconv.Itoa(i) + ".\n#endif\n")
		b.WriteString("#line " + strconv.Itoa(d.next-1) + "\n#if " + boolToken(d.holds).Text + "\n")
	}
	b.WriteString(r.Flat[copied:])
	return b.String()
}

// Disputed returns the first condition at which a compiler refused Guarded, given its log.
func Disputed(log string) (condition int, ok bool) {
	for _, match := range dispute.FindAllStringSubmatch(log, -1) {
		if n, err := strconv.Atoi(match[1]); err == nil && (!ok || n < condition) {
			condition, ok = n, true
		}
	}
	return condition, ok
}

// IsInteger reports whether #if can evaluate a macro's text without looking any name up.
func IsInteger(text string) bool {
	_, err := (&evaluator{Tokens: scanLine(text, Token{}), wide: true}).Eval()
	return err == nil
}
