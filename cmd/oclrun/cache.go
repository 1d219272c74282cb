package main

import (
	"flag"
	"fmt"
	"io"
	"slices"

	"github.com/oclrun/oclrun/ocl/program"
)

var cacheCommand = &command{
	name:     "cache",
	operands: "[clear]",
	summary:  "show or clear the disk cache of built programs",
	details:  "Cache shows where built programs are kept and how much room they take; 'cache clear' removes them first.\nOCL_CACHE names another folder, or is 'off'.",
	examples: "oclrun cache\noclrun cache clear",
	setup: func(set *flag.FlagSet) action {
		asJSON := jsonFlag(set)
		return func(out io.Writer, operands []string) error {
			if slices.Equal(operands, []string{"clear"}) {
				if err := program.ClearCache(); err != nil {
					return err
				}
			} else if len(operands) > 0 {
				return usagef("want clear or nothing, got %q", operands)
			}
			c := program.Cache()
			switch {
			case *asJSON:
				return printJSON(out, c)
			case c.Dir == "":
				fmt.Fprintln(out, "the cache is off")
			default:
				fmt.Fprintf(out, "folder   %s\nentries  %d\nsize     %s of %s\n", c.Dir, c.Entries, byteSize(c.Bytes), byteSize(c.Limit))
			}
			return nil
		}
	},
}
