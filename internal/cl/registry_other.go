//go:build !linux

package cl

// Only on Linux are drivers looked for, and loaded, ahead of the loader.

func examineLibrary() loaderHabits { return loaderHabits{managesDispatch: true} }

func registered(string) (drivers []*Driver, folder string) { return nil, "" }

func preload([]*Driver) {}

func filterSignals(uintptr) {}
