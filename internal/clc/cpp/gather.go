package cpp

import (
	"maps"
	"slices"
)

// Gather returns, by path, the text of src and of each file that it might include on some compiler. A file
// that can't be read is left out, since the branch that names it may be one that no compiler takes.
func Gather(src Source, cfg Config) (map[string]string, error) {
	text, err := decode(src.Text)
	if err != nil {
		return nil, &Error{Position{src.Name, 1, 1}, err}
	}
	g := &gatherer{preprocessor: preprocessor{cfg: cfg}}
	g.texts, g.Files = map[string]string{src.Name: text}, []string{src.Name}
	// Only a real run finds a name that is pasted together. Its error may be another compiler's #error.
	taken, _ := Run([]Source{src}, cfg)
	for _, name := range taken.Files {
		_, _ = g.read(name) // the run has read it
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Defines)) {
		g.noteNames(scanLine(cfg.Defines[name], Token{}))
	}
	for next := 0; next < len(g.Files); {
		for ; next < len(g.Files); next++ {
			g.scan(g.Files[next])
		}
		for _, from := range g.computed {
			for _, operand := range g.macroNames {
				g.follow(from, operand, false)
			}
		}
	}
	return g.texts, nil
}

type gatherer struct {
	preprocessor
	computed   []string  // the files that have an #include of a macro
	macroNames [][]Token // what in any macro looks like a file's name
}

// scan reads a file's directives without obeying them.
func (g *gatherer) scan(name string) {
	f := &file{path: name, stretch: g.begin(stretch{name: name})}
	for f.init(g.texts[name]); f.tok.Kind != EOF; {
		if !f.tok.first || f.tok.Text != "#" {
			f.advance()
			continue
		}
		g.file = f
		switch d := g.readDirective(); {
		case len(d.args) == 0:
		case d.name.Text == "define":
			g.noteNames(d.args[1:])
		case !isInclude(d.name.Text):
			for i, t := range d.args {
				if isHasInclude(t.Text) && i+2 < len(d.args) {
					g.follow(name, headerAt(d.args[i+2:]), t.Text == "__has_include_next")
				}
			}
		case d.args[0].Kind != Ident:
			g.follow(name, d.args, d.name.Text == "include_next")
		case !slices.Contains(g.computed, name):
			g.computed = append(g.computed, name)
		}
	}
}

func (g *gatherer) noteNames(body []Token) {
	if len(body) > 0 && headerAt(body) != nil {
		g.macroNames = append(g.macroNames, headerAt(body))
	}
}

// headerAt returns the "file" or <file> that toks start with, or nil.
func headerAt(toks []Token) []Token {
	switch {
	case toks[0].Kind == String:
		return toks[:1]
	case toks[0].Text == "<":
		return toks[:1+slices.IndexFunc(toks, func(t Token) bool { return t.Text == ">" })]
	}
	return nil
}

// follow reads what an operand names. For #include_next that may be in any of the folders.
func (g *gatherer) follow(from string, operand []Token, next bool) {
	g.file = &file{path: from, dir: -1, parent: new(file)}
	for {
		found, dir, err := g.find(operand, next)
		if err != nil {
			return
		}
		_, _ = g.read(found) // see Gather
		if g.file.dir = dir; !next {
			return
		}
	}
}
