package terragrunt

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// labelCounts says, for the file and for each block that holds blocks, which names are blocks and how many labels they have.
var labelCounts = map[string]map[string]int{
	"": {
		"locals": 0, "terraform": 0, "remote_state": 0, "dependencies": 0, "exclude": 0, "errors": 0, "catalog": 0, "engine": 0,
		"include": 1, "generate": 1, "dependency": 1, "feature": 1,
	},
	"terraform": {"extra_arguments": 1, "before_hook": 1, "after_hook": 1, "error_hook": 1},
}

// nativeName is what a copy calls a file.
func nativeName(path string) string { return strings.TrimSuffix(path, ".json") }

// translated ends the name that ranges give to a translation.
const translated = " (as HCL)"

// toNative translates a file in JSON syntax, so that one evaluator and one copier serve both. It is nil after an error.
func (e *evaluation) toNative(file *config.File) *config.File {
	t := &translation{source: file.Bytes}
	attributes, diags := file.Body.JustAttributes()
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		t.member("", name, attributes[name].Expr)
	}
	var native *hcl.File
	if diags = diags.Extend(t.diags); !diags.HasErrors() {
		native, diags = hclfile.ParseBytes(t.text, file.Name+translated)
	}
	if e.lines[file.Name], e.diags = t.lines, e.diags.Extend(diags); diags.HasErrors() {
		return nil
	}
	return &config.File{File: native, Path: file.Path, Name: file.Name}
}

// place turns a range in a translation into the line that the user wrote.
func (e *evaluation) place(at hcl.Range) hcl.Range {
	name, is := strings.CutSuffix(at.Filename, translated)
	if lines := e.lines[name]; is && len(lines) > 0 {
		return hclfile.Line(result.Position{File: name, Line: lines[min(at.Start.Line, len(lines))-1]})
	}
	return at
}

// problems are the diagnostics, each at its place.
func (e *evaluation) problems() (diags hcl.Diagnostics) {
	for _, d := range e.diags {
		if placed := *d; d.Subject != nil {
			placed.Subject = e.place(*d.Subject).Ptr()
			d = &placed
		}
		diags = append(diags, d)
	}
	return diags
}

type translation struct {
	source, text []byte
	// lines has the original's line for each that the text has finished.
	lines []int
	diags hcl.Diagnostics
}

// write adds text for something in the original.
func (t *translation) write(text string, of hcl.Expression) {
	t.text = append(t.text, text...)
	for range strings.Count(text, "\n") {
		t.lines = append(t.lines, of.Range().Start.Line)
	}
}

// textOf is that of a JSON string, whose templates are not evaluated.
func textOf(expr hcl.Expression) (string, bool) {
	v, _ := expr.Value(nil)
	return Text(v)
}

func (t *translation) member(parent, name string, expr hcl.Expression) {
	labels, isBlock := labelCounts[parent][name]
	switch {
	case name == "//" || bytes.Equal(expr.Range().SliceBytes(t.source), []byte("null")) && isBlock:
	case !hclsyntax.ValidIdentifier(name):
		t.diags = t.diags.Extend(hclfile.Errorf(expr.Range(), "Invalid name", "%q cannot be the name of an argument or a block.", name))
	case isBlock && t.source[expr.Range().Start.Byte] != '"':
		t.block(name, name, labels, expr)
	default:
		t.write(name+" = ", expr)
		t.expression(expr)
		t.write("\n", expr)
	}
}

func (t *translation) block(kind, header string, labels int, expr hcl.Expression) {
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		for _, item := range items {
			t.block(kind, header, labels, item)
		}
		return
	}
	pairs, diags := hcl.ExprMap(expr)
	t.diags = t.diags.Extend(diags)
	// An include may lack its label.
	if kind == "include" && slices.ContainsFunc(pairs, func(pair hcl.KeyValuePair) bool { _, is := textOf(pair.Value); return is }) {
		labels = 0
	}
	if labels == 0 {
		t.write(header+" {\n", expr)
		defer t.write("}\n", expr)
	}
	for _, pair := range pairs {
		if name, _ := textOf(pair.Key); labels == 0 {
			t.member(kind, name, pair.Value)
		} else {
			t.block(kind, header+` "`+escaper.Replace(name)+`"`, labels-1, pair.Value)
		}
	}
}

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

func (t *translation) expression(expr hcl.Expression) {
	switch written := expr.Range().SliceBytes(t.source); written[0] {
	case '{':
		pairs, _ := hcl.ExprMap(expr)
		t.write("{\n", expr)
		for _, pair := range pairs {
			t.expression(pair.Key)
			t.write(" = ", pair.Key)
			t.expression(pair.Value)
			t.write("\n", pair.Value)
		}
		t.write("}", expr)
	case '[':
		items, _ := hcl.ExprList(expr)
		t.write("[\n", expr)
		for _, item := range items {
			t.expression(item)
			t.write(",\n", item)
		}
		t.write("]", expr)
	case '"':
		t.template(expr)
	default:
		t.write(string(written), expr)
	}
}

// template escapes a string's own text, and leaves its expressions as they are.
func (t *translation) template(expr hcl.Expression) {
	text, _ := textOf(expr)
	if _, diags := hclfile.ParseTemplate([]byte(text), expr.Range().Filename); diags.HasErrors() {
		t.diags = t.diags.Extend(hclfile.Errorf(expr.Range(), diags[0].Summary, "%s", diags[0].Detail))
		return
	}
	tokens, _ := hclsyntax.LexTemplate([]byte(text), "", hcl.InitialPos)
	depth, done := 0, 0
	t.write(`"`, expr)
	for _, token := range tokens {
		written := text[done:token.Range.End.Byte]
		switch done = token.Range.End.Byte; {
		case token.Type == hclsyntax.TokenTemplateInterp || token.Type == hclsyntax.TokenTemplateControl:
			depth++
		case token.Type == hclsyntax.TokenTemplateSeqEnd:
			depth--
		case depth == 0:
			written = escaper.Replace(written)
		}
		t.write(written, expr)
	}
	t.write(`"`, expr)
}
