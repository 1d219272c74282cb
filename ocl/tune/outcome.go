package tune

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// A Stage is where a candidate failed.
type Stage string

// The stages.
const (
	Build  Stage = "build"
	Launch Stage = "launch"
	Check  Stage = "check"
)

// A Trial is what became of one candidate.
type Trial struct {
	Candidate Candidate `json:"candidate"`
	// Failed is "" for a candidate that was right, and has a Result. Otherwise Error says why.
	Failed Stage  `json:"failed,omitempty"`
	Error  string `json:"error,omitempty"`
	Result Result `json:"result,omitzero"`
	// Reused says that it comes from an earlier search.
	Reused bool `json:"-"`
	// SameAs names the candidate whose Result this is, if the two differ only in defines that the kernel never consults.
	SameAs string `json:"same_as,omitempty"`
}

// An Outcome is a search's trials, in order, and the right one with the least kernel time.
type Outcome struct {
	Best   Trial
	Trials []Trial
	// Complete says that every candidate has a trial.
	Complete bool
}

// The most rows and failures that an Outcome prints.
const maxRows, maxFailures = 10, 5

// String returns a table of the fastest candidates, and the first failures.
func (o Outcome) String() string {
	var timed, failed []Trial
	names, reused := map[string]bool{}, 0
	for _, t := range o.Trials {
		if t.Reused {
			reused++
		}
		names[t.Candidate.String()] = t.Failed == ""
	}
	for _, t := range o.Trials {
		if t.Failed != "" {
			failed = append(failed, t)
		} else if t.SameAs == "" || !names[t.SameAs] {
			timed = append(timed, t)
		}
	}
	var text strings.Builder
	printFastest(&text, timed)
	for _, t := range failed[:min(len(failed), maxFailures)] {
		fmt.Fprintf(&text, "%v failed its %s: %s\n", t.Candidate, t.Failed, t.reason())
	}
	fmt.Fprintf(&text, "trials: %d timed, %d failed", len(timed), len(failed))
	if same := len(o.Trials) - len(timed) - len(failed); same > 0 {
		fmt.Fprintf(&text, ", %d the same as another", same)
	}
	if reused > 0 {
		fmt.Fprintf(&text, "; %d from an earlier search", reused)
	}
	if !o.Complete {
		text.WriteString("; not every candidate was tried")
	}
	return text.String()
}

// reason returns the line of Error that says most: a compiler's first error, or else the first.
func (t Trial) reason() string {
	lines := strings.Split(t.Error, "\n")
	return lines[max(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error:") }), 0)]
}

func printFastest(text *strings.Builder, timed []Trial) {
	if len(timed) == 0 {
		return
	}
	slices.SortStableFunc(timed, func(a, b Trial) int { return cmp.Compare(a.cost(), b.cost()) })
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "candidate\tkernel\tspread\tover the best")
	for _, t := range timed[:min(len(timed), maxRows)] {
		r := t.Result
		fmt.Fprintf(table, "%v\t%v\t%v\t%.2f×%s\n", t.Candidate, r.Kernel.Median, r.Kernel.Spread, max(t.cost(), 1)/max(timed[0].cost(), 1), r.rates())
	}
	_ = table.Flush() // a Builder doesn't fail
}
