package ocltest

import (
	"os"
	"testing"

	"github.com/oclrun/oclrun/internal/cltest"
)

const vendorVariable = "OCLTEST_VENDOR"

// OnFake runs f for each vendor, in a process of its own whose only device is the
// fake, posing as that vendor. The calling test must not have used OpenCL before.
func OnFake(t *testing.T, vendors []cltest.Vendor, f func(*testing.T, *cltest.Fake)) {
	for _, v := range vendors {
		switch {
		case !InChild():
			t.Run(v.Name, func(t *testing.T) { Child(t, vendorVariable+"="+v.Name, "OCL_CACHE=off", "OCL_DEVICE=", "OCL_CHECK=") })
		case os.Getenv(vendorVariable) == v.Name:
			f(t, cltest.UseFakeAs(v))
		}
	}
}
