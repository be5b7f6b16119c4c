package planjson

import (
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// collect records the secrets in a named value.
func (r *reader) collect(name, v []byte, sensitive *Mask) {
	if r.err == nil && len(v) > 0 {
		_, err := r.values.normalise(v, nil, sensitive, result.CredentialName(string(name)))
		r.fail(err)
	}
}

func wholeIf(sensitive bool) *Mask {
	if sensitive {
		return whole
	}
	return nil
}

// declaredSecrets takes in outputs or variables that say whether they are sensitive.
func (r *reader) declaredSecrets(declarations []byte) {
	for name, declared := range rawjson.Members(declarations) {
		sensitive := wholeIf(rawjson.IsTrue(rawjson.Get(declared, "sensitive")))
		r.collect(name, rawjson.Get(declared, "value"), sensitive)
		r.collect(name, rawjson.Get(declared, "default"), sensitive)
	}
}

func (r *reader) variableSecrets() {
	var declared rawjson.Object
	if r.plan.Config != nil {
		declared = rawjson.Split(r.plan.Config.Root.Variables)
		r.moduleSecrets(&r.plan.Config.Root, nil)
	}
	for name, variable := range rawjson.Members(r.plan.sections["variables"]) {
		r.collect(name, rawjson.Get(variable, "value"), wholeIf(isSensitive(declared[string(name)])))
	}
}

func isSensitive(variable []byte) bool {
	return rawjson.IsTrue(rawjson.Get(variable, "sensitive")) || rawjson.IsTrue(rawjson.Get(variable, "ephemeral"))
}

// moduleSecrets takes in the constants that sensitive variables get, at any depth.
func (r *reader) moduleSecrets(m *Module, arguments []byte) {
	r.declaredSecrets(m.Variables)
	for name, variable := range rawjson.Members(m.Variables) {
		if isSensitive(variable) {
			r.collect(name, rawjson.Get(arguments, string(name), "constant_value"), whole)
		}
	}
	for _, call := range m.Calls {
		r.moduleSecrets(&call.Module, call.Expressions)
	}
}

// outputSecrets takes in the changes to outputs. A Stack's plan wraps each in "change".
func (r *reader) outputSecrets() {
	for _, section := range []string{"output_changes", "outputs"} {
		r.collect(nil, r.plan.sections[section], nil) // refuses deep nesting before anything decodes it
		for name, change := range rawjson.Members(r.plan.sections[section]) {
			if inner := rawjson.Get(change, "change"); inner != nil {
				change = inner
			}
			r.collect(name, rawjson.Get(change, "before"), r.mask(rawjson.Get(change, "before_sensitive")))
			r.collect(name, rawjson.Get(change, "after"), r.mask(rawjson.Get(change, "after_sensitive")))
		}
	}
}
