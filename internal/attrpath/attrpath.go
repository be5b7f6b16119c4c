// Package attrpath writes and reads paths into a value, as a[0].b["c.d"].
package attrpath

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// Stored digests cover these texts, so how a path is written must never change.

// Field leads on from a path to an attribute or a key.
func Field(at, name string) string {
	switch {
	case !isPlainName(name):
		return at + "[" + strconv.Quote(name) + "]"
	case at == "":
		return name
	}
	return at + "." + name
}

func isPlainName(name string) bool {
	for i, c := range []byte(name) {
		if letter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_'; !letter && (i == 0 || c != '-' && (c < '0' || c > '9')) {
			return false
		}
	}
	return name != ""
}

// Item leads on from a path to an element.
func Item(at string, index int) string { return at + "[" + strconv.Itoa(index) + "]" }

// Text writes a path. The whole object is "".
func Text(path result.Path) (text string) {
	for _, step := range path {
		if index, isIndex := step.(int); isIndex {
			text = Item(text, index)
		} else if name, isName := step.(string); isName {
			text = Field(text, name)
		}
	}
	return text
}

var pathStep = regexp.MustCompile(`^(?:\.([\pL_][\pL\w-]*)|\[(\d{1,9})\]|\.(\d{1,9})|\[("(?:[^"\\]|\\.)*")\])`)

// maxSteps is past the deepest value that a plan may hold.
const maxSteps = 256

// Parse undoes Text. It also takes an index as HCL does, in a.0.b.
func Parse(text string) (path result.Path, ok bool) {
	if text != "" && !strings.HasPrefix(text, "[") {
		text = "." + text
	}
	for text != "" {
		step := pathStep.FindStringSubmatch(text)
		if step == nil || len(path) == maxSteps {
			return nil, false
		}
		if text = text[len(step[0]):]; step[1] != "" {
			path = append(path, step[1])
		} else if index, err := strconv.Atoi(step[2] + step[3]); err == nil {
			path = append(path, index)
		} else if name, err := strconv.Unquote(step[4]); err == nil {
			path = append(path, name)
		} else {
			return nil, false
		}
	}
	return path, true
}
