package terragrunt

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/mirror"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
	"github.com/stackgate/stackgate/internal/process"
)

const sops = "sops_decrypt_file"

// inPreviews names the only functions that a preview asks Terragrunt for. Any other is unknown there.
var inPreviews = []string{sops, "constraint_check", "get_default_retryable_errors"}

// host answers what reading the unit cannot. The diagnostics grow as it does.
func (u *unit) host(ctx context.Context, withOutputs bool) (tg.Host, *source.Diagnostics) {
	t, diags := u.target, &source.Diagnostics{}
	note := func(more ...result.Diagnostic) {
		diags.Add(slices.DeleteFunc(more, func(d result.Diagnostic) bool { return slices.Contains(*diags, d) })...)
	}
	host := tg.Host{Real: !t.Preview}
	host.Fetch = func(address string, at hcl.Range) (string, hcl.Diagnostics) { return u.download(ctx, address, at) }
	host.Call = func(name string, args []cty.Value, dir string) (cty.Value, error) {
		switch {
		case t.Preview && !slices.Contains(inPreviews, name):
			return cty.DynamicVal, nil
		case name == "run_cmd":
			return u.runCommand(ctx, args, dir)
		}
		v, err := u.call(ctx, name, args)
		if err != nil && name == sops && t.Preview {
			path, _ := tg.Text(args[0])
			note(result.Warningf(result.Position{File: fspath.Name(t.WorkDir, path)}, "Cannot decrypt a file", "Its values were taken as unknown. %v", err))
			return cty.DynamicVal, nil
		}
		return v, err
	}
	if withOutputs && !t.Preview {
		host.Outputs = func(on tg.Dependency) cty.Value {
			outputs, more := outputsOf(ctx, t, on)
			note(more...)
			return outputs
		}
	}
	return host, diags
}

func (u *unit) call(ctx context.Context, name string, args []cty.Value) (cty.Value, error) {
	var written []string
	for _, arg := range args {
		written = append(written, literal(arg))
	}
	expression := name + "(" + strings.Join(written, ", ") + ")"
	return once(u.target, "call "+expression, func() (cty.Value, error) {
		v, err := u.program.call(ctx, expression)
		if text, known := tg.Text(v); known && name == sops {
			recordDocument(u.target.Secrets, text)
		}
		return v, err
	})
}

// recordDocument records a decrypted file, and each value in it: as YAML, which covers JSON, and as lines of NAME=value.
func recordDocument(secrets *result.Secrets, text string) {
	secrets.Add(strings.TrimSpace(text))
	if v, err := ctyyaml.Standard.Unmarshal([]byte(text), cty.DynamicPseudoType); err == nil {
		values.CollectSecrets(secrets, "", v.Mark(funcs.Sensitive))
	}
	for line := range strings.Lines(text) {
		_, value, _ := strings.Cut(line, "=")
		secrets.Add(strings.Trim(value, " \t\r\n\"'"))
	}
}

// collectSecrets records the unit's secrets before anything can quote them.
func (u *unit) collectSecrets() {
	for name, in := range u.Inputs.Named {
		values.CollectSecrets(u.target.Secrets, name, in.Value)
	}
	for name, v := range u.Settings {
		values.CollectSecrets(u.target.Secrets, name, v)
	}
	for _, block := range u.Arguments {
		values.CollectSecrets(u.target.Secrets, "", cty.ObjectVal(block.Values))
	}
}

// runCommand is run_cmd. Each command runs once for a directory, as in Terragrunt.
func (u *unit) runCommand(ctx context.Context, args []cty.Value, dir string) (cty.Value, error) {
	words, known := tg.Texts(cty.TupleVal(args))
	flags := words
	for len(words) > 0 && strings.HasPrefix(words[0], "--terragrunt-") {
		words = words[1:]
	}
	if flags = flags[:len(flags)-len(words)]; !known || len(words) == 0 {
		return cty.NilVal, errors.New("give a program and its arguments, as strings")
	}
	key := fmt.Sprintf("run %q", words)
	if !slices.Contains(flags, "--terragrunt-global-cache") {
		key += dir
	}
	out, err := once(u.target, key, func() (string, error) { return u.runInCopy(ctx, words, dir) })
	v := values.Marked(cty.StringVal(strings.TrimSuffix(out, "\n")), slices.Contains(flags, "--terragrunt-quiet"), false)
	values.CollectSecrets(u.target.Secrets, "", v)
	return v, err
}

// runInCopy keeps what a command writes beside the unit out of the user's tree.
func (u *unit) runInCopy(ctx context.Context, words []string, dir string) (string, error) {
	t := u.target
	into, err := os.MkdirTemp(u.temp, "run-")
	if err != nil {
		return "", err
	}
	tree, err := mirror.New(mirror.Options{Into: into, Loader: t.Loader(false)})
	if err == nil && !fspath.Within(u.temp, dir) {
		dir, err = tree.Add(dir, func(name string) bool { return name == tg.CacheDir })
	}
	if err != nil {
		return "", err
	}
	if t.Repository != "" {
		_ = os.Symlink(filepath.Join(t.Repository, ".git"), filepath.Join(tree.Path(t.Repository), ".git")) // without it, git says what it lacks
	}
	name := words[0]
	if filepath.Base(name) != name {
		name = fspath.Abs(dir, name)
	}
	path, err := process.LookPath(t.Env, name)
	if err != nil {
		return "", errors.New(tree.Rewrite(err.Error()))
	}
	out, err := process.Command{Path: path, Args: words[1:], Dir: dir, Env: terraform.Scrub(t.Env)}.Output(ctx)
	return string(tree.RestorePaths(out)), err
}

// download fetches a source that is written as Terragrunt takes it.
func (u *unit) download(ctx context.Context, address string, at hcl.Range) (string, hcl.Diagnostics) {
	var version string
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "tfr" {
		address, version = strings.TrimPrefix(parsed.Host+parsed.Path, "/"), parsed.Query().Get("version")
	}
	return u.target.Download(ctx, u.temp, strings.Replace(strings.TrimSuffix(address, "//."), "//.?", "?", 1), version, at)
}
