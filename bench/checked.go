package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"

	"github.com/oclrun/oclrun/ocl"
)

const simulatedVariable = "OCLRUN_BENCH_SIMULATED"

// simulatedSide is that of the workloads which Oclgrind gets. They take it a few seconds in all.
const simulatedSide = 256

// checked times checked mode against the same launches without it, and on a CPU against Oclgrind.
func (b *bench) checked() error {
	const plain, checked, all = "no checks", "checked", "OCL_CHECK=all"
	devices, err := openWithChecks(map[string]string{plain: "0", checked: "1", all: "all"})
	for _, dev := range devices {
		defer dev.Close()
	}
	if err != nil {
		return err
	}
	side := 2048
	if b.small {
		side = 64
	} else if b.onGPU() {
		side = 8192
	}
	var slowdowns, fullSlowdowns []float64
	for _, w := range workloads(side) {
		t, err := w.race(b.rounds, devices)
		if err != nil {
			return err
		}
		b.compare("checked "+w.kernel, t, checked, plain, all)
		slowdowns = append(slowdowns, median(t[checked])/median(t[plain]))
		fullSlowdowns = append(fullSlowdowns, median(t[all])/median(t[plain]))
	}
	b.mean("checked", plain, 1/geometricMean(slowdowns))
	b.mean(all, plain, 1/geometricMean(fullSlowdowns))
	if b.onGPU() || b.small {
		return nil
	}
	return b.againstOclgrind(devices[checked])
}

// openWithChecks opens the default device once for each value of OCL_CHECK.
func openWithChecks(values map[string]string) (devices map[string]*ocl.Device, err error) {
	before := os.Getenv("OCL_CHECK")
	defer func() { err = errors.Join(err, os.Setenv("OCL_CHECK", before)) }()
	devices = map[string]*ocl.Device{}
	for name, value := range values {
		if err := os.Setenv("OCL_CHECK", value); err != nil {
			return devices, err
		}
		if devices[name], err = ocl.Open(""); err != nil {
			return devices, err
		}
	}
	return devices, nil
}

func (b *bench) againstOclgrind(dev *ocl.Device) error {
	const checked, oclgrind = "checked", "Oclgrind"
	theirs, err := runSimulated()
	if err != nil {
		return err
	}
	var speeds []float64
	for _, w := range workloads(simulatedSide) {
		t, err := w.race(1, map[string]*ocl.Device{checked: dev})
		if err != nil {
			return err
		}
		if t[oclgrind] = theirs[w.kernel]; t[oclgrind] != nil {
			speeds = append(speeds, t[oclgrind][0]/t[checked][0])
		}
		b.compare("checked "+w.kernel+", small", t, checked, oclgrind)
	}
	if speeds != nil {
		b.mean(checked, oclgrind, geometricMean(speeds))
	}
	return nil
}

// runSimulated returns Oclgrind's time for each kernel, or none if it isn't installed.
func runSimulated() (t times, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("oclgrind", self)
	cmd.Env, cmd.Stderr = append(os.Environ(), simulatedVariable+"=1", "OCL_DEVICE=oclgrind", "OCL_CHECK="), os.Stderr
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("oclgrind: %w", err)
	}
	return t, json.Unmarshal(out, &t)
}

// simulated is the program that runs under Oclgrind.
func simulated() {
	dev, err := ocl.Default()
	if err != nil {
		log.Fatal(err)
	}
	t := times{}
	for _, w := range workloads(simulatedSide) {
		e, _, err := w.entrant("", dev)
		if err != nil {
			log.Fatal(err)
		}
		seconds, err := e.run(1)
		if err != nil {
			log.Fatal(err)
		}
		t[w.kernel] = []float64{seconds}
	}
	if err := json.NewEncoder(os.Stdout).Encode(t); err != nil {
		log.Fatal(err)
	}
}

func geometricMean(x []float64) float64 {
	sum := 0.0
	for _, v := range x {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(x)))
}
