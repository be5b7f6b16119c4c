package policy

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/policy/internal/compat"
	"github.com/stackgate/stackgate/policy/internal/hclpolicy"
	"github.com/stackgate/stackgate/policy/internal/native"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

const defaultMaxFindings = 200_000

// Load reads, compiles and checks the policies. The set is nil if any of the
// diagnostics is an error.
func Load(ctx context.Context, options Options) (*Set, []result.Diagnostic) {
	config, diags := read(options)
	if result.HasErrors(diags) {
		return nil, diags
	}
	policies, problems := native.Load(ctx, config.Sandbox, filesOf(config.Folders), false)
	diags = append(diags, problems...)
	foreign, problems := compat.Load(ctx, config)
	diags = append(diags, problems...)
	written, problems := hclpolicy.Load(hclConfig(options, config))
	diags = append(diags, problems...)
	if len(options.Dirs) > 0 && len(policies)+len(foreign.Rules())+len(written.Policies) == 0 && !result.HasErrors(diags) {
		diags = append(diags, nothingWouldRun(config.Folders[0].Name))
	}
	if result.HasErrors(diags) {
		return nil, diags
	}
	s := &Set{maxFindings: cmp.Or(options.Limits.Findings, defaultMaxFindings), keepSecrets: options.KeepSecrets, files: foreign.Files}
	own := &nativeRego{box: config.Sandbox, policies: policies, allowTouched: options.AllowTouched}
	s.languages = []language{own, &otherRego{set: foreign}, terraformPolicy{written}}
	if options.Builtin {
		builtins, problems := newBuiltinRego(*own)
		s.languages, diags = slices.Insert(s.languages, 1, language(builtins)), append(diags, problems...)
	}
	if diags = append(diags, s.configure(options.Rules)...); result.HasErrors(diags) {
		return nil, diags
	}
	return s, diags
}

func nothingWouldRun(folder string) result.Diagnostic {
	return result.Errorf(result.Position{File: folder}, "No policy would run",
		"%s holds no rule that would run. A policy is a .rego file with a package stackgate.<kind>.<name> and a rule deny or warn, or a .policy.hcl file. "+
			"For a conftest policy outside package main, pass --namespace.", folder)
}

// read parses the folders and the data.
func read(options Options) (compat.Config, []result.Diagnostic) {
	if options.Now.IsZero() {
		options.Now = time.Now()
	}
	data, diags := source.Data(options.resolve(options.Data))
	config := compat.Config{
		Namespaces: options.Namespaces, AllNamespaces: options.AllNamespaces, DefaultNamespaces: options.DefaultNamespaces,
		Run: options.Run, Commit: options.Commit, Now: options.Now, WorkDir: options.WorkDir, TrustDir: options.TrustDir, AllowTouched: options.AllowTouched,
		Sandbox: sandbox.New(sandbox.Config{
			Data: data, Print: options.Print, Now: options.Now,
			HTTPSend: options.Allow.HTTPSend, LookupIP: options.Allow.LookupIPAddr, Env: options.Allow.Env,
			Time: options.Limits.Time, Memory: options.Limits.Memory,
		}),
	}
	seen := map[string]bool{}
	for _, dir := range options.resolve(options.Dirs) {
		folder, problems := source.Read(dir, options.Excluded)
		if len(folder.Files)+len(folder.HCL) == 0 && len(problems) == 0 {
			problems = append(problems, nothingWouldRun(dir.Name))
		}
		// One folder may be inside another.
		folder.Files = slices.DeleteFunc(folder.Files, func(f *source.File) bool {
			repeated := seen[f.Path]
			seen[f.Path] = true
			return repeated
		})
		folder.HCL = slices.DeleteFunc(folder.HCL, func(f source.Dir) bool {
			repeated := seen[f.Path]
			seen[f.Path] = true
			return repeated
		})
		config.Folders, diags = append(config.Folders, folder), append(diags, problems...)
	}
	return config, diags
}

func (o Options) resolve(dirs []Dir) []source.Dir {
	var resolved []source.Dir
	for _, d := range dirs {
		dir := source.Dir{Path: fspath.Abs(o.WorkDir, d.Path), Name: cmp.Or(d.Name, filepath.ToSlash(filepath.Clean(d.Path)))}
		if !slices.Contains(resolved, dir) {
			resolved = append(resolved, dir)
		}
	}
	return resolved
}

func filesOf(folders []source.Folder) []*source.File {
	var files []*source.File
	for _, folder := range folders {
		files = append(files, folder.Files...)
	}
	return files
}
