package funcs

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// files reads from base, and only inside root.
type files struct{ base, root string }

func newFiles(opts Options) files {
	return files{base: opts.BaseDir, root: cmp.Or(opts.Root, opts.BaseDir)}
}

func (f files) functions() map[string]function.Function {
	functions := map[string]function.Function{
		"abspath": stringFunc(func(s ...string) (string, error) {
			abs, err := f.abs(s[0])
			return filepath.ToSlash(abs), err
		}, "path"),
		"file": stringFunc(func(s ...string) (string, error) { return f.text(s[0]) }, "path"),
		"filebase64": stringFunc(func(s ...string) (string, error) {
			content, err := f.read(s[0])
			return base64.StdEncoding.EncodeToString(content), err
		}, "path"),
		"fileexists": typed(cty.Bool, stringParams("path"), f.exists),
		"fileset":    typed(cty.Set(cty.String), stringParams("path", "pattern"), f.glob),
	}
	for name, d := range digests {
		functions["file"+name] = stringFunc(func(s ...string) (string, error) { return f.hash(s[0], d) }, "path")
	}
	return functions
}

func baseName(s ...string) (string, error) { return filepath.Base(s[0]), nil }

func dirName(s ...string) (string, error) { return filepath.Dir(s[0]), nil }

func expandHome(name string) (string, error) {
	rest, found := strings.CutPrefix(name, "~")
	if !found {
		return name, nil
	}
	if rest != "" && !os.IsPathSeparator(rest[0]) {
		return "", function.NewArgErrorf(0, "~ can only stand for the current user's home directory")
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

func (f files) abs(name string) (string, error) {
	if !filepath.IsAbs(name) {
		name = filepath.Join(f.base, name)
	}
	return filepath.Abs(name)
}

// enter opens the root, and returns the path of name inside it. The check
// here gives a good message; os.Root is what stops symbolic links.
func (f files) enter(name string) (*os.Root, string, error) {
	expanded, err := expandHome(name)
	if err != nil {
		return nil, "", err
	}
	target, targetErr := f.abs(expanded)
	top, topErr := filepath.Abs(f.root)
	if err := errors.Join(targetErr, topErr); err != nil {
		return nil, "", err
	}
	inside, err := filepath.Rel(top, target)
	if err != nil || !filepath.IsLocal(inside) {
		return nil, "", function.NewArgErrorf(0, "%q is outside the repository, where file functions may not read; pass its content in a variable", name)
	}
	root, err := os.OpenRoot(top)
	return root, inside, err
}

// statRegular refuses pipes and devices, which could keep a reader waiting for ever.
func statRegular(root *os.Root, inside string) (fs.FileInfo, error) {
	info, err := root.Stat(inside)
	if err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return info, err
}

// unreadable names the file as the user wrote it.
func unreadable(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return function.NewArgErrorf(0, "cannot read %q: %s", name, err)
}

func (f files) open(name string, limit int64) (*os.File, error) {
	root, inside, err := f.enter(name)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := statRegular(root, inside)
	if err != nil {
		return nil, unreadable(name, err)
	}
	if info.Size() > limit {
		return nil, unreadable(name, fmt.Errorf("its size is past the limit of %d MiB", limit>>20))
	}
	file, err := root.Open(inside)
	if err != nil {
		return nil, unreadable(name, err)
	}
	return file, nil
}

func (f files) read(name string) ([]byte, error) {
	file, err := f.open(name, maxFileBytes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// text keeps a byte order mark and refuses UTF-16, as Terraform does: the
// content becomes part of the plan, so it must be the same.
func (f files) text(name string) (string, error) {
	content, err := f.read(name)
	if err == nil && !utf8.Valid(content) {
		return "", function.NewArgErrorf(0, "%q is not UTF-8 text; save it as UTF-8, or read it with filebase64", name)
	}
	return string(content), err
}

func (f files) hash(name string, d digest) (string, error) {
	file, err := f.open(name, maxHashedBytes)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return d.of(file)
}

func (f files) exists(args []cty.Value) (cty.Value, error) {
	root, inside, err := f.enter(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	defer root.Close()
	if _, err = statRegular(root, inside); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return cty.NilVal, unreadable(args[0].AsString(), err)
	}
	return cty.BoolVal(err == nil), nil
}
