package gate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/policysource"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/gate/internal/work"
)

const (
	// maxShards bounds what merge has to keep track of.
	maxShards = 10_000
	// maxMatrix is the most jobs that GitHub makes from one matrix.
	maxMatrix = 256
)

var errShard = fmt.Errorf("write I/N, such as 2/5, with I from 1 to N and N at most %d", maxShards)

// Shard is one of Count parts of the work, from 1. The zero Shard is all of it.
type Shard struct{ Index, Count int }

// ParseShard reads I/N.
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(before)
	count, countErr := strconv.Atoi(after)
	if s := (Shard{index, count}); indexErr == nil && countErr == nil && s.valid() {
		return s, nil
	}
	return Shard{}, errShard
}

func (s Shard) valid() bool { return 1 <= s.Index && s.Index <= s.Count && s.Count <= maxShards }

// workDigest differs between shards that would not add up to one run.
func workDigest(in inputs, s *work.Selection) string {
	fields := []string{s.BaseCommit, fmt.Sprint(in.Destroy, in.Preview, in.audit, in.BlockExisting, in.AllowTouched, in.ShowValues, in.OnUnknown, in.AllNamespaces, in.Namespaces)}
	// Runners may keep their checkouts in different places, and have different tokens.
	for _, source := range slices.Concat(in.Policies, in.Data, in.Facts, in.Plans, in.Approved, []string{in.Config, in.State}) {
		if policysource.IsRemote(source) {
			fields = append(fields, policysource.Display(source))
		} else {
			fields = append(fields, in.project.Name(source))
		}
	}
	// Values stay out, or the digest could be used to test guesses at a secret.
	for _, variable := range in.Variables {
		fields = append(fields, variable.Name, in.project.Name(variable.File))
	}
	for _, p := range work.Parts(s.Items...) {
		fields = append(fields, string(p.Item.Kind), p.Item.Dir, p.Deployment)
	}
	return verdict.Digest(fields...)
}

// Matrix is a GitHub Actions matrix with one job for each shard.
type Matrix struct {
	Include []Entry `json:"include"`
}

// Entry is one shard.
type Entry struct {
	// Shard is the value for --shard.
	Shard string `json:"shard"`
	// Name is for the job's title.
	Name string `json:"name"`
	// Target and Deployment are empty unless all of the shard has the same one.
	Target     string `json:"target"`
	Deployment string `json:"deployment"`
	// Parts lists all that the shard checks.
	Parts []Part `json:"-"`
}

// Part is a deployment of a stack or a root, or a target that has none.
type Part struct{ Target, Deployment string }

// List tells what Check would plan with the same options, divided into at most
// so many shards; zero is one for each deployment. The matrix is empty if
// nothing is affected, or if the result has errors.
func List(ctx context.Context, o Options, shards int) (Matrix, *result.Result) {
	mine, r := execute(ctx, o, func(ctx context.Context, in inputs) ([]work.Part, verdict.Draft) {
		if shards < 0 {
			return nil, verdict.Problems(result.Errorf(nowhere, "Invalid flag", cannotBeNegative))
		}
		s, diags := work.Select(ctx, request(in, newLibrary(in)))
		if s == nil {
			return nil, verdict.Problems(diags...)
		}
		parts := work.Parts(work.Shard(in.Shard).Take(ctx, s.Items)...)
		// A var file that nothing loads selects no target, and the first shard must still report it.
		if len(parts) == 0 && in.Shard.Index <= 1 {
			if found := judgeVarFiles(ctx, in, s).Findings; len(found) > 0 {
				parts = []work.Part{{Item: &work.Item{}}}
				parts[0].Item.Dir = found[0].Target
			}
		}
		return parts, verdict.Problems(diags...)
	})
	matrix := Matrix{Include: []Entry{}}
	switch {
	case r.Verdict == result.Error, len(mine) == 0:
	case o.Shard.valid():
		matrix.Include = append(matrix.Include, entry(o.Shard, mine))
	default:
		count := min(len(mine), maxMatrix, cmp.Or(shards, maxMatrix))
		for index := 1; index <= count; index++ {
			shard := Shard{index, count}
			matrix.Include = append(matrix.Include, entry(shard, work.Shard(shard).Of(mine)))
		}
	}
	return matrix, r
}

func entry(shard Shard, parts []work.Part) Entry {
	first := parts[0]
	e := Entry{Shard: fmt.Sprintf("%d/%d", shard.Index, shard.Count), Name: first.Item.Dir, Target: first.Item.Dir, Deployment: first.Deployment}
	if first.Deployment != "" {
		e.Name += " " + first.Deployment
	}
	if len(parts) > 1 {
		e.Name += fmt.Sprintf(" and %d more", len(parts)-1)
		e.Deployment = ""
	}
	for _, p := range parts {
		if p.Item.Dir != e.Target {
			e.Target = ""
		}
		e.Parts = append(e.Parts, Part{p.Item.Dir, p.Deployment})
	}
	return e
}
