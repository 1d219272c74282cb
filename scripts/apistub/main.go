// Command apistub prints the public API of the module in the working folder as one Go package, for apidiff.
//
// apidiff compares one package at a time, and knows another package's type only by its path and name. So it
// misses a field that is removed behind an alias, and reports a type that only moved. In one package it
// follows every type that a user can reach, wherever that is defined.
//
// Info in ocl/device becomes Ocl_device_Info. What a user can't name stays unexported, as _internal_rt_Info.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	log.SetFlags(0)
	text, err := stubOf(".")
	if err == nil {
		_, err = os.Stdout.WriteString(text)
	}
	if err != nil {
		log.Fatal("apistub: ", err)
	}
}

// A listed is a package as go list describes it.
type listed struct {
	ImportPath, Name string
	Export           string // the file with its compiled types
	Module           struct {
		Path string
		Main bool
	}
}

func (p listed) public() bool {
	return p.Module.Main && p.Name != "main" && !slices.Contains(strings.Split(p.ImportPath, "/"), "internal")
}

// list returns the packages of the module in dir, and all that they import.
func list(dir string) ([]listed, error) {
	cmd := exec.Command("go", "list", "-deps", "-export", "-buildvcs=false", "-json=ImportPath,Name,Export,Module", "./...")
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go list: %w", err)
	}
	var packages []listed
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listed
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		packages = append(packages, p)
	}
	return packages, nil
}

func stubOf(dir string) (string, error) {
	packages, err := list(dir)
	if err != nil {
		return "", err
	}
	s := &stub{packages: map[string]listed{}, loaded: map[string]*types.Package{}, imports: map[string]bool{}, queued: map[types.Object]bool{}}
	for _, p := range packages {
		s.packages[p.ImportPath] = p
	}
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(s.packages[path].Export)
	})
	for _, p := range packages {
		if !p.public() {
			continue
		}
		pkg, err := compiled.Import(p.ImportPath)
		if err != nil {
			return "", err
		}
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				s.need(pkg.Scope().Lookup(name))
			}
		}
	}
	if len(s.queue) == 0 {
		return "", errors.New("the module has no public API")
	}
	return s.source(), nil
}
