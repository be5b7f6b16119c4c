//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/bench/inputs"
)

// commit writes files into a repository, which it makes if need be, and commits them.
func (b *bench) commit(dir string, tree inputs.Tree) {
	b.write(dir, tree)
	for _, args := range [][]string{{"init", "--quiet"}, {"add", "."}, {"commit", "--quiet", "--message", "bench"}} {
		b.once(command{args: append([]string{"git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid", "-c", "gc.auto=0"}, args...), dir: dir})
	}
}

// baseRow previews 20 roots that each have an old finding, after a change that gives one of them a new one.
func baseRow(b *bench) []line {
	const dir, roots = "base", 20
	tree := inputs.Monorepo(roots)
	tree["policy/bucket.rego"] = "package stackgate.resource.bucket\n\ndeny contains \"No buckets.\" if input.type == \"aws_s3_bucket\"\n"
	b.commit(dir, tree)
	b.commit(dir, inputs.Tree{"teams/t0/root0/more.tf": "resource \"aws_s3_bucket\" \"more\" {\n  bucket = \"more\"\n}\n"})
	check := []string{b.binary, "check", "--preview", "--format", "json"}
	b.once(command{args: check, dir: dir, exit: 1}) // fills the cache
	with, without := b.pair(command{args: append(slices.Clip(check), "--base", "HEAD~1"), dir: dir, exit: 1}, command{args: check, dir: dir, exit: 1})

	var plain, compared result.Result
	b.check(json.Unmarshal(without.output, &plain))
	b.check(json.Unmarshal(with.output, &compared))
	fresh := slices.DeleteFunc(slices.Clone(compared.Findings), func(f result.Finding) bool { return f.Existing })
	if len(plain.Findings) <= roots || len(compared.Findings) != len(plain.Findings) || len(fresh) != 1 || fresh[0].Address != "aws_s3_bucket.more" {
		b.failf("of %d findings, --base kept %d, and these are new: %v", len(plain.Findings), len(compared.Findings), fresh)
	}
	return []line{{"A preview of 20 AWS roots with `--base`, one of them changed", "without `--base`", with, without, []ratio{cpuRatio}}}
}

// chooseDeployments lists what one changed var file affects, where each root has four deployments and a var file that nothing loads.
func (b *bench) chooseDeployments(roots int) command {
	dir, tree := fmt.Sprint("deployments", roots), inputs.Tree{}
	var settings bytes.Buffer
	for i := range roots {
		root := fmt.Sprint("roots/r", i)
		tree[root+"/main.tf"], tree[root+"/envs/spare.tfvars"] = "variable \"days\" {}\n", "days = 1\n"
		fmt.Fprintf(&settings, "target %q {\n", root)
		for _, name := range []string{"dev", "qa", "staging", "prod"} {
			tree[root+"/envs/"+name+".tfvars"] = "days = 1\n"
			fmt.Fprintf(&settings, "deployment %q {\nvar_files = [\"envs/%[1]s.tfvars\"]\nenv_from = { KEY = \"KEY_%[1]s_%d\" }\n}\n", name, i)
		}
		settings.WriteString("}\n")
	}
	tree[".stackgate.hcl"] = settings.String()
	b.commit(dir, tree)
	b.commit(dir, inputs.Tree{"roots/r0/envs/qa.tfvars": "days = 2\n"})
	check := command{args: []string{b.binary, "check", "--preview", "--changed-since", "HEAD~1", "--format", "json"}, dir: dir}
	check.verify = func(checked cost) {
		var r result.Result
		if b.check(json.Unmarshal(checked.output, &r)); len(r.Units) != 1 || r.Units[0].Deployment != "qa" || len(r.Findings) != 1 {
			b.failf("stackgate gave %d units and %d findings, not one of each", len(r.Units), len(r.Findings))
		}
	}
	return check
}

func deploymentsRow(b *bench) []line {
	return b.growth("A check of one changed var file among 4,000 deployments", "among 400", b.chooseDeployments(1000), b.chooseDeployments(100))
}
