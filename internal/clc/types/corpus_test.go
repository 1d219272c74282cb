package types

import (
	"path/filepath"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
)

func TestDarktableHasNoUnknownType(t *testing.T) {
	if testing.Short() {
		t.Skip("reads real kernels")
	}
	files, err := filepath.Glob(filepath.Join("..", "..", "..", ".deps", "corpus", "darktable", "*.cl"))
	if err != nil || len(files) < 36 {
		t.Fatalf("found %d of darktable's files; make test unpacks them: %v", len(files), err)
	}
	count := 0
	for _, path := range files {
		source, err := cpp.ReadSource(nil, path)
		if err != nil {
			t.Fatal(err)
		}
		u := check(t, source)
		for i := range u.Externals {
			if e := &u.Externals[i]; !e.Body.Empty() {
				count += requireTypes(t, u, u.BodyOf(e))
			}
		}
	}
	t.Logf("%d expressions", count)
	if count < 99_000 {
		t.Errorf("saw only %d expressions", count)
	}
}

// requireTypes reports the expressions of a body that have no known type, and returns how many it looked at.
func requireTypes(t *testing.T, u *Unit, body *Body) (count int) {
	if p := body.Problem; p != nil {
		t.Errorf("%v: %s", u.File.Position(p.At), p.Msg)
	}
	var callee syntax.Expr // a function's name is no value
	syntax.Inspect(body.Block, func(n syntax.Node) bool {
		e, ok := n.(syntax.Expr)
		if !ok || e == callee {
			return true
		}
		if call, ok := e.(*syntax.Call); ok {
			callee = call.Func
		}
		count++
		if !u.TypeOf(e).IsKnown() {
			t.Errorf("%v: %.200s has no known type", u.File.Position(e.Key()), u.File.Format(e))
		}
		return true
	})
	return count
}
