package values

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/funcs"
)

// CollectSecrets records the parts of a named value that are sensitive,
// ephemeral or named like a credential.
func CollectSecrets(secrets *result.Secrets, name string, v cty.Value) {
	collect(secrets, v, false, result.CredentialName(name))
}

// CollectWritten records the constants that an expression gives to a variable, if that is secret.
func CollectWritten(secrets *result.Secrets, expr hcl.Expression, secret bool) {
	if secret {
		v, _ := expr.Value(nil) // What is no constant is unknown.
		collect(secrets, v, true, false)
	}
}

// A credential's name covers a string or a list of strings, not the settings
// in a block of that name.
func collect(secrets *result.Secrets, v cty.Value, marked, named bool) {
	marked = marked || IsSecret(v)
	v, _ = v.Unmark()
	switch ty := v.Type(); {
	case !v.IsKnown() || v.IsNull():
	case ty == cty.String && (marked || named):
		secrets.Add(v.AsString())
	case ty == cty.Number && marked:
		secrets.Add(v.AsBigFloat().Text('f', -1))
	case ty.IsObjectType() || ty.IsMapType():
		for key, element := range v.Elements() {
			collect(secrets, element, marked, result.CredentialName(key.AsString()))
		}
	case v.CanIterateElements():
		for _, element := range v.Elements() {
			collect(secrets, element, marked, named)
		}
	}
}

// Marked gives a value the marks that its declaration asks for.
func Marked(v cty.Value, sensitive, ephemeral bool) cty.Value {
	if sensitive {
		v = v.Mark(funcs.Sensitive)
	}
	if ephemeral {
		v = v.Mark(funcs.Ephemeral)
	}
	return v
}

// MarkCredentials marks as sensitive the strings that are named like credentials.
func MarkCredentials(name string, v cty.Value) cty.Value {
	marked, _ := cty.Transform(v, func(path cty.Path, v cty.Value) (cty.Value, error) {
		if v.Type() == cty.String && !v.IsNull() && result.CredentialName(lastName(name, path)) {
			return v.Mark(funcs.Sensitive), nil
		}
		return v, nil
	})
	return marked
}

func lastName(name string, path cty.Path) string {
	for _, step := range path {
		switch step := step.(type) {
		case cty.GetAttrStep:
			name = step.Name
		case cty.IndexStep:
			if key, _ := step.Key.Unmark(); key.Type() == cty.String && key.IsKnown() && !key.IsNull() {
				name = key.AsString()
			}
		}
	}
	return name
}
