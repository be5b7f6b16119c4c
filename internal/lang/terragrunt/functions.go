package terragrunt

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/process"
)

// commands are the answers of the functions that list Terraform's commands.
var commands = map[string]string{
	"get_terraform_commands_that_need_vars":        "apply console destroy import plan push refresh",
	"get_terraform_commands_that_need_locking":     "apply destroy import plan refresh taint untaint",
	"get_terraform_commands_that_need_input":       "apply import init plan refresh",
	"get_terraform_commands_that_need_parallelism": "apply plan destroy",
	"get_terraform_cli_args":                       "plan",
}

var callsReader = regexp.MustCompile(`\b(template)?file\w*\s*\(`)

// variadic makes a function of known arguments. Its result has their marks.
func variadic(call func(args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "argument", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return call(args) },
	})
}

// textual makes a function of strings.
func textual(call func(args ...string) (string, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "argument", Type: cty.String},
		Type:     function.StaticReturnType(cty.String),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			texts, _ := Texts(cty.TupleVal(args))
			text, err := call(texts...)
			return cty.StringVal(text), err
		},
	})
}

func constant(text string) function.Function {
	return textual(func(...string) (string, error) { return filepath.ToSlash(text), nil })
}

func (s *scope) table() map[string]function.Function {
	table := funcs.Table(funcs.Options{BaseDir: filepath.Dir(s.path), Root: s.root(s.path)})
	for name := range table {
		if config.ReadsFile(name) {
			table[name] = s.reader(func(path string, args []cty.Value) (cty.Value, error) { return s.readFile(name, path, args) })
		}
	}
	for name, words := range commands {
		var list []cty.Value
		for word := range strings.FieldsSeq(words) {
			list = append(list, cty.StringVal(word))
		}
		table[name] = variadic(func([]cty.Value) (cty.Value, error) { return cty.ListVal(list), nil })
	}
	for name, from := range map[string]func(parent string) string{
		"get_parent_terragrunt_dir":  filepath.ToSlash,
		"path_relative_to_include":   func(parent string) string { return fspath.Name(parent, s.dir) },
		"path_relative_from_include": func(parent string) string { return fspath.Name(s.dir, parent) },
	} {
		table[name] = textual(func(names ...string) (string, error) {
			parent, err := s.parent(names)
			return from(parent), err
		})
	}
	for name, from := range map[string]func(top string) string{
		"get_repo_root":           filepath.ToSlash,
		"get_path_from_repo_root": func(top string) string { return fspath.Name(top, s.dir) },
		"get_path_to_repo_root":   func(top string) string { return fspath.Name(s.dir, top) },
	} {
		table[name] = textual(func(...string) (string, error) {
			if s.Loader.Repository == "" {
				return "", errors.New("the unit is not in a git repository")
			}
			return from(s.Loader.Repository), nil
		})
	}
	table["get_terragrunt_dir"], table["get_original_terragrunt_dir"] = constant(s.dir), constant(s.unit.Dir)
	table["get_platform"], table["get_terraform_command"] = constant(runtime.GOOS), constant("plan")
	table["get_terragrunt_source_cli_flag"] = constant("")
	table["get_working_dir"] = variadic(func([]cty.Value) (cty.Value, error) { return cty.UnknownVal(cty.String), nil })
	table["find_in_parent_folders"], table["get_env"] = textual(s.findInParents), variadic(s.getEnv)
	table["read_terragrunt_config"], table["read_tfvars_file"] = s.reader(s.readConfig), s.reader(s.readVarFile)
	table["sops_decrypt_file"] = s.reader(s.decrypt)
	table["mark_as_read"] = s.reader(func(_ string, args []cty.Value) (cty.Value, error) { return args[0], nil })
	return table
}

// reader makes a function whose first argument is a path. Its others may be unknown.
func (s *scope) reader(call func(path string, args []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params:   []function.Parameter{{Name: "path", Type: cty.String, AllowUnknown: true, AllowDynamicType: true}},
		VarParam: &function.Parameter{Name: "argument", Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			path, known := Text(args[0])
			if !known {
				s.unit.Opaque = true
				return cty.DynamicVal, nil
			}
			return call(path, args)
		},
	})
}

// reach records a path that starts at dir, and returns where to read it.
func (s *scope) reach(dir, path string) (string, error) {
	actual := s.actual(fspath.Abs(dir, path))
	if s.outside(actual) || s.Loader.Escapes(actual) {
		return "", fmt.Errorf("%q is outside the repository, where nothing is read", path)
	}
	s.unit.Reads = append(s.unit.Reads, actual)
	return actual, nil
}

func (s *scope) readFile(name, path string, args []cty.Value) (cty.Value, error) {
	if !strings.HasPrefix(path, "~") {
		var err error
		if path, err = s.reach(filepath.Dir(s.path), path); err != nil {
			return cty.NilVal, err
		}
	}
	table := funcs.Table(funcs.Options{BaseDir: s.actual(filepath.Dir(s.path)), Root: s.root(path)})
	if strings.HasSuffix(name, "templatefile") {
		// A template may read further files.
		content, _ := table["file"].Call([]cty.Value{cty.StringVal(path)})
		text, _ := Text(content)
		s.unit.Opaque = s.unit.Opaque || callsReader.MatchString(text)
	}
	return table[name].Call(append([]cty.Value{cty.StringVal(path)}, args[1:]...))
}

