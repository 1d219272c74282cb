//go:build race

package ocltest

// RaceDetector says that the race detector is on, so that sync.Pool drops objects on purpose.
const RaceDetector = true
