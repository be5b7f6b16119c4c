package gate

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/stackgate/stackgate/gate/internal/fix"
	"github.com/stackgate/stackgate/gate/internal/project"
	"github.com/stackgate/stackgate/gate/internal/work"
	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/text"
)

// newFinder looks for fixes in the files of the selection's repository.
func newFinder(ctx context.Context, in inputs, s *work.Selection, r work.Request) *fix.Finder {
	users := s.Users(ctx, r)
	return &fix.Finder{
		Read: func(file string) ([]byte, error) { return readEditable(in.project, file) },
		Resolve: func(file string) string {
			if resolved, err := filepath.EvalSymlinks(in.project.Abs(file)); err == nil {
				return in.project.Name(resolved)
			}
			return file
		},
		Users: func(file string) (parts []fix.Part) {
			for _, p := range users(file) {
				parts = append(parts, fix.Part{Target: p.Item.Dir, Deployment: p.Deployment})
			}
			return parts
		},
	}
}

func readEditable(p *project.Project, name string) ([]byte, error) {
	file := p.Abs(name)
	if loader := (config.Loader{Repository: p.Top()}); loader.Escapes(file) || p.Top() != "" && !fspath.Within(p.Top(), file) {
		return nil, errors.New("it is outside the repository")
	}
	return text.ReadFile(file, hclfile.MaxSize)
}
