package cl

import (
	"errors"
	"testing"
)

func TestErrorsHaveNames(t *testing.T) {
	for status, want := range map[Status]string{-54: "clFinish: CL_INVALID_WORK_GROUP_SIZE (-54)", -9999: "clFinish: unknown OpenCL error (-9999)"} {
		if err := check(FnFinish, status); !errors.Is(err, status) || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
