package trust

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/stackgate/stackgate/action/github"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/text"
)

const (
	reasonPlaceholder = "<reason>"
	reasonLimit       = 500
)

// filler is what surrounds a reason when the line to copy is pasted or quoted.
var filler = regexp.MustCompile("(?im)stackgate:? +override|" + reasonPlaceholder + "|```(text)?|`|^ *>")

// digest names a set of findings on any commit. A review's commit is no use
// for this: GitHub moves it to the new head after a force push.
func digest(findings []result.Finding) string {
	lines := make([]string, len(findings))
	for i, f := range findings {
		lines[i] = fmt.Sprintf("%q", []string{f.Rule, string(f.Outcome), string(f.Action), f.Target, f.Deployment, f.Component, f.Address, f.Deposed, f.Message})
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return fmt.Sprintf("%x", sum[:16])
}

// Reviews are those of a pull request, with the settings that say whose count.
type Reviews struct {
	// Teams is Client, or one with a token that can read the organisation's members.
	Client, Teams *github.Client
	Pull          *github.PullRequest
	Setup         gate.Setup
}

// Override finds the approval that lifts the findings, or says how to give one.
// Whatever goes wrong, they stay blocking.
func (r Reviews) Override(ctx context.Context, findings []result.Finding) (*result.Override, []result.Diagnostic) {
	approvers := slices.Concat(r.Setup.Users, r.Setup.Teams)
	if len(findings) == 0 {
		return nil, nil
	}
	if len(approvers) == 0 {
		return nil, []result.Diagnostic{result.Notef(nowhere, "Nobody can override findings yet",
			"An approving review could lift %d of these, once the base branch's settings have an override block with users or teams.", len(findings))}
	}
	sum := digest(findings)
	override, notes, err := r.find(ctx, sum)
	if err != nil {
		notes = append(notes, result.Warningf(nowhere, "Reviews could not be checked", "No finding was lifted. Teams need the input teams-token, with a token that can read the organisation's members. %v", err))
	}
	if override == nil {
		return nil, append(notes, result.Notef(nowhere, fmt.Sprintf("A review can lift %d of the blocking findings", len(findings)),
			"It takes an approval from %s, not by the author, with this line and a reason:\n\nstackgate override %s %s", strings.Join(approvers, " or "), sum, reasonPlaceholder))
	}
	return override, append(notes, result.Notef(nowhere, "Overridden by "+override.By, "%s (digest %s)", override.Reason, sum))
}

func (r Reviews) find(ctx context.Context, sum string) (_ *result.Override, notes []result.Diagnostic, _ error) {
	approvals, err := r.Client.Approvals(ctx, r.Pull.Number)
	if err != nil {
		return nil, nil, err
	}
	for _, approval := range approvals {
		if !strings.Contains(approval.Text, sum) {
			continue
		}
		why, failed := r.whyNot(ctx, approval, sum)
		switch {
		case failed != nil:
			err = failed
		case why != "":
			notes = append(notes, result.Warningf(nowhere, "The approval by "+approval.By+" lifts nothing", "%s", why))
		default:
			return &result.Override{By: approval.By, Reason: reason(approval, sum)}, notes, nil
		}
	}
	return nil, notes, err
}

// whyNot explains why an approval that quotes the digest does not count. It is empty if it does.
func (r Reviews) whyNot(ctx context.Context, approval github.Approval, sum string) (string, error) {
	isReviewer := func(user string) bool { return strings.EqualFold(user, approval.By) }
	switch {
	case r.Pull.Author == "":
		return "The pull request's author is not known.", nil
	case isReviewer(r.Pull.Author):
		return "The author cannot override findings.", nil
	case !strings.ContainsFunc(reason(approval, sum), unicode.IsLetter):
		return "It gives no reason after the digest.", nil
	case slices.ContainsFunc(r.Setup.Users, isReviewer):
		return "", nil
	}
	for _, team := range r.Setup.Teams {
		if member, err := r.Teams.InTeam(ctx, team, approval.By); member || err != nil {
			return "", err
		}
	}
	return "The settings name neither this user nor a team in which the token can see them. Teams need the input teams-token.", nil
}

func reason(approval github.Approval, sum string) string {
	rest := filler.ReplaceAllString(strings.ReplaceAll(approval.Text, sum, " "), " ")
	return text.Clip(strings.TrimLeft(strings.Join(strings.Fields(rest), " "), ":-, "), reasonLimit)
}
