package result

// Tracer tells where the parts of a subject come from. It is safe for concurrent use.
type Tracer interface {
	// Origin follows a path into the subject's block, which need not be written
	// there. The empty path is all of its arguments and nested blocks. Three
	// paths lead to what is no value of the subject: Expansion, Triggers and Ignored.
	Origin(Path) Origin
	// Known tells what holds after apply of the value at one of the subject's
	// unknown paths. It is nil if nothing is known.
	Known(Path) *Partial
}

// The meta-arguments that a Tracer can follow.
var (
	// Expansion is the count or for_each of the block and of the calls around it, where those are unknown.
	Expansion = Path{"for_each"}
	// Triggers is replace_triggered_by.
	Triggers = Path{"lifecycle", "replace_triggered_by"}
	// Ignored is ignore_changes.
	Ignored = Path{"lifecycle", "ignore_changes"}
)

// Origin is where a value comes from.
type Origin struct {
	// WaitsFor holds the sorted addresses of the resources, data sources and
	// variables that its unknown parts rest on. In a stack they start at the deployment.
	WaitsFor []string
	// Resources lists the managed instances among those, in the order in which Digest counts them.
	Resources []*Resource
	// External is set when it rests on what a provider reads or computes outside any managed resource.
	External bool
	// Digest covers the known parts, the files that were read, and how the unknown
	// parts are computed. Two values are equal if their digests are, and their
	// Resources are pairwise the same. It is made from secrets too: never output it.
	Digest string
	// Complete is false if anything on the way could not be followed. Such a value
	// counts as unknown and as changed.
	Complete bool
}
