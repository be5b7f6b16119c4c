package subjects

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// written is what the author wrote for a resource, or for a part of one.
type written interface {
	// absent is true only for what is certainly not set.
	absent() bool
	// field returns an argument or the nested blocks of a type, given what was planned for the whole.
	field(name string, whole planned) written
	elements() (elements []written, known bool)
	// text is the value of a known primitive.
	text() (string, bool)
}

var (
	nothing written = writtenValue{cty.NullVal(cty.DynamicPseudoType)}
	// anything stands where it cannot be told what was written.
	anything written = writtenValue{cty.DynamicVal}
)

func (b *builder) written(i *instance) written {
	switch {
	case i.module != nil:
		return &writtenBlock{frame: i.frame(), block: i.block.declared.Block, planned: i.block.expressions}
	case i.block.summary != nil:
		return summaryBlock(i.block.expressions)
	default:
		return anything
	}
}

// writtenValue is an evaluated argument.
type writtenValue struct{ cty.Value }

func (w writtenValue) absent() bool { return w.IsNull() }

func (w writtenValue) text() (string, bool) { return eval.Text(w.Value) }

func (w writtenValue) field(name string, whole planned) written {
	v, _ := w.Unmark()
	if !eval.Iterable(v) || !eval.Keyed(v) {
		return anything
	}
	members := v.AsValueMap()
	if member, ok := members[name]; ok {
		return writtenValue{member}
	}
	// An unknown that the plan has under no such name may have been renamed to
	// this one, or be a dynamic block in JSON syntax.
	for other, member := range members {
		if other == "dynamic" || !member.IsWhollyKnown() && !whole.unknown.Field(other).Any() && rawjson.Get(whole.value, other) == nil {
			return anything
		}
	}
	return nothing
}

func (w writtenValue) elements() (elements []written, known bool) {
	v, _ := w.Unmark()
	if !eval.Iterable(v) {
		return nil, false
	}
	if eval.Keyed(v) {
		return []written{w}, true // JSON syntax may write a single block without its list
	}
	for _, element := range v.Elements() {
		elements = append(elements, writtenValue{element})
	}
	return elements, true
}

// writtenBlock is a block in the user's files.
type writtenBlock struct {
	frame *eval.Frame
	block *config.Block
	// planned holds the expressions that the plan says the block had. They are
	// more when the files have changed since a saved plan was made.
	planned rawjson.Object
	fields  map[string]written
}

func (*writtenBlock) absent() bool                { return false }
func (*writtenBlock) text() (string, bool)        { return "", false }
func (*writtenBlock) elements() ([]written, bool) { return nil, false }

func (w *writtenBlock) field(name string, _ planned) written {
	if w.fields == nil {
		w.fields = map[string]written{}
	}
	if w.fields[name] == nil {
		w.fields[name] = w.evaluate(name)
	}
	return w.fields[name]
}

func (w *writtenBlock) evaluate(name string) written {
	attr, blocks := w.block.Attribute(name), w.block.Blocks(name)
	isDynamic := func(nested *config.Block) bool { return nested.Dynamic != nil }
	switch {
	case attr != nil && (!inJSON(w.block) || !slices.ContainsFunc(blocks, isDynamic)):
		return writtenValue{w.frame.Value(attr.Expr)}
	case len(blocks) == 0 && w.planned[name] == nil:
		return nothing
	}
	expanded, known := w.frame.Blocks(w.block, name)
	if !known {
		return uncountedBlocks{anything, slices.DeleteFunc(blocks, func(nested *config.Block) bool { return !isDynamic(nested) })}
	}
	if len(blocks) == 0 || len(blocks[0].Labels) > 0 {
		return anything
	}
	list := make(writtenBlocks, len(expanded))
	for n, nested := range expanded {
		list[n] = &writtenBlock{frame: nested.Frame, block: nested.Block}
	}
	return list
}

// uncountedBlocks are nested blocks whose number is not known.
type uncountedBlocks struct {
	written
	// dynamic holds the content of the dynamic ones.
	dynamic []*config.Block
}

// writtenBlocks are the nested blocks of one type.
type writtenBlocks []written

func (w writtenBlocks) absent() bool                { return len(w) == 0 }
func (writtenBlocks) text() (string, bool)          { return "", false }
func (w writtenBlocks) elements() ([]written, bool) { return w, true }

// field is asked of a type that allows one block, which is planned as an object.
func (w writtenBlocks) field(name string, whole planned) written {
	if len(w) != 1 {
		return anything
	}
	return w[0].field(name, whole)
}
