package config

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/ref"
	"github.com/stackgate/stackgate/internal/text"
)

// Read is a path that planning may open. If it is a directory, so may be anything below it.
type Read struct {
	// Path is absolute, and need not exist. It is empty if it cannot be told, which means anything.
	Path string
	Use  Use
	// At is one of the places that use it.
	At hcl.Range
}

// Use says what opens a path.
type Use int

// The uses.
const (
	// Called is the directory of a module or an embedded stack.
	Called Use = iota
	// Function is an argument of file or its like.
	Function
	// Argument is given to a provider, a backend or a remote module.
	Argument
	// Written is an Argument of something that does its work while planning, as archive_file does.
	Written
)

// maxSteps and maxDepth bound one scan. Past either, it may read anything.
const (
	maxSteps = 5_000_000
	maxDepth = 5_000
)

var (
	fileFunction = regexp.MustCompile(`^(core::)?(file(exists|set|base64|md5|sha\d+|base64sha\d+)?|templatefile)$`)
	// No schema says which arguments are paths. These are taken for one whatever they hold,
	// and any other when its text looks like one.
	pathArgument     = regexp.MustCompile(`^(filename|chart|source|working_dir|(source|output)_(file|dir|path))$`)
	dataPathArgument = regexp.MustCompile(`^program$|(^|_)(file|filename|dir|path)s?$`)
	// One of pathWords is in each name above but source, and in path.module and escaped dots.
	pathWords = []string{"file", "path", "dir", "chart", "program", "templatestring", `\u`, `\U`}
)

// ReadsFile reports whether a function's first argument is a path that it reads.
func ReadsFile(function string) bool { return fileFunction.MatchString(function) }

// Reads lists what a plan of the root or stack in an absolute directory may open,
// under Terraform or OpenTofu. It runs no program, so it takes every branch of a
// condition and every value that a variable is given: by the inputs, by automatic
// var files, by deployments and by default. It does not look into remote modules.
func (l *Loader) Reads(dir string, inputs []Input) []Read {
	s := &scan{loader: l, dir: dir, seen: map[Read]bool{}}
	module, _ := l.module(dir, false)
	for _, path := range module.VarFiles {
		automatic, _ := l.ReadInputs(path, true) // planning reports what is wrong with it
		inputs = append(slices.Clip(inputs), automatic...)
	}
	s.target(inputs)
	if s.hasTofu {
		s.openTofu = true
		s.target(inputs)
	}
	return s.reads
}

// scan is the state of one call of Reads.
type scan struct {
	loader            *Loader
	dir               string
	openTofu, hasTofu bool
	// pending holds the evaluations that wait until every module is entered.
	pending []func()
	// rendering lists the templates that are being scanned.
	rendering    []string
	steps, depth int
	seen         map[Read]bool
	reads        []Read
}

func (s *scan) target(inputs []Input) {
	given := func(variable *Variable) (all possible) {
		for _, input := range inputs {
			if input.Name == variable.Name {
				all = append(all, input.possible(variable)...)
			}
		}
		return all
	}
	deployments, _ := s.loader.Deployments(s.dir)
	components, _ := s.loader.Components(s.dir)
	outer := &frame{scan: s, dir: s.dir, root: s.dir, language: ref.InDeployment}
	outer.declare(deployments.Blocks, nil)
	stack := &frame{scan: s, dir: s.dir, root: s.dir, language: ref.InStack}
	stack.declare(components.Blocks, func(variable *Variable) possible {
		return append(given(variable), outer.deployed.member("inputs").member(variable.Name)...)
	})
	// A module that is its own stack's component is no root, unless it has a backend.
	if module, _ := s.loader.module(s.dir, s.openTofu); module.Backend != nil || !s.seen[Read{Path: s.dir, Use: Called}] {
		(&frame{scan: s, dir: s.dir, root: s.dir}).declareModule(given)
	}
	for _, evaluate := range s.pending {
		evaluate()
	}
	s.pending = nil
}

