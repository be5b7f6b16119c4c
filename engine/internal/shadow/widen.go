package shadow

import (
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// The CLI cannot plan a block whose count or for_each is unknown. Such a block
// is widened. In each instance of its module where the value is unknown, it gets
// a placeholder: one instance that stands for all, in which count.index and each
// are unknown, and references to the block are unknown. Elsewhere it is as written.

// markerName names the local that is true where a widened block has a
// placeholder, and the terraform_data that is planned beside it there, since
// nothing else in a plan tells a placeholder from a real instance.
func markerName(address string) string { return Added + "_" + hex.EncodeToString([]byte(address)) }

// Marks returns the block beside whose placeholder a resource of this name is planned, if it is a marker.
func Marks(name string) (block string, isMarker bool) {
	encoded, isMarker := strings.CutPrefix(name, Added+"_")
	decoded, _ := hex.DecodeString(encoded)
	return string(decoded), isMarker
}

// choose is an expression that gives unknown where a widened block has a placeholder.
func choose(address, unknown, known string) string {
	return fmt.Sprintf("(local.%s ? %s : %s)", markerName(address), unknown, known)
}

func (m *moduleEditor) isWidened(address string) bool {
	return m.options.Widened[m.module.Prefix()+address]
}

// widenedBy returns the widened block whose placeholder makes a reference
// unknown, or "". The reference is written in the block called within.
func (m *moduleEditor) widenedBy(r ref.Ref, within string) string {
	block := r.String()
	if r.Kind == ref.Count || r.Kind == ref.Each {
		block = within
	}
	if !m.isWidened(block) {
		return ""
	}
	return block
}

func unknownFor(r ref.Ref) string {
	switch r.String() {
	case "count.index":
		return "length(timestamp())"
	case "each.key":
		return "timestamp()"
	default:
		return values.UnknownExpression
	}
}

// widenBlocks returns the declarations that the widened blocks need.
func (m *moduleEditor) widenBlocks() string {
	var added strings.Builder
	for _, resource := range m.module.Resources {
		added.WriteString(m.widen(resource.Block, resource.Address()))
	}
	for _, call := range m.module.Calls {
		added.WriteString(m.widen(call.Block, "module."+call.Name))
	}
	return added.String()
}

func (m *moduleEditor) widen(block *config.Block, address string) string {
	if !m.isWidened(address) {
		return ""
	}
	attr, marker := repetition(block), markerName(address)
	file := m.file(attr.Range)
	written := file.native(attr.Expr)
	keys, placeholder := written, "true"
	switch attr.Name {
	case "count":
		placeholder = "1"
	case "for_each":
		keys, placeholder = "[for k, v in "+written+" : k]", `{ "*" = true }`
	}
	// What may not exist is not to be read. Terraform puts off a data source
	// that names a resource with a pending change, or whose module depends on one.
	choices := written + ", " + placeholder
	switch block.Type {
	case "data":
		choices += ", terraform_data." + marker
	case "module":
		m.addDependency(block, "terraform_data."+marker)
	}
	// A condition would convert the choices to one type.
	file.setExpression(attr, fmt.Sprintf("[%s][local.%s ? 1 : 0]", choices, marker))
	// No function tests for an unknown. But an empty object can be indexed by an
	// unknown key and by no other, and the length of the result's tuple is known.
	return fmt.Sprintf("locals {\n%[1]s = can(length([{}[jsonencode(%[2]s)]]))\n}\n"+
		"resource \"terraform_data\" %[1]q {\ncount = local.%[1]s ? 1 : 0\n}\n", marker, keys)
}

func (m *moduleEditor) addDependency(call *config.Block, reference string) {
	// An override cannot have depends_on.
	first := &config.Block{Bodies: call.Bodies[:1]}
	if attr := first.Attribute("depends_on"); attr != nil {
		m.file(attr.Range).prependKeyword(attr, reference)
	} else if attr := first.Attribute("source"); attr != nil {
		m.file(attr.Range).addKeywordList(attr, "depends_on", reference)
	}
}

// repetition is a block's count or for_each, or OpenTofu's enabled. It may be nil.
func repetition(block *config.Block) *hcl.Attribute {
	for _, name := range []string{"count", "for_each"} {
		if attr := block.Attribute(name); attr != nil {
			return attr
		}
	}
	for _, lifecycle := range block.Blocks("lifecycle") {
		return lifecycle.Attribute("enabled")
	}
	return nil
}

// Repeated returns the address, as in Options.Widened, of the block whose
// count or for_each is at the place, or "".
func (p Place) Repeated() string {
	here := func(block *config.Block) bool {
		attr := repetition(block)
		return attr != nil && attr.Range.Filename == p.Range.Filename && attr.Range.ContainsOffset(p.Range.Start.Byte)
	}
	for address, resource := range p.Module.Resources {
		if here(resource.Block) {
			return p.Module.Prefix() + address
		}
	}
	for name, call := range p.Module.Calls {
		if here(call.Block) {
			return p.Module.Prefix() + "module." + name
		}
	}
	return ""
}
