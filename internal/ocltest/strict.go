package ocltest

import (
	"fmt"
	"os"
	"testing"

	"github.com/oclrun/oclrun/internal/cltest/strict"
)

const strictVariable = "OCLTEST_STRICT"

// layer is nil unless the process runs under the strict layer.
var layer *strict.Layer

func useStrictLayer() {
	if os.Getenv(strictVariable) == "1" {
		layer = strict.Use()
	}
}

// checkStrictLayer returns the tests' exit code, which is a failure if the layer
// has refused a call. The library may have got by without it, and no test noticed.
func checkStrictLayer(code int) int {
	if layer == nil {
		return code
	}
	for _, refusal := range layer.TakeRefusals() {
		fmt.Println("FAIL: the strict layer refused", refusal)
		code = 1
	}
	return code
}

// Strict runs the calling test in a process of its own, on a CPU under the strict layer.
// It returns the layer in that process, where the test should go on, and otherwise nil.
func Strict(t *testing.T) *strict.Layer {
	t.Helper()
	if !InChild() {
		NotOnOclgrind(t, "the layer would hide its traits")
	}
	if !Isolate(t, strictVariable+"=1", "OCL_DEVICE=cpu") {
		return nil
	}
	return layer
}
