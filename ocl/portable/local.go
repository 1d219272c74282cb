package portable

import (
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/clc/syntax"
	"github.com/oclrun/oclrun/internal/clc/types"
)

// localMemory adds up a function's __local variables.
type localMemory struct {
	bytes   int64
	unknown bool
}

func (m *localMemory) add(t *types.Type, at int) {
	size, err := types.SizeOf(t, at)
	m.bytes += int64(size)
	m.unknown = m.unknown || err != nil
}

// unreadLocal notices a statement that isn't understood, and begins as a declaration of local memory does.
func (w *walker) unreadLocal(s *syntax.BadStmt) {
	for _, t := range w.unit.File.Src.Tokens[s.Start:s.End] {
		if t.Kind != cpp.Ident {
			return
		}
		w.local.unknown = w.local.unknown || syntax.Bare(t.Text) == "local"
	}
}

// localLimit checks the sum for the function whose name is at a token.
func (w *walker) localLimit(at int) {
	switch name := w.text(at); {
	case w.local.unknown:
		w.report(w.at(at), "source", "local "+name, "the size of the local memory of %s can't be worked out, and isn't checked", name)
	case w.local.bytes > int64(w.localSize):
		w.report(w.at(at), "local-memory", name, "%s declares %d bytes of local memory, but OpenCL %s guarantees only %d",
			name, w.local.bytes, w.target, w.localSize)
	}
}