// parent is the directory of the include that a function is about.
func (s *scope) parent(names []string) (string, error) {
	if s != s.own || len(s.includes) == 0 {
		return filepath.Dir(s.path), nil
	}
	for _, included := range s.includes {
		if len(s.includes) == 1 || slices.Contains(names, included.name) {
			return filepath.Dir(included.path), nil
		}
	}
	return "", errors.New("the unit has several includes, so give the label of one")
}

func (s *scope) findInParents(args ...string) (string, error) {
	name := cmp.Or(strings.Join(args[:min(1, len(args))], ""), UnitFile)
	for dir := s.dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		path := filepath.Join(dir, name)
		// A file that is added or removed on the way changes the answer. A folder's content does not.
		info, err := os.Stat(s.actual(path))
		if err != nil || !info.IsDir() {
			s.unit.Reads = append(s.unit.Reads, s.actual(path))
		}
		if err == nil {
			return filepath.ToSlash(path), nil
		}
	}
	if len(args) > 1 {
		return args[1], nil
	}
	return "", fmt.Errorf("no folder above %s has %s", s.Loader.Name(s.dir), name)
}

func (s *scope) getEnv(args []cty.Value) (cty.Value, error) {
	if len(args) == 0 {
		return cty.NilVal, errors.New("give the name of an environment variable")
	}
	name, _ := Text(args[0])
	value, set := process.LookupEnv(s.Env, name)
	switch set = set && !process.Withheld(name); {
	case set && result.CredentialName(name):
		return cty.StringVal(value).Mark(funcs.Sensitive), nil
	case set:
		return cty.StringVal(value), nil
	case len(args) > 1:
		return s.functions["tostring"].Call(args[1:2])
	case s.host.Real:
		return cty.NilVal, fmt.Errorf("%s is not set, or is withheld from Terraform; set it, or give a default", name)
	}
	s.unit.Waits = append(s.unit.Waits, "get_env."+name)
	return cty.UnknownVal(cty.String), nil
}

func (s *scope) readConfig(name string, args []cty.Value) (cty.Value, error) {
	path := fspath.Abs(s.dir, name)
	if info, err := os.Stat(s.actual(path)); err == nil && info.IsDir() {
		path = s.unitFile(path)
	}
	if _, err := s.reach(s.dir, path); !s.exists(path) && len(args) > 1 {
		return args[1], nil
	} else if err != nil {
		return cty.NilVal, err
	}
	if v, done := s.read[path]; done {
		return v, nil
	}
	if !s.exists(path) {
		return cty.NilVal, fmt.Errorf("there is no %s", s.Loader.Name(path))
	}
	if slices.Contains(s.reading, path) {
		return cty.NilVal, fmt.Errorf("%s reads itself", s.Loader.Name(path))
	}
	// Its errors are the call's, so that try can catch them.
	outer := s.diags
	s.reading, s.diags = append(s.reading, path), nil
	v := cty.DynamicVal
	if m := s.merge(path, nil, s.body.SrcRange); m != nil && filepath.Base(path) == ValuesFile {
		v = m.own.object(m.own.body)
	} else if m != nil {
		v = shown([][]string{nil}, m.section)
	}
	problems := s.diags
	if s.reading, s.diags = s.reading[:len(s.reading)-1], outer; problems.HasErrors() {
		return cty.NilVal, problems
	}
	s.read[path] = v
	return v, nil
}

func (s *scope) readVarFile(name string, _ []cty.Value) (cty.Value, error) {
	path, err := s.reach(s.dir, name)
	if err != nil {
		return cty.NilVal, err
	}
	inputs, diags := s.Loader.ReadInputs(path, true)
	members := map[string]cty.Value{}
	for _, input := range inputs {
		v, more := input.Attribute.Expr.Value(nil)
		members[input.Name], diags = v, diags.Extend(more)
	}
	if diags.HasErrors() {
		return cty.NilVal, diags
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(members)}.MarshalJSON()
	return cty.StringVal(string(encoded)), err
}

func (s *scope) decrypt(name string, _ []cty.Value) (cty.Value, error) {
	path, err := s.reach(s.dir, name)
	if err != nil {
		return cty.NilVal, err
	}
	v, err := s.ask("sops_decrypt_file", []cty.Value{cty.StringVal(path)})
	if err != nil {
		return cty.NilVal, err
	}
	return v.Mark(funcs.Sensitive), nil
}

// hostedNames are the functions that only Terragrunt has.
var hostedNames = []string{
	"run_cmd", "constraint_check", "get_default_retryable_errors",
	"get_aws_account_id", "get_aws_account_alias", "get_aws_caller_identity_arn", "get_aws_caller_identity_user_id",
}

// hosted leaves a function to the host.
func (s *scope) hosted(name string) function.Function {
	// A command may read anything.
	s.unit.Opaque = s.unit.Opaque || name == "run_cmd"
	return variadic(func(args []cty.Value) (cty.Value, error) { return s.ask(name, args) })
}

func (s *scope) ask(name string, args []cty.Value) (v cty.Value, err error) {
	if v = cty.DynamicVal; s.host.Call != nil && cty.TupleVal(args).IsWhollyKnown() {
		v, err = s.host.Call(name, args, s.actual(s.dir))
	}
	if err == nil && !v.IsKnown() {
		s.unit.Waits = append(s.unit.Waits, name)
	}
	return v, err
}
