package fix

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
	"github.com/stackgate/stackgate/internal/redact"
)

// file is the text that sites lie in.
type file struct {
	name, text string
	// starts holds the offset of each line.
	starts []int
	// unseen is set when something that was not planned uses the file.
	unseen bool
}

func newFile(name, text string) *file {
	f := &file{name: name, text: text, starts: []int{0}}
	for i := range len(text) {
		if text[i] == '\n' {
			f.starts = append(f.starts, i+1)
		}
	}
	return f
}

// line gives the number of the line that an offset is in, and where its text starts and ends.
func (f *file) line(offset int) (number, start, end int) {
	number, _ = slices.BinarySearch(f.starts, offset+1)
	start, end = f.starts[number-1], len(f.text)
	if number < len(f.starts) {
		end = f.starts[number] - 1
	}
	return number, start, start + len(strings.TrimSuffix(f.text[start:end], "\r"))
}

func (f *file) indent(offset int) string {
	_, start, end := f.line(offset)
	line := f.text[start:end]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// isOneDeployments reports whether a site lies in a deployment block, which no other deployment reads.
func (f *file) isOneDeployments(site *result.Site) bool {
	if !strings.HasSuffix(f.name, ".tfdeploy.hcl") {
		return false
	}
	parsed, diags := hclfile.ParseBytes([]byte(f.text), f.name)
	if diags.HasErrors() {
		return false
	}
	block := parsed.OutermostBlockAtPos(hcl.Pos{Byte: site.Start})
	return block != nil && block.Type == "deployment"
}

// fix writes a value, given as JSON, at a site. It is nil where that cannot be done, or would change nothing.
func (f *file) fix(site *result.Site, set string) *result.Fix {
	var value ctyjson.SimpleJSONValue
	if site.End > len(f.text) || value.UnmarshalJSON([]byte(set)) != nil {
		return nil
	}
	edit, ok := f.edit(site, set, value.Value)
	if !ok || f.text[edit.Start:edit.End] == edit.Text {
		return nil
	}
	first, start, _ := f.line(edit.Start)
	last, _, end := f.line(edit.End)
	unix := strings.NewReplacer("\r\n", "\n")
	fix := &result.Fix{
		File: f.name, StartLine: first, EndLine: last, Edit: edit,
		Old: unix.Replace(f.text[start:end]), Text: unix.Replace(f.text[start:edit.Start] + edit.Text + f.text[edit.End:end]),
	}
	if _, _, lineEnd := f.line(min(edit.Start, max(f.starts[len(f.starts)-1]-1, 0))); strings.HasPrefix(f.text[lineEnd:], "\r\n") {
		fix.Edit.Text = strings.ReplaceAll(unix.Replace(edit.Text), "\n", "\r\n")
	}
	return fix
}

func (f *file) edit(site *result.Site, set string, value cty.Value) (edit result.Edit, ok bool) {
	if site.Kind == result.InBlock && f.text[site.Start] != '{' {
		site = f.braces(*site)
	}
	written := f.text[site.Start:site.End]
	switch {
	case site.Kind != result.InExpression && (!strings.HasPrefix(written, "{") || !strings.HasSuffix(written, "}")):
		return edit, false
	case hclfile.IsJSON(f.name):
		return f.editJSON(site, set)
	case site.Kind == result.InExpression:
		// A heredoc's range takes in the end of its last line.
		return f.keepingColumn(result.Edit{Start: site.Start, End: site.Start + len(strings.TrimRight(written, "\r\n")), Text: laidOut(literal(value), f.indent(site.Start))}), true
	case site.Kind == result.InObject:
		for _, key := range slices.Backward(site.Missing[1:]) {
			if value = cty.ObjectVal(map[string]cty.Value{key: value}); isIndex(key) {
				return edit, false
			}
		}
		return f.add(site, objectKey(site.Missing[0])+" = "+literal(value)), !isIndex(site.Missing[0])
	default:
		// Objects in a list may have to be written as blocks.
		nested := value.CanIterateElements() && slices.ContainsFunc(value.AsValueSlice(), cty.Value.CanIterateElements)
		return f.add(site, member(site.Missing, value)), !nested && hclsyntax.ValidIdentifier(site.Missing[0])
	}
}

// braces corrects a block's range. On one line it is that of its argument, and in a JSON list it starts with the list.
func (f *file) braces(site result.Site) *result.Site {
	if !hclfile.IsJSON(f.name) {
		site.Start = max(len(strings.TrimRight(f.text[:site.Start], " \t"))-1, 0)
		site.End = min(len(f.text)-len(strings.TrimLeft(f.text[site.End:], " \t"))+1, len(f.text))
		return &site
	}
	var last json.RawMessage
	list := json.NewDecoder(strings.NewReader(f.text[site.Start:site.End]))
	_, err := list.Token()
	for err == nil {
		err = list.Decode(&last)
	}
	site.Start = site.End - len(last)
	return &site
}

func isIndex(step string) bool { return strings.Trim(step, "0123456789") == "" }

// literal writes a value as HCL, so that ${ in it stays text.
func literal(value cty.Value) string {
	return string(hclwrite.Format(hclwrite.TokensForValue(value).Bytes()))
}

func objectKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && key != "for" {
		return key
	}
	return literal(cty.StringVal(key))
}

// member writes an argument, inside the blocks that lead to it.
func member(path []string, value cty.Value) string {
	switch {
	case len(path) == 1:
		return path[0] + " = " + literal(value)
	case len(path) == 2:
		return member(path[:1], cty.ObjectVal(map[string]cty.Value{path[1]: value}))
	default:
		return path[0] + " {" + indented("\n"+member(path[2:], value), "  ") + "\n}"
	}
}

// editJSON leaves alone a value with ${ in it, which is a template in some places of such files and text in others.
func (f *file) editJSON(site *result.Site, set string) (edit result.Edit, ok bool) {
	ok = !strings.Contains(set, "${") && !strings.Contains(set, "%{")
	if site.Kind == result.InExpression {
		return result.Edit{Start: site.Start, End: site.End, Text: set}, ok
	}
	for i, key := range slices.Backward(site.Missing) {
		if !isIndex(key) {
			set = string(rawjson.Quote(key)) + ": " + set
		}
		if i > 0 && !isIndex(key) {
			set = "{" + set + "}"
		}
		ok = ok && (!isIndex(key) || key == "0" && site.Kind == result.InBlock)
	}
	inside := f.text[site.Start+1 : site.End-1]
	space := inside[:len(inside)-len(strings.TrimLeft(inside, " \t\r\n"))]
	if space == inside {
		return result.Edit{Start: site.Start + 1, End: site.Start + 1, Text: set}, ok
	}
	return result.Edit{Start: site.Start + 1, End: site.Start + 1, Text: space + set + ","}, ok
}

func hasSecret(lines string, redactor *redact.Redactor) bool {
	return redactor.Holds(lines) || slices.ContainsFunc(strings.Split(lines, "\n"), func(line string) bool { return redactor.Line(line) != line })
}
