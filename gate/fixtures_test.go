package gate

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/internal/testenv"
	"github.com/stackgate/stackgate/policy"
)

const fixtureArchive = `-- policy/size_cap.rego --
# METADATA
# custom:
#   aliases: [SIZE_1]
package stackgate.resource.size_cap

deny contains "Too big." if input.after.input.size > 10
-- .stackgate.hcl --
rule "size_cap" {
  enabled = false
}
-- policy/testdata/met/main.tf --
# want: SIZE_1 deny
resource "terraform_data" "many" {
  count = 2
  input = { size = 50 }
}

resource "terraform_data" "later" {
  // want: size_cap unknown
  input = { size = length(terraform_data.many[0].id) }
}

resource "terraform_data" "quoted" {
  input = { size = 1, note = "# want: size_cap deny" }
}
-- policy/testdata/unwanted/main.tf --
resource "terraform_data" "large" {
  input = { size = 50 }
}
-- policy/testdata/outcome/main.tf --
# want: size_cap unknown
resource "terraform_data" "large" {
  input = { size = 50 }
}
-- policy/testdata/neighbour/main.tf --
# want: size_cap deny
resource "terraform_data" "large" {
  input = { size = 1 }
}

# want: size_cap deny
resource "terraform_data" "larger" {
  input = { size = 50 }
}
-- policy/testdata/misspelt/main.tf --
# want: size_cap denied
resource "terraform_data" "small" {}
-- policy/testdata/broken/main.tf --
resource "terraform_data" "a" {
  input = var.missing
}
`

func runFixtures(t *testing.T, archive string, which TestOptions) map[string]policy.TestResult {
	t.Helper()
	report, outcome := Test(t.Context(), Options{Dir: testenv.Dir(t, archive), Env: testenv.Env(t), Terraform: testenv.Tool(t, "terraform")}, which)
	if report == nil {
		t.Fatalf("the tests did not run: %+v", outcome.Diagnostics)
	}
	tests := map[string]policy.TestResult{}
	for _, test := range report.Tests {
		tests[test.Name] = test
	}
	return tests
}

func TestFixturesAreComparedWithTheirComments(t *testing.T) {
	tests := runFixtures(t, fixtureArchive, TestOptions{})
	if got := tests["met"]; got.Status != TestPassed {
		t.Errorf("met: %+v", got)
	}
	if got := tests["broken"]; got.Status != TestErrored || !strings.Contains(got.Message, "policy/testdata/broken/main.tf:2") {
		t.Errorf("broken: %+v", got)
	}
	for name, says := range map[string]string{
		"unwanted":  "not wanted: size_cap deny on terraform_data.large: Too big.",
		"outcome":   "main.tf:1: wanted size_cap unknown on terraform_data.large,",
		"neighbour": "main.tf:1: wanted size_cap deny on terraform_data.large,",
		"misspelt":  "main.tf:1: write this as",
	} {
		if got := tests[name]; got.Status != TestFailed || !strings.Contains(got.Message, says) {
			t.Errorf("%s must fail with %q: %+v", name, says, got)
		}
	}
}

func TestFixturesAreChosenByName(t *testing.T) {
	if tests := runFixtures(t, fixtureArchive, TestOptions{Run: `testdata\.met$`}); len(tests) != 1 || tests["met"].Status != TestPassed {
		t.Errorf("tests: %+v", tests)
	}
}

func TestFixturesAsWindowsSavesThem(t *testing.T) {
	rule, _, _ := strings.Cut(fixtureArchive, "-- .stackgate.hcl")
	fixture := "\ufeff# want: size_cap deny\r\nresource \"terraform_data\" \"large\" {\r\n  input = { size = 50 }\r\n}\r\n"
	if got := runFixtures(t, rule+"-- policy/testdata/saved/main.tf --\n"+fixture, TestOptions{})["saved"]; got.Status != TestPassed {
		t.Errorf("saved: %+v", got)
	}
}
