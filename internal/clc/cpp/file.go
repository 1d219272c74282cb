package cpp

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"
)

// A file is a source or an included file that is being read.
type file struct {
	scanner
	parent    *file
	depth     int
	path      string
	dir       int // the index of the include folder that held it, or -1
	search    int // as Search.From counts, the one that found it
	raw       string
	copied    int // how much of raw is in Flat
	stretch   int32
	lineDelta int
	resume    int // the line after the latest directive, as #line counts
	conds     []conditional
}

func (p *preprocessor) open(name, text string, dir int, from Token) {
	f := &file{parent: p.file, path: name, dir: dir, raw: text, stretch: p.begin(stretch{name: name, text: text})}
	if f.parent != nil {
		f.depth = f.parent.depth + 1
	} else {
		from = Token{file: f.stretch, Line: 1, Col: 1}
	}
	if p.bytes += len(text); p.bytes > maxBytes {
		p.exceed(from, "more than %d MiB of text", maxBytes>>20)
		f.raw = ""
	}
	f.init(f.raw)
	p.file = f
	p.writeLine(1, f.stretch)
}

// close copies the rest of the innermost file to Flat, and returns to the file that included it.
func (p *preprocessor) close() {
	f := p.file
	p.flat.WriteString(f.raw[f.copied:])
	if !strings.HasSuffix(f.text, "\n") || len(f.edits) > 0 {
		p.flat.WriteByte('\n') // so that a final backslash doesn't swallow what follows
	}
	if p.file = f.parent; p.file != nil {
		p.writeLine(p.file.resume, p.file.stretch)
	}
}

// take consumes the file's current token.
func (f *file) take() Token {
	t := f.place(f.tok)
	f.advance()
	return t
}

func (f *file) place(t Token) Token {
	t.file = f.stretch
	t.Line += int32(f.lineDelta)
	return t
}

// fileToken returns the next token of the text that conditionals select, obeying directives on the way.
func (p *preprocessor) fileToken() Token {
	for p.err == nil {
		switch f := p.file; {
		case f.tok.Kind == EOF:
			if f.unclosed.Line != 0 {
				p.fail(f.place(f.unclosed), "unterminated comment")
			}
			if len(f.conds) > 0 {
				p.fail(f.conds[len(f.conds)-1].at, "#if without #endif")
			}
			if f.parent == nil {
				return f.place(f.tok)
			}
			p.close()
		case f.tok.first && f.tok.Text == "#":
			p.directive()
		case f.skipping():
			f.advance()
		default:
			if f.comment != "" {
				p.comments = append(p.comments, comment{len(p.Tokens), f.comment})
			}
			return f.take()
		}
	}
	return Token{}
}

// copyTo copies the current file to Flat as far as an offset in its scanned text.
func (p *preprocessor) copyTo(off int) {
	f := p.file
	end := f.rawOffset(off)
	p.flat.WriteString(f.raw[f.copied:end])
	f.copied = end
}

// cut leaves the directive that has just been read out of Flat, and returns how many lines it had.
func (p *preprocessor) cut(d directive) int {
	p.copyTo(d.start)
	f := p.file
	start := f.copied
	f.copied = f.rawOffset(f.eol)
	return strings.Count(f.raw[start:f.copied], "\n")
}

// replace puts text in the place of the directive that has just been read, without moving later lines.
func (p *preprocessor) replace(d directive, text string) {
	lines := p.cut(d)
	p.flat.WriteString(text)
	p.flat.WriteString(strings.Repeat("\n", max(lines, 1)))
}

func (p *preprocessor) writeLine(line int, stretch int32) {
	p.flat.WriteString("#line ")
	p.flat.WriteString(strconv.Itoa(line))
	p.flat.WriteByte(' ')
	p.flat.WriteString(Quote(p.stretches[stretch].name))
	p.flat.WriteByte('\n')
	if p.flat.Len() > 2*maxBytes {
		p.exceed(Token{file: stretch, Line: int32(line), Col: 1}, "more than %d MiB of text", maxBytes>>20)
	}
}

