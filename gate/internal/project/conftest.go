package project

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/text"
)

const (
	conftestFile     = "conftest.toml"
	maxConftestBytes = 1 << 20
)

// Conftest is what a conftest.toml says. Each part applies where no flag or setting does.
type Conftest struct {
	Policies, Namespaces, Data []string
	AllNamespaces              bool
}

// unheeded has the keys that change conftest's verdict and not ours, with what to do instead.
var unheeded = map[string]string{
	"update":       "Pass each address with --policy.",
	"combine":      "Each policy sees one plan.",
	"fail-on-warn": `Add rule "*.warn*" { level = "mandatory" } to the settings.`,
}

// Conftest reads the trusted conftest.toml. It is empty if there is none, or if that has errors.
func (p *Project) Conftest() (c Conftest, diags []result.Diagnostic) {
	path, at := p.Trusted(conftestFile), result.Position{File: conftestFile}
	if !fspath.Exists(path) {
		return c, nil
	}
	var keys map[string]any
	src, err := text.ReadFile(path, maxConftestBytes)
	if err == nil {
		err = toml.Unmarshal(src, &keys)
	}
	if err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			at.Line, _ = syntax.Position()
		} else if unread, ok := errors.AsType[*fs.PathError](err); ok {
			err = unread.Err
		}
		return c, []result.Diagnostic{result.Errorf(at, "Cannot read conftest.toml", "%v.", err)}
	}
	lists := map[string]*[]string{"policy": &c.Policies, "namespace": &c.Namespaces, "data": &c.Data}
	for _, written := range slices.Sorted(maps.Keys(keys)) {
		switch key, value := strings.ToLower(written), keys[written]; {
		case lists[key] != nil:
			if *lists[key], err = stringList(value); err != nil {
				return Conftest{}, []result.Diagnostic{result.Errorf(at, "Invalid conftest.toml", "%s %v.", written, err)}
			}
		case key == "all-namespaces":
			c.AllNamespaces = value == true
		case unheeded[key] != "" && value != false:
			diags = append(diags, result.Warningf(at, "A part of conftest.toml does not apply", "stackgate does not read %s. %s", written, unheeded[key]))
		}
	}
	return c, diags
}

// stringList splits a lone string at its commas, as conftest does.
func stringList(value any) (list []string, err error) {
	if joined, ok := value.(string); ok {
		return strings.FieldsFunc(joined, func(r rune) bool { return r == ',' }), nil
	}
	elements, ok := value.([]any)
	if !ok {
		return nil, errors.New("must be a string or a list of strings")
	}
	for _, element := range elements {
		name, _ := element.(string)
		if name == "" {
			return nil, fmt.Errorf("holds %#v, which is no name", element)
		}
		list = append(list, name)
	}
	return list, nil
}

// DefaultSources are the policies of a run that names none. They need not exist.
func (p *Project) DefaultSources() []string {
	if c, _ := p.Conftest(); len(c.Policies) > 0 {
		return c.Policies
	}
	return []string{DefaultPolicies}
}

// conftestFiles names a conftest.toml that either checkout has, and the data that it brings in.
func (p *Project) conftestFiles() []string {
	if !fspath.Exists(p.Trusted(conftestFile)) && !fspath.Exists(p.Abs(conftestFile)) {
		return nil
	}
	names := []string{conftestFile}
	if c, _ := p.Conftest(); len(p.Data) == 0 {
		names = append(names, c.Data...)
	}
	return names
}
