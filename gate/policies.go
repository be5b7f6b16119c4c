package gate

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/policysource"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/policy"
)

// library loads each combination of policy sources once, and fetches each source once.
type library struct {
	in      inputs
	sets    map[string]loaded[*policy.Set]
	fetched map[string]loaded[*policysource.Folder]
	// variants holds the library as each list of a target's own rule blocks makes it.
	variants map[string]*library
	// offline leaves out the policies that would have to be fetched.
	offline bool
	// lenient lets the settings name rules that these policies do not have.
	lenient bool
	// conftest stands in for the flags that are not given.
	conftest loaded[project.Conftest]
}

// loaded has a nil value if the diagnostics say why.
type loaded[T any] struct {
	value T
	diags []result.Diagnostic
}

func newLibrary(in inputs) *library {
	l := &library{in: in, sets: map[string]loaded[*policy.Set]{}, fetched: map[string]loaded[*policysource.Folder]{}}
	l.conftest.value, l.conftest.diags = in.project.Conftest()
	return l
}

// sources adds a target's own policies to those of --policy. The default
// applies only where there are neither.
func (l *library) sources(own []string) []string {
	var sources []string
	for _, source := range slices.Concat(l.in.Policies, own) {
		if !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if len(sources) > 0 {
		return sources
	}
	if named := l.conftest.value.Policies; len(named) > 0 {
		return named
	}
	// A program or note that happens to be called policy is no policy folder.
	folder := l.in.project.Trusted(project.DefaultPolicies)
	if info, err := os.Stat(folder); !fspath.Exists(folder) || err == nil && !info.IsDir() {
		return []string{project.BuiltinPolicies}
	}
	return []string{project.DefaultPolicies}
}

// load returns a nil set if the diagnostics say why.
func (l *library) load(ctx context.Context, own []string) (*policy.Set, []result.Diagnostic) {
	sources := l.sources(own)
	key := strings.Join(sources, "\n")
	known, ok := l.sets[key]
	if !ok {
		known.value, known.diags = l.compile(ctx, sources)
		l.sets[key] = known
	}
	return known.value, known.diags
}

func (l *library) compile(ctx context.Context, sources []string) (*policy.Set, []result.Diagnostic) {
	var names []string
	for _, source := range sources {
		if names = append(names, policysource.Display(source)); l.offline && policysource.IsRemote(source) {
			return nil, []result.Diagnostic{result.Warningf(nowhere, "Policies were not validated",
				"%s would have to be fetched, and validate uses no network. stackgate rules fetches and loads it.", policysource.Display(source))}
		}
	}
	defer debuglog.Stage(ctx, "load-policies", "sources", strings.Join(names, ", "))()
	options, diags := l.options(ctx, sources)
	if result.HasErrors(diags) {
		return nil, diags
	}
	set, problems := policy.Load(ctx, options)
	if diags = append(diags, problems...); result.HasErrors(diags) {
		return nil, diags
	}
	debuglog.From(ctx).Debug("policies loaded", "rules", len(set.Rules()), "trusted_checkout", l.in.CI.TrustDir != "")
	return set, diags
}

// loadEvery loads the run's policies, and those of each target block.
func (l *library) loadEvery(ctx context.Context) (sets []*policy.Set, diags []result.Diagnostic) {
	for _, target := range append([]settings.Target{{}}, l.in.project.Settings.Targets...) {
		set, problems := l.load(ctx, target.Policies)
		if diags = append(diags, problems...); set != nil {
			sets = append(sets, set)
		}
	}
	return sets, diags
}

// filesRead names the files that a target's policies read as they run. Policies
// that do not load may read anything; their targets are then selected, and report why.
func (l *library) filesRead(ctx context.Context, own []string) (names []string, anything bool) {
	// A path starts beside its policy, so those that are fetched or built in reach nothing here.
	if !slices.ContainsFunc(l.sources(own), project.IsLocal) {
		return nil, false
	}
	set, _ := l.load(ctx, own)
	if set == nil {
		return nil, true
	}
	paths, anything := set.Files()
	for _, path := range paths {
		if names = append(names, path); l.in.CI.TrustDir != "" {
			names = append(names, fspath.Name(l.in.CI.TrustDir, path))
		}
	}
	return names, anything
}

// loadFor gives each item its policies, and returns what they need of the
// subjects. With no item it still loads them: a broken gate is never a pass.
func (l *library) loadFor(ctx context.Context, items []*work.Item) (sets map[*work.Item]*policy.Set, needs result.Needs, diags []result.Diagnostic) {
	if len(items) == 0 {
		_, diags = l.load(ctx, nil)
	}
	sets = map[*work.Item]*policy.Set{}
	for _, item := range items {
		set, problems := l.loadWith(ctx, item.Policies, item.Rules)
		if sets[item], diags = set, append(diags, problems...); set != nil {
			needs.Referrers, needs.Document = needs.Referrers || set.Needs().Referrers, needs.Document || set.Needs().Document
			needs.DataSources, needs.Secrets = needs.DataSources || set.Needs().DataSources, needs.Secrets || set.Needs().Secrets
		}
	}
	return sets, needs, diags
}

func (l *library) options(ctx context.Context, sources []string) (options policy.Options, diags []result.Diagnostic) {
	access := l.in.project.Settings.Access
	options = policy.Options{
		WorkDir: l.in.Dir, Namespaces: l.in.Namespaces, AllNamespaces: l.in.AllNamespaces, Rules: l.ruleSettings(),
		Allow: policy.Allow{HTTPSend: access.HTTPSend, LookupIPAddr: access.LookupIPAddr},
		Run:   l.in.project.Settings.RunMetadata, Commit: l.in.CI.Commit, Now: l.in.Now(), Print: l.in.Print,
		// verdict.Seal hides secrets, and knows which words are the rule's own.
		KeepSecrets: true, TrustDir: l.in.CI.TrustDir, AllowTouched: l.in.AllowTouched,
		Inputs: l.in.project.Settings.PolicyInputs, InputEnv: l.in.Env, Excluded: l.in.project.Settings.Excludes,
	}
	if diags = slices.Clone(l.conftest.diags); result.HasErrors(diags) {
		return options, diags
	}
	l.chooseNamespaces(&options, sources)
	if access.Environment != nil {
		options.Allow.Env = environment(l.in.Env, access.Environment)
	}
	data := l.in.Data
	if len(data) == 0 {
		data = l.conftest.value.Data
	}
	for _, dir := range data {
		options.Data = append(options.Data, l.local(dir))
	}
	for _, source := range sources {
		switch {
		case source == project.BuiltinPolicies:
			options.Builtin = true
		case !policysource.Is(source):
			options.Dirs = append(options.Dirs, l.local(source))
		default:
			folder, problems := l.fetch(ctx, source)
			if diags = append(diags, problems...); folder == nil {
				return options, diags
			}
			options.Dirs = append(options.Dirs, policy.Dir{Path: folder.Dir, Name: folder.Name})
			if folder.DataDir != "" {
				options.Data = append(options.Data, policy.Dir{Path: folder.DataDir, Name: folder.Name})
			}
		}
	}
	return options, diags
}

// chooseNamespaces takes conftest.toml's unless a flag chose. They must exist only in the policies that the file is about.
func (l *library) chooseNamespaces(options *policy.Options, sources []string) {
	if len(options.Namespaces) > 0 || options.AllNamespaces {
		return
	}
	c := l.conftest.value
	options.AllNamespaces = c.AllNamespaces
	if slices.Equal(sources, l.in.project.DefaultSources()) {
		options.Namespaces = c.Namespaces
	} else {
		options.DefaultNamespaces = c.Namespaces
	}
}

func (l *library) local(dir string) policy.Dir {
	return policy.Dir{Path: l.in.project.Trusted(dir), Name: l.in.project.Name(dir)}
}

func (l *library) fetch(ctx context.Context, source string) (*policysource.Folder, []result.Diagnostic) {
	known, ok := l.fetched[source]
	if ok {
		debuglog.From(ctx).Debug("policies already fetched", "source", policysource.Display(source))
		return known.value, known.diags
	}
	defer debuglog.Stage(ctx, "fetch-policies", "source", policysource.Display(source))()
	p := l.in.project
	value, workDir := source, p.Dir
	if !policysource.IsRemote(source) && p.Trusted(source) != p.Abs(source) {
		value, workDir = p.Name(source), p.TrustDir
	}
	known.value, known.diags = policysource.Fetch(ctx, value, policysource.Options{WorkDir: workDir, Env: l.in.Env, Secrets: l.in.Secrets})
	if known.value != nil {
		l.in.life.onClose(known.value.Close)
	}
	l.fetched[source] = known
	return known.value, known.diags
}

// ruleSettings lets a name match nothing where it may be meant for other
// policies than these.
func (l *library) ruleSettings() []policy.RuleSetting {
	mixed := slices.ContainsFunc(l.in.project.Settings.Targets, func(t settings.Target) bool { return len(t.Policies) > 0 })
	var all []policy.RuleSetting
	for _, rule := range l.in.project.Settings.Rules {
		off := rule.Enabled != nil && !*rule.Enabled
		all = append(all, policy.RuleSetting{
			Name: rule.Name, Off: off, Level: rule.Level, OnUnknown: rule.OnUnknown, At: rule.At,
			Optional: l.lenient || mixed || isOwnRule(rule.Name) || off && len(l.in.Policies) > 0,
		})
	}
	return all
}
