package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/program"
)

var inspectCommand = &command{
	name:     "inspect",
	operands: "BUNDLE",
	summary:  "say what a bundle holds, and whether it runs here",
	details: "Inspect verifies a bundle's checksum, lists its binaries and their kernels, and says for each installed\n" +
		"device whether the bundle serves it. It gives the bundle to no driver, and works without one.",
	examples: "oclrun inspect nbody.oclb\noclrun inspect -json nbody.oclb",
	setup: func(set *flag.FlagSet) action {
		asJSON := jsonFlag(set)
		return func(out io.Writer, operands []string) error {
			path, err := single(operands, "BUNDLE")
			if err != nil {
				return err
			}
			_, contents, err := readBundle(path)
			if err != nil {
				return err
			}
			report, err := inspect(contents)
			if err != nil {
				return err
			}
			if *asJSON {
				return printJSON(out, report)
			}
			report.print(out, path)
			return nil
		}
	},
}

func readBundle(path string) ([]byte, program.Contents, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, program.Contents{}, err
	}
	contents, err := program.Inspect(bytes.NewReader(data))
	if err != nil {
		err = fmt.Errorf("%s: %s", path, strings.TrimPrefix(message(err), "inspect: "))
	}
	return data, contents, err
}

type inspection struct {
	program.Contents
	RunsHere bool        `json:"runs_here"`
	Devices  []deviceFit `json:"devices"`
}

type deviceFit struct {
	Index int    `json:"index"`
	Name  string `json:"name"`
	// From is "binary", "source" or "nothing".
	From string `json:"from"`
}

var fitTexts = map[string]string{
	"binary":  "has a binary",
	"source":  "compiles the source on loading",
	"nothing": "no binary for this device and driver; build it here, or with -source",
}

func inspect(contents program.Contents) (inspection, error) {
	infos, err := device.List("")
	if err != nil && !errors.Is(err, device.ErrNoDevice) {
		return inspection{}, err
	}
	report := inspection{Contents: contents, Devices: []deviceFit{}}
	for _, info := range infos {
		fit := deviceFit{info.Index, info.Name, "nothing"}
		if slices.ContainsFunc(contents.Binaries, func(b program.BinaryEntry) bool { return b.Device == info.Identity }) {
			fit.From = "binary"
		} else if contents.HasSource {
			fit.From = "source"
		}
		report.Devices = append(report.Devices, fit)
		report.RunsHere = report.RunsHere || fit.From != "nothing"
	}
	return report, nil
}

func (r inspection) print(out io.Writer, path string) {
	kind, source := "program", "without"
	if r.Library {
		kind = "library"
	}
	if r.HasSource {
		source = "with"
	}
	fmt.Fprintf(out, "%s: a %s, %s source\n", path, kind, source)
	for _, b := range r.Binaries {
		fmt.Fprintf(out, "\nbinary for %v\n  identity %s, %s\n", b.Device, b.Device.FileName(), byteSize(int64(b.Size)))
		for _, k := range b.Kernels {
			params := make([]string, len(k.Params))
			for i, p := range k.Params {
				params[i] = p.String() + " " + p.Name
			}
			if k.Err != nil {
				params = []string{"not understood: " + k.Err.Msg}
			}
			fmt.Fprintf(out, "  kernel %s(%s)\n", k.Name, strings.Join(params, ", "))
		}
		for line := range strings.Lines(b.Header) {
			fmt.Fprint(out, "  ", line)
		}
	}
	fmt.Fprintf(out, "\nruns here: %s\n", yesNo(r.RunsHere))
	if len(r.Devices) == 0 {
		fmt.Fprintln(out, "  there is no OpenCL device; 'oclrun doctor' looks for the cause")
	}
	for _, d := range r.Devices {
		fmt.Fprintf(out, "  %d: %s: %s\n", d.Index, d.Name, fitTexts[d.From])
	}
}
