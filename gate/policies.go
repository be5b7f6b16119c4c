package gate

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/policysource"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/policy"
)

const (
	defaultPolicies = "policy"
	builtinPolicies = "builtin"
)

// library loads each combination of policy sources once.
type library struct {
	*run
	sets    map[string]*policy.Set
	fetched map[string]*policysource.Folder
	// offline leaves out the policies that would have to be fetched.
	offline bool
	// lenient lets the settings name rules that these policies do not have.
	lenient bool
}

func (r *run) newLibrary() *library {
	return &library{run: r, sets: map[string]*policy.Set{}, fetched: map[string]*policysource.Folder{}}
}

// sources adds a target's own policies to those of --policy. The default
// applies only where there are neither.
func (l *library) sources(own []string) []string {
	var sources []string
	for _, source := range slices.Concat(l.Policies, own) {
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if len(sources) > 0 {
		return sources
	}
	// A program or note that happens to be called policy is no policy folder.
	if info, err := os.Stat(l.trusted(defaultPolicies)); !fspath.Exists(l.trusted(defaultPolicies)) || err == nil && !info.IsDir() {
		return []string{builtinPolicies}
	}
	return []string{defaultPolicies}
}

// load returns nil after reporting why.
func (l *library) load(ctx context.Context, own []string) *policy.Set {
	sources := l.sources(own)
	key := strings.Join(sources, "\n")
	if set, ok := l.sets[key]; ok {
		return set
	}
	l.sets[key] = nil
	if i := slices.IndexFunc(sources, policysource.IsRemote); l.offline && i >= 0 {
		l.note(result.Warningf(nowhere, "Policies were not validated",
			"%s would have to be fetched, and validate uses no network. stackgate rules fetches and loads it.", policysource.Display(sources[i])))
		return nil
	}
	if options, ok := l.options(ctx, sources); ok {
		set, diags := policy.Load(ctx, options)
		if l.note(diags...) {
			l.sets[key] = set
		}
	}
	return l.sets[key]
}

// loadFor gives each job its policies, and returns what they need of the
// subjects. With no job it still loads them: a broken gate is never a pass.
func (l *library) loadFor(ctx context.Context, jobs []*job) (needs result.Needs, ok bool) {
	if len(jobs) == 0 {
		return needs, l.load(ctx, nil) != nil
	}
	ok = true
	for _, j := range jobs {
		if j.policies = l.load(ctx, j.own.Policies); j.policies == nil {
			ok = false
			continue
		}
		needs.Referrers = needs.Referrers || j.policies.Needs().Referrers
		needs.Document = needs.Document || j.policies.Needs().Document
	}
	return needs, ok
}

func (l *library) options(ctx context.Context, sources []string) (policy.Options, bool) {
	access := l.settings.Access
	options := policy.Options{
		WorkDir: l.Dir, Namespaces: l.Namespaces, AllNamespaces: l.AllNamespaces, Rules: l.ruleSettings(),
		Allow: policy.Allow{HTTPSend: access.HTTPSend, LookupIPAddr: access.LookupIPAddr},
		Run:   l.settings.RunMetadata, Commit: l.Commit, Now: l.Now(), Print: l.log,
	}
	if access.Environment != nil {
		options.Allow.Env = l.environment(access.Environment)
	}
	for _, dir := range l.Data {
		options.Data = append(options.Data, l.local(dir))
	}
	for _, source := range sources {
		switch {
		case source == builtinPolicies:
			options.Builtin = true
		case !policysource.Is(source):
			options.Dirs = append(options.Dirs, l.local(source))
		default:
			folder := l.fetch(ctx, source)
			if folder == nil {
				return options, false
			}
			options.Dirs = append(options.Dirs, policy.Dir{Path: folder.Dir, Name: folder.Name})
			if folder.DataDir != "" {
				options.Data = append(options.Data, policy.Dir{Path: folder.DataDir, Name: folder.Name})
			}
		}
	}
	return options, true
}

func (l *library) local(dir string) policy.Dir {
	return policy.Dir{Path: l.trusted(dir), Name: l.name(l.abs(dir))}
}

func (l *library) fetch(ctx context.Context, source string) *policysource.Folder {
	if folder, ok := l.fetched[source]; ok {
		return folder
	}
	value, workDir := source, l.Dir
	if !policysource.IsRemote(source) && l.trusted(source) != l.abs(source) {
		value, workDir = l.name(l.abs(source)), l.TrustDir
	}
	folder, diags := policysource.Fetch(ctx, value, policysource.Options{WorkDir: workDir, Env: l.Env, Secrets: l.Secrets})
	l.note(diags...)
	if folder != nil {
		l.later(folder.Close)
	}
	l.fetched[source] = folder
	return folder
}

// ruleSettings lets a name match nothing where it may be meant for other
// policies than these.
func (l *library) ruleSettings() []policy.RuleSetting {
	mixed := slices.ContainsFunc(l.settings.Targets, func(t settings.Target) bool { return len(t.Policies) > 0 })
	var all []policy.RuleSetting
	for _, rule := range l.settings.Rules {
		off := rule.Enabled != nil && !*rule.Enabled
		all = append(all, policy.RuleSetting{
			Name: rule.Name, Off: off, Level: rule.Level, OnUnknown: rule.OnUnknown, At: rule.At,
			Optional: l.lenient || mixed || off && len(l.Policies) > 0,
		})
	}
	return all
}

// IsRemote reports whether a value of --policy has to be fetched.
func IsRemote(source string) bool { return policysource.IsRemote(source) }
