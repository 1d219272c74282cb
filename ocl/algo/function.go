package algo

import (
	"fmt"
	"slices"
	"strings"
)

// This file writes the functions that hold a user's texts, and the parameters of the kernels that call them.

// kernelParams returns a kernel's parameters for the arrays, or for the other variables, each after a comma.
// Pointers to elements have the given qualifiers before and after the star.
func (u *userCode) kernelParams(arrays bool, before, after string) (params string) {
	for i, v := range u.vars {
		elem := u.ctypes[i].name
		if v.isHalf() && v.role != byValue {
			elem = "half"
		}
		switch {
		case arrays != (v.role != byValue):
		case v.role == byValue:
			params += fmt.Sprintf(", %s %s", u.ctypes[i].param(), varPrefix+v.name)
		case v.role == firstOfMany:
			params += fmt.Sprintf(", __global const %s *%s %s", elem, after, varPrefix+v.name)
		default:
			params += fmt.Sprintf(", __global %s %s *%s %s", before, elem, after, varPrefix+v.name)
		}
	}
	return params
}

// names returns the names of kernelParams.
func (u *userCode) names(arrays bool) (names string) {
	for _, v := range u.vars {
		if arrays == (v.role != byValue) {
			names += ", " + varPrefix + v.name
		}
	}
	return names
}

// args returns the arguments for kernelParams.
func (u *userCode) args(arrays bool) (args []any) {
	for _, v := range u.vars {
		if arrays == (v.role != byValue) {
			args = append(args, v.arg)
		}
	}
	return args
}

// body writes a function's body: a text between before and after, with the names that it may use beside the variables.
func (u *userCode) body(s *source, t *scanned, spellings map[string]string, before, after string, hasIndex bool) {
	known := slices.Clone(u.macros)
	declare := func(name, format string, args ...any) {
		isUsed := slices.ContainsFunc(t.tokens, func(tok token) bool { return tok.text == name }) || len(u.macros) > 0
		if isUsed && identifier.MatchString(name) && !isKeyword(name) && !slices.Contains(known, name) {
			known = append(known, name)
			s.line(format, args...)
		}
	}
	s.line("{")
	if hasIndex {
		declare("i", "const long i = oclrun_index;")
	}
	if u.result != nil {
		declare("T", "typedef %s T;", u.total.name)
	}
	for _, named := range u.types.named {
		declare(named.goName, "typedef %s %s;", named.name, named.goName)
	}
	s.line("#line %d %q\n%s", wholeTextLine, t.name, before)
	s.line("#line 1 %q\n%s\n%s\n#line 1 %q\n}", t.name, t.rewrite(spellings), after, generated)
}

// elementFunction writes the function oclrun_element(index, arrays..., other variables...). It evaluates a text for
// one element, and returns its value as a type, or runs it as statements if that is void.
func (u *userCode) elementFunction(s *source, returns string, t *scanned) {
	qualifier, verb, before, after := "const", "return", "return (", ");"
	if returns == "void" {
		qualifier, verb, before, after = "", "", "{", ";}"
	}

	// The text's own function gets a pointer to each array's element. A float stands in for a half.
	var params, args, loads, stores string
	spellings := map[string]string{}
	for i, v := range u.vars {
		name, elem := varPrefix+v.name, u.ctypes[i].name
		constness, index := qualifier, "oclrun_index"
		if v.role == firstOfMany {
			constness, index = "const", "0"
		}
		// Unlike (*name), this can't be taken for a declaration.
		spellings[v.name] = "(*(" + name + "+0))"
		switch {
		case v.role == byValue:
			spellings[v.name] = name
			params, args = params+", const "+elem+" "+name, args+", "+u.ctypes[i].fromParam(name)
		case v.sameHalves != "":
			params, args = params+", "+constness+" float *"+name, args+", &oclrun_new_"+v.sameHalves
		case v.isHalf():
			params, args = params+", "+constness+" float *"+name, args+", &oclrun_new_"+v.name
			loads += fmt.Sprintf("float oclrun_old_%[1]s = vload_half(%s, %s), oclrun_new_%[1]s = oclrun_old_%[1]s;\n", v.name, index, name)
			if constness == "" {
				stores += fmt.Sprintf("if (as_uint(oclrun_new_%[1]s) != as_uint(oclrun_old_%[1]s)) vstore_half(oclrun_new_%[1]s, oclrun_index, %s);\n", v.name, name)
			}
		default:
			params, args = params+", __global "+constness+" "+elem+" *"+name, args+", "+name+" + "+index
		}
	}
	s.line("static %s oclrun_text(long oclrun_index%s)", returns, params)
	u.body(s, t, spellings, before, after, true)

	s.line("static %s oclrun_element(long oclrun_index%s%s) {", returns, u.kernelParams(true, qualifier, ""), u.kernelParams(false, "", ""))
	s.line("%s%s oclrun_text(oclrun_index%s);\n%s}", loads, verb, args, stores)
}

// endOfUsersCode reviews the texts, and ends the user's macros, which might change the meaning of what follows.
func (u *userCode) endOfUsersCode(s *source) error {
	for _, name := range u.macros {
		s.line("#undef %s", name)
	}
	return u.review(s)
}

// defineInputs defines a fold's INPUTS and value(i), after elementFunction.
func (u *userCode) defineInputs(s *source) {
	s.define("INPUTS", strings.TrimPrefix(u.kernelParams(true, "const", ""), ", "))
	s.define("value(i)", "oclrun_element(i"+u.names(true)+u.names(false)+")")
}

// combineFunction writes the function oclrun_combine(a, b, the variables that are no arrays...).
func (u *userCode) combineFunction(s *source, t *scanned) {
	spellings := map[string]string{}
	for i, v := range u.vars {
		if v.role == byValue {
			spellings[v.name] = u.ctypes[i].fromParam(varPrefix + v.name)
		}
	}
	spellings["a"], spellings["b"] = operandPrefix+"a", operandPrefix+"b"
	s.line("static %[1]s oclrun_combine(%[1]s %[2]sa, %[1]s %[2]sb%[3]s)", u.total.name, operandPrefix, u.kernelParams(false, "", ""))
	u.body(s, t, spellings, "return (", ");", false)
}

// operandPrefix starts the names that a and b have in the source.
const operandPrefix = "oclrun_operand_"

// defineOperator defines a fold's T, combine(a, b), IDENTITY, PARAMS and ARGS, after combineFunction.
// The parameters are the identity and the variables that are no arrays.
func (u *userCode) defineOperator(s *source) {
	s.define("T", u.total.name)
	s.define("combine(a, b)", "oclrun_combine(a, b"+u.names(false)+")")
	s.define("IDENTITY", u.total.fromParam("oclrun_identity"))
	s.defineBool("COMMUTES", false)
	s.define("PARAMS", ", "+u.total.param()+" oclrun_identity"+u.kernelParams(false, "", ""))
	s.define("ARGS", ", oclrun_identity"+u.names(false))
}
