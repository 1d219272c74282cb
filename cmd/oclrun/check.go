package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/oclrun/oclrun/ocl/device"
	"github.com/oclrun/oclrun/ocl/portable"
	"github.com/oclrun/oclrun/ocl/program"
)

var (
	targets = []string{"1.0", "1.1", "1.2", "3.0"}
	rules   = strings.Fields("version double half images atomics extension language libc host-type parameters local-memory work-group source")
)

var checkCommand = &command{
	name:     "check",
	operands: "FILE...",
	summary:  "find what would stop a kernel on other hardware",
	details: "Check reports what a file needs beyond the least that a version of OpenCL guarantees, and builds it on\n" +
		"every installed device. Code under a guard such as #ifdef cl_khr_fp64 is not reported. The rules are:\n  " +
		strings.Join(rules, ", "),
	examples: "oclrun check nbody.cl\noclrun check -target 1.0 -no-build kernels/*.cl\n" +
		"oclrun check -assume cl_khr_fp64 -ignore images,work-group -json blur.cl",
	setup: func(set *flag.FlagSet) action {
		c := &checkJob{compiler: compilerFlags(set), asJSON: jsonFlag(set)}
		assumeFlag(set, c.cfg)
		set.StringVar(&c.target, "target", "1.2", "the `VERSION` of OpenCL: "+strings.Join(targets, ", "))
		set.BoolVar(&c.noBuild, "no-build", false, "don't build on the installed devices")
		listFlag(set, &c.ignore, "ignore", "leave out the findings of these `RULES`, separated by commas")
		return c.run
	},
}

type checkJob struct {
	*compiler
	asJSON  *bool
	target  string
	noBuild bool
	ignore  []string
}

type checkedFile struct {
	File   string `json:"file"`
	Target string `json:"target"`
	// Error says why the file couldn't be read or preprocessed.
	Error    string             `json:"error,omitempty"`
	Findings []portable.Finding `json:"findings"`
	Builds   []trialBuild       `json:"builds"`
}

type trialBuild struct {
	Device device.Identity `json:"device"`
	OK     bool            `json:"ok"`
	// Log says why it failed, and Warnings are those of a build that didn't.
	Log      string `json:"log,omitempty"`
	Warnings string `json:"warnings,omitempty"`
}

func (c *checkJob) run(out io.Writer, paths []string) error {
	if err := c.validate(paths); err != nil {
		return err
	}
	infos, err := c.installed()
	if err != nil {
		return err
	}
	var results []checkedFile
	var verdict error
	for _, path := range paths {
		r := c.check(path, infos)
		if !r.passed() {
			verdict = errReported
		}
		results = append(results, r)
		if !*c.asJSON {
			r.print(out)
		}
	}
	if *c.asJSON {
		if err := printJSON(out, results); err != nil {
			return err
		}
	}
	return verdict
}

func (c *checkJob) validate(paths []string) error {
	for _, rule := range c.ignore {
		if !slices.Contains(rules, rule) {
			return usagef("there is no rule %q; the rules are %s", rule, strings.Join(rules, ", "))
		}
	}
	switch {
	case len(paths) == 0:
		return usagef("want a FILE")
	case !slices.Contains(targets, c.target):
		return usagef("there is no target %q; the targets are %s", c.target, strings.Join(targets, ", "))
	case c.noBuild && len(c.selectors) > 0:
		return usagef("-device doesn't apply with -no-build")
	}
	return nil
}

// installed returns the devices to build on. To have none is a failure only if some were asked for.
func (c *checkJob) installed() ([]device.Info, error) {
	if c.noBuild {
		return nil, nil
	}
	infos, err := c.devices()
	if errors.Is(err, device.ErrNoDevice) && len(c.selectors) == 0 {
		fmt.Fprintln(os.Stderr, "oclrun: note: there is no OpenCL device, so no compiler will look for mistakes")
		return nil, nil
	}
	return infos, err
}

func (c *checkJob) check(path string, infos []device.Info) checkedFile {
	r := checkedFile{File: path, Target: c.target, Findings: []portable.Finding{}, Builds: []trialBuild{}}
	findings, err := portable.Check(path, portable.Target(c.target), *c.cfg)
	if err != nil {
		report(err)
		r.Error = message(err)
		return r
	}
	for _, f := range findings {
		if !slices.Contains(c.ignore, f.Rule) {
			r.Findings = append(r.Findings, f)
		}
	}
	for _, info := range infos {
		r.Builds = append(r.Builds, c.try(path, info))
	}
	return r
}

func (c *checkJob) try(path string, info device.Info) trialBuild {
	p, err := c.build(path, info)
	if refusal, ok := errors.AsType[*program.BuildError](err); ok && strings.TrimSpace(refusal.Log) != "" {
		return trialBuild{Device: info.Identity, Log: strings.TrimSpace(refusal.Log)}
	}
	if err != nil {
		return trialBuild{Device: info.Identity, Log: message(err)}
	}
	defer p.Close()
	return trialBuild{Device: info.Identity, OK: true, Warnings: p.Log()}
}

func (r checkedFile) passed() bool {
	refused := slices.ContainsFunc(r.Builds, func(b trialBuild) bool { return !b.OK })
	return r.Error == "" && len(r.Findings) == 0 && !refused
}

func (r checkedFile) print(out io.Writer) {
	for _, f := range r.Findings {
		fmt.Fprintln(out, f)
	}
	if len(r.Findings) == 0 && r.Error == "" {
		fmt.Fprintf(out, "%s: no findings for OpenCL %s\n", r.File, r.Target)
	}
	for _, b := range r.Builds {
		switch {
		case !b.OK:
			fmt.Fprintf(out, "%s: doesn't build on %v:\n%s\n", r.File, b.Device, b.Log)
		case b.Warnings != "":
			fmt.Fprintf(out, "%s: builds on %v, with warnings:\n%s\n", r.File, b.Device, b.Warnings)
		default:
			fmt.Fprintf(out, "%s: builds on %v\n", r.File, b.Device)
		}
	}
}
