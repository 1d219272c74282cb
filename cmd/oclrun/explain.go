package main

import (
	"flag"
	"fmt"
	"io"
	"strings"
)

var explainCommand = &command{
	name:     "explain",
	operands: "FILE [NAME=VALUE]...",
	summary:  "print the plan of a launch, and run nothing",
	details:  "Explain takes what run does. It prints the sizes, and each array's length, proved range and route.\n" + valuesHelp,
	examples: "oclrun explain blur.cl w=640 h=480\noclrun explain -device gpu matmul.cl -kernel tiled -DTILE=16 n=1024 -local 16x16",
	setup: func(set *flag.FlagSet) action {
		complete, asJSON := launchFlags(set), jsonFlag(set)
		return func(out io.Writer, operands []string) error {
			l, err := complete(operands)
			if err != nil {
				return err
			}
			return l.explain(out, *asJSON)
		}
	},
}

type explanation struct {
	Global []int            `json:"global"`
	Local  []int            `json:"local"`
	Arrays []explainedArray `json:"arrays"`
}

type explainedArray struct {
	Name   string `json:"name"`
	Shape  []int  `json:"shape"`
	Proved bool   `json:"proved"`
	Low    int    `json:"low"`
	High   int    `json:"high"`
	Route  string `json:"route"`
}

func (l *launch) explain(out io.Writer, asJSON bool) error {
	c, err := l.prepare()
	if err != nil {
		return err
	}
	p, err := c.Kernel.Explain(c.Arguments()...)
	if err != nil {
		return inShellTerms(err)
	}
	if !asJSON {
		text := withFlags(p.String())
		if l.Global == nil {
			text = strings.Replace(text, "as asked by -global", "the size that the arrays' lengths were worked out for", 1)
		}
		_, err := fmt.Fprintln(out, text)
		return err
	}
	e := explanation{Global: p.Global, Local: p.Local, Arrays: []explainedArray{}}
	for _, planned := range p.Arrays {
		if a, err := c.Array(planned.Param); err == nil {
			e.Arrays = append(e.Arrays, explainedArray{a.Name, a.Shape(), planned.Proved, planned.Low, planned.High, planned.Route})
		}
	}
	return printJSON(out, e)
}
