package plan

import (
	"errors"
	"strings"
	"testing"

	"github.com/oclrun/oclrun/internal/config"
)

type fakeCopy struct {
	facts                 CopyFacts
	variables             bool // of its program
	refused, broken       error
	maxGroup, localMemory int
}

func (c fakeCopy) Describe() (CopyFacts, error) { return c.facts, c.refused }
func (c fakeCopy) Build(bool) (int, int, error) { return c.maxGroup, c.localMemory, c.broken }

func checkedKernel(t *testing.T, body string, check config.Check, c fakeCopy) *Kernel {
	dev := pocl
	dev.Check, dev.ThreadStack = check, 1<<20
	k := kernelOn(t, dev, over(body))
	k.Copy, k.HasVariables = c, c.variables
	return k
}

func TestCheckingIsTheCheapestThatSeesAll(t *testing.T) {
	const proved, fromData = "y[i] += x[i];", "y[i] += x[(int)y[i]];"
	on, all, no := config.Check{On: true}, config.Check{On: true, All: true}, errors.New("no")
	for name, test := range map[string]struct {
		body  string
		check config.Check
		copy  fakeCopy
		want  Checking
	}{
		"off":                 {fromData, config.Check{}, fakeCopy{}, NotChecked},
		"proved":              {proved, on, fakeCopy{broken: no}, ByProof},
		"from data":           {fromData, on, fakeCopy{maxGroup: 64}, ByInstrument},
		"a private array":     {"float t[2] = {0}; y[i] = t[(int)x[i]];", on, fakeCopy{maxGroup: 64}, ByInstrument},
		"all":                 {proved, all, fakeCopy{maxGroup: 64}, ByInstrument},
		"beyond a proof":      {proved, on, fakeCopy{facts: CopyFacts{Unprovable: true}, maxGroup: 64}, ByInstrument},
		"with variables":      {proved, on, fakeCopy{variables: true, maxGroup: 64}, ByInstrument},
		"no source":           {proved, on, fakeCopy{refused: no}, ByGuardZones},
		"it doesn't build":    {fromData, on, fakeCopy{broken: no}, ByGuardZones},
		"groups too large":    {fromData, on, fakeCopy{maxGroup: 32}, ByGuardZones},
		"out of local memory": {fromData, on, fakeCopy{maxGroup: 64, localMemory: 1 << 30}, ByGuardZones},
		"out of stack":        {fromData, on, fakeCopy{facts: CopyFacts{PrivateBytes: 1 << 14}, maxGroup: 64}, ByGuardZones},
	} {
		p := mustPlan(t, checkedKernel(t, test.body, test.check, test.copy), floats(64), floats(64), global(64), local(64))
		if p.Checking != test.want || (p.WhyGuarded != nil) != (test.want == ByGuardZones) {
			t.Errorf("%s: got %d, want %d:\n%v", name, p.Checking, test.want, p)
		}
	}
	k := checkedKernel(t, proved, on, fakeCopy{variables: true, maxGroup: 32})
	if err := k.NewPlan().Make([]any{floats(64), floats(64), local(64)}, BuiltKernel); err == nil || !strings.Contains(err.Error(), "at most 32") {
		t.Errorf("a kernel ran apart from its variables: %v", err)
	}
}

func TestRoutesKeepResultsApartUntilTheChecksPass(t *testing.T) {
	const body = "y[i] += x[(int)y[i]];"
	k := checkedKernel(t, body, config.Check{On: true}, fakeCopy{maxGroup: 4096})
	guarded := checkedKernel(t, body, config.Check{On: true}, fakeCopy{refused: errors.New("no")})
	for name, test := range map[string]struct {
		kernel *Kernel
		args   []any
		x, y   Way
	}{
		"host arrays": {k, []any{floats(3), floats(3)}, InPlace, Copied},
		"buffers":     {k, []any{newBuffer(k.Device, 3), newBuffer(k.Device, 3)}, AsItIs, Saved},
		"guard zones": {guarded, []any{newBuffer(k.Device, 3), floats(3)}, Guarded, Guarded},
	} {
		if p := mustPlan(t, test.kernel, test.args...); p.Args[0].Route.Way != test.x || p.Args[1].Route.Way != test.y || p.Keep() {
			t.Errorf("%s: got\n%v", name, p)
		}
	}
}

func TestARepeatedCallIsProvedAgain(t *testing.T) {
	k := kernelOn(t, pocl, `__kernel void k(__global float *x, int mask) { size_t i = get_global_id(0); x[i] = x[(int)x[i] & mask]; }`)
	k.Device.Check.On, k.Copy = true, fakeCopy{maxGroup: 4096}
	x := newBuffer(k.Device, 8)
	p := mustPlan(t, k, x, 7, global(8))
	if p.Checking != ByProof || !p.Keep() || p.Repeat([]any{x, 3, global(8)}) == Different || p.Repeat([]any{x, 15, global(8)}) != Different {
		t.Errorf("got\n%v", p)
	}
}
