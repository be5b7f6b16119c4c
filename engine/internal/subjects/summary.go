package subjects

import (
	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// summaryBlock is a block as the plan's configuration gives it: without its
// dynamic blocks, and with values only where they are constants.
type summaryBlock rawjson.Object

func (summaryBlock) absent() bool                { return false }
func (summaryBlock) text() (string, bool)        { return "", false }
func (summaryBlock) elements() ([]written, bool) { return nil, false }

func (s summaryBlock) field(name string, whole planned) written {
	expression := s[name]
	if expression == nil {
		if whole.shape != nil && whole.shape.Field(name) == nil && whole.unknown.Field(name).All() {
			return nothing // a primitive cannot be a dynamic block
		}
		return anything
	}
	if constant := constantOf(expression); constant != nil {
		return writtenValue{planjson.Value(constant, nil, nil)}
	}
	nested, isBlocks := nestedSummaries(expression)
	if !isBlocks {
		return anything
	}
	list := make(writtenBlocks, len(nested))
	for n, inner := range nested {
		list[n] = summaryBlock(rawjson.Split(inner))
	}
	return list
}

// constantOf returns an expression's value if it is a constant. In JSON syntax
// a template has its source as its constant value, beside its references.
func constantOf(expression []byte) []byte {
	if rawjson.Get(expression, "references") != nil {
		return nil
	}
	return rawjson.Get(expression, "constant_value")
}

// nestedSummaries tells nested blocks from an argument's expression.
func nestedSummaries(expression []byte) (blocks [][]byte, isBlocks bool) {
	if rawjson.IsArray(expression) {
		blocks = rawjson.List(expression)
		return blocks, len(blocks) > 0
	}
	for name, value := range rawjson.Members(expression) {
		if string(name) == "constant_value" || string(name) == "references" && rawjson.IsArray(value) {
			return nil, false
		}
		isBlocks = true
	}
	return [][]byte{expression}, isBlocks
}

// referencesOf lists the references of an expression, or of all in nested blocks.
func referencesOf(expression []byte) []string {
	var found []string
	blocks, isBlocks := nestedSummaries(expression)
	if !isBlocks {
		for reference := range rawjson.Strings(rawjson.Get(expression, "references")) {
			found = append(found, string(reference))
		}
		return found
	}
	for _, nested := range blocks {
		for _, inner := range rawjson.Members(nested) {
			found = append(found, referencesOf(inner)...)
		}
	}
	return found
}
