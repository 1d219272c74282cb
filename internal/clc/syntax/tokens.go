package syntax

import "github.com/oclrun/oclrun/internal/clc/cpp"

// The methods here step over tokens without understanding them.

// After returns the index that follows token i, or the bracket that closes it.
func (f *File) After(i int) int {
	switch f.Text(i) {
	case "(", "[", "{":
		return int(f.match[i]) + 1
	}
	return i + 1
}

// afterOperand returns the index that follows the word at i and any parentheses behind it.
func (f *File) afterOperand(i int) int {
	if f.Text(i+1) == "(" {
		return f.After(i + 1)
	}
	return i + 1
}

// afterWord returns the index that follows the specifier at i.
func (f *File) afterWord(i int) int {
	if f.Text(i+1) != "(" {
		return i + 1
	}
	word := f.Text(i)
	class := Classify(word)
	if class == AttributeWord || class == Typeof || Bare(word) == "kernel_exec" {
		return f.After(i + 1)
	}
	return i + 1
}

func (f *File) afterAttributes(i int) int {
	for Classify(f.Text(i)) == AttributeWord {
		i = f.afterOperand(i)
	}
	return i
}

// afterTag returns the index that follows the struct, union or enum at i, its attributes and any tag.
func (f *File) afterTag(i int) int {
	i = f.afterAttributes(i + 1)
	if f.isName(i) {
		return i + 1
	}
	return i
}

// afterValue returns where the expression that starts at i ends: at a comma or a semicolon of its own
// level, or at the bracket around it.
func (f *File) afterValue(i int) int {
	for choices := 0; ; i = f.After(i) {
		switch f.Text(i) {
		case "?":
			choices++
		case ":":
			choices--
		case ",":
			if choices <= 0 {
				return i
			}
		case "", ";", ")", "]", "}":
			return i
		}
	}
}

// statementEnd returns the next semicolon of i's own level, or else the bracket around it.
func (f *File) statementEnd(i int) int {
	for {
		switch f.Text(i) {
		case "", ";", ")", "]", "}":
			return i
		}
		i = f.After(i)
	}
}

func (f *File) isName(i int) bool { return f.Src.Tokens[i].Kind == cpp.Ident && f.class(i) == Name }

// class is Classify for a word in its place. Before OpenCL 2.0, pipe and generic are names like any other,
// so they count as keywords only where a type follows.
func (f *File) class(i int) Class {
	word := f.Text(i)
	if word != "pipe" && word != "generic" {
		return Classify(word)
	}
	next := f.Src.Tokens[i+1]
	switch {
	case next.Kind != cpp.Ident || Classify(next.Text) == AttributeWord:
		return Name
	case word == "pipe":
		return Pipe
	case Classify(next.Text) == Name && f.builtin(next.Text) == Ordinary && f.Text(i+2) != "*":
		return Name // a typedef of that name, before a variable
	}
	return Space
}
