package shadow

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// editedFile is a user's file with the changes to make to its bytes.
type editedFile struct {
	*config.File
	module *config.Tree
	edits  []edit
}

type edit struct {
	start, end int
	text       string
}

func (f *editedFile) isJSON() bool { return hclfile.IsJSON(f.Name) }

func (f *editedFile) replace(r hcl.Range, text string) {
	f.edits = append(f.edits, edit{r.Start.Byte, r.End.Byte, text})
}

// within lists, in order, the edits of a stretch that no other edit covers.
func (f *editedFile) within(start, end int) []edit {
	slices.SortStableFunc(f.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var kept []edit
	for _, e := range f.edits {
		if e.start >= start && e.end <= end {
			kept, start = append(kept, e), e.end
		}
	}
	return kept
}

// text is a stretch of the file as edited.
func (f *editedFile) text(start, end int) []byte {
	var out []byte
	for _, e := range f.within(start, end) {
		out = append(append(out, f.Bytes[start:e.start]...), e.text...)
		start = e.end
	}
	return append(out, f.Bytes[start:end]...)
}

// original maps an offset in the edited file to the user's.
func (f *editedFile) original(offset int) int {
	shift := 0
	for _, e := range f.within(0, len(f.Bytes)) {
		if offset < e.start+shift+len(e.text) {
			return min(offset-shift, e.start)
		}
		shift += len(e.text) - (e.end - e.start)
	}
	return min(offset-shift, len(f.Bytes))
}

// setExpression replaces an argument's value with an expression in native syntax.
func (f *editedFile) setExpression(attr *hcl.Attribute, expr string) {
	if f.isJSON() {
		expr = jsonString("${" + expr + "}")
	}
	f.replace(attr.Expr.Range(), expr)
}

func (f *editedFile) insert(offset int, text string) {
	f.edits = append(f.edits, edit{offset, offset, text})
}

// keyword writes a name or address that is not evaluated.
func (f *editedFile) keyword(text string) string {
	if f.isJSON() {
		return jsonString(text)
	}
	return text
}

// prependKeyword adds to an argument that is a list of keywords.
func (f *editedFile) prependKeyword(attr *hcl.Attribute, keyword string) {
	text := f.keyword(keyword)
	if items, _ := hcl.ExprList(attr.Expr); len(items) > 0 {
		text += ","
	}
	f.insert(attr.Expr.Range().Start.Byte+len("["), text)
}

// addKeywordList writes an argument, a list of one keyword, after another.
func (f *editedFile) addKeywordList(after *hcl.Attribute, name, keyword string) {
	start := "\n" + name + " = "
	if f.isJSON() {
		start = ", " + jsonString(name) + ": "
	}
	f.insert(after.Range.End.Byte, start+"["+f.keyword(keyword)+"]")
}

// removeAttribute takes out an argument. JSON syntax ignores what is named "//".
func (f *editedFile) removeAttribute(attr *hcl.Attribute) {
	if f.isJSON() {
		f.replace(attr.NameRange, `"//"`)
	} else {
		f.replace(attr.Range, "")
	}
}

// removeBlock takes out a top-level block, and in JSON syntax all that share its key.
func (f *editedFile) removeBlock(keyword hcl.Range) {
	native, ok := f.Body.(*hclsyntax.Body)
	if !ok {
		f.replace(keyword, `"//"`)
		return
	}
	for _, block := range native.Blocks {
		if block.TypeRange == keyword {
			f.replace(block.Range(), "")
		}
	}
}

// replaceStart replaces the names that a reference starts with by an expression.
func (f *editedFile) replaceStart(r ref.Ref, expr string) {
	if !f.isJSON() {
		f.replace(r.Start.SourceRange(), expr)
		return
	}
	// Offsets in a JSON string do not count its escapes, so the text lies there or further on.
	written := []byte(strings.Join(ref.Names(r.Start), "."))
	for at := r.Start.SourceRange().Start.Byte; ; at += len(written) {
		i := bytes.Index(f.Bytes[at:], written)
		if i < 0 {
			return
		}
		if at += i; !slices.ContainsFunc(f.edits, func(e edit) bool { return e.start == at }) {
			quoted := jsonString(expr)
			f.edits = append(f.edits, edit{at, at + len(written), quoted[1 : len(quoted)-1]})
			return
		}
	}
}

// wrap replaces a reference with an expression around it. That takes in all of
// the reference where it can, so that one output does not become a whole module.
func (f *editedFile) wrap(r ref.Ref, around func(written string) string) {
	if f.isJSON() {
		f.replaceStart(r, around(strings.Join(ref.Names(r.Start), ".")))
		return
	}
	whole := slices.Concat(r.Start, r.Rest).SourceRange()
	f.replace(whole, around(string(whole.SliceBytes(f.Bytes))))
}

// native is an expression of the file, as edited, in native syntax and in brackets.
func (f *editedFile) native(expr hcl.Expression) string {
	text := f.text(expr.Range().Start.Byte, expr.Range().End.Byte)
	var template string
	if !f.isJSON() || json.Unmarshal(text, &template) != nil {
		return "(" + string(text) + "\n)"
	}
	parsed, _ := hclfile.ParseTemplate([]byte(template), "")
	if wrapped, ok := parsed.(*hclsyntax.TemplateWrapExpr); ok {
		return "(" + string(wrapped.Wrapped.Range().SliceBytes([]byte(template))) + ")"
	}
	return "chomp(<<" + Added + "\n" + template + "\n" + Added + "\n)"
}

func jsonString(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
