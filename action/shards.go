package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/report"
)

func (j *job) list(ctx context.Context) *result.Result {
	r := &result.Result{}
	j.matrix, r.Diagnostics = gate.List(ctx, j.opts)
	r.Verdict = r.Decide()
	return r
}

// publishMatrix always gives at least one shard. GitHub refuses an empty matrix,
// and it is a shard's result that carries "nothing is affected", or the error, to the merge.
func (j *job) publishMatrix(r *result.Result) int {
	if len(j.matrix.Include) == 0 || r.Verdict != result.Pass {
		j.matrix.Include = []gate.Entry{{Shard: "1/1", Name: "all"}}
	}
	if err := j.runner.SetOutput("matrix", encodeMatrix(j.matrix)); err != nil {
		r = gate.Failed(result.Errorf(result.Position{}, "The matrix could not be written", "%v", err))
	}
	_ = report.Diagnostics(j.Stdout, r.Diagnostics, report.Options{})
	for _, entry := range j.matrix.Include {
		_, _ = fmt.Fprintln(j.Stdout, report.Plain("shard "+entry.Shard+": "+entry.Name))
	}
	return r.Verdict.ExitCode()
}

// checked lists the targets and deployments of a result, for later jobs to work through.
func checked(r *result.Result) gate.Matrix {
	entries := []gate.Entry{}
	for _, u := range r.Units {
		entries = append(entries, gate.Entry{Name: report.UnitName(u.Target, u.Deployment, ""), Target: u.Target, Deployment: u.Deployment})
	}
	return gate.Matrix{Include: slices.CompactFunc(entries, func(a, b gate.Entry) bool { return a.Target == b.Target && a.Deployment == b.Deployment })}
}

func encodeMatrix(m gate.Matrix) string {
	encoded, _ := json.Marshal(m) // It holds only strings.
	return string(encoded)
}

func (j *job) merge(ctx context.Context) *result.Result {
	if j.results == "" {
		return gate.Failed(result.Errorf(result.Position{}, "Nothing to merge", "Set the input results to the folder that holds the shards' result files."))
	}
	opts := j.opts
	opts.Paths = nil
	err := filepath.WalkDir(fspath.Abs(opts.Dir, j.results), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && filepath.Ext(path) == ".json" {
			opts.Paths = append(opts.Paths, path)
		}
		return err
	})
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return gate.Failed(result.Errorf(result.Position{}, "The shards' results cannot be read", "%v", err))
	case len(opts.Paths) == 0:
		return gate.Failed(result.Errorf(result.Position{}, "Every shard is missing", "There is no result in %s. The logs of the earlier jobs say why.", j.results))
	}
	return gate.Merge(ctx, opts)
}
