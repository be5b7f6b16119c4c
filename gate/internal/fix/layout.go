package fix

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/result"
)

func indented(lines, indent string) string { return strings.ReplaceAll(lines, "\n", "\n"+indent) }

var levels = regexp.MustCompile(`\n(  )+`)

// laidOut indents all but the first of some lines that have two spaces a level. Beside tabs, it uses tabs.
func laidOut(lines, indent string) string {
	if strings.HasSuffix(indent, "\t") {
		lines = levels.ReplaceAllStringFunc(lines, func(spaces string) string { return strings.ReplaceAll(spaces, "  ", "\t") })
	}
	return indented(lines, indent)
}

var argumentLine = regexp.MustCompile(`^(\s*)([\w"-]+ *)= [^{(\[<]*$`)

// add puts a member last between two braces, laid out as terraform fmt would.
func (f *file) add(site *result.Site, member string) result.Edit {
	closing, outer := site.End-1, f.indent(site.Start)
	_, start, _ := f.line(closing)
	inside := strings.TrimSpace(f.text[site.Start+1 : closing])
	switch {
	case strings.TrimSpace(f.text[start:closing]) == "":
	case site.Kind == result.InObject && inside == "":
		return result.Edit{Start: site.Start + 1, End: closing, Text: " " + laidOut(member, outer) + " "}
	case site.Kind == result.InObject:
		return result.Edit{Start: site.Start + 1, End: site.Start + 1, Text: " " + laidOut(member, outer) + ","}
	default: // A block on one line has room for one argument.
		if inside != "" {
			inside = "\n" + outer + "  " + inside + "\n"
		}
		return result.Edit{Start: site.Start + 1, End: closing, Text: inside + indented("\n"+member, outer+"  ") + "\n" + outer}
	}
	_, above, end := f.line(start - 1)
	indent, gap := outer+"  ", "\n"
	if second, _, _ := f.line(site.Start); inside != "" && len(f.indent(f.starts[second])) > len(outer) {
		indent = f.indent(f.starts[second])
	}
	// Arguments on neighbouring lines line up their signs, and those lines must stay as they are.
	name, rest, isArgument := strings.Cut(member, " = ")
	if match := argumentLine.FindStringSubmatch(f.text[above:end]); match != nil && isArgument && len(name) < len(match[2]) && !strings.Contains(member, "\n") {
		member, gap = name+strings.Repeat(" ", len(match[2])-len(name))+"= "+rest, ""
	} else if inside == "" || strings.TrimSpace(f.text[above:end]) == "" {
		gap = ""
	}
	return result.Edit{Start: start, End: start, Text: gap + indent + laidOut(member, indent) + "\n"}
}

// rest is the text from an offset to the end of its line.
func (f *file) rest(offset int) string {
	_, _, end := f.line(offset)
	return f.text[offset:max(offset, end)]
}

// together joins the members that add has written for one place: the arguments in line with those
// above, then the other arguments in line with each other, then the blocks.
func together(members []string) string {
	if len(members) == 1 {
		return members[0]
	}
	var near, apart, blocks []string
	for _, member := range members {
		switch bare := strings.TrimLeft(member, "\r\n"); {
		case strings.Count(bare, "\n") > 1:
			blocks = append(blocks, bare)
		case bare == member:
			near = append(near, bare)
		default:
			apart = append(apart, bare)
		}
	}
	gap := "\n"
	if strings.HasSuffix(members[0], "\r\n") {
		gap = "\r\n"
	}
	groups := slices.DeleteFunc(append([]string{aligned(near), aligned(apart)}, blocks...), func(group string) bool { return group == "" })
	if !slices.ContainsFunc(members, func(member string) bool { return !strings.HasPrefix(member, gap) }) {
		return gap + strings.Join(groups, gap)
	}
	return strings.Join(groups, gap)
}

func aligned(arguments []string) (text string) {
	width := 0
	for _, argument := range arguments {
		name, _, _ := strings.Cut(argument, " = ")
		width = max(width, utf8.RuneCountInString(name))
	}
	for _, argument := range arguments {
		name, value, _ := strings.Cut(argument, " = ")
		text += name + strings.Repeat(" ", width-utf8.RuneCountInString(name)) + " = " + value
	}
	return text
}

// keepingColumn leaves a comment after a new value in line with the comment above or below it, if there is room.
func (f *file) keepingColumn(edit result.Edit) result.Edit {
	number, start, _ := f.line(edit.Start)
	rest := f.rest(edit.End)
	comment := strings.TrimLeft(rest, " ")
	column := utf8.RuneCountInString(f.text[start : edit.End+len(rest)-len(comment)])
	spaces := column - utf8.RuneCountInString(f.text[start:edit.Start]+edit.Text)
	inLine := func(number int) bool { return f.commentColumn(number) == column }
	if inLine(number) && (inLine(number-1) || inLine(number+1)) && !strings.Contains(f.text[start:edit.End]+edit.Text, "\n") {
		edit.End, edit.Text = edit.End+len(rest)-len(comment), edit.Text+strings.Repeat(" ", max(spaces, 1))
	}
	return edit
}

// commentColumn counts the characters before a line's comment. It is -1 where there is none.
func (f *file) commentColumn(number int) int {
	if number < 1 || number > len(f.starts) {
		return -1
	}
	line := f.rest(f.starts[number-1])
	tokens, _ := hclsyntax.LexConfig([]byte(line), "", hcl.InitialPos) // A line alone need not be valid.
	if i := slices.IndexFunc(tokens, func(t hclsyntax.Token) bool { return t.Type == hclsyntax.TokenComment }); i > 0 {
		return utf8.RuneCountInString(line[:tokens[i].Range.Start.Byte])
	}
	return -1
}
