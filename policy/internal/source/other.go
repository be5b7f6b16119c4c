package source

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
)

// IsPolicyHCL reports a file of Terraform policy.
func (d Dir) IsPolicyHCL() bool { return hasSuffix(d.Path, ".policy.hcl") }

// IsPolicyTest reports a file of mocks for Terraform policy.
func (d Dir) IsPolicyTest() bool { return hasSuffix(d.Path, ".policytest.hcl") }

// PolicyHCL lists the files of Terraform policy in and below d. What cannot be read has none.
func (d Dir) PolicyHCL() (files []Dir) {
	entries, _ := d.list(".hcl")
	for _, e := range entries {
		if file := (Dir{Path: e.path, Name: d.nameOf(e)}); file.IsPolicyHCL() {
			files = append(files, file)
		}
	}
	return files
}

func hasSuffix(path, suffix string) bool { return strings.HasSuffix(strings.ToLower(path), suffix) }

var policyBlock = regexp.MustCompile(`(?m)^(resource|provider|module)_policy\s+"`)

// cannotRun refuses a Sentinel policy, and Terraform policy in a file that is not named for it.
func (d Dir) cannotRun() []result.Diagnostic {
	if hasSuffix(d.Path, ".sentinel") {
		return []result.Diagnostic{result.Errorf(result.Position{File: d.Name}, "Sentinel policies cannot run",
			"stackgate cannot run %s, so what it checks would pass unchecked. Rewrite it in Rego or as a .policy.hcl file. "+
				"To go on without it, move it out of the policy folder, or exclude it in the settings: exclude = [\"**/*.sentinel\"].", d.Name)}
	}
	src, _ := text.ReadFile(d.Path, maxRegoBytes) // Whatever has a use for the file says if it cannot be read.
	if found := policyBlock.FindIndex(src); found != nil {
		return []result.Diagnostic{result.Errorf(result.Position{File: d.Name, Line: 1 + bytes.Count(src[:found[0]], []byte("\n"))}, "Policy would not run",
			"%s holds Terraform policy, which is read only from files named NAME.policy.hcl. Rename it, or add it to exclude in the settings.", d.Name)}
	}
	return nil
}
