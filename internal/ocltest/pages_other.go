//go:build !linux

package ocltest

import "testing"

// ReadOnlyPages skips the test.
func ReadOnlyPages[T any](t testing.TB, _ []T) []T {
	t.Skip("the strict layer finds read-only pages only on Linux")
	return nil
}
