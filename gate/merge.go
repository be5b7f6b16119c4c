package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate/internal/verdict"
	"github.com/stackgate/stackgate/internal/text"
)

const maxResultSize = 256 << 20

// shardResult is a result with the file that it came from.
type shardResult struct {
	*result.Result
	at result.Position
}

// Merge joins the shard results in the files o.Paths into the result that one
// run would have given. Anything short of a whole set is an error. It returns as Check does.
func Merge(ctx context.Context, o Options) (*result.Result, error) {
	o.Shard = Shard{}
	return judged(ctx, o, func(_ context.Context, in inputs) (draft verdict.Draft) {
		if len(in.Paths) == 0 {
			draft.Note(result.Errorf(nowhere, "No shard results", "There is nothing to merge. Name the JSON result of every shard."))
		}
		var shards []shardResult
		for _, name := range in.Paths {
			at := result.Position{File: in.project.Name(name)}
			if r, err := readShard(in.project.Abs(name)); err != nil {
				draft.Note(result.Errorf(at, "Cannot use shard result", "%s: %v. Run that shard again with --shard I/N --format json.", name, err))
			} else {
				shards = append(shards, shardResult{r, at})
			}
		}
		if len(shards) == 0 {
			return draft
		}
		slices.SortStableFunc(shards, func(a, b shardResult) int { return a.Shard.Index - b.Shard.Index })
		commit := shards[0].Commit
		if commit != "" {
			commit = cmp.Or(in.CI.Commit, commit)
		}
		kept, diags := oneOfEach(shards, commit)
		draft.Note(diags...)
		draft.Commit, draft.Sealed, draft.IfWhole = &commit, kept, agreed(kept)
		return draft
	})
}

func readShard(path string) (*result.Result, error) {
	content, err := text.ReadFile(path, maxResultSize)
	if err != nil {
		return nil, err
	}
	var shard result.Result
	if err := json.Unmarshal(content, &shard, jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, fmt.Errorf("it is cut short, or is not a result: %w", err)
	}
	switch s := shard.Shard; {
	case shard.FormatVersion != result.FormatVersion || shard.Units == nil || shard.Findings == nil || shard.Diagnostics == nil:
		return nil, fmt.Errorf("it is not a stackgate result of format_version %d", result.FormatVersion)
	case s == nil:
		shard.Shard = &result.Shard{Index: 1, Count: 1}
	case !Shard{s.Index, s.Count}.valid():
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
func oneOfEach(shards []shardResult, commit string) (kept []*result.Result, diags []result.Diagnostic) {
	count, work := shards[0].Shard.Count, ""
	given := map[int]string{}
	for _, shard := range shards {
		s := shard.Shard
		switch first, repeated := given[s.Index]; {
		case s.Count != count:
			diags = append(diags, result.Errorf(shard.at, "Shard is from another run", "%s is shard %d/%d, but %s is one of %d.", shard.at.File, s.Index, s.Count, shards[0].at.File, count))
			continue
		case repeated:
			diags = append(diags, result.Errorf(shard.at, "Shard is repeated", "%s and %s are both shard %d/%d. Give each shard once.", first, shard.at.File, s.Index, count))
		case shard.Commit != commit:
			diags = append(diags, result.Errorf(shard.at, "Shard is from another commit", "%s checked commit %q, not %q. Run it again.", shard.at.File, shard.Commit, commit))
		case work != "" && s.Work != work && shard.Verdict != result.Error:
			diags = append(diags, result.Errorf(shard.at, "Shard is from another run",
				"%s chose other targets or flags than the shards before it. Give every shard the same PATH and flags.", shard.at.File))
		default:
			kept = append(kept, shard.Result)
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
		diags = append(diags, result.Errorf(nowhere, "Shard is missing", "There is no result for %s, so that part was not checked. See why its job failed, and run it again.", strings.Join(missing, ", ")))
	}
	return kept, diags
}

// agreed returns what every shard has left to the merge, unless one of them failed.
func agreed(shards []*result.Result) (diags []result.Diagnostic) {
	votes := map[result.Diagnostic]int{}
	for _, shard := range shards {
		if shard.Verdict == result.Error {
			return nil
		}
		for _, d := range shard.Shard.IfAllAgree {
			if votes[d]++; votes[d] == len(shards) {
				diags = append(diags, d)
			}
		}
	}
	return diags
}
