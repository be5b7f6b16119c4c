package builtin_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite docs/rules.md")

const referencePath = "../../docs/rules.md"

const introduction = `<!-- Generated from policy/builtin. To change it, edit a rule and run: go generate ./policy/builtin -->

# Built-in rules

These %d rules run when there is no ´policy/´ folder. To run them beside your own, pass
´--policy builtin --policy policy´. ´stackgate rules NAME´ explains one, and ´stackgate rules --severity critical --provider aws´
lists some. The [settings](settings.md) can turn a rule off, change its level, or waive it for one resource. All of these
also take a rule's aliases, which are Checkov's and Trivy's ids for the same check.

| Level | Used for | Blocks |
|---|---|---|
| mandatory | What is almost never intended | Yes |
| overridable | What is sometimes intended, such as a public bucket or a delete | Yes, until a reviewer approves it |
| advisory | Good practice whose cost a team should weigh | No |

A rule that blocks may also give warnings, which never do.

## What is covered

Each number counts the rules for a kind of problem. A test walks the providers' schemas for the arguments of each kind but the
last three, and fails for a type that has one and is neither covered nor [exempt with a reason](../policy/builtin/kinds_test.go).
Names from older providers, such as azurerm 3's ´enable_https_traffic_only´, are read too.

%s
Google Cloud always encrypts what it stores.

## What the words mean

| Word | Meaning |
|---|---|
| The internet | The ranges of one rule hold as many public addresses as an IPv4 ´/8´ or an IPv6 ´/16´, however they are spelt. On Azure, also ´*´, ´Internet´ and ´AzureCloud´ |
| A condition that keeps strangers out | It demands an account, organization, principal, source, VPC or address range, with no wildcard in that part. Negated tests, ´IfExists´, tags, MFA, external ids and referers keep nobody out |
| A condition that limits a grant | Any but one on how its holder signs in: TLS, MFA, address, VPC, time or user agent |
| Every resource | ´*´ or ´NotResource´. For the routes to more rights, also all roles, users, groups, policies, functions or instances of an account |

## What the rules do not see

- **Account-wide settings.** An account that encrypts every EBS volume by default can turn that rule off. Service control
  policies and permissions boundaries are not weighed.
- **Other units.** A bucket's access block or a VPC's flow log counts only if it refers to that resource from the same unit.
  Likewise, the rules that use a load balancer or a prefix list are seen only in its unit, and the finding is on it.
- **Sums of several resources.** Each policy and each firewall rule is judged alone. ´iam:PassRole´ in one policy and
  ´ec2:RunInstances´ in another give no more than a warning, and a chain of roles passes. So does the right to pass, assume or
  act as one named role or service account: if that is an administrator, only its own grant is reported. A firewall rule is reported although one of higher priority denies the same.
- **Near misses.** A public range smaller than a ´/8´ passes, as does a database on an unusual port, or ´iam:PassRole´ on
  ´role/app-*´ when one of those roles is an administrator.
- **What may well be meant.** Reading every S3 object, an EKS access entry for a cluster administrator, Contributor on a resource
  group, an SNS topic with no key, builds that a pull request starts, an API key with no restrictions and routes in an OpenAPI ´body´ with no ´security´ all pass.
- **Some defaults.** A launch template that says nothing of IMDS passes, as do a storage account with no network rules and an
  Autopilot cluster that names no service account.
- **What a resource belongs to.** An OpenSearch domain's separate policy is judged as if the domain were outside a VPC, and a
  WebSocket API's default route can be taken for an HTTP API's. Waive those.
- **Blocks in a saved plan with no source.** Plan JSON cannot show that a block was left out, so some answers are unknown.
  Give the directory too: ´stackgate check --plan plan.json DIR´.
- **What scripts do.** User data and provisioners are not run, so a script that publishes a key passes.
- **Helm charts.** The rules read a release's values and address, and not the chart's templates.
`

var groups = []struct{ folder, heading string }{
	{"general", "Every provider"}, {"aws", "AWS"}, {"azure", "Azure"}, {"google", "Google Cloud"}, {"kubernetes", "Kubernetes"},
}

// coverage is the table of kinds and clouds.
func coverage(rules []rule) string {
	table := "| Kind | AWS | Azure | Google Cloud | Kubernetes and Helm |\n|---|---|---|---|---|\n"
	for _, k := range kinds {
		cells := []string{k.name}
		for _, group := range groups[1:] {
			found := slices.DeleteFunc(slices.Clone(rules), func(r rule) bool {
				return !slices.Contains(strings.Fields(k.rules), r.Name) || r.group() != group.folder && r.group() != "general"
			})
			cell := "none"
			if len(found) > 0 {
				cell = fmt.Sprintf("[%d](#%s)", len(found), found[0].Name)
			}
			cells = append(cells, cell)
		}
		table += "| " + strings.Join(cells, " | ") + " |\n"
	}
	return table
}

func reference(rules []rule) string {
	var page strings.Builder
	fmt.Fprintf(&page, strings.ReplaceAll(introduction, "´", "`"), len(rules), coverage(rules))
	for _, group := range groups {
		var sections strings.Builder
		fmt.Fprintf(&page, "\n## %s\n\n| Rule | Level | Severity | Checks that |\n|---|---|---|---|\n", group.heading)
		for _, r := range rules {
			if r.group() != group.folder {
				continue
			}
			fmt.Fprintf(&page, "| [%s](#%[1]s) | %s | %s | %s |\n", r.Name, r.Level, r.Severity, r.Title)
			fmt.Fprintf(&sections, "\n### %s\n\n%s\n\n**Fix:** %s\n", r.Name, r.Description, r.Fix)
			if len(r.Types) > 0 {
				fmt.Fprintf(&sections, "\n**Types:** `%s`\n", strings.Join(r.Types, "`, `"))
			}
			if r.Aliases != nil {
				fmt.Fprintf(&sections, "\n**Aliases:** %s\n", strings.Join(r.Aliases.List(), ", "))
			}
		}
		page.WriteString(sections.String())
	}
	return page.String()
}

func TestReferenceIsCurrent(t *testing.T) {
	want := reference(readRules(t))
	if *update {
		if err := os.WriteFile(referencePath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(referencePath); err != nil || string(got) != want {
		t.Errorf("docs/rules.md is out of date; run go generate ./policy/builtin (%v)", err)
	}
}
