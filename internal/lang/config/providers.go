package config

import (
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/hclfile"
)

// ParseProviderRef reads aws, aws.alias or aws.alias[key], quoted or not.
func ParseProviderRef(expr hcl.Expression) (ProviderRef, bool) {
	var ref ProviderRef
	if index, ok := expr.(*hclsyntax.IndexExpr); ok {
		expr, ref.Key = index.Collection, index.Key
	}
	traversal, diags := hcl.AbsTraversalForExpr(expr)
	if diags.HasErrors() {
		quoted := constant(expr, cty.String)
		if quoted.IsNull() {
			return ref, false
		}
		ref.Name, ref.Alias, _ = strings.Cut(quoted.AsString(), ".")
		return ref, hclsyntax.ValidIdentifier(ref.Name) && (ref.Alias == "" || hclsyntax.ValidIdentifier(ref.Alias))
	}
	ref.Name = traversal.RootName()
	for _, step := range traversal[1:] {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			if ref.Alias != "" {
				return ref, false
			}
			ref.Alias = step.Name
		case hcl.TraverseIndex:
			ref.Key = hcl.StaticExpr(step.Key, step.SrcRange)
		}
	}
	return ref, true
}

var providerFunction = regexp.MustCompile(`provider::[\w-]+(::[\w-]+)+`)

// ProviderFunctions lists the provider functions that files of either syntax may call, as provider::aws::arn_parse.
func ProviderFunctions(files []*File) []string {
	var found []string
	for _, file := range files {
		for _, name := range providerFunction.FindAll(file.Bytes, -1) {
			found = append(found, string(name))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (m *Module) addRequirements(settings *Block) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, block := range settings.Blocks("required_providers") {
		for name, attr := range block.Attributes() {
			required, more := DecodeRequirement(attr)
			m.Required[name] = required
			diags = diags.Extend(more)
		}
	}
	return diags
}

// DecodeRequirement reads one entry of required_providers.
func DecodeRequirement(attr *hcl.Attribute) (*Requirement, hcl.Diagnostics) {
	source := impliedSource(attr.Name)
	r := &Requirement{Source: source, Written: ShortSource(source), Attribute: attr}
	if version := constant(attr.Expr, cty.String); !version.IsNull() {
		r.Version = version.AsString()
		return r, nil
	}
	pairs, diags := hcl.ExprMap(attr.Expr)
	for _, pair := range pairs {
		key, text := constant(pair.Key, cty.String), constant(pair.Value, cty.String)
		switch {
		case key.RawEquals(cty.StringVal("configuration_aliases")):
			items, _ := hcl.ExprList(pair.Value)
			for _, item := range items {
				if ref, ok := ParseProviderRef(item); ok {
					r.Aliases = append(r.Aliases, ref.Alias)
				}
			}
		case key.RawEquals(cty.StringVal("version")) && !text.IsNull():
			r.Version = text.AsString()
		case key.RawEquals(cty.StringVal("source")) && !text.IsNull():
			diags = diags.Extend(r.setSource(text.AsString(), pair.Value.Range()))
		default:
			diags = diags.Extend(hclfile.Errorf(pair.Key.Range(), "Invalid provider requirement",
				"An entry of required_providers takes source and version, as constant strings."))
		}
	}
	return r, diags
}

func (r *Requirement) setSource(written string, at hcl.Range) hcl.Diagnostics {
	if !strings.Contains(written, "/") {
		written = ShortSource(impliedSource(written))
	}
	source, err := tfaddr.ParseProviderSource(written)
	if err != nil {
		return hclfile.Errorf(at, "Invalid provider source", "%q is not of the form [host/]namespace/name.", written)
	}
	r.Source, r.Written = source.String(), written
	return nil
}

// ProviderType is the last part of a provider's source, such as "aws".
func ProviderType(source string) string { return source[strings.LastIndex(source, "/")+1:] }

// ShortSource leaves out the default host, so that OpenTofu looks in its own registry.
func ShortSource(source string) string { return strings.TrimPrefix(source, "registry.terraform.io/") }
