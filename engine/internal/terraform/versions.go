package terraform

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// identifyFile is identify for a real binary, whose answer the cache keeps for as long as the file stays the same.
func identifyFile(ctx context.Context, path string, info fs.FileInfo, dir string, env []string) (binary Binary, err error) {
	cache, err := CacheDir(env)
	if err != nil {
		return identify(ctx, path, dir, env)
	}
	resolved, _ := filepath.EvalSymlinks(path)
	entry := filepath.Join(cache, "versions", fmt.Sprintf("%x", sha256.Sum256(fmt.Appendln(nil, oldest, path, resolved, info.Size(), info.ModTime().UnixNano()))))
	// An entry that is cut short is no JSON.
	if content, err := os.ReadFile(entry); err == nil && json.Unmarshal(content, &binary) == nil && binary.Path == path {
		return binary, nil
	}
	if binary, err = identify(ctx, path, dir, env); err == nil && os.MkdirAll(filepath.Dir(entry), 0o700) == nil {
		content, _ := json.Marshal(binary)
		_ = os.WriteFile(entry, content, 0o600)
	}
	return binary, err
}
