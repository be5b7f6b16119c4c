// Package configfile provides the built-ins with which conftest policies, and
// above all their tests, read configuration.
package configfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"
	"github.com/open-policy-agent/opa/v1/topdown/builtins"
	"github.com/open-policy-agent/opa/v1/types"
	"github.com/open-policy-agent/opa/v1/util"
	"github.com/tmccombs/hcl2json/convert"
	"go.yaml.in/yaml/v3"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/text"
)

const maxBytes = 32 << 20

// The built-ins that read files.
const (
	readOne      = "parse_config_file"
	readCombined = "parse_combined_config_files"
)

var (
	parsers = map[string]func([]byte) (any, error){"json": parseJSON, "yaml": parseYAML, "hcl2": parseHCL}

	parserOfExtension = map[string]string{
		".json": "json", ".yaml": "yaml", ".yml": "yaml", ".tf": "hcl2", ".tfvars": "hcl2", ".hcl": "hcl2",
	}
)

// Files says what the built-ins may read.
type Files struct {
	// Policies maps the name of each Rego file to its path. A relative path
	// starts beside the file that makes the call.
	Policies map[string]string
	// Roots are the folders that no path may lead out of.
	Roots []string
}

// Builtins returns parse_config, parse_config_file and parse_combined_config_files.
func (f Files) Builtins() map[string]*topdown.Builtin {
	table := map[string]*topdown.Builtin{}
	add := func(name string, run func(caller string, args []*ast.Term) (any, error), args ...types.Type) {
		table[name] = &topdown.Builtin{
			Decl: &ast.Builtin{Name: name, Decl: types.NewFunction(args, types.A)},
			Func: func(c topdown.BuiltinContext, args []*ast.Term, iter func(*ast.Term) error) error {
				parsed, err := run(c.Location.File, args)
				var value ast.Value
				if err == nil {
					value, err = ast.InterfaceToValue(parsed)
				}
				if err != nil {
					return failure(name, c.Location, err)
				}
				return iter(ast.NewTerm(value))
			},
		}
	}
	add("parse_config", parseText, types.S, types.S)
	add(readOne, f.parseOne, types.S)
	add(readCombined, f.parseCombined, types.NewArray(nil, types.S))
	return table
}

// refusal is something that conftest would do and we do not.
type refusal struct{ error }

// failure stops the policy after a refusal: leaving the call undefined would
// give another verdict than conftest's, silently.
func failure(name string, at *ast.Location, err error) error {
	failed := &topdown.Error{Code: topdown.BuiltinErr, Message: fmt.Sprintf("%s: %v", name, err), Location: at}
	if _, refused := errors.AsType[refusal](err); refused {
		return topdown.Halt{Err: failed}
	}
	return failed
}

func parseText(_ string, args []*ast.Term) (any, error) {
	name, nameErr := builtins.StringOperand(args[0].Value, 1)
	src, srcErr := builtins.StringOperand(args[1].Value, 2)
	if err := errors.Join(nameErr, srcErr); err != nil {
		return nil, err
	}
	parse := parsers[string(name)]
	if parse == nil {
		return nil, refusal{fmt.Errorf("stackgate has no %v parser; choose from json, yaml and hcl2", name)}
	}
	return parse([]byte(src))
}

func (f Files) parseOne(caller string, args []*ast.Term) (any, error) {
	name, err := builtins.StringOperand(args[0].Value, 1)
	if err != nil {
		return nil, err
	}
	return f.parseFile(caller, string(name))
}

func (f Files) parseCombined(caller string, args []*ast.Term) (any, error) {
	var names []string
	if err := ast.As(args[0].Value, &names); err != nil {
		return nil, err
	}
	combined := []any{}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		parsed, err := f.parseFile(caller, name)
		if err != nil {
			return nil, err
		}
		documents, several := parsed.([]any)
		if !several {
			documents = []any{parsed}
		}
		for _, document := range documents {
			path := filepath.ToSlash(filepath.Join(filepath.Dir(caller), name))
			combined = append(combined, map[string]any{"path": path, "contents": document})
		}
	}
	return combined, nil
}

func (f Files) path(caller, name string) string {
	return filepath.Join(filepath.Dir(f.Policies[caller]), name)
}

func (f Files) parseFile(caller, name string) (any, error) {
	parse := parsers[parserOfExtension[strings.ToLower(filepath.Ext(name))]]
	if parse == nil {
		return nil, refusal{fmt.Errorf("stackgate reads only JSON, YAML and HCL files, not %s", name)}
	}
	path, err := filepath.EvalSymlinks(f.path(caller, name))
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		// The path in the error may be that of a temporary checkout.
		return nil, fmt.Errorf("%s: %w", name, pathErr.Err)
	}
	if err != nil || !slices.ContainsFunc(f.Roots, func(root string) bool { return contains(root, path) }) {
		return nil, refusal{fmt.Errorf("%s is outside the policy folders and the working directory", name)}
	}
	src, err := text.ReadFile(path, maxBytes)
	if err != nil {
		return nil, refusal{err}
	}
	return parse(src)
}

func contains(root, path string) bool {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return false
	}
	return fspath.Within(root, path)
}

func parseJSON(src []byte) (parsed any, err error) {
	err = util.UnmarshalJSON(src, &parsed)
	return parsed, err
}

// parseHCL uses the converter that conftest does.
func parseHCL(src []byte) (any, error) {
	// Under this name its loops stay as they were written. Nothing evaluates them.
	file, diags := hclfile.ParseBytes(src, "config.tf")
	if diags.HasErrors() {
		return nil, diags
	}
	converted, err := convert.File(file, convert.Options{})
	if err != nil {
		return nil, err
	}
	return parseJSON(converted)
}

// parseYAML gives a list if there are several documents.
func parseYAML(src []byte) (any, error) {
	var documents []any
	for decoder := yaml.NewDecoder(bytes.NewReader(src)); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		// OPA's reader gives JSON's types, but takes one document only.
		one, err := yaml.Marshal(&node)
		var document any
		if err == nil {
			err = util.Unmarshal(one, &document)
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	switch len(documents) {
	case 0:
		return nil, nil
	case 1:
		return documents[0], nil
	}
	return documents, nil
}
