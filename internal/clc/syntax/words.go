package syntax

import "strings"

// A Class is the part that a word plays in a declaration.
type Class uint8

// The classes of word.
const (
	Name      Class = iota // not a keyword of declarations
	Qualifier              // const, volatile, restrict
	Space                  // an address space
	Access                 // of an image or a pipe
	Storage                // static, inline and others that don't change a type
	Typedef
	Kernel // kernel, or __kernel_exec(...)
	Pipe
	Basic         // int, unsigned and the other words that make a basic type
	Record        // struct, union, enum
	AttributeWord // a word that takes parentheses, like __attribute__
	Typeof
)

// Classify returns the class of a word.
func Classify(word string) Class {
	if len(word) < len("int") {
		return Name
	}
	switch word {
	case "const", "__const", "__const__", "volatile", "__volatile", "__volatile__", "restrict", "__restrict", "__restrict__":
		return Qualifier
	case "global", "__global", "local", "__local", "constant", "__constant", "private", "__private", "__generic":
		return Space
	case "read_only", "__read_only", "write_only", "__write_only", "read_write", "__read_write":
		return Access
	case "static", "extern", "inline", "__inline", "__inline__", "register", "auto", "_Noreturn", "__extension__":
		return Storage
	case "typedef":
		return Typedef
	case "kernel", "__kernel", "kernel_exec", "__kernel_exec":
		return Kernel
	case "pipe":
		return Pipe
	case "void", "bool", "_Bool", "char", "short", "int", "long", "half", "float", "double",
		"signed", "__signed", "__signed__", "unsigned":
		return Basic
	case "struct", "union", "enum":
		return Record
	case "__attribute__", "__attribute", "_Alignas":
		return AttributeWord
	case "typeof", "__typeof", "__typeof__":
		return Typeof
	}
	return Name
}

// Bare returns a keyword or an attribute's name without the underscores that it may be spelled with.
func Bare(word string) string { return strings.TrimSuffix(strings.TrimPrefix(word, "__"), "__") }

// A NameKind is as much of a name's meaning as C's grammar depends on.
type NameKind uint8

// The kinds of name.
const (
	Ordinary NameKind = iota
	OtherType
	// VectorType may name a vector type, so that (name)(a, b) is a vector literal and not a cast.
	VectorType
)
