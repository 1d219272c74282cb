package main

import (
	"errors"
	"os/exec"
	"strings"
	"testing"
)

func shellPeer(t *testing.T, script string) *peer {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the peers here are shell scripts")
	}
	p := startPeer(t.Name(), "sh", "-c", script)
	t.Cleanup(p.stop)
	return p
}

var steady = entrant{"ours", func(int) (float64, error) { return 1, nil }}

func TestAPeerThatFailsIsAbsent(t *testing.T) {
	for name, p := range map[string]*peer{
		"missing":      startPeer("missing", "/no/such/program"),
		"dies at once": shellPeer(t, "exit 1"),
		"dies later":   shellPeer(t, "for i in 1 2 3 4; do read line; echo 1; done"),
		"talks":        shellPeer(t, "while read line; do echo hello; done"),
	} {
		got, err := race(5, steady, p.entrant(name, "work", 1))
		if err != nil || len(got["ours"]) != 5 {
			t.Fatalf("%s: %v, %v", name, got, err)
		}
		var table strings.Builder
		(&report{w: &table}).compare("work", got, "ours", name)
		if !strings.Contains(table.String(), "absent") {
			t.Errorf("%s has the row %s", name, &table)
		}
	}
}

func TestAWrongResultEndsTheRace(t *testing.T) {
	p := shellPeer(t, "while read line; do echo wrong; done")
	if _, err := race(5, steady, p.entrant("peer", "work", 1)); !errors.Is(err, errWrong) {
		t.Errorf("got %v", err)
	}
}
