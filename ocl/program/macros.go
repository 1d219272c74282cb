package program

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unsafe"

	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/clc/cpp"
	"github.com/oclrun/oclrun/internal/diskcache"
	"github.com/oclrun/oclrun/internal/rt"
	"github.com/oclrun/oclrun/internal/rt/built"
)

// A compiler's own macros can't all be derived from device queries, so a tiny
// kernel asks it. That costs a build, so it is done only for names that a
// source consults, and the answers are kept on disk. A name that looks like the
// user's own, such as an include guard, is guessed to be undefined. The real
// build is made to fail if a guess or a kept answer is wrong.
const wrongMacro = "oclrun must ask the compiler about its macros"

// macros is what is known of one compiler's macros under some flags.
type macros struct {
	key   built.Key
	flags string
	table *built.MacroTable
}

func (t *target) macros() *macros {
	m := &macros{flags: strings.Join(t.Flags, " ")}
	m.key = hash("macros", compilerKey(t.dev), m.flags)
	m.table = rt.Process.Macros.Table(m.key)
	return m
}

// lookup answers one run of the preprocessor, and remembers what it asked.
type lookup struct {
	table    *macros
	known    built.Macros
	injected map[string]bool
	names    []string // all, in order
	defined  map[string]string
	guessed  []string
}

func (m *macros) lookup(injected map[string]bool) *lookup {
	return &lookup{table: m, injected: injected, defined: map[string]string{}}
}

func (m *macros) load() built.Macros {
	return m.table.Update(func(known built.Macros) built.Macros {
		if known != nil {
			return known
		}
		if err := json.Unmarshal(diskcache.Default().Get(m.key), &known); err != nil || known == nil {
			return built.Macros{}
		}
		return known
	})
}

func (l *lookup) value(name string) (string, bool) {
	if l.known == nil {
		l.known = l.table.load()
	}
	l.names = append(l.names, name)
	value, ok := l.known[name]
	if !ok {
		l.guessed = append(l.guessed, name)
	}
	if value == nil {
		return "", false
	}
	l.defined[name] = *value
	return *value, true
}

var (
	reserved     = regexp.MustCompile(`^(__|cl_|CL_|CLK_)`)
	includeGuard = regexp.MustCompile(`(?i)_(H|CL|INCLUDED)_*$`)
	featureTest  = regexp.MustCompile(`^(__has_\w+)\(\w+\)$`)
)

// doubtful reports whether any guess is.
func (l *lookup) doubtful() bool {
	return slices.ContainsFunc(l.guessed, func(name string) bool { return l.injected[name] || doubtfulGuess(name) })
}

// doubtfulGuess reports whether it is unwise to guess that a name is undefined.
func doubtfulGuess(name string) bool {
	if _, standard := cpp.Standard(name); standard {
		return true // most compilers define it
	}
	if !identifier.MatchString(name) {
		return true // no #ifdef can guard the guess
	}
	return reserved.MatchString(name) && !includeGuard.MatchString(name)
}

// guard returns the text that fails to compile if an answer was wrong. The preprocessor can compare only integers
// and names; any other value rests on the table's key.
func (l *lookup) guard() string {
	var b strings.Builder
	for i, name := range l.names {
		value, defined := l.defined[name]
		switch {
		case !identifier.MatchString(name): // a feature test, whose condition has its own guard
			continue
		case !defined:
			fmt.Fprintf(&b, "#ifdef %s\n", name)
		case cpp.IsInteger(value):
			fmt.Fprintf(&b, "#if defined %[1]s && (%[1]s) == (%[2]s)\n#else\n", name, value)
		case value != name && identifier.MatchString(value):
			b.WriteString("#define OCLRUN_PASTE(a, b) a##b\n#define OCLRUN_JOIN(a, b) OCLRUN_PASTE(a, b)\n")
			fmt.Fprintf(&b, "#define oclrun_%[1]d_%[2]s 1\n#if OCLRUN_JOIN(oclrun_%[1]d_, %[3]s)\n#else\n", i, value, name)
		default:
			fmt.Fprintf(&b, "#ifndef %s\n", name)
		}
		fmt.Fprintf(&b, "#error %s: %s\n#endif\n", wrongMacro, name)
	}
	return b.String()
}

// usual are asked about along with any other name, to save later probes.
var usual = strings.Fields(`__OPENCL_VERSION__ __OPENCL_C_VERSION__ CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2
	CL_VERSION_2_0 CL_VERSION_3_0 __IMAGE_SUPPORT__ __ENDIAN_LITTLE__ __FAST_RELAXED_MATH__ __NV_CL_C_VERSION
	__opencl_c_fp64 cl_khr_fp64 cl_khr_fp16 cl_amd_fp64 __APPLE__ __cplusplus __clang__ __CUDACC__`)

