package git

import "context"

// Unseen lists the paths, from the top, that may differ from a commit although Changed
// does not list them: those that git ignores, or was told not to look at.
func (r *Repo) Unseen(ctx context.Context) ([]string, error) {
	paths, err := r.Ignored(ctx)
	if err != nil {
		return nil, err
	}
	const ordinary = 'H'
	entries, err := r.list(ctx, "ls-files", "-z", "-v")
	for _, entry := range entries {
		if entry[0] != ordinary {
			paths = append(paths, entry[len("H "):])
		}
	}
	return paths, err
}
