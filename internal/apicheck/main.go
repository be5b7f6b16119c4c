// Apicheck fails if a program that was written against a commit's Go API would
// not compile against the working tree. Run it at the root of the repository:
//
//	go run ./internal/apicheck COMMIT
package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: apicheck COMMIT")
		os.Exit(2)
	}
	if err := check(".", os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "apicheck:", err)
		os.Exit(1)
	}
}

func check(repository, commit string) error {
	dir, err := os.MkdirTemp("", "apicheck-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := extract(repository, commit, dir); err != nil {
		return err
	}
	released, err := load(dir)
	if err != nil {
		return fmt.Errorf("loading %s: %w", commit, err)
	}
	current, err := load(repository)
	if err != nil {
		return fmt.Errorf("loading the working tree: %w", err)
	}
	if found := breaks(released, current); len(found) > 0 {
		return fmt.Errorf("these changes break programs written against %s:\n  %s", commit, strings.Join(found, "\n  "))
	}
	return nil
}

func extract(repository, commit, dir string) error {
	var stderr bytes.Buffer
	git := exec.Command("git", "archive", "--format=zip", commit)
	git.Dir, git.Stderr = repository, &stderr
	archive, err := git.Output()
	if err != nil {
		return fmt.Errorf("cannot read commit %s (a shallow clone needs `git fetch --unshallow`): %w\n%s", commit, err, &stderr)
	}
	files, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	return os.CopyFS(dir, files)
}
