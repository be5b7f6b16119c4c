package policy_test

import (
	"fmt"
	"os"
	"regexp"
	"testing"
)

func TestTheReferencesPoliciesLoad(t *testing.T) {
	page, err := os.ReadFile("../docs/policies.md")
	if err != nil {
		t.Fatal(err)
	}
	f := files{}
	for i, block := range regexp.MustCompile("(?s)```rego\n(.*?)```").FindAllSubmatch(page, -1) {
		f[fmt.Sprintf("policy/%d.rego", i)] = string(block[1])
	}
	if rules := load(t, f.options(t)).Rules(); len(rules) != len(f) {
		t.Errorf("%d examples gave %d rules", len(f), len(rules))
	}
}
