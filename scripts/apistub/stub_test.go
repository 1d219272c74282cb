package main

import (
	"os"
	"testing"
	"testing/fstest"
)

func TestStub(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	dir := t.TempDir()
	err := os.CopyFS(dir, fstest.MapFS{
		"go.mod":      file("module example.com/m\ngo 1.26"),
		"cmd/main.go": file("package main\nfunc Hidden() {}\nfunc main() {}"),
		"internal/rt/rt.go": file(`package rt
			type Info struct { *Identity; Units int; names []string }
			type Identity struct { Name string }
			func (Identity) String() string { return "" }
			func (Identity) hidden() {}
			type Unreached struct{}`),
		"dev/dev.go": file(`package dev
			import ("example.com/m/internal/rt"; "io")
			type Info = rt.Info
			type Box[T any] struct { v T }
			func (b *Box[T]) Get() T { return b.v }
			func New[T any](io.Reader) *Box[T] { return nil }
			const Half, Limit = 0.5, uint8(7)
			var Err error`),
	})
	if err != nil {
		t.Fatal(err)
	}
	const want = `package api
import io "io"
type Dev_Box[T any] struct { _ func() }
func (*Dev_Box[T]) Get() T { panic(0) }
var Dev_Err error
const Dev_Half = 1.0 * 1/2
type Dev_Info = _internal_rt_Info
const Dev_Limit uint8 = 7
func Dev_New[T any](io.Reader) *Dev_Box[T] { panic(0) }
type embedded1 = _internal_rt_Identity
type _internal_rt_Info struct { Identity *_internal_rt_Identity; *embedded1; Units int; _ func() }
type _internal_rt_Identity struct { Name string }
func (_internal_rt_Identity) String() string { panic(0) }
`
	if got, err := stubOf(dir); got != want {
		t.Errorf("got %v and\n%s\nwant\n%s", err, got, want)
	}
}
