package main

import (
	"errors"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

// A name's first letter tells apidiff whether programs can write it.
const public, private = "Public:", "private:"

// load gives the module in dir as if it were one package.
//
// apidiff compares types from other packages by their import paths alone. It
// would call a type that moved behind an alias a break, and miss every change to
// an internal type that a public signature hands out. Within one package it
// follows aliases and renames, and compares fields and methods. It still ignores
// the type arguments of other modules' types, such as iter.Seq's.
func load(dir string) (*types.Package, error) {
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedModule}, "./...")
	if err != nil {
		return nil, err
	}
	if len(loaded) == 0 {
		return nil, errors.New("there are no packages")
	}
	api := types.NewPackage("", "api")
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
		path := strings.TrimPrefix(p.PkgPath, p.Module.Path+"/")
		importable := p.Name != "main" && !slices.Contains(strings.Split(path, "/"), "internal")
		for _, name := range p.Types.Scope().Names() {
			object, prefix := p.Types.Scope().Lookup(name), private
			if importable && object.Exported() {
				prefix = public
			}
			adopt(api, object, prefix+path+"."+name)
		}
	}
	return api, nil
}

func adopt(api *types.Package, object types.Object, name string) {
	switch o := object.(type) {
	case *types.TypeName:
		// In place, since every use of the type points at this name.
		*o = *types.NewTypeName(o.Pos(), api, name, o.Type())
	case *types.Const:
		object = types.NewConst(o.Pos(), api, name, o.Type(), o.Val())
	case *types.Var:
		object = types.NewVar(o.Pos(), api, name, o.Type())
	case *types.Func:
		object = types.NewFunc(o.Pos(), api, name, o.Signature())
	}
	api.Scope().Insert(object)
}

// prefixes matches what load added to names, and the package that apidiff puts before a method.
var prefixes = regexp.MustCompile(`^[^\s:(]+\.(\(\*)?(?:` + public + `|` + private + `)|` + public + `|` + private)

func breaks(released, current *types.Package) []string {
	var found []string
	for _, change := range apidiff.Changes(released, current).Changes {
		if !change.Compatible {
			found = append(found, prefixes.ReplaceAllString(change.Message, "$1"))
		}
	}
	return found
}
