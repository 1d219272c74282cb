package main

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/oclrun/oclrun/ocl/sigparse"
)

// readRegular reads a file, unless it is a device or a pipe, which might never end.
func readRegular(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return os.ReadFile(path)
}

// checkNotSource refuses an output that is the source, or a file that it may include.
func checkNotSource(output, source string, cfg sigparse.Config) error {
	files, err := sigparse.Files(source, cfg)
	if err != nil {
		return err
	}
	return checkNotInput(output, slices.Sorted(maps.Keys(files)))
}

// checkNotInput refuses an output that is one of the inputs, under whichever name.
func checkNotInput(output string, inputs []string) error {
	target, err := os.Stat(output)
	if err != nil {
		return nil // writing reports whatever matters
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(info, target) {
			return fmt.Errorf("the output %s would replace the input %s; choose another file", output, input)
		}
	}
	return nil
}
