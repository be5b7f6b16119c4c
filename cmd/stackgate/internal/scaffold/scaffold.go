// Package scaffold writes the files that a repository needs to start using the gate.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/settings"
)

//go:embed files
var templates embed.FS

const workflowFile = ".github/workflows/stackgate.yml"

var files = []struct{ name, template string }{
	{workflowFile, "workflow.yml"},
	{settings.DefaultFile, "settings.hcl"},
	{"policy/owner_tag.rego", "owner_tag.rego"},
	{"policy/owner_tag_test.rego", "owner_tag_test.rego"},
}

var release = regexp.MustCompile(`^v?(\d+\.\d+\.\d+)$`)

// Write adds a workflow, a settings file and a first policy with its test to dir.
// A file that is already there is kept as it is. If version is that of a release,
// the workflow uses that release. The layout goes into the settings and the workflow.
func Write(dir, version string, layout gate.Layout) (created, kept []string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	ref := "v1"
	if match := release.FindStringSubmatch(version); match != nil {
		ref = "v" + match[1]
	}
	for _, f := range files {
		content, err := templates.ReadFile("files/" + f.template)
		if err == nil {
			err = create(root, f.name, fit(f.name, strings.ReplaceAll(string(content), "stackgate@v1", "stackgate@"+ref), layout))
		}
		switch {
		case err == nil:
			created = append(created, f.name)
		case errors.Is(err, errKept):
			kept = append(kept, f.name)
		default:
			return created, kept, err
		}
	}
	return created, kept, nil
}

var errKept = errors.New("the file exists")

func create(root *os.Root, name, content string) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return errKept
	}
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	if err = errors.Join(err, f.Close()); err != nil {
		// The next run would keep half a file.
		return errors.Join(err, root.Remove(name))
	}
	return nil
}
