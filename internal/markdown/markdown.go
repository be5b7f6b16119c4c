// Package markdown puts untrusted text into GitHub's Markdown, so that it stays text.
package markdown

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// gap is a zero-width space. GitHub finds mentions, references, links and emoji
// after it has undone every escape, so only a character in between stops them.
const gap = "&#8203;"

var (
	// opensBlock matches the start of a list, a rule or a heading's underline.
	opensBlock = regexp.MustCompile(`^[0-9]+[.)]|^[-+=]`)
	// quoted matches a pair of backticks that Text has escaped.
	quoted = regexp.MustCompile("\\\\`([^`]+)\\\\`")
	// comesAlive matches up to the place where a gap disarms something.
	comesAlive = regexp.MustCompile(`(?i)@|#\w|:/|www\.|gh-[0-9]|:[\w+-]+:`)
)

// Text escapes s for a paragraph, a list item, a heading or a table cell.
// Each run of white space becomes one space.
func Text(s string) string {
	s = oneLine(s)
	gaps := gapsIn(s)
	blockMark := len(opensBlock.FindString(s)) - 1
	var b strings.Builder
	for i := range len(s) {
		switch c := s[i]; {
		case c == '<':
			b.WriteString("&lt;")
		case c == '>':
			b.WriteString("&gt;")
		case c == '&':
			b.WriteString("&amp;")
		case c == '|' || c == '$':
			fmt.Fprintf(&b, "&#%d;", c)
		case c == '_' && i > 0 && i+1 < len(s) && isWord(s[i-1]) && isWord(s[i+1]):
			b.WriteByte(c)
		case i == blockMark || strings.IndexByte("\\`*_[]~#", c) >= 0:
			b.WriteByte('\\')
			b.WriteByte(c)
		default:
			b.WriteByte(c)
		}
		if gaps[i] {
			b.WriteString(gap)
		}
	}
	return b.String()
}

// TextWithCode is Text, but shows what stands between backticks as code.
func TextWithCode(s string) string {
	return quoted.ReplaceAllString(Text(s), "<code>$1</code>")
}

// gapsIn returns the offsets after which a gap belongs. Matches may overlap, as in ":a:b:".
func gapsIn(s string) map[int]bool {
	gaps := map[int]bool{}
	for from := 0; ; {
		match := comesAlive.FindStringIndex(s[from:])
		if match == nil {
			return gaps
		}
		gaps[from+match[0]] = true
		from += match[0] + 1
	}
}

func isWord(c byte) bool {
	return c >= '0' && c <= '9' || c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
}

// Code shows s as code, wherever Text may stand.
func Code(s string) string {
	s = oneLine(s)
	if s == "" {
		return ""
	}
	// A code span cannot escape these: they end it, end a table cell, or are live
	// to whatever reads the Markdown without parsing it.
	if strings.ContainsAny(s, "`|<@") {
		return "<code>" + Text(s) + "</code>"
	}
	return "`" + s + "`"
}

// Fence shows s as a block of its own, line breaks included.
func Fence(s string) string { return FenceAs("text", s) }

// FenceAs is Fence in a language.
func FenceAs(language, s string) string {
	fence := "```"
	for strings.Contains(s, fence) {
		fence += fence
	}
	return fence + language + "\n" + s + "\n" + fence + "\n"
}

// Link makes label, which is Markdown, a link. With no address it is the label alone.
func Link(label, address string) string {
	if address == "" {
		return label
	}
	var b strings.Builder
	for _, c := range []byte(address) {
		if c <= ' ' || c > '~' || strings.IndexByte("()[]<>|\\`&", c) >= 0 {
			fmt.Fprintf(&b, "%%%02X", c)
		} else {
			b.WriteByte(c)
		}
	}
	return "[" + label + "](" + b.String() + ")"
}

func oneLine(s string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(s, "\uFFFD"), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	return strings.Join(words, " ")
}
