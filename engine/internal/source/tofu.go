package source

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/debuglog"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// program finds the Terraform or OpenTofu that plans the target.
func (t *Target) program(ctx context.Context, tofuFile string) (binary terraform.Binary, diags Diagnostics) {
	var err error
	why := "it is the first of terraform, tofu and a download that is at hand"
	switch {
	case t.Terraform != "":
		why = "it was chosen"
	case t.Wrapper != nil && t.Wrapper.Program != "":
		if binary, err = t.finder.FindNamed(ctx, t.Wrapper.Program, t.Path(t.Dir)); err != nil {
			return binary, Diagnostics{result.Errorf(result.Position{}, "Cannot find Terraform",
				"Terragrunt is set to run %s, but %v. Correct TG_TF_PATH or terraform_binary, or choose with --terraform.", t.Wrapper.Program, err)}
		}
		why = "Terragrunt is set to run it"
	case tofuFile != "":
		if binary, err = t.finder.FindOpenTofu(ctx, t.Path(t.Dir)); err != nil {
			return binary, Diagnostics{result.Errorf(result.Position{File: tofuFile, Line: 1}, "Cannot find OpenTofu",
				"Only OpenTofu reads %s, but %v. Install it, or choose the program that applies this target with --terraform.", tofuFile, err)}
		}
		why = "only it reads " + tofuFile
	}
	if binary.Path == "" {
		if binary, err = t.finder.Find(ctx, t.Path(t.Dir)); err != nil {
			return binary, Diagnostics{result.Errorf(result.Position{}, "Cannot find Terraform", "%v", err)}
		}
	}
	debuglog.From(ctx).Debug("program chosen", "target", t.Dir, "product", binary.Product(), "version", binary.Version, "path", binary.Path, "why", why)
	return binary, nil
}

// TofuFile names a .tofu file in trees of local modules. It is empty if they have none.
func TofuFile(trees ...*config.Tree) string {
	for _, tree := range trees {
		for module := range tree.All() {
			if len(module.TofuFiles) > 0 {
				return module.TofuFiles[0].Name
			}
		}
	}
	return ""
}

// Unread refuses the .tofu files that a loader skipped with no .tf twin to read
// in their place. No policy would see what they declare.
func Unread(loader *config.Loader, trees ...*config.Tree) Diagnostics {
	if loader.OpenTofu {
		return nil
	}
	var diags Diagnostics
	for _, tree := range trees {
		for module := range tree.All() {
			for _, file := range module.TofuFiles {
				name, at := file.Name, result.Position{File: file.Name, Line: 1}
				if module.Downloaded {
					name, at = "the downloaded module's "+filepath.Base(name), module.Locator(nil, at).Locate("")
				}
				d := result.Errorf(at, "File was not read", "Terraform skips %s, so what it declares was not checked. "+
					"Plan with OpenTofu (--terraform tofu), or give the file a .tf twin.", name)
				if !file.Twin && !slices.Contains(diags, d) {
					diags = append(diags, d)
				}
			}
		}
	}
	return diags
}

// ValidateTwins adds, to the diagnostics of trees that were loaded for OpenTofu,
// those of the .tf files that it passed over.
func (t *Target) ValidateTwins(diags Diagnostics, trees ...*config.Tree) Diagnostics {
	for _, tree := range trees {
		for module := range tree.All() {
			if !slices.ContainsFunc(module.TofuFiles, func(file config.TofuFile) bool { return file.Twin }) {
				continue
			}
			_, more := t.Loader(false).Tree(module.Dir, nil)
			for _, d := range hclfile.Diagnostics(more) {
				if !slices.Contains(diags, d) {
					diags = append(diags, d)
				}
			}
		}
	}
	return diags
}
