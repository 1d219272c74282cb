package main

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

var (
	//go:embed peers/common.h
	commonSource string
	//go:embed peers/boost.cpp
	boostSource string
	//go:embed peers/algo.py
	algoSource string
	//go:embed peers/peer.c
	cSource string
	//go:embed peers/peer.py
	pythonSource string
	//go:embed peers/cgo.go
	cgoSource []byte
)

// A peer is another process that times work on request. A nil one is absent, and so is one that has ended.
type peer struct {
	name  string
	cmd   *exec.Cmd
	in    io.WriteCloser
	out   *bufio.Scanner
	ended bool
}

func startPeer(name, program string, args ...string) *peer {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	in, err1 := cmd.StdinPipe()
	out, err2 := cmd.StdoutPipe()
	if err := errors.Join(err1, err2, cmd.Start()); err != nil {
		log.Printf("%s is absent: %v", name, err)
		return nil
	}
	return &peer{name: name, cmd: cmd, in: in, out: bufio.NewScanner(out)}
}

func startC(dir, device string) *peer { return startCompiled("C", "cc", "c", cSource, dir, device) }

func startBoost(dir, device string) *peer {
	return startCompiled("Boost.Compute", "c++", "c++", boostSource, dir, device)
}

func startCompiled(name, compiler, language, source, dir, device string) *peer {
	program := filepath.Join(dir, name)
	cc := exec.Command(compiler, "-O2", "-x", language, "-", "-o", program, "-lOpenCL", "-ldl")
	cc.Stdin = strings.NewReader(commonSource + source)
	if out, err := cc.CombinedOutput(); err != nil {
		log.Printf("%s is absent: %v\n%s", name, err, out)
		return nil
	}
	return startPeer(name, program, device)
}

// startCgo needs the go command, a C compiler, and oclrun's module as the working directory's.
func startCgo(dir string) *peer {
	source, program := filepath.Join(dir, "cgo.go"), filepath.Join(dir, "cgo-peer")
	build := exec.Command("go", "build", "-o", program, source)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=1"), os.Stderr
	err := os.WriteFile(source, cgoSource, 0o600)
	if err == nil {
		err = build.Run()
	}
	if err != nil {
		log.Printf("cgo is absent: %v", err)
		return nil
	}
	return startPeer("cgo", program)
}

// startPython uses the first Python that has the module.
func startPython(module, source, device string) *peer {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+module).Run() == nil {
			return startPeer(module, python, "-c", source, device, module)
		}
	}
	return nil
}

func (p *peer) stop() {
	if p != nil && !p.ended {
		p.in.Close()
		_ = p.cmd.Wait() // a failure has shown in its answers
		p.ended = true
	}
}

// drop goes on without a peer that has died, or doesn't answer as it should.
func (p *peer) drop(why string) {
	_ = p.cmd.Process.Kill() // it may have ended already
	p.stop()
	log.Printf("%s is absent from here on: %s (%v)", p.name, why, p.cmd.ProcessState)
}

func (p *peer) entrant(name, work string, n int) entrant {
	return entrant{name, func(repeats int) (float64, error) { return p.ask(work, n, repeats) }}
}

// ask returns the seconds for one repeat of some work.
func (p *peer) ask(work string, n, repeats int) (float64, error) {
	if p == nil || p.ended {
		return 0, errAbsent
	}
	if _, err := fmt.Fprintln(p.in, work, n, repeats); err != nil || !p.out.Scan() {
		p.drop("it gave no answer")
		return 0, errAbsent
	}
	answer := p.out.Text()
	switch answer {
	case "absent":
		return 0, errAbsent
	case "wrong":
		return 0, errWrong
	}
	seconds, err := strconv.ParseFloat(answer, 64)
	if err != nil {
		p.drop(fmt.Sprintf("it answered %q", answer))
		return 0, errAbsent
	}
	return seconds, nil
}
