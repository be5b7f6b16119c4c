package policy

import (
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/internal/redact"
)

// hideSensitive takes out of messages the values that a deployment marks as sensitive.
func hideSensitive(d *result.Deployment, findings []result.Finding, diags []result.Diagnostic) {
	secrets := &result.Secrets{}
	add := func(object result.Object, marked []result.Path) {
		for _, path := range marked {
			value := valueAt(object, path)
			if len(value) > 0 && value[0] >= '0' && value[0] <= '9' {
				secrets.Add(string(value))
			}
			for text := range rawjson.Strings(value) {
				secrets.Add(string(text))
			}
		}
	}
	for _, p := range d.Providers {
		add(p.Config, p.Sensitive)
	}
	in := d.Input()
	if in.Backend != nil {
		add(in.Backend.Config, in.Backend.Sensitive)
	}
	for _, source := range in.DataSources {
		add(source.Config, source.Sensitive)
	}
	for _, r := range in.Resources {
		add(r.Before, r.BeforeSensitive)
		add(r.After, r.AfterSensitive)
	}
	redactor := redact.New(secrets)
	for i := range findings {
		findings[i].Message = redactor.Text(findings[i].Message, findings[i].Address)
	}
	for i := range diags {
		diags[i].Detail = redactor.Text(diags[i].Detail, diags[i].File)
	}
}

func valueAt(value []byte, path result.Path) []byte {
	for _, step := range path {
		if name, isName := step.(string); isName {
			value = rawjson.Get(value, name)
		} else if i, elements := step.(int), rawjson.List(value); i < len(elements) {
			value = elements[i]
		}
	}
	return value
}
