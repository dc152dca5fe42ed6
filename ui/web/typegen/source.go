package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"
)

// declaration is a named Go type.
type declaration struct {
	dir  string // of its package, within the module
	file *ast.File
	spec *ast.TypeSpec
}

// goPackage is what a package's source says of its types, by their names.
type goPackage struct {
	types map[string]declaration
	// constants are the quoted values of a string type's constants.
	constants map[string][]string
	// methods holds "Type.Method".
	methods map[string]bool
}

func parsePackage(module fs.FS, dir string) (*goPackage, error) {
	names, err := fs.Glob(module, path.Join(dir, "*.go"))
	if err != nil {
		return nil, err
	}
	p := &goPackage{types: map[string]declaration{}, constants: map[string][]string{}, methods: map[string]bool{}}
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		text, err := fs.ReadFile(module, name)
		if err != nil {
			return nil, err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		p.addFile(dir, file)
	}
	return p, nil
}

func (p *goPackage) addFile(dir string, file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.TypeSpec:
			p.types[node.Name.Name] = declaration{dir: dir, file: file, spec: node}
		case *ast.ValueSpec:
			p.addConstants(node)
		case *ast.FuncDecl:
			if node.Recv != nil {
				p.methods[nameOf(node.Recv.List[0].Type)+"."+node.Name.Name] = true
			}
			return false
		}
		return true
	})
}

func (p *goPackage) addConstants(spec *ast.ValueSpec) {
	for _, value := range spec.Values {
		if literal, ok := value.(*ast.BasicLit); ok && literal.Kind == token.STRING {
			p.constants[nameOf(spec.Type)] = append(p.constants[nameOf(spec.Type)], literal.Value)
		}
	}
}

// nameOf returns T for T and *T, and "" for any other type.
func nameOf(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return nameOf(expr.X)
	case *ast.Ident:
		return expr.Name
	}
	return ""
}

// importPath returns the path of the package that the declaration's file knows by a name.
func (d declaration) importPath(name string) string {
	for _, spec := range d.file.Imports {
		imported := strings.Trim(spec.Path.Value, `"`)
		if spec.Name == nil && path.Base(imported) == name || spec.Name != nil && spec.Name.Name == name {
			return imported
		}
	}
	return name
}
