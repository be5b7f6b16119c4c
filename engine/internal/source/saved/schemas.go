package saved

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/stackgate/stackgate/engine/internal/providers"
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/git"
)

// initialisedSchemas reads the schemas of the providers that init left in the
// target's directory, so that a misspelt name in a policy is caught. It downloads nothing.
func initialisedSchemas(ctx context.Context, t *source.Target) (schemas []result.Schema, diags source.Diagnostics) {
	for _, found := range providers.FindInitialised(t.Path(t.Dir)) {
		var schema *providers.Schema
		err := checkOrigin(ctx, t, found.Executable)
		if err == nil {
			schema, err = t.Installer.InitialisedSchema(ctx, found)
		}
		if err != nil {
			diags.Add(result.Warningf(result.Position{File: t.Dir}, "Names in policies were not checked",
				"The schema of %s in .terraform was not read: %v. A misspelt type or attribute of that provider would go unnoticed.", found.Address.ForDisplay(), err))
			continue
		}
		schemas = append(schemas, schema)
	}
	return schemas, diags
}

// checkOrigin refuses a program that may have come with the files under review,
// since a saved plan is judged in jobs that otherwise run none of their code.
// The executable's path holds no links.
func checkOrigin(ctx context.Context, t *source.Target, executable string) error {
	dir, err := filepath.EvalSymlinks(t.Path(t.Dir))
	if err != nil {
		return err
	}
	repo := git.Find(dir, t.Env)
	if repo == nil {
		workDir, _ := filepath.EvalSymlinks(t.WorkDir)
		if fspath.Within(dir, executable) || fspath.Within(workDir, executable) {
			return errors.New("outside a git work tree, nothing shows that init put its program there, so it was not run")
		}
		return nil
	}
	// A committed link could lead to any program, and a link that init made could lead to a committed mirror.
	suspects := map[string]*git.Repo{filepath.Join(dir, ".terraform"): repo}
	if holder := git.Find(filepath.Dir(executable), t.Env); holder != nil {
		suspects[executable] = holder
	}
	for path, holder := range suspects {
		tracked, err := holder.Run(ctx, "ls-files", "--", ":(icase,literal)"+fspath.Name(holder.Top, path))
		if err != nil {
			return err
		} else if tracked != "" {
			return errors.New("git tracks its program, or files in .terraform, so it was not run; take them out of the repository")
		}
	}
	return nil
}
