// Package layout guesses a root's deployments from the names of its files, and
// writes them as settings. It opens no file.
package layout

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/settings"
)

// Root is what lies around a plain root. Its files are named from the root, with forward slashes.
type Root struct {
	Dir string
	// VarFiles and BackendFiles are those that nothing loads.
	VarFiles, BackendFiles []string
	// Workspaces is set if the root chooses its states by workspace.
	Workspaces bool
	// UnitFile is set if it is a Terragrunt unit.
	UnitFile string
}

var (
	// These words say what a file is, not which environment it is for.
	generic = []string{"terraform", "tf", "tfvars", "auto", "var", "vars", "variables", "values", "inputs", "main", "env", "envs", "environment",
		"environments", "config", "conf", "configs", "backend", "backends", "state", "workspaces", "s3", "gcs", "azurerm", "secret", "secrets"}
	shared    = []string{"common", "shared", "global", "globals", "base", "defaults", "all"}
	extension = regexp.MustCompile(`\.(tfvars(\.json)?|tfbackend|hcl|conf|config)$`)
	notInName = regexp.MustCompile(`[^\pL\pM\pN_-]+`)
)

// IsBackendFile tells a backend's partial configuration by its name.
func IsBackendFile(name string) bool {
	inFolder := path.Base(path.Dir(name)) + "/" + path.Base(name)
	return strings.HasSuffix(name, ".tfbackend") || extension.MatchString(name) && strings.Contains(strings.ToLower(inFolder), "backend")
}

// words are the parts of a file's path that tell its environment, folders first.
func words(file string) (folder, stem []string) {
	telling := func(text string) []string {
		parts := strings.FieldsFunc(text, func(r rune) bool { return r == '/' || r == '.' })
		for i, part := range parts {
			pieces := strings.Split(part, "-")
			if len(pieces) == 1 {
				pieces = []string{strings.TrimSuffix(strings.TrimPrefix(part, "backend_"), "_backend")}
			}
			parts[i] = strings.Join(slices.DeleteFunc(pieces, func(piece string) bool { return slices.Contains(generic, strings.ToLower(piece)) }), "-")
		}
		return slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	}
	return telling(path.Dir(file)), telling(extension.ReplaceAllString(path.Base(file), ""))
}

// label is empty for a file that is meant for every environment. Where the
// folder tells, as in envs/prod/db.tfvars, all its files are one environment's.
func label(file string, byFolder bool) string {
	folder, stem := words(file)
	parts := stem
	if byFolder || len(stem) == 0 {
		parts = folder
	}
	name := strings.Trim(notInName.ReplaceAllString(strings.Join(parts, "-"), "-"), "-")
	if slices.Contains(shared, strings.ToLower(name)) {
		return ""
	}
	if name != "" && !settings.IsDeploymentName(name) {
		return "environment"
	}
	return name
}

// byFolder reports whether folders tell environments apart: some file's name repeats in another folder.
func byFolder(files []string) func(file string) bool {
	count := map[string]int{}
	for _, file := range files {
		count[path.Base(file)]++
	}
	folders := map[string]bool{}
	for _, file := range files {
		folders[path.Dir(file)] = folders[path.Dir(file)] || count[path.Base(file)] > 1
	}
	return func(file string) bool { return folders[path.Dir(file)] }
}

// Propose gives a target block that loads all of the root's var files.
func Propose(root Root) settings.Target {
	target, named := settings.Target{Pattern: root.Dir}, map[string]*settings.Deployment{}
	inFolders := byFolder(root.VarFiles)
	for _, file := range slices.Sorted(slices.Values(root.VarFiles)) {
		name := label(file, inFolders(file))
		// In eu/prod.tfvars and us/prod.tfvars, both parts tell.
		if stem := label(file, false); inFolders(file) && stem != name && environmentWord.MatchString(stem) {
			name = strings.Trim(name+"-"+stem, "-")
		}
		if name == "" {
			target.VarFiles = append(target.VarFiles, file)
			continue
		}
		named[name] = cmp.Or(named[name], &settings.Deployment{Name: name})
		named[name].VarFiles = append(named[name].VarFiles, file)
	}
	for _, file := range slices.Sorted(slices.Values(root.BackendFiles)) {
		stem, folder := label(file, false), label(file, true)
		if d := cmp.Or(named[folder+"-"+stem], named[stem], named[folder]); d != nil {
			d.BackendConfig = append(d.BackendConfig, file)
		} else if stem == "" {
			target.BackendConfig = append(target.BackendConfig, file)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		d := *named[name]
		if root.Workspaces && d.BackendConfig == nil {
			d.Workspace = name
		}
		target.Deployments = append(target.Deployments, d)
	}
	return target
}

var environmentWord = regexp.MustCompile(`(?i)^(dev|development|test|testing|qa|uat|sandbox|stg|stage|staging|preprod|nonprod|prd|prod|production)$`)

// For narrows a proposal to what loads one file.
func For(target settings.Target, file string) settings.Target {
	narrow := settings.Target{Pattern: target.Pattern}
	for _, d := range target.Deployments {
		if slices.Contains(d.VarFiles, file) || slices.Contains(d.BackendConfig, file) {
			narrow.Deployments = []settings.Deployment{d}
			return narrow
		}
	}
	if slices.Contains(target.VarFiles, file) {
		narrow.VarFiles = []string{file}
	} else {
		narrow.BackendConfig = []string{file}
	}
	return narrow
}

// Format writes a proposal as a block of the settings.
func Format(target settings.Target) string {
	file := hclwrite.NewEmptyFile()
	body := file.Body().AppendNewBlock("target", []string{target.Pattern}).Body()
	write(body, target.Own)
	for _, d := range target.Deployments {
		write(body.AppendNewBlock("deployment", []string{d.Name}).Body(), d.Own)
	}
	return string(file.Bytes())
}

// ExtraArguments writes the block with which a Terragrunt unit loads a file.
func ExtraArguments(file string) string {
	quoted := hclwrite.TokensForValue(cty.StringVal(file)).Bytes()
	return fmt.Sprintf("extra_arguments %s {\n  commands           = get_terraform_commands_that_need_vars()\n"+
		"  required_var_files = [\"${get_terragrunt_dir()}/%s]\n}\n", quoted, quoted[1:])
}

func write(body *hclwrite.Body, own settings.Own) {
	list := func(name string, texts []string) {
		var values []cty.Value
		for _, text := range texts {
			values = append(values, cty.StringVal(text))
		}
		if values != nil {
			body.SetAttributeValue(name, cty.TupleVal(values))
		}
	}
	list("var_files", own.VarFiles)
	list("backend_config", own.BackendConfig)
	if own.Workspace != "" {
		body.SetAttributeValue("workspace", cty.StringVal(own.Workspace))
	}
}
