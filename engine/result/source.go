package result

// SourceTracer is a Tracer that has the subject's code at hand.
type SourceTracer interface {
	// Source tells where the value at a path is written. The empty path is
	// all that makes the subject: its arguments, and the count or for_each of it and of its modules.
	Source(Path) *Source
}

// Source is a step on the way from the code to a value. Steps are shared: never
// change one. A nil one is a value that nothing in the code gives.
type Source struct {
	// Written is set where the value stands just so, and an edit there would change it to another.
	Written *Site
	// Text is that of a string in the code, or of a file that the code reads.
	Text string
	From []*Source
}

// Site is a place in a file of the user's.
type Site struct {
	File string
	// Start and End are offsets into the file's text as UTF-8, with no byte order mark.
	Start, End int
	// Block is set when they span a block's header, in place of an expression.
	Block bool
	// Missing leads from that block to an argument that it leaves out. Without it, the site is any of those.
	Missing []string
}

// Overlaps reports whether an edit at one site changes what is at the other.
func (s *Site) Overlaps(other *Site) bool {
	return s.File == other.File && s.Start < other.End && other.Start < s.End &&
		(len(s.Missing) == 0 || len(other.Missing) == 0 || s.Missing[0] == other.Missing[0])
}
