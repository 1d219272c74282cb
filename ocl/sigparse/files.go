package sigparse

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/oclrun/oclrun/internal/cpp"
)

// Files returns the file at path and every file that it may include, in whichever branch of a conditional,
// since each device's compiler takes its own. The keys are paths as includes resolve to them, and the values
// UTF-8 text with LF line ends. An included file that doesn't exist is left out; ParseFile reports it.
func Files(path string, cfg Config) (map[string]string, error) {
	var fsys fs.FS
	if !filepath.IsAbs(path) {
		fsys = cfg.FS
	}
	data, err := cpp.ReadFile(fsys, path)
	if err != nil {
		return nil, fmt.Errorf("sigparse: %w", err)
	}
	files, err := cpp.Gather(cpp.Source{Name: path, Text: string(data)}, cpp.Config{
		Defines: cfg.Defines, IncludeDirs: cfg.IncludeDirs, FS: cfg.FS, Predefined: cfg.Predefined,
	})
	if e, ok := errors.AsType[*cpp.Error](err); ok {
		err = &Error{Pos: Position(e.Pos), Msg: e.Err.Error(), cause: e.Err}
	}
	return files, err
}
