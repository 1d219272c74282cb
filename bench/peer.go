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
	//go:embed peers/peer.c
	cSource string
	//go:embed peers/peer.py
	pythonSource string
)

// A peer is another process that times work on request. A nil one is absent.
type peer struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Scanner
}

func startPeer(name string, args ...string) *peer {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	in, err1 := cmd.StdinPipe()
	out, err2 := cmd.StdoutPipe()
	if err := errors.Join(err1, err2, cmd.Start()); err != nil {
		log.Printf("%s is absent: %v", name, err)
		return nil
	}
	return &peer{cmd, in, bufio.NewScanner(out)}
}

func startC(dir, device string) *peer {
	program := filepath.Join(dir, "peer")
	cc := exec.Command("cc", "-O2", "-x", "c", "-", "-o", program, "-lOpenCL", "-ldl")
	cc.Stdin = strings.NewReader(cSource)
	if out, err := cc.CombinedOutput(); err != nil {
		log.Printf("C is absent: %v\n%s", err, out)
		return nil
	}
	return startPeer(program, device)
}

// startPython uses the first Python that has the module.
func startPython(module, device string) *peer {
	for _, python := range []string{"python3", "/usr/bin/python3"} {
		if exec.Command(python, "-c", "import "+module).Run() == nil {
			return startPeer(python, "-c", pythonSource, device)
		}
	}
	return nil
}

func (p *peer) stop() {
	if p != nil {
		p.in.Close()
		_ = p.cmd.Wait() // a failure has shown in its answers
	}
}

func (p *peer) entrant(name, work string, n int) entrant {
	return entrant{name, func(repeats int) (float64, error) {
		if p == nil {
			return 0, errAbsent
		}
		if _, err := fmt.Fprintln(p.in, work, n, repeats); err != nil || !p.out.Scan() {
			return 0, errors.New("the process has ended")
		}
		switch p.out.Text() {
		case "absent":
			return 0, errAbsent
		case "wrong":
			return 0, errWrong
		}
		return strconv.ParseFloat(p.out.Text(), 64)
	}}
}
