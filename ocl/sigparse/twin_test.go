package sigparse

import (
	"errors"
	"fmt"
	"testing"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/internal/twin"
)

func TestTypesAreTwinsOfTheInternalOnes(t *testing.T) {
	if err := errors.Join(twin.Check[Kernel, sig.Kernel](), twin.Check[Interface, sig.Interface]()); err != nil {
		t.Error(err)
	}
	// The names are the internal package's, so they show that the constants agree.
	got := fmt.Sprint(Private, Global, Local, Constant, NoAccess, ReadOnly, WriteOnly, ReadWrite,
		Invalid, Void, Bool, Int, Uint, Float, Vector, Array, Struct, Union, Pointer, Image, Sampler, Pipe, SizeT, Opaque)
	const want = "private global local constant none read_only write_only read_write " +
		"invalid void bool int uint float vector array struct union pointer image sampler pipe size_t opaque"
	if got != want {
		t.Errorf("got %s", got)
	}
}