// learn asks the compiler about names.
func (m *macros) learn(d *rt.Device, names []string) (err error) {
	m.table.Update(func(known built.Macros) built.Macros {
		known, err = m.ask(d, known, names)
		return known
	})
	return err
}

// relearn asks the compiler about names, and forgets all that it has said before.
func (m *macros) relearn(d *rt.Device, names []string) (err error) {
	m.table.Update(func(built.Macros) (known built.Macros) {
		known, err = m.ask(d, built.Macros{}, names)
		return known
	})
	return err
}

// ask returns known with the answers about names, or as it is with an error.
func (m *macros) ask(d *rt.Device, known built.Macros, names []string) (built.Macros, error) {
	isKnown := func(name string) bool { _, ok := known[name]; return ok }
	names = slices.DeleteFunc(slices.Clone(names), isKnown)
	if len(names) == 0 {
		return known, nil // another goroutine has just asked
	}
	names = slices.DeleteFunc(slices.Concat(names, usual), isKnown)
	text, err := runProbe(d, probeSource(names), m.flags, 1024*len(names))
	if err != nil {
		return known, err
	}
	answers := strings.Split(text, "\n")
	if len(answers) != len(names)+1 {
		return known, errors.New("the compiler's answer about its macros is cut short")
	}
	known = maps.Clone(known)
	for i, name := range names {
		known[name] = nil
		if answers[i] != "" {
			value := strings.TrimSpace(answers[i][1 : len(answers[i])-1])
			// PoCL renames built-in functions by macros; the analysis needs the real names.
			if strings.HasPrefix(value, "_cl_") {
				value = name
			}
			known[name] = &value
		}
	}
	if data, err := json.Marshal(known); err == nil {
		diskcache.Default().Put(m.key, data)
	}
	return known, nil
}

// probeSource returns a kernel that writes a line for each name: its value in
// parentheses, or nothing.
func probeSource(names []string) string {
	var b strings.Builder
	b.WriteString("#define OCLRUN_QUOTE(x) #x\n#define OCLRUN_TEXT(x) OCLRUN_QUOTE(x)\n__constant char oclrun_text[] =\n")
	for _, name := range names {
		switch test := featureTest.FindStringSubmatch(name); {
		case test != nil:
			fmt.Fprintf(&b, "#ifdef %s\n#if %s\n\"(1)\"\n#else\n\"(0)\"\n#endif\n#endif\n", test[1], name)
		case !identifier.MatchString(name):
		case strings.HasPrefix(name, "__has_") || strings.HasPrefix(name, "__is_") || name == "_Pragma":
			fmt.Fprintf(&b, "#ifdef %[1]s\n\"(%[1]s)\"\n#endif\n", name) // it can't stand without operands
		default:
			fmt.Fprintf(&b, "#ifdef %[1]s\nOCLRUN_TEXT((%[1]s))\n#endif\n", name)
		}
		b.WriteString("\"\\n\"\n")
	}
	// Whole words are stored, since OpenCL 1.0 may be unable to store bytes.
	// The names are long, since the driver's environment may define short ones as macros.
	b.WriteString(`;
__kernel void oclrun_probe(__global uint *oclrun_out, uint oclrun_n) {
	for (uint oclrun_i = 0; oclrun_i < oclrun_n; oclrun_i++)
		oclrun_out[oclrun_i] = oclrun_i < sizeof(oclrun_text) ? (uchar)oclrun_text[oclrun_i] : 0;
}
`)
	return b.String()
}

func runProbe(d *rt.Device, source, flags string, size int) (string, error) {
	p, err := compileSource(d, source, flags, false)
	if err != nil {
		return "", err
	}
	defer p.Release()
	k, err := p.NewKernel("oclrun_probe")
	if err != nil {
		return "", err
	}
	defer k.Release()
	words, n := make([]uint32, size), uint32(size)
	out, err := d.Context.NewBuffer(cl.MemReadWrite, 4*size, nil)
	if err != nil {
		return "", err
	}
	defer out.Release()
	queue, err := d.Context.NewQueue(d.ID, 0)
	if err != nil {
		return "", err
	}
	defer queue.Release()
	err = errors.Join(k.SetArg(0, int(unsafe.Sizeof(out)), unsafe.Pointer(&out)), k.SetArg(1, 4, unsafe.Pointer(&n)))
	var ran, read cl.Event // a command that fails may say so only in its event
	if err == nil {
		err = queue.Launch(k, &cl.Range{Dims: 1, Global: [3]int{1}, Local: [3]int{1}}, &ran)
	}
	if err == nil {
		err = queue.Read(out, true, 0, 4*size, unsafe.Pointer(&words[0]), &read)
	}
	if err == nil {
		err = errors.Join(ran.Wait(), read.Wait())
	}
	ran.Release()
	read.Release()
	text := make([]byte, size)
	for i, w := range words {
		text[i] = byte(w)
	}
	return string(bytes.TrimRight(text, "\x00")), err
}
