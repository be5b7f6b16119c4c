package gate

import (
	"context"
	"fmt"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/fixture"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/settings"
	"github.com/stackgate/stackgate/policy"
)

// fixtureFolder is where a policy folder keeps its fixtures, and the package of their tests.
const fixtureFolder = "testdata"

// testFixtures previews the folders under each policy folder's testdata, or under Paths, as one test each.
func testFixtures(ctx context.Context, in inputs, run string) (tests []policy.TestResult, diags []result.Diagnostic) {
	filter, err := regexp.Compile(run)
	if err != nil {
		return nil, []result.Diagnostic{result.Errorf(nowhere, "Invalid test filter", "%v.", err)}
	}
	dirs := in.Paths
	for _, source := range in.Policies {
		dir := path.Join(source, fixtureFolder)
		if info, err := os.Stat(in.project.Abs(dir)); err == nil && info.IsDir() && project.IsLocal(source) && len(in.Paths) == 0 {
			dirs = append(dirs, dir)
		}
	}
	// Fixtures test the policies as they are written, whatever the settings make of them.
	bare := *in.project
	bare.Settings = settings.Settings{Access: bare.Settings.Access, RunMetadata: bare.Settings.RunMetadata, PolicyInputs: bare.Settings.PolicyInputs}
	in.project, in.Preview = &bare, true
	policies := newLibrary(in)
	for _, dir := range dirs {
		folders, err := fixture.Find(in.Dir, in.project.Abs(dir))
		if err != nil {
			return nil, []result.Diagnostic{result.Errorf(result.Position{File: dir}, "Cannot read the fixtures", "%v.", err)}
		}
		name := func(folder string) string { return strings.TrimPrefix(folder, in.project.Name(dir)+"/") }
		chosen := func(folder string) bool { return filter.MatchString(fixtureFolder + "." + name(folder)) }
		if !slices.ContainsFunc(folders, func(f *fixture.Folder) bool { return chosen(f.Name) }) {
			continue
		}
		in.Paths = []string{dir}
		failures, problems := previewFixtures(ctx, in, policies, folders, chosen)
		diags = append(diags, problems...)
		for _, folder := range folders {
			if chosen(folder.Name) {
				tests = append(tests, fixtureResult(folder, name(folder.Name), failures[folder.Name]))
			}
		}
	}
	return tests, diags
}

// previewFixtures fills in the folders' problems. It returns why some of them could not be judged, by name.
func previewFixtures(ctx context.Context, in inputs, policies *library, folders []*fixture.Folder, chosen func(string) bool) (map[string][]string, []result.Diagnostic) {
	s, diags := work.Select(ctx, request(in, nil))
	set, problems := policies.load(ctx, nil)
	if s == nil || set == nil {
		return nil, append(diags, problems...)
	}
	items := slices.DeleteFunc(s.Items, func(item *work.Item) bool { return !chosen(item.Dir) })
	draft, _ := judgeAll(ctx, in, policies, items, func(*result.Plan) []string { return nil })
	failures := map[string][]string{}
	for _, d := range draft.Diagnostics {
		if d.Severity == result.SeverityError && d.Target != "" {
			failures[d.Target] = append(failures[d.Target], fmt.Sprintf("%s:%d: %s: %s", d.File, d.Line, d.Summary, d.Detail))
		} else if d.Severity != result.SeverityNote && !slices.Contains(problems, d) {
			diags = append(diags, d)
		}
	}
	for _, unit := range draft.Units {
		if unit.Status == result.Errored && failures[unit.Target] == nil {
			failures[unit.Target] = []string{"It was not planned: " + unit.Reason}
		}
	}
	byAlias := map[string][]string{}
	for _, rule := range set.Rules() {
		for _, alias := range rule.Aliases.List() {
			byAlias[alias] = append(byAlias[alias], rule.Name)
		}
	}
	fixture.Compare(folders, draft.Findings, byAlias)
	return failures, diags
}

func fixtureResult(folder *fixture.Folder, name string, failures []string) policy.TestResult {
	test := policy.TestResult{Package: fixtureFolder, Name: name, File: folder.File, Line: 1, Status: TestPassed}
	switch {
	case len(failures) > 0:
		test.Status, test.Message = TestErrored, strings.Join(failures, "\n")
	case len(folder.Problems) > 0:
		test.Status, test.Message = TestFailed, strings.Join(folder.Problems, "\n")
	}
	return test
}
