// Package testenv gives tests the pinned tools, in an environment that reaches
// nothing but loopback.
package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// Prefix is the folder that holds bin/ and plugins/.
func Prefix(t testing.TB) string {
	t.Helper()
	return filepath.Join(toolsDir(t), "main")
}

// Tool returns the path of a pinned tool. A missing one fails the test.
func Tool(t testing.TB, name string) string {
	t.Helper()
	return existing(t, filepath.Join(Prefix(t), "bin", name))
}

// OldestTerraform returns the path of the oldest Terraform that stackgate supports.
func OldestTerraform(t testing.TB) string {
	t.Helper()
	return existing(t, filepath.Join(toolsDir(t), "oldest", "bin", "terraform"))
}

// Env is a whole environment for Terraform or stackgate. Providers come from
// the mirror only. Tests share one stackgate cache, so that the aws schema is
// read once; append another STACKGATE_CACHE for a cold one.
func Env(t testing.TB) []string {
	t.Helper()
	home := t.TempDir()
	config := filepath.Join(home, "terraformrc")
	settings := fmt.Sprintf("disable_checkpoint = true\nprovider_installation {\n  filesystem_mirror { path = %q }\n}\n",
		filepath.Join(Prefix(t), "plugins"))
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{
		"HOME=" + home,
		"PATH=" + filepath.Dir(Tool(t, "terraform")) + string(os.PathListSeparator) + os.Getenv("PATH"),
		"TF_CLI_CONFIG_FILE=" + config,
		"STACKGATE_CACHE=" + filepath.Join(toolsDir(t), "cache"),
		"CHECKPOINT_DISABLE=1",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_ENDPOINT_URL=http://127.0.0.1:9",
		"AWS_MAX_ATTEMPTS=1",
		"ACT_DISABLE_VERSION_CHECK=1",
		"GORACE=atexit_sleep_ms=0", // A program built with -race would wait a second at each exit.
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.invalid",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.invalid",
	}
}

// Dir unpacks a txtar archive into a new temporary folder.
func Dir(t testing.TB, archive string) string {
	t.Helper()
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(archive)), dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

func toolsDir(t testing.TB) string {
	t.Helper()
	if dir := os.Getenv("STACKGATE_TOOLS"); dir != "" {
		return dir
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(cache, "stackgate-tools")
}

func existing(t testing.TB, path string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("a tool is missing; scripts/test installs them: %v", err)
	}
	return path
}
