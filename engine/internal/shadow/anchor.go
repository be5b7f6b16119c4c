package shadow

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/text"
)

// Relative paths start at Terraform's working directory. A root that is planned
// elsewhere is anchored: each call that takes a path is given it from Options.Anchor.

var (
	// takesPath finds the calls that may depend on the working directory, and more, such as those in comments.
	takesPath = regexp.MustCompile(`\b(file(exists|set|base64|md5|sha\d+|base64sha\d+)?|templatefile|abspath)\s*[(#/]`)
	// renders finds the calls whose templates may hold further calls, which are out of the copy's reach.
	renders = regexp.MustCompile(`\btemplatefile\b`)
	// unreachable finds the other such calls. A JSON string may spell any name with escapes.
	unreachable     = regexp.MustCompile(`\btemplatestring\b|\bprovider\s*::\s*local\b`)
	unreachableJSON = regexp.MustCompile(`\\u00[4-7]|` + takesPath.String())
)

// Anchorable reports whether a root reads any file while it is planned, and whether it can be anchored.
// The inputs are those of its variables.
func Anchorable(loader *config.Loader, root *config.Tree, inputs []config.Input) (readsFiles, ok bool) {
	templates := false
	for module := range root.All() {
		for _, file := range module.Files {
			if !mayTakePath(file.Bytes) {
				continue
			}
			if unreachable.Match(file.Bytes) || hclfile.IsJSON(file.Name) && unreachableJSON.Match(file.Bytes) || module.Downloaded && renders.Match(file.Bytes) {
				return true, false
			}
			readsFiles, templates = readsFiles || takesPath.Match(file.Bytes), templates || renders.Match(file.Bytes)
		}
	}
	return readsFiles, !templates || !slices.ContainsFunc(loader.Reads(root.Dir, inputs), func(read config.Read) bool {
		if read.Use != config.Function {
			return false
		}
		content, err := text.ReadFile(loader.Content(read.Path), hclfile.MaxSize)
		return read.Path == "" || err != nil && !errors.Is(err, fs.ErrNotExist) || takesPath.Match(content) || unreachable.Match(content)
	})
}

// mayTakePath spares most files the patterns, which are slow.
func mayTakePath(content []byte) bool {
	return slices.ContainsFunc([]string{"file", "abspath", "templatestring", "::", `\u`}, func(word string) bool {
		return bytes.Contains(content, []byte(word))
	})
}

// anchor edits the calls in an expression.
func (m *moduleEditor) anchor(expr hcl.Expression) {
	native, ok := expr.(hclsyntax.Expression)
	if !ok || m.options.Anchor == "" {
		return
	}
	_ = hclsyntax.VisitAll(native, func(node hclsyntax.Node) hcl.Diagnostics {
		call, ok := node.(*hclsyntax.FunctionCallExpr)
		if !ok || len(call.Args) == 0 {
			return nil
		}
		name := strings.TrimPrefix(call.Name, "core::")
		if name != "abspath" && !config.ReadsFile(name) {
			return nil
		}
		if call.ExpandFinal && len(call.Args) == 1 {
			m.Diagnostics = m.Diagnostics.Extend(hclfile.Errorf(call.Range(), "Cannot be anchored", "The path is one of a list of arguments."))
		}
		absolute := "/"
		if runtime.GOOS == "windows" {
			absolute = `[/\\]|[A-Za-z]:`
		}
		if name != "abspath" && name != "fileset" {
			absolute += "|~"
		}
		file := m.file(expr.Range())
		file.replace(call.OpenParenRange, "([for p in [")
		file.insert(call.Args[0].Range().End.Byte, fmt.Sprintf("\n] : length(regexall(%s, p)) > 0 ? p : format(\"%%s/%%s\", %s, p)][0]",
			values.Quote("^("+absolute+")"), values.Quote(filepath.ToSlash(m.options.Anchor))))
		return nil
	})
}
