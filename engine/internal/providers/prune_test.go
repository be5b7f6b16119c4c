package providers

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stackgate/stackgate/internal/testprovider"
)

func TestOnlyWhatHasGoneUnusedLeavesTheCache(t *testing.T) {
	m := newMachine(t, "terraform")
	run := func(version string) {
		installer := NewInstaller(m.env)
		defer installer.Close()
		_, err := installer.Install(t.Context(), Request{
			Binary: m.binary, Dir: t.TempDir(), Requirements: []Requirement{{Source: testprovider.Source, Constraints: []string{version}}},
		})
		m.must(err)
	}
	for _, version := range []string{"1.0.0", "2.0.0"} {
		m.publishArchive(version)
		run(version)
	}
	entries := func() []string {
		names, err := fs.Glob(os.DirFS(m.cache), "[ps]*/*/*/*/[12]*")
		m.must(err)
		return names
	}
	if len(entries()) != 4 {
		t.Fatalf("want two packages and two schemas: %q", entries())
	}
	old := time.Now().Add(-unusedLifetime - time.Hour)
	for _, name := range entries() {
		m.must(os.Chtimes(filepath.Join(m.cache, name), old, old))
	}
	run("2.0.0")
	if want := []string{"providers/" + testprovider.Source + "/2.0.0", "schemas/" + testprovider.Source + "/2.0.0"}; !slices.Equal(entries(), want) {
		t.Errorf("got %q, want %q", entries(), want)
	}
}
