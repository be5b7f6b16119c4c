package result

import "encoding/json"

// SourceTracer is a Tracer that can say what the code writes.
type SourceTracer interface {
	// Source tells where the planned value at a path is written. The empty path is
	// all that makes the subject: its arguments, and the count or for_each of it and of its modules.
	Source(Path) *Source
	// Written gives the known parts of an argument before any provider has seen it, with ${} for unknown text.
	Written(argument string) json.RawMessage
}

// Source is a step on the way from the code to a value. Steps are shared: never
// change one. A nil one is a value that nothing in the code gives.
type Source struct {
	// Written is set where the value stands just so, and an edit there would change it to another.
	Written *Site
	// Text is that of a string. File is set if it comes from a var file, or from a file that the code reads.
	Text, File string
	From       []*Source
}

// Site is an expression in a file of the user's, or the braces of a block or an object.
type Site struct {
	File string
	// Start and End are offsets into the file's text as UTF-8, with no byte order mark.
	Start, End int
	Kind       SiteKind
	// Missing leads from the braces to what they leave out. Without it, the site is anything that they do.
	Missing []string
}

// SiteKind says what an edit at a site does.
type SiteKind uint8

// An edit replaces an expression, or adds to a block or an object.
const (
	InExpression SiteKind = iota
	InBlock
	InObject
)

// Changes reports whether an edit at the site changes the value of another.
func (s *Site) Changes(other *Site) bool {
	switch {
	case s.File != other.File:
		return false
	case s.Kind == InExpression && other.Kind == InExpression:
		return s.Start < other.End && other.Start < s.End
	case s.Kind == InExpression:
		return s.Start <= other.Start && other.End <= s.End
	case other.Kind == InExpression:
		return other.Start <= s.Start && s.End <= other.End
	default:
		return s.Start == other.Start && (len(s.Missing) == 0 || len(other.Missing) == 0 || s.Missing[0] == other.Missing[0])
	}
}

// Edit replaces the bytes of a file's text from Start up to End.
type Edit struct {
	Start, End int
	Text       string
}
