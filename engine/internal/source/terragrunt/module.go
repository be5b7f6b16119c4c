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
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	tg "github.com/stackgate/stackgate/internal/lang/terragrunt"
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
	if !diags.Add(u.addOwnFiles(overlay)...) || !diags.Add(u.generate(overlay)...) || !diags.Add(u.addArguments(&m)...) || !diags.Add(u.addBackend(&m, overlay)...) {
		return nil, diags
	}
	// OpenTofu's reading has every variable, whichever program runs. Planning reports any errors.
	module, problems := m.Loader(true).Module(dir)
	if len(module.Files) == 0 && !problems.HasErrors() {
		return nil, errorf(cmp.Or(u.Blocks["source"], u.At), "The unit has no module",
			"There are no .tf files to plan. Set terraform.source, or exclude %s in the settings if it is no unit.", u.target.Dir)
	}
	if u.Role != nil && !m.Preview {
		if role, _ := u.Role.Expr.Value(nil); !role.IsNull() && !role.RawEquals(cty.StringVal("")) {
			diags.Add(result.Warningf(hclfile.Position(u.Role.Range), "The role was not assumed",
				"The unit was planned with this run's own credentials. Assume the role first, or set assume_role in the provider and the backend."))
		}
	}
	if len(m.Env) > len(u.target.Env) && !m.Preview {
		// The providers need env_vars too.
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

// addOwnFiles lays the files beside the unit over its module. Terragrunt copies no hidden one but the lock file.
func (u *unit) addOwnFiles(overlay *config.Overlay) (diags source.Diagnostics) {
	if u.Files == overlay.Dir {
		return nil
	}
	loader := u.target.Loader(false)
	err := filepath.WalkDir(u.Files+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if path = filepath.Clean(path); err != nil || path == u.Files {
			return err
		}
		hidden := strings.HasPrefix(entry.Name(), ".") && entry.Name() != config.LockFile
		info, _ := os.Stat(path) // A link may lead nowhere.
		switch {
		case entry.IsDir() && (hidden || fspath.Within(path, overlay.Dir) || fspath.Exists(filepath.Join(path, tg.UnitFile))):
			return fs.SkipDir
		case hidden || info == nil || !info.Mode().IsRegular():
		case loader.Escapes(path):
			diags = errorf(hclfile.Start(loader.Name(path)), "Symbolic link leads outside the repository", "It was not read. Put what it points at in the repository.")
		default:
			overlay.Files[fspath.Name(u.Files, path)] = config.OverlayFile{From: path, Name: loader.Name(path)}
		}
		return nil
	})
	if err != nil {
		return errorf(u.At, "Cannot read directory", "%v.", err)
	}
	return diags
}

// addCachedState finds the state of a unit with no backend, or with a relative path,
// which lies in the folder in which Terragrunt last ran it.
func (u *unit) addCachedState(overlay *config.Overlay) {
	written, _ := tg.Text(u.Settings["source"])
	written, _, _ = strings.Cut(strings.Replace(written, "://", "", 1), "?")
	_, subdir, _ := strings.Cut(strings.TrimLeft(written, "/"), "//")
	cache := filepath.Join(u.Dir, tg.CacheDir)
	folders, _ := fs.Glob(os.DirFS(cache), "*/*")
	newest := map[string]fs.FileInfo{}
	for _, folder := range folders {
		dir := filepath.Join(cache, folder, subdir)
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
		input := config.Input{Name: name, Optional: true, Attribute: attributeOf(name, in, asPassed(v, module.Variables[name]), u.At)}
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

// attributeOf keeps the user's own expression where it is the value, so that a fix can replace it.
func attributeOf(name string, in tg.Input, v cty.Value, unit hcl.Range) *hcl.Attribute {
	attr := &hcl.Attribute{Name: name, Expr: hcl.StaticExpr(v, hcl.Range{}), Range: unit, NameRange: unit}
	if in.Expr == nil {
		return attr
	}
	attr.Range, attr.NameRange, attr.Expr = in.Expr.Range(), in.Expr.Range(), literals(in.Expr, v, in.Own)
	return attr
}

// literals is an expression for a value, with the parts of another that are written just so. The rest has no range.
// A part that other units share has only its file, so that it is known to be in the code and no fix edits it.
func literals(expr hcl.Expression, v cty.Value, own bool) hclsyntax.Expression {
	if written, diags := expr.Value(nil); !diags.HasErrors() && sameJSON(written, v) {
		if own {
			return expr.(hclsyntax.Expression)
		}
		if v.Type().IsPrimitiveType() {
			return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: hcl.Range{Filename: expr.Range().Filename}}
		}
	}
	object, isObject := expr.(*hclsyntax.ObjectConsExpr)
	members := tg.Members(v)
	if !isObject || len(members) != len(object.Items) {
		return &hclsyntax.LiteralValueExpr{Val: v}
	}
	parts := &hclsyntax.ObjectConsExpr{}
	for _, item := range object.Items {
		key, _ := item.KeyExpr.Value(nil)
		name, _ := tg.Text(key)
		member, found := members[name]
		if !found {
			return &hclsyntax.LiteralValueExpr{Val: v}
		}
		delete(members, name)
		parts.Items = append(parts.Items, hclsyntax.ObjectConsItem{KeyExpr: &hclsyntax.LiteralValueExpr{Val: key}, ValueExpr: literals(item.ValueExpr, member, own)})
	}
	return parts
}

func sameJSON(a, b cty.Value) bool {
	first, err := ctyjson.SimpleJSONValue{Value: a}.MarshalJSON()
	second, _ := ctyjson.SimpleJSONValue{Value: b}.MarshalJSON()
	return err == nil && slices.Equal(first, second)
}
