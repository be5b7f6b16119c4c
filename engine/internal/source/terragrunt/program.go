package terragrunt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
	"github.com/stackgate/stackgate/internal/process"
)

// program runs Terragrunt on files that it writes below temp.
type program struct {
	path string
	env  []string
	// dir is where it starts, by which a version manager chooses.
	dir, temp string
}

func findProgram(t *source.Target) (string, source.Diagnostics) {
	path, err := process.LookPath(t.Env, cmp.Or(t.Terragrunt, "terragrunt"))
	if err != nil {
		return "", source.Diagnostics{result.Errorf(result.Position{File: t.Dir}, "Cannot find Terragrunt",
			"%s is a Terragrunt unit, but %v. Install Terragrunt, or name it with --terragrunt.", t.Dir, err)}
	}
	return path, nil
}

// lastError is the end of Terragrunt's log. What comes before quotes the files, and with them values.
var lastError = regexp.MustCompile(`(?s)^(.*\n)?ERRO\S* +`)

// tree is what Terragrunt is given of one unit: its directory, and files that are keyed by absolute path.
type tree struct {
	dir   string
	files map[string][]byte
}

func copyOf(u *tg.Unit) tree { return tree{u.Dir, u.Copy(literal)} }

// writeBelow returns the unit's directory there.
func (t tree) writeBelow(top string) (string, error) {
	place := func(path string) string { return filepath.Join(top, path[len(filepath.VolumeName(path)):]) }
	for path, content := range t.files {
		if err := writeFile(place(path), content); err != nil {
			return "", err
		}
	}
	return place(t.dir), nil
}

func (p program) command(top string, args ...string) process.Command {
	// Terragrunt's own variables could make it create a bucket, read other files or start a program.
	env := slices.DeleteFunc(terraform.Scrub(p.env), func(entry string) bool {
		return strings.HasPrefix(entry, "TG_") || strings.HasPrefix(entry, "TERRAGRUNT_")
	})
	// Rendering needs no Terraform, and asking one for its version would double the cost.
	env = append(env, "TG_TF_PATH="+filepath.Join(top, "no-terraform"), "TG_NO_COLOR=true", "TG_LOG_FORMAT=bare", "TG_LOG_LEVEL=error")
	return process.Command{Path: p.path, Args: args, Dir: p.dir, Env: append(env, process.TempEnv(top)...)}
}

// run gives a unit to one of Terragrunt's commands.
func (p program) run(ctx context.Context, unit tree, command string, args ...string) ([]byte, error) {
	top, err := os.MkdirTemp(p.temp, command+"-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(top)
	dir, err := unit.writeBelow(top)
	if err != nil {
		return nil, err
	}
	out, err := p.command(top, append([]string{command, "--working-dir", dir}, args...)...).Output(ctx)
	if exit, ok := errors.AsType[*process.ExitError](err); ok && exit.Stderr != "" {
		return nil, errors.New(strings.ReplaceAll(lastError.ReplaceAllString(exit.Stderr, ""), top, ""))
	}
	return out, err
}

// alone is a unit that has only these files.
func alone(files map[string]string) tree {
	unit := tree{string(filepath.Separator) + "unit", map[string][]byte{}}
	for name, text := range files {
		unit.files[filepath.Join(unit.dir, name)] = []byte(text)
	}
	return unit
}

func (p program) render(ctx context.Context, unit tree) (cty.Value, error) {
	out, err := p.run(ctx, unit, "render", "--json")
	if err != nil {
		return cty.NilVal, err
	}
	if rendered, ok := decode(out); ok {
		return rendered, nil
	}
	return cty.NilVal, fmt.Errorf("%s render --json gave no configuration; name Terragrunt 1.0 or later with --terragrunt", filepath.Base(p.path))
}

func decode(rendered []byte) (v cty.Value, ok bool) {
	var decoded ctyjson.SimpleJSONValue
	err := decoded.UnmarshalJSON(rendered)
	return decoded.Value, err == nil && tg.Members(decoded.Value)["terraform_binary"] != cty.NilVal
}

func writeFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o600)
}

var callFailed = regexp.MustCompile(`(?s)^.*Call to function "\w+" failed: (error occurred:\s*\*)?`)

// call has Terragrunt evaluate one of its functions.
func (p program) call(ctx context.Context, expression string) (cty.Value, error) {
	rendered, err := p.render(ctx, alone(map[string]string{tg.UnitFile: "inputs = { answer = " + expression + " }\n"}))
	if err != nil {
		return cty.NilVal, errors.New(strings.Trim(callFailed.ReplaceAllString(err.Error(), ""), " \n."))
	}
	return cmp.Or(tg.Members(tg.Members(rendered)["inputs"])["answer"], cty.DynamicVal), nil
}

// literal writes a known value with its type.
func literal(v cty.Value) string { return values.Expression(v, values.Literal) }

// position is how Terragrunt cites a place.
var position = regexp.MustCompile(`(\S+\.hcl):(\d+),[\d,-]+: `)

// render replaces the unit's inputs and settings by Terragrunt's, wherever it had all that they need.
func (u *unit) render(ctx context.Context) source.Diagnostics {
	rendered, err := u.renderOwn(ctx)
	if err != nil {
		at := hclfile.Position(u.At)
		if cited := position.FindStringSubmatch(err.Error()); cited != nil && !fspath.Exists(u.Actual(cited[1])+".json") {
			at.File = u.target.Loader(false).Name(u.Actual(filepath.Clean(cited[1])))
			at.Line, _ = strconv.Atoi(cited[2])
		}
		return source.Diagnostics{result.Errorf(at, "Terragrunt cannot render the unit", "%s", position.ReplaceAllString(err.Error(), ""))}
	}
	theirs := tg.Members(rendered)
	block := tg.Members(theirs["terraform"])
	theirs["source"] = block["source"]
	u.copied.include, _ = tg.Texts(block["include_in_copy"])
	u.copied.exclude, _ = tg.Texts(block["exclude_from_copy"])
	for name, ours := range u.Settings {
		u.Settings[name] = prefer(theirs[name], ours)
	}
	for name, v := range tg.Members(theirs["inputs"]) {
		if in, read := u.Inputs.Named[name]; !u.Inputs.Open && (!read || in.Value.IsWhollyKnown()) {
			in.Value = v
			u.Inputs.Named[name] = in
		}
	}
	return nil
}

// prefer takes Terragrunt's value, except where it was given a placeholder for an unknown one.
func prefer(theirs, ours cty.Value) cty.Value {
	switch {
	case theirs == cty.NilVal:
		return ours
	case ours.IsWhollyKnown():
		return theirs
	}
	members := tg.Members(ours)
	if members == nil {
		return ours
	}
	for name, v := range tg.Members(theirs) {
		if own, both := members[name]; both {
			members[name] = prefer(v, own)
		}
	}
	return cty.ObjectVal(members)
}
