package compat

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/policy/internal/compat/mention"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/source"
)

// finding keeps what markExisting needs.
type finding struct {
	result.Finding
	check    *check
	member   *ast.Term
	mentions []mention.Mention
	// namesakes are what the same words may name as well.
	namesakes []mention.Mention
}

func (e *evaluation) finding(c *check, outcome result.Outcome, at result.Position, message string) result.Finding {
	return result.Finding{
		Rule: c.Name, Level: c.Level, Outcome: outcome, Message: message, File: at.File, Line: at.Line,
		Target: e.unit.Target, Deployment: e.unit.Deployment, Component: e.unit.Component,
	}
}

func (e *evaluation) findings(ctx context.Context, g *group, a answer) []finding {
	var found []finding
	err := a.err
	for _, member := range a.members {
		message, problem := g.message(member)
		if problem != nil {
			err = cmp.Or(err, fmt.Errorf("%v %w", a.check.ref, problem))
			continue
		}
		found = append(found, e.denial(ctx, a.check, member, message))
	}
	if err == nil {
		return found
	}
	at := a.check.At
	if failure, ok := errors.AsType[*topdown.Error](err); ok && failure.Location != nil {
		at = source.At(failure.Location)
	}
	message := strings.TrimSuffix(sandbox.Describe(err), ".") + "."
	return append(found, finding{Finding: e.finding(a.check, result.OutcomeError, at, message)})
}

func (g *group) message(member *ast.Term) (string, error) {
	for _, candidate := range []*ast.Term{member, field(member, "msg")} {
		if text, ok := candidate.Value.(ast.String); ok {
			return cmp.Or(string(text), "The policy gave an empty message."), nil
		}
	}
	if g.tool != hcp {
		return "", fmt.Errorf("has a member of type %s. Each must be a string, or an object whose msg is one", ast.ValueName(member.Value))
	}
	// HCP Terraform fails on any member, and shows it as JSON.
	value, err := ast.JSON(member.Value)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err = encoder.Encode(value)
	return strings.TrimSpace(text.String()), err
}

// denial points at the first resource that the member names.
func (e *evaluation) denial(ctx context.Context, c *check, member *ast.Term, message string) finding {
	f := finding{check: c, member: member}
	for _, text := range texts(member) {
		f.mentions, f.namesakes = append(f.mentions, e.finder.In(text)...), append(f.namesakes, e.finder.Namesakes(text)...)
	}
	f.mentions = slices.CompactFunc(f.mentions, func(a, b mention.Mention) bool { return a.Address == b.Address })
	if len(f.mentions) == 0 {
		f.Finding = e.finding(c, result.OutcomeDeny, e.unitPosition(), message)
	} else {
		first := f.mentions[0]
		f.Finding = e.finding(c, result.OutcomeDeny, first.Resources[0].At.Locate(first.Attribute), message)
		f.Address, f.Action = first.Address, first.Resources[0].Action
	}
	// A _loc in the plan itself, from data.conftest.file, is of less use than the resource's line.
	if at := ownPosition(member); at.File != "" && (len(f.mentions) == 0 || at.File != filepath.Base(planFile(ctx))) {
		f.File, f.Line = at.File, at.Line
	}
	return f
}

// texts lists the strings in a member, starting with those likeliest to name its subject.
func texts(member *ast.Term) []string {
	var found []string
	var collect func(*ast.Term)
	collect = func(t *ast.Term) {
		if text, ok := t.Value.(ast.String); ok {
			found = append(found, string(text))
		}
		for _, inner := range elements(t.Value) {
			collect(inner)
		}
	}
	for _, key := range []string{"address", "resource", "msg"} {
		if text, ok := field(member, key).Value.(ast.String); ok {
			found = append(found, string(text))
		}
	}
	collect(member)
	return found
}

// ownPosition reads conftest's _loc. Reports quote the line, so it must be in the working directory.
func ownPosition(member *ast.Term) result.Position {
	file, _ := field(member, "_loc", "file").Value.(ast.String)
	if !filepath.IsLocal(string(file)) {
		return result.Position{}
	}
	line, _ := strconv.Atoi(strings.Trim(field(member, "_loc", "line").String(), `"`))
	return result.Position{File: filepath.ToSlash(filepath.Clean(string(file))), Line: max(line, 1)}
}
