package compat

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// TestGroup is files that compile together, for `stackgate test`.
type TestGroup struct {
	// Own are the files whose tests run in this group. They are all native, or none is. Every
	// file is among the Own of one group, but for a Spacelift or Scalr policy, which is in one
	// for each of its test files.
	Own []*source.File
	// Files are Own and all that they need. Wider, if set, is for when those do not compile.
	Files, Wider []*source.File
	// Apart is set for one policy with its tests, which the other groups do without.
	Apart    bool
	Builtins map[string]*topdown.Builtin
	Sandbox  *sandbox.Sandbox
}

// TestGroups sorts the files into groups. As in `conftest verify`, namespaces play no part.
func TestGroups(config Config) ([]TestGroup, []result.Diagnostic) {
	lib, diags := newLibrary(config)
	lib.adoptTests()
	mocks, problems := lib.readMocks()
	var groups []TestGroup
	alone := func(f *source.File) bool { return lib.owner[f] == spacelift || lib.owner[f] == scalr }
	add := func(own, files, wider []*source.File) {
		box := lib.sandbox
		// A test file comes after its policy.
		for _, f := range own {
			if mocked := mocks[subject(f)]; mocked != nil {
				box = mocked
			}
		}
		if len(own) > 0 {
			groups = append(groups, TestGroup{Own: own, Files: files, Wider: wider, Apart: box != lib.sandbox || alone(own[0]), Builtins: lib.builtins, Sandbox: box})
		}
	}
	for _, own := range pairTests(lib.where(alone)) {
		if lib.owner[own[0]] == spacelift {
			add(own, lib.withSpaceliftHelpers(own), nil)
		} else {
			add(own, source.Closure(own, lib.helpersOf(own, lib.home[own[0]])), nil)
		}
	}
	for _, together := range groupBy(lib.where(func(f *source.File) bool { return !alone(f) }), lib.setOf) {
		helpers := lib.files
		if m := lib.setOf(together[0]).manifest; m != nil {
			helpers = slices.Concat(together, lib.helpersOf(together, m))
		}
		for _, own := range groupBy(together, func(f *source.File) *sandbox.Sandbox { return mocks[subject(f)] }) {
			all, mine := source.Closure(own, helpers), mocks[subject(own[0])]
			if mine == nil {
				add(own, all, nil)
				continue
			}
			// A library whose policies each have a mock tests them one at a time, so two in one package may well clash.
			add(own, source.Closure(own, slices.DeleteFunc(slices.Clone(helpers), func(f *source.File) bool {
				return mocks[subject(f)] != nil && packageName(f) == packageName(own[0])
			})), all)
		}
	}
	return groups, append(diags, problems...)
}

// policySet is the files that share packages: the native ones, those under one manifest, or the rest.
type policySet struct {
	native   bool
	manifest *manifest
}

func (lib *library) setOf(f *source.File) policySet {
	if isNative(f) {
		return policySet{native: true}
	}
	return policySet{manifest: lib.home[f]}
}

// groupBy keeps the order of the items.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	positions := map[K]int{}
	for _, item := range items {
		k := key(item)
		if _, seen := positions[k]; !seen {
			positions[k], groups = len(groups), append(groups, nil)
		}
		groups[positions[k]] = append(groups[positions[k]], item)
	}
	return groups
}

// subject is the path of NAME, for NAME.rego, NAME_test.rego and NAME.test.rego.
func subject(f *source.File) string {
	return strings.TrimSuffix(strings.TrimSuffix(stem(f), "_test"), ".test")
}

func isTestFile(f *source.File) bool { return subject(f) != stem(f) }

// adoptTests gives a test to the tool of its policy, although it is in a package such as spacelift_test.
func (lib *library) adoptTests() {
	tools := map[string]*tool{}
	for _, f := range lib.files {
		tools[stem(f)] = lib.owner[f]
	}
	for _, f := range lib.where(func(f *source.File) bool { return isTestFile(f) && lib.owner[f] == nil && !isNative(f) }) {
		if lib.owner[f] = tools[subject(f)]; packageName(f) == "spacelift_test" {
			lib.owner[f] = spacelift
		}
	}
}

// pairTests puts name_test.rego or name.test.rego after name.rego. A test file
// with another name goes with the policies in its folder, or else with its namesake elsewhere.
func pairTests(files []*source.File) [][]*source.File {
	policies := slices.DeleteFunc(slices.Clone(files), isTestFile)
	tested := map[*source.File]bool{}
	var groups [][]*source.File
	for _, test := range files {
		if !isTestFile(test) {
			continue
		}
		var partners []*source.File
		for _, part := range []func(string) string{filepath.Clean, filepath.Dir, filepath.Base} {
			if len(partners) == 0 {
				partners = slices.DeleteFunc(slices.Clone(policies), func(f *source.File) bool { return part(stem(f)) != part(subject(test)) })
			}
		}
		for _, f := range partners {
			tested[f] = true
		}
		groups = append(groups, append(partners, test))
	}
	for _, f := range policies {
		if !tested[f] {
			groups = append(groups, []*source.File{f})
		}
	}
	return groups
}

// readMocks gives a sandbox for each subject that has a mock, with that among its data.
func (lib *library) readMocks() (mocks map[string]*sandbox.Sandbox, diags []result.Diagnostic) {
	mocks = map[string]*sandbox.Sandbox{}
	for _, files := range groupBy(lib.files, subject) {
		name := subject(files[0])
		read := func(suffixes ...string) (ast.Object, []result.Diagnostic) {
			var found []source.Dir
			for _, suffix := range suffixes {
				if fspath.Exists(name + suffix) {
					found = append(found, source.Dir{Path: name + suffix, Name: path.Join(path.Dir(files[0].Name), filepath.Base(name)+suffix)})
				}
			}
			return source.Data(found)
		}
		data, problems := read("_mock.json", ".mock.json")
		if diags = append(diags, problems...); data.Len() == 0 {
			// NAME.json may be anything, so only a key of that name makes it a mock.
			if data, _ = read(".json"); data.Get(ast.InternedTerm("mock")) == nil {
				continue
			}
		}
		lib.sandbox.Data().Foreach(func(key, value *ast.Term) { data.Insert(key, value) })
		mocks[name] = lib.sandbox.WithData(data)
	}
	return mocks, diags
}
