package cpp

import (
	"maps"
	"slices"
	"strings"
)

type macro struct {
	definition []Token // from its name on
	body       []item
	params     int
	function   bool
	variadic   bool
	option     bool // it comes from Config.Defines
	inert      bool // a predefined macro that stays unexpanded
	busy       bool // its expansion is being read
}

// An item is one token of a macro's text, with the operators that apply to it.
type item struct {
	Token
	param     int  // 1 + the index of the parameter that it names, or 0
	stringify bool // it follows #
	paste     bool // it follows ##
	optional  bool // it is inside __VA_OPT__
}

func (p *preprocessor) defineOptions() {
	if len(p.cfg.Defines) == 0 {
		return
	}
	at := Token{Line: 1, Col: 1}
	for _, name := range slices.Sorted(maps.Keys(p.cfg.Defines)) {
		toks := scanLine(name+" "+p.cfg.Defines[name], at)
		if m := p.parseMacro(toks, at); m != nil {
			m.option = true
			set(&p.macros, toks[0].Text, m)
		}
	}
}

func (p *preprocessor) macroName(toks []Token, at Token) (string, bool) {
	if len(toks) == 0 || toks[0].Kind != Ident || toks[0].Text == "defined" {
		p.fail(at, "expected a macro name")
		return "", false
	}
	return toks[0].Text, true
}

// parseMacro reads what follows #define. It returns nil after an error.
func (p *preprocessor) parseMacro(toks []Token, at Token) *macro {
	if _, ok := p.macroName(toks, at); !ok {
		return nil
	}
	if p.defineTokens += len(toks); p.defineTokens > maxTokens {
		p.exceed(at, "more than %d tokens in macro definitions", maxTokens)
		return nil
	}
	m := &macro{definition: toks}
	rest := toks[1:]
	var params map[string]int
	if len(rest) > 0 && rest[0].Text == "(" && !rest[0].space {
		var ok bool
		if params, rest, ok = m.parseParams(rest[1:]); !ok {
			p.fail(toks[0], "bad parameter list for macro %s", toks[0].Text)
			return nil
		}
	}
	if problem := m.parseBody(rest, params); problem != "" {
		p.fail(toks[0], "macro %s: %s", toks[0].Text, problem)
		return nil
	}
	return m
}

func (m *macro) parseParams(toks []Token) (params map[string]int, rest []Token, ok bool) {
	m.function = true
	if len(toks) > 0 && toks[0].Text == ")" {
		return nil, toks[1:], true
	}
	params = make(map[string]int)
	for len(toks) >= 2 {
		name := toks[0].Text
		switch {
		case name == "...":
			name, m.variadic = "__VA_ARGS__", true
		case toks[0].Kind != Ident || params[name] != 0:
			return nil, nil, false
		case toks[1].Text == "..." && len(toks) > 2:
			toks, m.variadic = toks[1:], true
		}
		m.params++
		params[name] = m.params
		if toks[1].Text != "," || m.variadic {
			return params, toks[2:], toks[1].Text == ")"
		}
		toks = toks[2:]
	}
	return nil, nil, false
}

func (m *macro) parseBody(toks []Token, params map[string]int) (problem string) {
	m.body = make([]item, 0, len(toks))
	paste := false
	optional := 0 // the depth of parentheses inside __VA_OPT__
	for i := 0; i < len(toks); i++ {
		it := item{Token: toks[i], paste: paste, optional: optional > 0}
		switch {
		case it.Text == "##":
			if len(m.body) == 0 {
				return "## cannot come first"
			}
			paste = true
			continue
		case it.Text == "#" && m.function:
			if i++; i == len(toks) || params[toks[i].Text] == 0 {
				return "# must be followed by a parameter"
			}
			it.param, it.stringify = params[toks[i].Text], true
		case it.Text == "__VA_OPT__" && m.variadic && optional == 0 && i+1 < len(toks) && toks[i+1].Text == "(":
			i++
			optional = 1
			continue
		case it.Text == "(" && optional > 0:
			optional++
		case it.Text == ")" && optional > 0:
			if optional--; optional == 0 {
				continue
			}
		case it.Kind == Ident:
			it.param = params[it.Text]
		}
		m.body, paste = append(m.body, it), false
	}
	switch {
	case paste:
		return "## cannot come last"
	case optional > 0:
		return "unterminated __VA_OPT__"
	}
	return ""
}

// lookup returns the macro that an identifier expands to here, or nil.
func (p *preprocessor) lookup(t Token) *macro {
	name := t.Text
	if m, ok := p.macros[name]; ok {
		return m
	}
	if !p.inCondition && !isReserved(name) && !p.cfg.Injected[name] || isBuiltin(name) || isFeatureTest(name) || name == "defined" {
		return nil
	}
	if m := p.ask(name, t); m != nil && !m.inert {
		return m
	}
	return nil
}

