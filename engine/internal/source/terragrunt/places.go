package terragrunt

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
)

// places moves what points into a generated or downloaded file to the user's line that asked for it,
// and a finding on a value that the unit's inputs give to that input.
type places struct {
	target *source.Target
	unit   *tg.Unit
	temp   string
	// generated is keyed by what ranges call each file.
	generated map[string]place
	inputs    []config.Input
}

// place is where a generated file's text is written.
type place struct {
	hcl.Range
	name string
}

func (p *places) position(at result.Position) result.Position {
	if written, generated := p.generated[at.File]; generated {
		// A heredoc's text starts on the next line.
		at = result.Position{File: written.Filename, Line: max(written.Start.Line, min(written.Start.Line+at.Line, written.End.Line-1))}
	}
	for _, asked := range []hcl.Range{cmp.Or(p.unit.Blocks["source"], p.unit.At), p.unit.At} {
		if at.File != "" && fspath.Within(p.temp, p.target.Path(at.File)) {
			at = hclfile.Position(asked)
		}
	}
	return at
}

func (p *places) explain(d result.Diagnostic) result.Diagnostic {
	at := result.Position{File: d.File, Line: d.Line}
	moved := p.position(at)
	if written, generated := p.generated[d.File]; generated {
		d.Detail += fmt.Sprintf(" This is in the generated file %s.", written.name)
	} else if moved != at && d.Line > 0 {
		d.Detail += fmt.Sprintf(" This is in the downloaded file %s:%d.", d.File, d.Line)
	}
	temporary := regexp.MustCompile(`[^\s"']*` + regexp.QuoteMeta(fspath.Name(p.temp+"/..", p.temp)) + `/(\.stackgate/\w+/modules/source/?)?`)
	d.File, d.Line, d.Detail = moved.File, moved.Line, temporary.ReplaceAllString(d.Detail, "")
	return d
}

// move points a plan of the module at the unit.
func (p *places) move(plan *result.Plan) {
	start := hclfile.Position(p.unit.At)
	for i, d := range plan.Diagnostics {
		plan.Diagnostics[i] = p.explain(d)
	}
	for _, d := range plan.Deployments {
		d.At = start
		for _, provider := range d.Providers {
			provider.At = p.locator(provider.At, provider.Tracer)
		}
		for _, u := range d.Units {
			u.At = start
			for _, resource := range slices.Concat(u.Drift, u.Resources) {
				resource.At = p.locator(resource.At, resource.Tracer)
			}
			for _, module := range u.Modules {
				module.At = p.locator(module.At, nil)
			}
			for i, removal := range u.Removals {
				u.Removals[i].At = p.position(removal.At)
			}
		}
	}
}

func (p *places) locator(inner result.Locator, tracer result.Tracer) result.Locator {
	if inner == nil {
		return nil
	}
	return moved{p, inner, tracer}
}

type moved struct {
	*places
	inner  result.Locator
	tracer result.Tracer
}

// Locate implements result.Locator.
func (m moved) Locate(attribute string) result.Position {
	if tracer, ok := m.tracer.(result.SourceTracer); ok && attribute != "" {
		var path result.Path
		for _, step := range config.Steps(attribute) {
			if index, err := strconv.Atoi(step); err == nil {
				path = append(path, index)
			} else {
				path = append(path, step)
			}
		}
		if from := tracer.Source(path); from != nil && from.Written != nil {
			if at := m.input(from.Written); at.File != "" {
				return at
			}
		}
	}
	return m.position(m.inner.Locate(attribute))
}

// input is the line of a site, if that lies in one of the unit's inputs.
func (p *places) input(site *result.Site) (at result.Position) {
	for _, in := range p.inputs {
		if expr, ok := in.Attribute.Expr.(hclsyntax.Expression); ok {
			_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
				if r := node.Range(); r.Filename == site.File && r.Start.Byte == site.Start {
					at = hclfile.Position(r)
				}
				return nil
			})
		}
	}
	return at
}
