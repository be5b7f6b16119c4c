package terragrunt

import (
	"cmp"
	"context"
	"crypto/rand"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
	"github.com/stackgate/stackgate/internal/process"
)

func errorf(at hcl.Range, summary, detail string, args ...any) source.Diagnostics {
	return source.Diagnostics{result.Errorf(hclfile.Position(at), summary, detail, args...)}
}

// wrap makes the target that plans the unit's module as Terragrunt would run it.
func (u *unit) wrap(ctx context.Context) (*source.Target, source.Diagnostics) {
	dir, diags := u.findModule(ctx)
	if diags.Failed() {
		return nil, diags
	}
	m := *u.target
	m.Dir, m.Progress = fspath.Name(m.WorkDir, dir), nil
	if fspath.Within(u.temp, dir) {
		m.Repository = u.temp
	}
	overlay := &config.Overlay{Dir: dir, Files: map[string]config.OverlayFile{}}
	m.Wrapper = &source.Wrapper{Unit: u.target.Dir, Loaders: map[bool]*config.Loader{}}
	for _, openTofu := range []bool{false, true} {
		m.Wrapper.Loaders[openTofu] = &config.Loader{WorkDir: m.WorkDir, Repository: m.Repository, OpenTofu: openTofu, Overlay: overlay}
	}
	if !m.Preview {
		u.addCachedState(overlay)
	}
	if !diags.Add(u.addOwnFiles(overlay)...) || !diags.Add(u.generate(overlay)...) || !diags.Add(u.addNulls(overlay)...) ||
		!diags.Add(u.addArguments(&m)...) || !diags.Add(u.addBackend(&m, overlay)...) {
		return nil, diags
	}
	// OpenTofu's reading has every variable, whichever program runs. Planning reports any errors.
	module, problems := m.Loader(true).Module(dir)
	if len(module.Files) == 0 && !problems.HasErrors() {
		return nil, errorf(cmp.Or(u.Blocks["source"], u.At), "The unit has no module",
			"There are no .tf files to plan. Set terraform.source, or exclude %s in the settings if it is no unit.", u.target.Dir)
	}
	if !diags.Add(u.assumeRole(ctx, &m)...) {
		return nil, diags
	}
	m.Wrapper.Program = u.chooseProgram()
	if len(m.Env) > len(u.target.Env) && !m.Preview {
		// The providers need env_vars and the role too.
		u.installer = providers.NewInstaller(m.Env)
		m.Installer = u.installer
	}
	m.Wrapper.Inputs = u.inputs(&m, module)
	u.places.inputs = m.Wrapper.Inputs
	return &m, diags
}

func (u *unit) findModule(ctx context.Context) (string, source.Diagnostics) {
	if dir, local := u.Module(u.Settings["source"]); local {
		if fspath.Within(u.temp, dir) {
			return dir, nil
		}
		return dir, checkModule(u.target, u.Unit, dir)
	}
	address, known := tg.Text(u.Settings["source"])
	if !known {
		return "", errorf(u.Blocks["source"], "Source is not known", "It waits for %s. Write a source that is known in a preview.", strings.Join(u.Waits, ", "))
	}
	dir, diags := u.download(ctx, address, u.Blocks["source"])
	return dir, hclfile.Diagnostics(diags)
}

func checkModule(t *source.Target, u *tg.Unit, dir string) source.Diagnostics {
	written, _ := tg.Text(u.Settings["source"])
	at := cmp.Or(u.Blocks["source"], u.At)
	if t.Repository != "" && !fspath.Within(t.Repository, dir) || t.Loader(false).Escapes(dir) {
		return errorf(at, "Source is outside the repository", "%q was not read. Move it into the repository, or use a git or registry source.", written)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return errorf(at, "Source not found", "There is no directory %s. Correct the source, which starts at the unit's directory.", fspath.Name(t.WorkDir, dir))
	}
	return nil
}

