package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/doctor"
)

var doctorCommand = &command{
	name:    "doctor",
	summary: "find out why there is no device or no GPU, and try a launch",
	details: "Doctor looks at the environment, the loader, the .icd files and the graphics hardware, says how to mend\n" +
		"what is wrong, and runs a small kernel on every device. It fails if programs would get no device, or if\n" +
		"a launch fails.",
	examples: "oclrun doctor\noclrun doctor -json",
	setup: func(set *flag.FlagSet) action {
		asJSON := jsonFlag(set)
		return func(out io.Writer, _ []string) (err error) {
			var notes []doctor.Note
			doctor.Examine(func(n doctor.Note) {
				if n.Status == doctor.Fail {
					err = errReported
				}
				notes = append(notes, n)
				if *asJSON {
					return
				}
				// Unbuffered, so that the last line shows where a broken driver hung or crashed.
				fmt.Fprintf(os.Stdout, "%-5s %-12s%s\n", n.Status, n.Topic, n.Text)
				if n.Remedy != "" {
					fmt.Fprintf(os.Stdout, "%18sfix: %s\n", "", n.Remedy)
				}
			})
			if *asJSON {
				return cmp.Or(printJSON(out, notes), err)
			}
			return err
		}
	},
}
