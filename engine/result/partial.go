package result

import "encoding/json"

// Partial is what is known of a value that may have unknown parts. It describes
// a set of values, one of which the apply gives. Partials are shared: never change one.
type Partial struct {
	Kind PartialKind
	// Value is the JSON of a Primitive.
	Value json.RawMessage
	// Pieces make up a Text. At least one is a hole.
	Pieces []Piece
	// Document is what a Text decodes to, if it is certain to be JSON. Its
	// objects keep their null members, unlike an Object.
	Document *Partial
	// Members are those of a List or a Map. Only a Map's have keys.
	Members []Member
	// Unordered is set for a List whose order is not known, and in which members
	// that turn out equal may have been merged.
	Unordered bool
	// Options are the values that a Choice may be. There are at least two.
	Options []*Partial
	// WaitsFor holds the addresses that an Anything, a Choice, or the order and number of Members rest on.
	// Where it is empty, the Origin of the whole value has them.
	WaitsFor []string
}

// PartialKind says which fields of a Partial count.
type PartialKind uint8

// The kinds.
const (
	// Anything may be any value, null included.
	Anything PartialKind = iota
	// Primitive is a known string, number, bool or null.
	Primitive
	// Text is a string with holes.
	Text
	List
	Map
	Choice
)

// Piece is known text, or else a hole.
type Piece struct {
	Text string
	Hole *Hole
}

// Hole is unknown text. Pieces with the same *Hole have the same text.
type Hole struct {
	NotEmpty bool
	// Lacks holds the characters that it cannot contain.
	Lacks string
	// WaitsFor is as in Partial.
	WaitsFor []string
	// From is set if it comes from an id or an arn that a provider computes.
	From *Identifier
}

// Identifier is the id or the arn of a resource or a data source, before it is known.
type Identifier struct {
	// Address is as in WaitsFor, and Attribute is "id" or "arn".
	Address, Attribute string
	// Pieces are the whole of it. A text that has other pieces is only made from it.
	Pieces []Piece
}

// Member is an element of a List, or an entry of a Map.
type Member struct {
	// Key is a Primitive string or a Text. Two members of a Map may turn out to have one key,
	// if either is a Text or Repeats; one of the two values is then there.
	Key   *Partial
	Value *Partial
	// Repeats is set when it stands for any number of such members, or for none. In
	// each of them the holes may have another text. Later positions in a List are then unknown.
	Repeats bool
}
