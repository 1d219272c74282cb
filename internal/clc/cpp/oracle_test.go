package cpp

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strings"
	"testing"
)

// A generator writes random macro programs.
type generator struct {
	*rand.Rand
	arity map[string]int // of each function-like macro but V, which is variadic
}

func (g generator) pick(words ...string) string { return words[g.IntN(len(words))] }

// text returns balanced tokens, in which the given parameters may appear.
func (g generator) text(depth int, params []string) string {
	var b strings.Builder
	for range g.IntN(3) + 1 - min(depth, 1) {
		switch n := g.IntN(12); {
		case n < 3 && len(params) > 0:
			b.WriteString(g.pick(params...))
		case n < 4 && len(params) > 0:
			b.WriteString("#" + g.pick(params...))
		case n < 7 && n > 3 && depth < 2:
			name := g.pick("F", "G", "H", "V")
			args := make([]string, g.arity[name])
			if name == "V" {
				args = make([]string, 1+g.IntN(3))
			}
			for i := range args {
				args[i] = g.text(depth+1, params)
			}
			b.WriteString(name + g.pick("(", " (") + strings.Join(args, g.pick(",", ", ")) + ")")
		case n < 8 && depth < 2:
			b.WriteString("(" + g.text(depth+1, params) + ")")
		default:
			b.WriteString(g.pick("A", "B", "AB", "C", "F", "G", "x", "1", "A", "B", "+", `"s\n"`, "'c'"))
		}
		b.WriteString(g.pick(" ", " ", "/**/", "  "))
	}
	return strings.TrimSuffix(b.String(), " ")
}

func (g generator) define() string {
	name := g.pick("A", "B", "AB", "C", "F", "G", "H", "V")
	head, params := name, []string(nil)
	switch name {
	case "V":
		head, params = "V(p, ...)", []string{"p", "__VA_ARGS__"}
	case "F", "G", "H":
		params = []string{"p", "q"}[:g.arity[name]]
		head += "(" + strings.Join(params, ",") + ")"
	}
	body := g.text(0, params)
	switch operands := append([]string{"A", "B"}, params...); g.IntN(8) {
	case 0, 1:
		body += " " + g.pick(operands...) + " ## " + g.pick(operands...)
	case 2:
		if name == "V" {
			body += " (p , ## __VA_ARGS__)"
		}
	}
	return "#undef " + name + "\n#define " + head + " " + body + "\n"
}

func (g generator) expression(depth int) string {
	switch n := g.IntN(8); {
	case depth == 0:
		return g.pick("0", "1", "2", "7", "3u", "0x80000000", "010", "18446744073709551615u", "5L", "'a'", "N", "no", "defined A", "defined(G)")
	case n == 0:
		return g.pick("-", "~", "!", "+") + " " + g.expression(depth-1)
	case n == 1:
		return "(" + g.expression(depth-1) + " ? " + g.expression(depth-1) + " : " + g.expression(depth-1) + ")"
	case n == 2:
		return "(" + g.expression(depth-1) + g.pick(" << 3", " >> 2", " / 3", " % 5", " / -2", " % 3u") + ")"
	}
	op := g.pick("+", "-", "*", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||")
	return g.expression(depth-1) + " " + op + " " + g.expression(g.IntN(depth))
}

func (g generator) program() string {
	text := "#define N (2-3)\n"
	for range 8 {
		text += g.define()
	}
	for range 4 {
		text += fmt.Sprintf("#if %s\n%s ;\n#elif %s\n%s#else\nelse ;\n#endif\n%s ;\n",
			g.expression(3), g.text(0, nil), g.expression(2), g.define(), g.text(0, nil))
	}
	return text
}

func TestAgainstCpp(t *testing.T) {
	if testing.Short() {
		t.Skip("runs cpp")
	}
	if _, err := exec.LookPath("cpp"); err != nil {
		t.Fatalf("this test needs cpp (make test installs it): %v", err)
	}
	const programs = 600
	accepted := 0
	for seed := range uint64(programs) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		g.arity = map[string]int{"F": 1, "G": g.IntN(3), "H": 2}
		text := g.program()
		cmd := exec.Command("cpp", "-P", "-w", "-undef", "-nostdinc", "-std=c99")
		var stderr bytes.Buffer
		cmd.Stdin, cmd.Stderr = strings.NewReader(text), &stderr
		res, err := runText(text, Config{})
		if errors.Is(err, ErrLimit) {
			continue // cpp has no limit, and would take minutes
		}
		out, cppErr := cmd.Output()
		if (err == nil) != (cppErr == nil) {
			t.Fatalf("seed %d: got %v, but cpp says %q, for\n%s", seed, err, &stderr, text)
		}
		if err != nil {
			continue
		}
		accepted++
		if got, want := texts(res.Tokens), texts(scanLine(string(out), Token{})); got != want {
			t.Errorf("seed %d:\n got %s\nwant %s\nfor\n%s", seed, got, want, text)
		}
		if t.Failed() {
			return
		}
	}
	t.Logf("%d of %d programs were valid", accepted, programs)
	if accepted < programs/3 {
		t.Error("too few programs were valid")
	}
}
