package config

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Input is a value for a root variable that comes from outside the configuration.
type Input struct {
	Name string
	// Attribute is the entry of a variable file. Without one the value is Text,
	// and From names the flag or environment variable.
	Attribute  *hcl.Attribute
	Text, From string
	// Optional inputs may name a variable that is not declared.
	Optional bool
	// Upstream is set when the value has unknown parts, as a Terragrunt unit's input may.
	Upstream *Upstream
}

// Upstream says what the unknown parts of an input rest on.
type Upstream struct {
	// WaitsFor holds sorted addresses, such as dependency.net.outputs.cidr.
	WaitsFor []string
	// Digest is the same at two commits only if those parts are computed alike.
	Digest string
}

// EnvironmentInputs picks the TF_VAR_ entries out of KEY=value pairs.
func EnvironmentInputs(env []string) []Input {
	var inputs []Input
	for _, entry := range env {
		key, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(key, "TF_VAR_"); ok {
			inputs = append(inputs, Input{Name: name, Text: text, From: key, Optional: true})
		}
	}
	return inputs
}

// ReadInputs reads a variable file at an absolute path.
func (l *Loader) ReadInputs(path string, optional bool) ([]Input, hcl.Diagnostics) {
	if l.Escapes(path) {
		return nil, l.escaped(path)
	}
	file, diags := hclfile.Parse(l.Content(path), l.Name(path))
	if diags.HasErrors() {
		return nil, diags
	}
	attrs, diags := file.Body.JustAttributes()
	var inputs []Input
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		inputs = append(inputs, Input{Name: name, Attribute: attrs[name], Optional: optional})
	}
	return inputs, diags
}

// LastInput finds the input that counts for a variable.
func LastInput(inputs []Input, name string) (Input, bool) {
	for _, input := range slices.Backward(inputs) {
		if input.Name == name {
			return input, true
		}
	}
	return Input{}, false
}

// For evaluates the input for its variable, without converting it. A parser's
// complaint would quote the text, so that is left out, and secret text is recorded.
func (in Input) For(variable *Variable, secrets *result.Secrets) (cty.Value, hcl.Diagnostics) {
	if in.Attribute != nil {
		return in.Attribute.Expr.Value(nil)
	}
	if variable.Sensitive || variable.Ephemeral {
		secrets.Add(in.Text)
	}
	v, diags := variable.ParseText(in.Text)
	if diags.HasErrors() {
		return cty.DynamicVal, hclfile.Errorf(variable.Range, "Invalid value for a variable",
			`The type of %q is not primitive, so %s must give it in HCL, such as '["a"]' or '{tier = "gold"}'.`, in.Name, in.From)
	}
	return v, nil
}

// Range is where to report a problem with the input's value.
func (in Input) Range(variable *Variable) hcl.Range {
	if in.Attribute != nil {
		return in.Attribute.Range
	}
	return variable.Range
}

// CheckDeclared reports inputs for no variable. As in Terraform, that is an
// error for a flag and a warning for a file.
func CheckDeclared(inputs []Input, declared map[string]*Variable, at hcl.Range) hcl.Diagnostics {
	const summary, detail = "Value for undeclared variable", "%s sets %q, which is not declared. %s"
	var diags hcl.Diagnostics
	for _, in := range inputs {
		if declared[in.Name] != nil || in.Optional {
			continue
		}
		hint := suggest.Hint(in.Name, slices.Collect(maps.Keys(declared)))
		if in.Attribute != nil {
			diags = diags.Extend(hclfile.Warningf(in.Attribute.NameRange, summary, detail, "This file", in.Name, hint))
		} else {
			diags = diags.Extend(hclfile.Errorf(at, summary, detail, in.From, in.Name, hint))
		}
	}
	return diags
}
