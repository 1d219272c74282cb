package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/call"
	"github.com/oclrun/oclrun/internal/atomicfile"
)

var runCommand = &command{
	name:     "run",
	operands: "FILE [NAME=VALUE]...",
	summary:  "run a kernel, and print or write its results",
	details:  "Run launches a kernel once. It prints short results, and -o writes any. An array that isn't given holds zeros.\n" + valuesHelp,
	examples: "oclrun run vecmul.cl a=1,2,3 b=ramp\noclrun run blur.cl in=photo.npy w=640 h=480 -o out=blurred.npy\n" +
		"oclrun run -check spmv.cl -kernel csr rows=rows.npy cols=cols.npy values=random:5000 x=ramp:1000 n=1000",
	setup: func(set *flag.FlagSet) action {
		complete, outputs, asJSON := launchFlags(set), fileFlag(set, "o", "write an array as `NAME=FILE`, which ends in .npy or .png"), jsonFlag(set)
		return func(out io.Writer, operands []string) error {
			l, err := complete(operands)
			if err != nil {
				return err
			}
			c, err := l.run(outputs)
			if err != nil {
				return err
			}
			return printResults(out, c, outputs, *asJSON)
		}
	},
}

// fileFlag declares a flag that names a file for an array, and may be repeated.
func fileFlag(set *flag.FlagSet, name, usage string) map[string]string {
	files := map[string]string{}
	set.Func(name, usage+"; may be repeated", func(s string) error {
		parts := assignment.FindStringSubmatch(s)
		if parts == nil || parts[2] == "" || files[parts[1]] != "" {
			return errors.New("want NAME=FILE, once for a name")
		}
		files[parts[1]] = parts[2]
		return nil
	})
	return files
}

// run launches the kernel, and writes some arrays to files. It writes none unless it has the content of all.
func (l *launch) run(outputs map[string]string) (*call.Call, error) {
	names := slices.Sorted(maps.Keys(outputs))
	if err := l.checkOutputs(names, outputs); err != nil {
		return nil, err
	}
	c, err := l.prepare()
	if err != nil {
		return nil, err
	}
	arrays, contents := make([]*call.Arg, len(names)), make([][]byte, len(names))
	for i, name := range names {
		if arrays[i], err = c.Array(name); err != nil {
			return nil, err
		}
	}
	if err := c.Kernel.Run(c.Arguments()...); err != nil {
		return nil, inShellTerms(err)
	}
	for i, name := range names {
		if contents[i], err = arrays[i].Encode(outputs[name]); err != nil {
			return nil, inFile(outputs[name], err)
		}
	}
	for i, name := range names {
		if err := atomicfile.Write(outputs[name], contents[i]); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (l *launch) checkOutputs(names []string, outputs map[string]string) error {
	taken := map[string]bool{}
	for _, name := range names {
		path := filepath.Clean(outputs[name])
		if err := call.CheckOutput(path); err != nil {
			return usagef("-o %s=%s: %v", name, path, err)
		}
		if taken[path] {
			return usagef("two arrays would go to %s", path)
		}
		taken[path] = true
		_, noFolder := os.Stat(filepath.Dir(path))
		if err := cmp.Or(noFolder, l.checkOutput(path)); err != nil {
			return err
		}
	}
	return nil
}

// maxPrinted bounds the numbers of a result that is printed.
const maxPrinted = 256

type printedResult struct {
	Name  string `json:"name"`
	Shape []int  `json:"shape"`
	File  string `json:"file,omitempty"`
	// Values is left out for a long result. An infinity or a NaN is a string.
	Values []json.RawMessage `json:"values,omitempty"`
}

func printResults(out io.Writer, c *call.Call, outputs map[string]string, asJSON bool) error {
	all := []printedResult{}
	for _, a := range c.Results() {
		r := printedResult{Name: a.Name, Shape: a.Shape(), File: outputs[a.Name]}
		texts, complete := a.Texts(maxPrinted)
		switch {
		case asJSON && complete:
			r.Values = jsonNumbers(texts)
		case asJSON:
		case r.File != "":
			fmt.Fprintf(out, "%s: the shape %v, in %s\n", r.Name, r.Shape, r.File)
		case complete:
			fmt.Fprintf(out, "%s = %s\n", r.Name, nested(texts, r.Shape))
		default:
			fmt.Fprintf(out, "%s = [%s ...] has the shape %v; -o %[1]s=FILE.npy writes it\n", r.Name, strings.Join(texts, " "), r.Shape)
		}
		all = append(all, r)
	}
	if asJSON {
		return printJSON(out, all)
	}
	return nil
}

func jsonNumbers(texts []string) (numbers []json.RawMessage) {
	for _, text := range texts {
		if !json.Valid([]byte(text)) {
			text = `"` + text + `"`
		}
		numbers = append(numbers, json.RawMessage(text))
	}
	return numbers
}

// nested puts brackets around each row of some numbers.
func nested(texts []string, shape []int) string {
	if len(shape) < 2 || len(texts) == 0 {
		return "[" + strings.Join(texts, " ") + "]"
	}
	var rows []string
	for row := range slices.Chunk(texts, len(texts)/shape[0]) {
		rows = append(rows, nested(row, shape[1:]))
	}
	return nested(rows, nil)
}
