package native

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/suggest"
	"github.com/stackgate/stackgate/policy/internal/input"
)

const invalidMetadata = "Invalid policy metadata"

var (
	settingKeys = []string{"level", "actions", "on_unknown"}
	// settingComment is a line of YAML that sets one of them, or opens the block that does.
	settingComment = regexp.MustCompile(`^\s*(custom:\s*$|(level|actions|on_unknown):\s*(\[.*\]|[a-z]*)\s*(#.*)?$)`)
	defaultActions = []result.Action{result.Create, result.Update, result.Replace, result.NoOp}
)

func (l *loader) readMetadata(p *Policy, pkg *regoPackage) {
	if p.Kind == resourceKind {
		p.Actions = defaultActions
	}
	for _, f := range pkg.files {
		for _, a := range f.Module.Annotations {
			if a.Scope == "package" {
				p.Title, p.Description = a.Title, strings.TrimSpace(a.Description)
				l.readCustom(p, f.Module, a)
			} else {
				l.checkScope(a)
			}
		}
		l.checkIgnoredSettings(f.Module)
	}
}

func (l *loader) readCustom(p *Policy, m *ast.Module, a *ast.Annotations) {
	for _, key := range slices.Sorted(maps.Keys(a.Custom)) {
		value, at := a.Custom[key], lineOf(m, a, key)
		switch key {
		case "level":
			p.Level = choose(l, at, key, value, result.Mandatory, result.Overridable, result.Advisory)
		case "on_unknown":
			p.OnUnknown = choose(l, at, key, value, result.UnknownWarns, result.UnknownBlocks)
		case "actions":
			l.readActions(p, at, value)
		case "fix":
			p.Fix = strings.TrimSpace(fmt.Sprint(value))
		case "severity":
			p.Severity = severityOf(value)
		case "aliases":
			p.Aliases = aliasesOf(value)
		default:
			// Other keys are the author's own, unless they are a slip of the pen.
			if meant := suggest.Nearest(key, settingKeys); meant != "" && key != "label" && key != "options" {
				l.errorf(at, invalidMetadata, "custom.%s would have no effect. Did you mean %q?", key, meant)
			}
		}
	}
}

// severityOf ignores any other value, as aliasesOf does any other shape: authors may have their own use for these keys.
func severityOf(value any) result.RuleSeverity {
	text, _ := value.(string)
	switch s := result.RuleSeverity(strings.ToLower(text)); s {
	case result.Critical, result.High, result.Medium, result.Low:
		return s
	}
	return ""
}

func aliasesOf(value any) *result.Names {
	list, _ := value.([]any)
	var names result.Names
	for _, item := range list {
		name, _ := item.(string)
		if name == "" {
			return nil
		}
		names = append(names, name)
	}
	if slices.Sort(names); names == nil {
		return nil
	}
	return new(slices.Compact(names))
}

// lineOf finds the comment that sets a key, since annotations only know where they begin.
func lineOf(m *ast.Module, a *ast.Annotations, key string) *ast.Location {
	for _, c := range m.Comments {
		if c.Location.Row >= a.Location.Row && strings.HasPrefix(strings.TrimSpace(string(c.Text)), key+":") {
			return c.Location
		}
	}
	return a.Location
}

func choose[T ~string](l *loader, at *ast.Location, key string, value any, choices ...T) T {
	text := fmt.Sprint(value)
	if !slices.Contains(choices, T(text)) {
		names := make([]string, len(choices))
		for i, c := range choices {
			names[i] = string(c)
		}
		l.errorf(at, invalidMetadata, "%q is not valid in custom.%s. Choose from: %s.", text, key, strings.Join(names, ", "))
	}
	return T(text)
}

func (l *loader) readActions(p *Policy, at *ast.Location, value any) {
	list, _ := value.([]any)
	switch {
	case p.Kind != resourceKind:
		l.errorf(at, invalidMetadata, "Only resource policies have custom.actions, and %s is a %s policy. Remove it.", p.Name, p.Kind)
		return
	case len(list) == 0:
		l.errorf(at, invalidMetadata, "custom.actions must list at least one action, as in: actions: [create, delete]")
		return
	}
	listed := map[string]bool{}
	for _, item := range list {
		listed[choose(l, at, "actions", item, input.Actions...)] = true
	}
	listed["replace"] = listed["replace"] || listed["create"] || listed["delete"]
	p.Actions = nil
	for _, action := range input.Actions {
		if listed[action] {
			p.Actions = append(p.Actions, result.Action(action))
		}
	}
}

func (l *loader) checkScope(a *ast.Annotations) {
	for _, key := range settingKeys {
		if _, set := a.Custom[key]; set {
			l.errorf(a.Location, invalidMetadata, "custom.%s would have no effect in the scope %q. "+
				"Put it in a METADATA comment directly above the policy's package line.", key, a.Scope)
		}
	}
}

// checkInherited finds settings that a package above the policies means to hand down to them.
func (l *loader) checkInherited(pkg *regoPackage) {
	for _, f := range pkg.files {
		for _, a := range f.Module.Annotations {
			if a.Scope == "subpackages" {
				l.checkScope(a)
			}
		}
	}
}

// checkIgnoredSettings finds settings above the package line that OPA passes
// over: those with no METADATA line, and those that are not under custom.
func (l *loader) checkIgnoredSettings(m *ast.Module) {
	for _, c := range m.Comments {
		if c.Location.Row > m.Package.Location.Row {
			return
		}
		match := settingComment.FindSubmatch(c.Text)
		if match == nil {
			continue
		}
		key := string(match[2])
		if !slices.ContainsFunc(m.Annotations, func(a *ast.Annotations) bool {
			_, set := a.Custom[key]
			return a.Location.Row < m.Package.Location.Row && (set || key == "")
		}) {
			l.errorf(c.Location, invalidMetadata, "This setting would have no effect. Write it in one comment, indented under custom:\n"+
				"# METADATA\n# custom:\n#   level: advisory")
			return
		}
	}
}
