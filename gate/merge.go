package gate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/text"
)

const maxResultSize = 256 << 20

// shardResult is a result with the file that it came from.
type shardResult struct {
	*result.Result
	at result.Position
}

// Merge joins the shard results in the files o.Paths into the result that one
// run would have given. Anything short of a whole set is an error.
func Merge(ctx context.Context, o Options) *result.Result {
	o.Shard = Shard{}
	return execute(ctx, o, func(r *run, _ context.Context) {
		// This run has not met the secrets that the shards hid.
		r.quotesSource = false
		if len(r.Paths) == 0 {
			r.errorf("No shard results", "There is nothing to merge. Name the JSON result of every shard.")
		}
		var shards []shardResult
		for _, name := range r.Paths {
			shard := shardResult{at: result.Position{File: r.name(r.abs(name))}}
			var err error
			if shard.Result, err = readShard(r.abs(name)); err != nil {
				r.note(result.Errorf(shard.at, "Cannot use shard result", "%s: %v. Run that shard again with --shard I/N --format json.", name, err))
				continue
			}
			shards = append(shards, shard)
		}
		if len(shards) > 0 {
			r.join(r.oneOfEach(shards))
		}
	})
}

func readShard(path string) (*result.Result, error) {
	content, err := text.ReadFile(path, maxResultSize)
	if err != nil {
		return nil, err
	}
	var shard result.Result
	if err := json.Unmarshal(content, &shard); err != nil {
		return nil, fmt.Errorf("it is cut short, or is not a result: %w", err)
	}
	switch s := shard.Shard; {
	case shard.FormatVersion != result.FormatVersion || shard.Units == nil || shard.Findings == nil || shard.Diagnostics == nil:
		return nil, fmt.Errorf("it is not a stackgate result of format_version %d", result.FormatVersion)
	case s == nil:
		shard.Shard = &result.Shard{Index: 1, Count: 1}
	case s.Index < 1 || s.Index > s.Count || s.Count > maxShards:
		return nil, fmt.Errorf("there is no shard %d/%d", s.Index, s.Count)
	case s.Units != len(shard.Units) || s.Findings != len(shard.Findings):
		return nil, errors.New("it is cut short: units or findings are missing")
	}
	if shard.Verdict != shard.Decide() {
		return nil, fmt.Errorf("its verdict %q does not follow from what it lists", shard.Verdict)
	}
	return &shard, nil
}

// oneOfEach returns the shards that belong together, and reports the others and the missing.
func (r *run) oneOfEach(shards []shardResult) []shardResult {
	slices.SortStableFunc(shards, func(a, b shardResult) int { return a.Shard.Index - b.Shard.Index })
	commit, count, work := shards[0].Commit, shards[0].Shard.Count, ""
	if r.Commit != "" && commit != "" {
		commit = r.Commit
	}
	r.result.Commit = commit

	var kept []shardResult
	given := map[int]string{}
	for _, shard := range shards {
		s := shard.Shard
		switch first, repeated := given[s.Index]; {
		case s.Count != count:
			r.note(result.Errorf(shard.at, "Shard is from another run", "%s is shard %d/%d, but %s is one of %d.", shard.at.File, s.Index, s.Count, shards[0].at.File, count))
			continue
		case repeated:
			r.note(result.Errorf(shard.at, "Shard is repeated", "%s and %s are both shard %d/%d. Give each shard once.", first, shard.at.File, s.Index, count))
		case shard.Commit != commit:
			r.note(result.Errorf(shard.at, "Shard is from another commit", "%s checked commit %q, not %q. Run it again.", shard.at.File, shard.Commit, commit))
		case work != "" && s.Work != work && shard.Verdict != result.Error:
			r.note(result.Errorf(shard.at, "Shard is from another run",
				"%s chose other targets or flags than the shards before it. Give every shard the same PATH and flags.", shard.at.File))
		default:
			kept = append(kept, shard)
			if work == "" {
				work = s.Work
			}
		}
		given[s.Index] = shard.at.File
	}
	var missing []string
	for index := 1; index <= count; index++ {
		if given[index] == "" {
			missing = append(missing, strconv.Itoa(index)+"/"+strconv.Itoa(count))
		}
	}
	if len(missing) > 0 {
		r.errorf("Shard is missing", "There is no result for %s, so that part was not checked. See why its job failed, and run it again.", strings.Join(missing, ", "))
	}
	return kept
}

func (r *run) join(shards []shardResult) {
	whole := r.result
	votes := map[result.Diagnostic]int{}
	for _, shard := range shards {
		whole.Evaluated.Resources += shard.Evaluated.Resources
		whole.Evaluated.Providers += shard.Evaluated.Providers
		whole.Units = append(whole.Units, shard.Units...)
		whole.Findings = append(whole.Findings, shard.Findings...)
		whole.Rules = append(whole.Rules, shard.Rules...)
		r.note(shard.Diagnostics...)
		for _, d := range shard.Shard.IfAllAgree {
			votes[d]++
		}
	}
	if r.failed() {
		return
	}
	for d, agreeing := range votes {
		if agreeing == len(shards) {
			r.note(d)
		}
	}
}
