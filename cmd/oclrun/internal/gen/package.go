package gen

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// Neighbours reads the other Go files in the folder of output. It returns their package's name, or "",
// and the file of each name that they declare. What is wrong with those files is for the compiler to say.
func Neighbours(output string) (pkg string, declared map[string]string) {
	dir := filepath.Dir(output)
	entries, _ := os.ReadDir(dir)
	declared = map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		if built, _ := build.Default.MatchFile(dir, name); !built || filepath.Ext(name) != ".go" || name == filepath.Base(output) {
			continue
		}
		file, _ := parser.ParseFile(token.NewFileSet(), filepath.Join(dir, name), nil, parser.SkipObjectResolution)
		if file == nil || file.Name.Name == "" || strings.HasSuffix(file.Name.Name, "_test") {
			continue
		}
		pkg = file.Name.Name
		for _, decl := range file.Decls {
			for _, ident := range declaredBy(decl) {
				declared[ident.Name] = name
			}
		}
	}
	return pkg, declared
}

func declaredBy(decl ast.Decl) (names []*ast.Ident) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if decl.Recv == nil {
			names = append(names, decl.Name)
		}
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name)
			case *ast.ValueSpec:
				names = append(names, spec.Names...)
			}
		}
	}
	return names
}
