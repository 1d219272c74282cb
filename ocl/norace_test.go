//go:build !race

package ocl_test

const raceDetector = false
