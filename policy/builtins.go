package policy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/builtin"
	"github.com/stackgate/stackgate/policy/internal/native"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// builtinRego is the built-in rules. Compiling them all would cost more than the rest of a
// small preview, so each is compiled when a deployment first has a subject for it.
type builtinRego struct {
	// blank has no policies, and is copied for those that are compiled.
	blank    nativeRego
	index    []indexedRule
	settings map[string]RuleSetting

	mu       sync.Mutex
	compiled nativeRego
}

// indexedRule is what compiling a rule would tell. TestBuiltinIndexIsCurrent writes them.
type indexedRule struct {
	Rule  Rule         `json:"rule"`
	Needs result.Needs `json:"needs,omitzero"`
}

const builtinIndex = "index.json"

// newBuiltinRego keeps them apart from the user's policies, so that
// neither packages nor data of the same name can change them.
func newBuiltinRego(like nativeRego) (*builtinRego, []result.Diagnostic) {
	like.box, like.policies = like.box.WithData(ast.NewObject()), nil
	l := &builtinRego{blank: like, compiled: like}
	text, err := builtin.FS.ReadFile(builtinIndex)
	if err == nil {
		err = json.Unmarshal(text, &l.index)
	}
	return l, cannotReadBuiltin(err)
}

func cannotReadBuiltin(err error) []result.Diagnostic {
	if err == nil {
		return nil
	}
	return []result.Diagnostic{result.Errorf(result.Position{}, "Cannot read the built-in rules", "%v", err)}
}

func (l *builtinRego) Rules() (rules []Rule) {
	for _, entry := range l.index {
		rule, setting := entry.Rule, l.settings[entry.Rule.Name]
		rule.Level, rule.OnUnknown = cmp.Or(setting.Level, rule.Level), cmp.Or(setting.OnUnknown, rule.OnUnknown)
		rules = append(rules, rule)
	}
	return rules
}

func (l *builtinRego) Configure(settings map[string]RuleSetting) []result.Diagnostic {
	l.settings = settings
	l.index = slices.DeleteFunc(l.index, func(entry indexedRule) bool { return settings[entry.Rule.Name].Off })
	return l.compiled.Configure(nil)
}

func (l *builtinRego) Needs() (needs result.Needs) {
	for _, entry := range l.index {
		needs.Referrers, needs.Secrets = needs.Referrers || entry.Needs.Referrers, needs.Secrets || entry.Needs.Secrets
	}
	return needs
}

func (l *builtinRego) Evaluate(ctx context.Context, d *result.Deployment, limit int) ([]result.Finding, []result.Diagnostic, error) {
	set, diags := l.with(ctx, hasSubjectIn(d))
	if set == nil {
		return nil, diags, ctx.Err()
	}
	return set.Evaluate(ctx, d, limit)
}

func (l *builtinRego) Explain(ctx context.Context, d *result.Deployment, rule, address string) (string, error) {
	set, diags := l.with(ctx, func(r Rule) bool { return r.Name == rule })
	if set == nil {
		return "", errors.New(diags[0].Detail)
	}
	return set.Explain(ctx, d, rule, address)
}

func hasSubjectIn(d *result.Deployment) func(Rule) bool {
	types, modules := map[string]bool{}, len(d.Modules)
	for _, unit := range d.Units {
		modules += len(unit.Modules)
		for _, r := range unit.Resources {
			types[r.Type] = true
		}
	}
	return func(r Rule) bool {
		switch {
		case r.Kind == Module:
			return modules > 0
		case len(r.Types) > 0 && r.Kind == Resource:
			return slices.ContainsFunc(r.Types, func(name string) bool { return types[name] })
		case strings.HasPrefix(r.Name, "google_"):
			// Some of these know their hundreds of types by how the names end.
			return slices.ContainsFunc(slices.Collect(maps.Keys(types)), func(name string) bool { return strings.HasPrefix(name, "google_") })
		}
		return true
	}
}

// with returns a set that has at least the wanted rules, or nil if they do not compile.
func (l *builtinRego) with(ctx context.Context, wanted func(Rule) bool) (*native.Set, []result.Diagnostic) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var files []string
	for _, entry := range l.index {
		if wanted(entry.Rule) && !slices.ContainsFunc(l.compiled.policies, func(p *native.Policy) bool { return p.Name == entry.Rule.Name }) {
			files = append(files, entry.Rule.File)
		}
	}
	if len(files) == 0 {
		return l.compiled.Set, nil
	}
	added := l.blank
	policies, diags := compileBuiltin(ctx, added.box, files)
	if result.HasErrors(diags) {
		return nil, diags
	}
	added.policies = policies
	added.Configure(l.settings)
	// Other deployments may be using the set as it was, so this is a new one.
	l.compiled.policies = slices.Concat(l.compiled.policies, policies)
	slices.SortFunc(l.compiled.policies, func(a, b *native.Policy) int { return cmp.Compare(a.At.File, b.At.File) })
	l.compiled.Set = native.NewSet(added.box, l.compiled.policies)
	l.compiled.AllowTouched = added.AllowTouched
	return l.compiled.Set, nil
}

// compileBuiltin takes files as findings name them, and adds the helpers that they import.
func compileBuiltin(ctx context.Context, box *sandbox.Sandbox, names []string) ([]*native.Policy, []result.Diagnostic) {
	var files []*source.File
	for i := 0; i < len(names); i++ {
		text, err := builtin.FS.ReadFile("rules/" + strings.TrimPrefix(names[i], "builtin/"))
		if err != nil {
			return nil, cannotReadBuiltin(err)
		}
		file, diags := source.Parse(names[i], text)
		if file == nil {
			return nil, diags
		}
		files = append(files, file)
		for _, imported := range file.Module.Imports {
			if helper := "builtin/lib/" + strings.TrimPrefix(path.Ext(imported.Path.String()), ".") + ".rego"; !slices.Contains(names, helper) {
				names = append(names, helper)
			}
		}
	}
	return native.Load(ctx, box, files, true)
}
