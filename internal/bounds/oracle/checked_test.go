package oracle

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/bounds"
	"github.com/oclrun/oclrun/internal/config"
	"github.com/oclrun/oclrun/internal/ocltest"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/ocl"
)

// A sample is a launch of a kernel whose indices come from data.
type sample struct {
	*generator
	name   string
	launch bounds.Launch
	call   call
	trace  *trace
}

// samples returns a few launches of each of some kernels, with arrays that just fit or are too short.
func samples(kernels int) (all []sample) {
	for seed, taken := *firstSeed, 0; taken < kernels; seed++ {
		g := newGenerator(seed)
		l, c, t := g.rightCall()
		if t == nil || len(t.touches) > 2000 || !slices.ContainsFunc(t.touches, func(c touch) bool { return c.array == g.data }) {
			continue
		}
		taken++
		for n := range 4 {
			s := sample{g, fmt.Sprintf("seed %d, call %d", seed, n), l, call{sizes: make([]int64, len(g.arrays)), scalars: c.scalars}, t}
			g.fit(&s.call, t)
			for i, a := range g.arrays {
				if n%2 == 1 {
					s.call.sizes[i] -= g.Int64N(s.call.sizes[i]/a.elemSize()/2+2) * a.elemSize()
				}
				s.call.sizes[i] = max(s.call.sizes[i], a.elemSize())
			}
			s.call.sizes[g.data.param] = c.sizes[g.data.param] // so that the trace holds after an overrun too
			all = append(all, s)
		}
	}
	return all
}

func (s *sample) run(opts ...any) error {
	args, _ := s.deviceArguments(s.launch, &s.call)
	return ocl.Run(s.source, append(append(args, opts...), ocl.Unchecked())...)
}

// A finding is what checked mode and Oclgrind both tell of a bad access.
type finding struct {
	line  int
	write bool
	item  [3]int
}

var (
	workItemText   = regexp.MustCompile(`in work-item \(?([-\d, ]+)`)
	oclgrindReport = regexp.MustCompile(`(?s)Invalid (read|write) of size.*?Entity: (?:Global\((\d+),(\d+),(\d+)\)|Group).*?At line (\d+)`)
)

// Each finding must be among the trace's and Oclgrind's, and there must be one whenever they have any.
func TestFindingsAreThoseOfTheTraceAndOfOclgrind(t *testing.T) {
	all := samples(*checkedKernels)
	if ocltest.InChild() {
		for _, s := range all {
			fmt.Fprintln(os.Stderr, "\nSAMPLE", s.name)
			ocltest.Check(t, s.run(ocl.Flags("-w -cl-opt-disable"))) // or else it drops the reads that nothing uses
		}
		return
	}
	ocltest.NotInShort(t, "it compiles many kernels")
	ocltest.NotOnOclgrind(t, "it starts Oclgrind itself")
	dev := ocltest.With(t, rt.Options{PoolLimit: -1, Check: config.Check{On: true}})
	if dev.Info().Type != "cpu" {
		t.Skip("a missed check could harm a GPU that others use")
	}
	reports, found := underOclgrind(t), 0
	for n, s := range all {
		err := s.run(ocl.Flags("-w"), ocl.On(dev))
		e, isOverrun := errors.AsType[*ocl.BoundsError](err)
		switch {
		case err != nil && !isOverrun, isOverrun != s.call.overruns(s.trace), isOverrun != (len(reports[n]) > 0):
			t.Errorf("%s: got %v; Oclgrind has %v, and the trace overruns: %t\n%s", s.name, err, reports[n], s.call.overruns(s.trace), s.source)
		case isOverrun:
			found++
			s.compare(t, e, err, reports[n])
		}
	}
	t.Logf("%d of %d launches have a finding", found, len(all))
	if found == 0 || found == len(all) {
		t.Error("the launches are all alike")
	}
}

func (s *sample) compare(t *testing.T, e *ocl.BoundsError, err error, reports []finding) {
	got := finding{line: e.Line, write: e.Write}
	_, _ = fmt.Sscanf(workItemText.FindStringSubmatch(err.Error())[1], "%d, %d, %d", &got.item[0], &got.item[1], &got.item[2]) // it may have fewer
	inTrace := slices.ContainsFunc(s.trace.touches, func(c touch) bool {
		elem := c.array.elemSize()
		isIndex := e.Len == s.call.sizeOf(c.array)/elem && e.Index*elem > c.offset-elem && e.Index*elem < c.offset+c.width
		return finding{c.line, c.write, c.item} == got && c.array.name == e.Param && s.call.isOutside(c) && isIndex
	})
	// Oclgrind makes a group's copy when the group waits for it, and names no work-item.
	byGroup := strings.Contains(strings.Split(s.source, "\n")[e.Line-1], "async_work_group")
	if !inTrace || !byGroup && !slices.Contains(reports, got) {
		t.Errorf("%s: %v\nis in the trace: %t; Oclgrind has %v\n%s", s.name, err, inTrace, reports, s.source)
	}
}

// underOclgrind runs the calling test there, and returns the findings of each sample.
func underOclgrind(t *testing.T) (reports [][]finding) {
	child := ocltest.Command(t, "OCL_DEVICE=oclgrind", "OCL_CHECK=", "OCLTEST_STRICT=")
	cmd := exec.Command("oclgrind", append([]string{"--max-errors", "100000000"}, child.Args...)...)
	cmd.Args, cmd.Env = append(cmd.Args, fmt.Sprint("-seed=", *firstSeed), fmt.Sprint("-checked=", *checkedKernels)), child.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out[max(len(out)-4000, 0):])
	}
	for _, text := range strings.Split(string(out), "\nSAMPLE ")[1:] {
		var list []finding
		for _, m := range oclgrindReport.FindAllStringSubmatch(text, -1) {
			f := finding{write: m[1] == "write"}
			_, _ = fmt.Sscan(m[5]+" "+strings.Join(m[2:5], " "), &f.line, &f.item[0], &f.item[1], &f.item[2]) // a group has no ids
			list = append(list, f)
		}
		reports = append(reports, list)
	}
	return reports
}