func (p *preprocessor) defined(name string) bool {
	if m, ok := p.macros[name]; ok {
		return m != nil
	}
	return isBuiltin(name) || p.err == nil && p.ask(name, Token{}) != nil
}

// ask returns the compiler's own macro of that name, or nil.
func (p *preprocessor) ask(name string, at Token) *macro {
	m, ok := p.predefined[name]
	if ok || p.err != nil {
		return m
	}
	if value, defined := p.cfg.Predefined(name); defined {
		m = &macro{inert: value == name}
		for _, t := range scanLine(value, at) {
			m.body = append(m.body, item{Token: t})
		}
	}
	set(&p.predefined, name, m)
	return m
}

// text returns the one number that m expands to.
func (m *macro) text() (string, bool) {
	if m == nil || len(m.body) != 1 || m.body[0].Kind != Number {
		return "", false
	}
	return m.body[0].Text, true
}

// isReserved reports whether a name in ordinary text may be a macro of the compiler's.
func isReserved(name string) bool {
	if len(name) < 4 {
		return false
	}
	if name[:2] == "__" {
		return 'A' <= name[2] && name[2] <= 'Z' || strings.HasPrefix(name, "__opencl_c_")
	}
	return name[:3] == "cl_" || name[:3] == "CL_"
}

func isBuiltin(name string) bool {
	switch name {
	case "__LINE__", "__FILE__", "__COUNTER__", "__DATE__", "__TIME__", "_Pragma":
		return true
	}
	return isHasInclude(name)
}

func isHasInclude(name string) bool { return name == "__has_include" || name == "__has_include_next" }

func isFeatureTest(name string) bool {
	switch name {
	case "__has_builtin", "__has_attribute", "__has_extension", "__has_feature":
		return true
	}
	return false
}

// Standard gives the macros that every OpenCL C 1.2 compiler for a little-endian device has, in the form
// of Config.Predefined. Those that aren't integers stay unexpanded.
func Standard(name string) (value string, defined bool) {
	switch name {
	case "NULL", "MAXFLOAT", "HUGE_VALF", "INFINITY", "NAN", "FLT_MAX", "FLT_MIN", "FLT_EPSILON",
		"M_E_F", "M_LOG2E_F", "M_LOG10E_F", "M_LN2_F", "M_LN10_F", "M_PI_F", "M_PI_2_F", "M_PI_4_F",
		"M_1_PI_F", "M_2_PI_F", "M_2_SQRTPI_F", "M_SQRT2_F", "M_SQRT1_2_F",
		"CLK_LOCAL_MEM_FENCE", "CLK_GLOBAL_MEM_FENCE", "__kernel_exec", "kernel_exec":
		return name, true
	}
	value, defined = standard[name]
	return value, defined
}

// Limit returns the value of one of OpenCL C's integer macros, such as CHAR_BIT. In ordinary text those
// are left unexpanded.
func Limit(name string) (Value, bool) {
	text, ok := standard[name]
	if !ok {
		return Value{}, false
	}
	v, err := (&evaluator{Tokens: scanLine(text, Token{})}).Eval()
	return v, err == nil
}

var standard = map[string]string{
	"__OPENCL_VERSION__": "120", "__OPENCL_C_VERSION__": "120", "__ENDIAN_LITTLE__": "1",
	"CL_VERSION_1_0": "100", "CL_VERSION_1_1": "110", "CL_VERSION_1_2": "120",
	"CHAR_BIT": "8", "CHAR_MAX": "127", "CHAR_MIN": "(-128)", "SCHAR_MAX": "127", "SCHAR_MIN": "(-128)",
	"UCHAR_MAX": "255", "SHRT_MAX": "32767", "SHRT_MIN": "(-32768)", "USHRT_MAX": "65535",
	"INT_MAX": "2147483647", "INT_MIN": "(-2147483647-1)", "UINT_MAX": "0xffffffff",
	"LONG_MAX": "0x7fffffffffffffffL", "LONG_MIN": "(-0x7fffffffffffffffL-1)", "ULONG_MAX": "0xffffffffffffffffUL",
	"FLT_DIG": "6", "FLT_MANT_DIG": "24", "FLT_MAX_10_EXP": "38", "FLT_MAX_EXP": "128",
	"FLT_MIN_10_EXP": "(-37)", "FLT_MIN_EXP": "(-125)", "FLT_RADIX": "2",
}

// Variadic returns the names, where they are defined, of the variadic macros that were left defined.
func (r *Result) Variadic() (names []Token) {
	for _, name := range slices.Sorted(maps.Keys(r.macros)) {
		if m := r.macros[name]; m != nil && m.variadic {
			names = append(names, m.definition[0])
		}
	}
	return names
}
