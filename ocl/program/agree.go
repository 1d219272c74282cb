package program

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/oclrun/oclrun/internal/clc/cpp"
)

// maxOverruled bounds the builds that it may take to follow the compiler through a source's conditions.
const maxOverruled = 256

// A reading is what the preprocessor made of some sources.
type reading struct {
	*cpp.Result
	failure error // the preprocessor's
	asked   *lookup
	// guard and guarded are the driver's text. It fails to compile unless the compiler has the macros that
	// were assumed, and takes the same branches.
	guard, guarded string
}

func (r *reading) text() string { return r.guard + r.guarded }

// agree preprocesses sources as the device's compiler does. use has the compiler build a reading's text, and is
// called again with a corrected reading for as long as its error shows that the two differ.
func (t *target) agree(sources []cpp.Source, fsys fs.FS, use func(*reading) error) error {
	options, err := t.dialect()
	if err != nil {
		return err
	}
	table, askedAfresh := t.macros(), false
	cfg := cpp.Config{IncludeDirs: t.IncludeDirs, FS: fsys, Injected: options.injected, Overruled: map[int]bool{}}
	for {
		r := &reading{asked: table.lookup(options.injected)}
		cfg.Predefined = r.asked.value
		r.Result, r.failure = cpp.Run(sources, cfg)
		if errors.Is(r.failure, cpp.ErrLimit) {
			return r.failure
		}
		guessed := r.asked.guessed
		if r.asked.doubtful() || r.failure != nil && len(guessed) > 0 {
			if err := table.learn(t.dev, guessed); err != nil {
				return err
			}
			continue
		}
		r.Foreign, r.guard, r.guarded = options.foreign(r.asked), r.asked.guard(), r.Guarded()
		err := use(r)
		refused, ok := errors.AsType[*BuildError](err)
		if !ok {
			return err
		}
		condition, disputed := cpp.Disputed(refused.Log)
		switch wrongMacro := strings.Contains(refused.Log, wrongMacro); {
		case wrongMacro && len(guessed) > 0:
			clear(cfg.Overruled)
			err = table.learn(t.dev, guessed)
		case wrongMacro && !askedAfresh:
			clear(cfg.Overruled)
			askedAfresh, err = true, table.relearn(t.dev, r.asked.names)
		case wrongMacro || disputed && (cfg.Overruled[condition] || len(cfg.Overruled) == maxOverruled):
			return fmt.Errorf("can't tell how the compiler preprocesses the source; simplify the condition, or settle its macros with Define: %w", err)
		case disputed:
			cfg.Overruled[condition], err = true, nil
		}
		if err != nil {
			return err
		}
	}
}