// subdir is the part of the source after //.
func (u *unit) subdir() string {
	written, _ := tg.Text(u.Settings["source"])
	written, _, _ = strings.Cut(strings.Replace(written, "://", "", 1), "?")
	_, subdir, _ := strings.Cut(strings.TrimLeft(written, "/"), "//")
	return subdir
}

// chooseProgram follows TG_TF_PATH, and then terraform_binary. The files can only choose between the two programs on PATH.
func (u *unit) chooseProgram() string {
	name := process.Getenv(u.target.Env, "TG_TF_PATH")
	if name != "" && name != "terraform" { // a Terraform that is not installed is downloaded
		return name
	}
	name = cmp.Or(name, strings.TrimSuffix(filepath.Base(u.Program), ".exe"))
	if _, err := process.LookPath(u.target.Env, name); err != nil || name != "tofu" && name != "terraform" {
		return ""
	}
	return name
}

// addCachedState finds the state of a unit with no backend, or with a relative path,
// which lies in the folder in which Terragrunt last ran it.
func (u *unit) addCachedState(overlay *config.Overlay) {
	cache := filepath.Join(u.Dir, tg.CacheDir)
	folders, _ := fs.Glob(os.DirFS(cache), "*/*")
	newest := map[string]fs.FileInfo{}
	for _, folder := range folders {
		dir := filepath.Join(cache, folder, u.subdir())
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.Name() == ".terraform" {
				return fs.SkipDir
			}
			if name := fspath.Name(dir, path); strings.HasSuffix(name, ".tfstate") && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil && (newest[name] == nil || info.ModTime().After(newest[name].ModTime())) {
					newest[name], overlay.Files[name] = info, config.OverlayFile{From: path, Name: fspath.Name(u.target.WorkDir, path)}
				}
			}
			return nil
		})
	}
}

// inputs gives those that count. Terragrunt passes them as TF_VAR_, so they lose to one that is set, and to the automatic var files.
func (u *unit) inputs(m *source.Target, module *config.Module) (inputs []config.Input) {
	stronger := config.EnvironmentInputs(m.Env)
	for _, path := range module.VarFiles {
		automatic, _ := m.Loader(false).ReadInputs(path, true) // planning reports what is wrong with it
		stronger = append(stronger, automatic...)
	}
	for _, name := range slices.Sorted(maps.Keys(module.Variables)) {
		in, given := u.Inputs.Named[name]
		if !given {
			in.Value = cty.DynamicVal
		}
		// A variable that the module does not call sensitive may be used in for_each. The secrets are recorded.
		v, _ := in.Value.UnmarkDeep()
		if _, lost := config.LastInput(stronger, name); lost || v.IsNull() || !given && !u.Inputs.Open {
			continue
		}
		at := cmp.Or(in.At(), u.At)
		input := config.Input{Name: name, Optional: true, Attribute: &hcl.Attribute{
			Name: name, Expr: in.Written(asPassed(v, module.Variables[name])), Range: at, NameRange: at,
		}}
		if !v.IsWhollyKnown() {
			// Nothing shows that another commit's would be the same.
			input.Upstream = &config.Upstream{WaitsFor: u.WaitsFor(in), Digest: rand.Text()}
		}
		inputs = append(inputs, input)
	}
	return inputs
}

// asPassed is a value after its way through the environment, as text or JSON.
func asPassed(v cty.Value, variable *config.Variable) cty.Value {
	text, isText := tg.Text(v)
	if probe, _ := variable.ParseText("0"); probe.Type() == cty.String && !isText && !variable.ValueType.IsPrimitiveType() {
		// With no declared type, Terraform takes the text as it is.
		if encoded, err := (ctyjson.SimpleJSONValue{Value: v}).MarshalJSON(); err == nil {
			return cty.StringVal(string(encoded))
		}
		return cty.DynamicVal
	}
	if parsed, diags := variable.ParseText(text); isText && !diags.HasErrors() {
		return parsed
	}
	return v
}