// Quote returns s as a C string literal that holds no trigraph and is valid UTF-8.
func Quote(s string) string {
	b := append(make([]byte, 0, 64), '"')
	valid := utf8.ValidString(s)
	for _, c := range []byte(s) {
		switch {
		case c == '"', c == '\\', c == '?':
			b = append(b, '\\', c)
		case c < ' ', c == 0x7f, c >= utf8.RuneSelf && !valid:
			b = append(b, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			b = append(b, c)
		}
	}
	return string(append(b, '"'))
}

func (p *preprocessor) include(d directive) {
	args := d.args
	if len(args) > 0 && args[0].Kind != String {
		args = p.expandAll(args, d.name)
	}
	name, dir, err := p.find(args, d.name.Text == "include_next")
	var text string
	if err == nil {
		text, err = p.read(name)
	}
	p.includes++
	switch {
	case err != nil:
		p.fail(d.name, "%w", err)
	case p.includes > maxIncludes:
		p.exceed(d.name, "more than %d includes", maxIncludes)
	case len(p.once) > 0 && p.once[p.identity(name)]:
		p.replace(d, "")
		return
	case p.file.depth == maxIncludeDepth:
		p.exceed(d.name, "includes nested more than %d deep; does %s include itself?", maxIncludeDepth, name)
	}
	if p.err != nil {
		return
	}
	if d.name.Text == "import" {
		set(&p.once, p.identity(name), true)
	}
	for i := range p.file.conds {
		p.file.conds[i].moved = true
	}
	p.cut(d)
	p.Searches = append(p.Searches, Search{From: p.file.search, Name: d.name.Text + " " + spell(args), Found: true, Text: text})
	p.open(name, text, dir, d.name)
	p.file.search = len(p.Searches)
}

// find resolves the operand of an #include to a path, and the index of the include folder that holds it.
func (p *preprocessor) find(operand []Token, next bool) (found string, dir int, err error) {
	if len(operand) > 0 && operand[0].Kind == String {
		operand = operand[:1]
	}
	header := spell(operand)
	if len(header) < 3 || header[:1]+header[len(header)-1:] != `""` && header[:1]+header[len(header)-1:] != "<>" {
		return "", 0, errors.New(`expected "file" or <file>`)
	}
	name := header[1 : len(header)-1]
	first := 0
	switch {
	case next && p.file.parent != nil:
		first = p.file.dir + 1
	case header[0] == '"', filepath.IsAbs(name):
		first = -1
	}
	var tried []string
	for dir = first; dir < len(p.cfg.IncludeDirs); dir++ {
		p.LooksForFiles = true
		folder := filepath.Dir(p.file.path)
		if dir >= 0 {
			folder = p.cfg.IncludeDirs[dir]
		}
		switch found = filepath.Join(folder, name); {
		case filepath.IsAbs(name):
			found = name
		case !p.onDisk(found):
			found = path.Clean(filepath.ToSlash(found))
		}
		if _, ok := p.texts[found]; ok {
			return found, dir, nil
		}
		info, err := p.stat(found)
		switch {
		case err == nil && info.Size() > maxBytes:
			return "", 0, fmt.Errorf("%w: %s is larger than %d MiB", ErrLimit, found, maxBytes>>20)
		case err == nil && info.Mode().IsRegular(): // a device or a pipe might never end
			return found, dir, nil
		case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrInvalid) && !errors.Is(err, syscall.ENOTDIR):
			return "", 0, err
		}
		tried = append(tried, folder)
	}
	if found = "<" + name + ">"; IsShipped(found) && first <= len(p.cfg.IncludeDirs) {
		return found, len(p.cfg.IncludeDirs), nil
	}
	return "", 0, fmt.Errorf("%s: %w in the folders %q", header, fs.ErrNotExist, tried)
}

func (p *preprocessor) onDisk(name string) bool { return p.cfg.FS == nil || filepath.IsAbs(name) }

func (p *preprocessor) stat(name string) (fs.FileInfo, error) {
	if p.onDisk(name) {
		return os.Stat(name)
	}
	return fs.Stat(p.cfg.FS, name)
}

func (p *preprocessor) read(name string) (string, error) {
	if text, ok := p.texts[name]; ok {
		return text, nil
	}
	if IsShipped(name) {
		return shipped[name], nil
	}
	fsys := p.cfg.FS
	if p.onDisk(name) {
		fsys = nil
	}
	data, err := ReadFile(fsys, name)
	if err != nil {
		return "", err
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	set(&p.texts, name, text)
	p.Files = append(p.Files, name)
	return text, nil
}

// ReadSource reads the source at path: from fsys, or from the disk if that is nil or the path is absolute.
func ReadSource(fsys fs.FS, path string) (Source, error) {
	if filepath.IsAbs(path) {
		fsys = nil
	}
	data, err := ReadFile(fsys, path)
	return Source{Name: path, Text: string(data)}, err
}

// ReadFile reads a source from fsys, or from the disk if that is nil. It stops at the limit on size.
func ReadFile(fsys fs.FS, name string) ([]byte, error) {
	var f fs.File
	var err error
	if fsys == nil {
		f, err = os.Open(name)
	} else {
		f, err = fsys.Open(name)
	}
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxBytes+1))
	if err = errors.Join(err, f.Close()); err == nil && len(data) > maxBytes {
		err = fmt.Errorf("%w: %s is larger than %d MiB", ErrLimit, name, maxBytes>>20)
	}
	return data, err
}

// identity returns the same string for all paths to one file, for #pragma once.
func (p *preprocessor) identity(name string) string {
	if !p.onDisk(name) || IsShipped(name) {
		return path.Clean(name)
	}
	if abs, err := filepath.Abs(name); err == nil {
		name = abs
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	return name
}