// spend counts work, and reports whether it may go on.
func (s *scan) spend(steps int, at hcl.Range) bool {
	if s.steps += steps; s.steps > maxSteps || s.depth > maxDepth {
		s.add("", Written, at)
		return false
	}
	return true
}

func (s *scan) add(path string, use Use, at hcl.Range) {
	if key := (Read{Path: path, Use: use}); !s.seen[key] {
		s.seen[key], s.reads = true, append(s.reads, Read{path, use, at})
	}
}

// open records a path, and returns as much of it as is known, or "".
func (s *scan) open(written string, use Use, at hcl.Range) (path string, whole bool) {
	written = strings.ReplaceAll(plain(written), `\`, "/")
	known := written
	if i := strings.IndexAny(written, holes); i >= 0 {
		known = written[:strings.LastIndex(written[:i], "/")+1]
	}
	path, whole = fspath.Abs(s.dir, known), known == written
	top := cmp.Or(s.loader.Repository, s.loader.WorkDir)
	outside := filepath.IsAbs(known) && !fspath.Within(top, path)
	switch rest := written[len(known):]; {
	case strings.Contains(rest, anyText), climbs(rest), outside && !whole && fspath.Within(path, top):
		path = ""
	case outside:
		return "", whole
	case climbs(strings.TrimLeft(known, "./")):
		// Terraform takes link/.. by its name, and a provider by where the link leads.
		above := known[:strings.LastIndex(known, "..")+2]
		if !filepath.IsAbs(above) {
			above = s.dir + "/" + above
		}
		if resolved, err := filepath.EvalSymlinks(above); err == nil {
			s.add(filepath.Join(resolved, known[strings.LastIndex(known, "..")+2:]), use, at)
		}
	}
	s.add(path, use, at)
	return path, whole
}

// pass records the paths in a value that goes to a provider. Unless it is known
// to be a path, it may also be a command line with one in it.
func (s *scan) pass(value possible, isPath bool, use Use, at hcl.Range) {
	for _, written := range value.texts() {
		words := strings.FieldsFunc(written, func(r rune) bool { return r <= ' ' && r >= '\t' || strings.ContainsRune(`"'=,;()`, r) })
		if len(words) > 1 && !strings.Contains(written, "\n") {
			words = append(words, written)
		}
		if isPath && written != "" {
			s.open(written, use, at)
		}
		for _, word := range words {
			if looksLikePath(word) {
				s.open(word, use, at)
			} else if first, _, _ := strings.Cut(word, "/"); s.isFolder(first) {
				s.open(strings.ReplaceAll(word, anyText, someName), use, at)
			}
		}
	}
}

// isFolder reports whether a name in the target's directory may have files below it.
func (s *scan) isFolder(name string) bool {
	entries, _ := s.loader.list(s.dir)
	i, found := slices.BinarySearchFunc(entries, name, func(e os.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
	return found && !entries[i].Type().IsRegular()
}

// renderFiles scans the template at a path, or every file below it whose name has the suffix.
func (f *frame) renderFiles(path, suffix string, vars possible, at hcl.Range) {
	if path == "" || f.loader.Escapes(path) || !f.spend(500, at) {
		return
	}
	if entries, err := os.ReadDir(path); err == nil {
		for _, entry := range entries {
			f.renderFiles(filepath.Join(path, entry.Name()), suffix, vars, at)
		}
		return
	}
	if !strings.HasSuffix(path, suffix) {
		return
	}
	if source, err := text.ReadFile(path, 2*hclfile.MaxSize); err == nil {
		f.render(source, f.loader.Name(path), vars, at)
	}
}

// render scans a template, which can read further files itself.
func (f *frame) render(source []byte, name string, vars possible, at hcl.Range) {
	if !bytes.Contains(source, []byte("file")) && !bytes.Contains(source, []byte("templatestring")) {
		return
	}
	if slices.Contains(f.rendering, name) {
		f.add("", Function, at)
	} else if template, _ := hclfile.ParseTemplate(source, name); template != nil {
		f.rendering = append(f.rendering, name)
		f.eval(template, &binding{value: vars})
		f.rendering = f.rendering[:len(f.rendering)-1]
	}
}
