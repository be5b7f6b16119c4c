package shadow

import (
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/stackgate/stackgate/engine/internal/standin"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// A preview puts off every data source, and a provider may not read one in part.
// But it may plan a resource in part. So a data block of which something is
// known gets an answer beside it: a resource of the sink that is given the block's
// instances, and plans them filled in. References to the block lead to its answer.

// Question is what the sink is told of a data block, beside its instances.
type Question struct {
	Key string
	// MayBeNull names the written arguments that Terraform makes unknown where they are null.
	MayBeNull []string
}

// sinkName is the sink's local name in a module.
const sinkName = "stackgate-sink"

var (
	answerPrefix = Added + "_answer_"
	// callsVariable holds the keys of the calls that lead to a module instance, with null for a call that has none.
	callsVariable = Added + "_calls"
)

func answerName(block string) string { return answerPrefix + hex.EncodeToString([]byte(block)) }

// Answers returns the data block that a resource of this name answers for, if it does.
func Answers(name string) (block string, isAnswer bool) {
	encoded, isAnswer := strings.CutPrefix(name, answerPrefix)
	if !isAnswer {
		return "", false
	}
	decoded, _ := hex.DecodeString(encoded)
	return string(decoded), true
}

// findQuestions asks which of the module's data blocks get an answer.
func (m *moduleEditor) findQuestions() {
	m.questions = map[string]Question{}
	for address, resource := range m.module.Resources {
		if m.options.Ask != nil && resource.Mode == config.Data && !m.inCheck(resource) {
			if question, ok := m.options.Ask(m.module, resource); ok {
				m.questions[address] = question
			}
		}
	}
}

// inCheck reports whether a data block belongs to a check, outside of which nothing may refer to it.
func (m *moduleEditor) inCheck(resource *config.Resource) bool {
	return slices.ContainsFunc(m.module.Checks, func(check *config.Block) bool {
		scoped, _, _ := check.Bodies[0].PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "data", LabelNames: []string{"type", "name"}}}})
		return slices.ContainsFunc(scoped.Blocks, func(b *hcl.Block) bool { return slices.Equal(b.Labels, resource.Labels) })
	})
}

// answered leads a reference to its block's answer, if that has one. What was written
// stays beside it, for Terraform to check and for the plan's configuration to list.
func (m *moduleEditor) answered(r ref.Ref, file *editedFile, written string) string {
	if _, ok := m.questions[r.String()]; !ok {
		return written
	}
	rest := ""
	if start := r.Start.SourceRange(); !file.isJSON() {
		rest = written[start.End.Byte-start.Start.Byte:]
	}
	return fmt.Sprintf("([%s.%s.value%s, %s][0])", standin.AnswerType, answerName(r.String()), rest, written)
}

// answers returns the declarations of the module's answers.
func (m *moduleEditor) answers() string {
	var added strings.Builder
	calls := "null"
	if m.options.ModuleKeys {
		calls = "var." + callsVariable
		fmt.Fprintf(&added, "variable %q {\ndefault = []\n}\n", callsVariable)
		m.passModuleKeys()
	}
	for _, address := range slices.Sorted(maps.Keys(m.questions)) {
		var unset []string
		for _, name := range m.questions[address].MayBeNull {
			attr := m.module.Resources[address].Attribute(name)
			if !slices.ContainsFunc(references(attr.Expr), func(r ref.Ref) bool { return r.Kind == ref.Count || r.Kind == ref.Each }) {
				unset = append(unset, fmt.Sprintf("%s = try(%s == null, false)", name, m.file(attr.Range).native(attr.Expr)))
			}
		}
		fmt.Fprintf(&added, "resource %q %q {\nprovider = %s\nkey = %s\nvalue = %s\nunset = {%s}\ncalls = %s\n}\n",
			standin.AnswerType, answerName(address), sinkName, values.Quote(m.questions[address].Key), address, strings.Join(unset, ", "), calls)
	}
	return added.String()
}

// passModuleKeys tells each module instance which it is, since nothing else tells a provider.
func (m *moduleEditor) passModuleKeys() {
	for _, call := range m.module.Calls {
		key := "null"
		if attr := repetition(call.Block); attr != nil && attr.Name == "count" {
			key = "count.index"
		} else if attr != nil && attr.Name == "for_each" {
			key = "each.key"
		}
		if m.isWidened("module." + call.Name) {
			key = choose("module."+call.Name, values.UnknownExpression, key)
		}
		source := (&config.Block{Bodies: call.Bodies[:1]}).Attribute("source")
		if source == nil {
			continue
		}
		file, keys := m.file(source.Range), fmt.Sprintf("concat(var.%s, [%s])", callsVariable, key)
		if file.isJSON() {
			file.insert(source.Range.End.Byte, ", "+strconv.Quote(callsVariable)+": "+jsonString("${"+keys+"}"))
		} else {
			m.addArgument(call.Block, source, callsVariable+" = "+keys)
		}
	}
}

// addArgument writes a line after an argument of a native block. A block that is on one line is opened up.
func (m *moduleEditor) addArgument(block *config.Block, after *hcl.Attribute, line string) {
	file := m.file(after.Range)
	if after.Range.Start.Line == block.Range.End.Line {
		file.insert(after.Range.Start.Byte, "\n")
	}
	file.insert(after.Range.End.Byte, "\n"+line+"\n")
}
