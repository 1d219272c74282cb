package gen

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"testing/fstest"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A tree is a source and its includes as the generated code holds them. They stay separate files, so that
// each device's compiler decides which are included. Paths say nothing of where the checkout is.
type tree struct {
	files       fstest.MapFS
	main        string
	includeDirs []string
}

func readTree(path string, cfg sigparse.Config) (*tree, error) {
	cwd, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	absolute := func(p string) string {
		if filepath.IsAbs(p) {
			return filepath.Clean(p)
		}
		return filepath.Join(cwd, p)
	}
	path = absolute(path)
	var dirs, foreign []string // a foreign folder's place relative to the source differs between machines
	for _, given := range cfg.IncludeDirs {
		dir := absolute(given)
		nearby := within(cwd, dir) || within(filepath.Dir(path), dir) || within(dir, path)
		if filepath.IsAbs(given) && !nearby {
			foreign = append(foreign, dir)
		}
		dirs = append(dirs, dir)
	}
	cfg.IncludeDirs = dirs
	texts, err := sigparse.Files(path, cfg)
	if err != nil {
		return nil, err
	}
	// An include may climb out of any folder, so take the lowest root under which all are found again.
	for _, foreign := range [][]string{foreign, nil} {
		for root := filepath.Dir(path); ; root = filepath.Dir(root) {
			if t := (mounts{root, foreign}).place(texts, path, dirs); t != nil && t.complete(cfg) {
				return t, nil
			}
			if root == filepath.Dir(root) {
				break
			}
		}
	}
	return nil, fmt.Errorf("%s includes a file by its absolute path, which can't be embedded; use a relative one and -I", filepath.Base(path))
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// mounts says where the disk's folders appear in a tree.
type mounts struct {
	root    string
	foreign []string
}

func (m mounts) name(path string) (name string, ok bool) {
	dir, under := m.root, ""
	if i := slices.IndexFunc(m.foreign, func(dir string) bool { return within(dir, path) }); i >= 0 {
		dir, under = m.foreign[i], "-I"+strconv.Itoa(i+1)
	}
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(filepath.Join(under, rel)), err == nil && filepath.IsLocal(rel)
}

// place returns the tree, or nil if a file has no place in it.
func (m mounts) place(texts map[string]string, main string, dirs []string) *tree {
	t := &tree{files: fstest.MapFS{}}
	for path, text := range texts {
		name, ok := m.name(path)
		if !ok || t.files[name] != nil {
			return nil
		}
		t.files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.main, _ = m.name(main)
	for _, dir := range dirs {
		if name, ok := m.name(dir); ok {
			t.includeDirs = append(t.includeDirs, name)
		}
	}
	return t
}

// complete reports whether the tree's includes lead to all of its files, and to no others.
func (t *tree) complete(cfg sigparse.Config) bool {
	cfg.FS, cfg.IncludeDirs = t.files, t.includeDirs
	found, err := sigparse.Files(t.main, cfg)
	return err == nil && maps.EqualFunc(found, t.files, func(text string, f *fstest.MapFile) bool { return text == string(f.Data) })
}
