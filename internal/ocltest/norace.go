//go:build !race

package ocltest

// RaceDetector says that the race detector is on.
const RaceDetector = false
