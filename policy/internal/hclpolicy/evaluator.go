package hclpolicy

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/redact"
	"github.com/stackgate/stackgate/internal/text"
	"github.com/stackgate/stackgate/policy/internal/message"
	"github.com/stackgate/stackgate/policy/internal/sandbox"
	"github.com/stackgate/stackgate/policy/internal/tristate"
)

const maxMessageBytes = 1 << 20

// subject is what a policy is asked about.
type subject struct {
	// attrs and prior are nil where there are none.
	attrs, prior *object
	meta         func() cty.Value
	// resource is nil for a provider, a module or a mock.
	resource *result.Resource
}

// reads is what an evaluation has looked at.
type reads uint8

const (
	readSubject reads = 1 << iota
	// readChanged is for resources of a type of which this change touches any.
	readChanged
	// readOutside is for a data source or the network, whose former answers no state records.
	readOutside
	// readSecret is for a value that is sensitive as a whole, whose parts a for expression hands on without the mark.
	readSecret
)

// evaluator asks policies about the subjects of one scope. It is not safe for concurrent use.
type evaluator struct {
	set    *Set
	watch  *sandbox.Watch
	scope  *scope
	inputs map[*input]cty.Value
	ctx    *hcl.EvalContext
	locals map[localKey]*localValue
	calls  map[textCall]cty.Value

	subject *subject
	mode    mode
	read    reads
	// touched holds the unknowns that were read, for when HCL drops their marks.
	touched []*hole
}

var evaluatorType = cty.Capsule("evaluator", reflect.TypeFor[evaluator]())

// evaluatorKey is no name that an expression can have.
const evaluatorKey = ""

func (s *Set) newEvaluator(watch *sandbox.Watch, in *scope) *evaluator {
	e := &evaluator{set: s, watch: watch, scope: in, inputs: s.inputs, locals: map[localKey]*localValue{}, calls: map[textCall]cty.Value{}}
	e.ctx = &hcl.EvalContext{Functions: s.functions, Variables: map[string]cty.Value{evaluatorKey: cty.CapsuleVal(evaluatorType, e)}}
	return e
}

// close frees the plan: the bounds on loops keep each context that they have met.
func (e *evaluator) close() { e.ctx.Variables = nil }

func evaluatorOf(ctx *hcl.EvalContext) *evaluator {
	for ctx.Parent() != nil {
		ctx = ctx.Parent()
	}
	return ctx.Variables[evaluatorKey].EncapsulatedValue().(*evaluator)
}

// answer is what a policy says of one subject. Its zero value is a pass.
type answer struct {
	level   result.Level
	denials []denial
	// undecided is set if it may deny, once holes are filled. possible is what it would then say.
	undecided bool
	holes     []*hole
	possible  string
	// failure is the error that it ended in, with its place.
	failure string
	read    reads
}

type denial struct{ message, attribute string }

func (a *answer) passes() bool { return len(a.denials) == 0 && !a.undecided && a.failure == "" }

// doubt turns what is sure into what rests on the holes.
func (a *answer) doubt(holes []*hole) {
	if len(a.denials) > 0 {
		a.possible, a.holes = a.denials[0].message, nil
	}
	a.denials, a.failure, a.undecided, a.holes = nil, "", true, slices.Concat(holes, a.holes)
}

// ask tries again without the nulls after an error, since a policy's own tests leave them out.
func (e *evaluator) ask(p *Policy, s *subject) answer {
	a, doubts := e.askIn(p, s, withNulls)
	if a.failure != "" {
		a, doubts = e.askIn(p, s, withoutNulls)
	}
	if doubts != nil && !a.passes() {
		a.doubt(doubts)
	}
	return a
}

// askIn also returns what the filter rests on, if that is undecided.
func (e *evaluator) askIn(p *Policy, s *subject, m mode) (a answer, doubts []*hole) {
	e.watch.Begin(p.label)
	e.subject, e.mode, e.read, a.level = s, m, 0, p.Level
	if p.filter != nil {
		applies, holes, diags := e.decide(p.filter)
		if a.fail(diags); !applies && holes == nil {
			return a, nil
		}
		doubts = holes
	}
	for _, enforce := range p.enforces {
		switch holds, holes, diags := e.decide(enforce.condition); {
		case holds:
		case diags.HasErrors():
			a.fail(diags)
		case holes == nil:
			a.denials = append(a.denials, denial{e.word(p, enforce), enforce.attribute})
		default:
			if !a.undecided {
				a.undecided, a.possible = true, e.word(p, enforce)
			}
			a.holes = append(a.holes, holes...)
		}
	}
	if p.level != nil && !a.passes() {
		var diags hcl.Diagnostics
		a.level, diags = e.levelOf(p)
		a.fail(diags)
	}
	a.read = e.read
	return a, doubts
}

func (a *answer) fail(diags hcl.Diagnostics) {
	if a.failure == "" && diags.HasErrors() {
		a.failure = describeError(diags)
	}
}

// discreet hides the reason of an error that may quote a part of a secret.
func (e *evaluator) discreet(diags hcl.Diagnostics) hcl.Diagnostics {
	quotes := []string{"Invalid function argument", "Error in function call", "Duplicate object key"}
	if !diags.HasErrors() || e.read&readSecret == 0 || isLimit(diags) || !slices.Contains(quotes, diags[0].Summary) {
		return diags
	}
	hidden := *diags[0]
	hidden.Detail = "The reason is hidden, because it could show a sensitive value."
	return hcl.Diagnostics{&hidden}
}

// noteSecret hands a value on.
func (e *evaluator) noteSecret(value cty.Value) cty.Value {
	if value.HasMark(funcs.Sensitive) {
		e.read |= readSecret
	}
	return value
}

func describeError(diags hcl.Diagnostics) string {
	d := hclfile.Diagnostics(diags[:1])[0]
	return fmt.Sprintf("%s:%d: %s: %s", d.File, d.Line, d.Summary, d.Detail)
}

// decide evaluates a filter or a condition. There are holes if it is undecided.
func (e *evaluator) decide(x *expression) (holds bool, holes []*hole, diags hcl.Diagnostics) {
	e.touched = e.touched[:0]
	value, diags := x.Value(e.ctx)
	if diags.HasErrors() {
		return false, nil, e.discreet(diags)
	}
	bare, _ := value.Unmark()
	bare, err := convert.Convert(bare, cty.Bool)
	switch {
	case err != nil || bare.IsNull():
		return false, nil, hclfile.Errorf(x.Range(), "Invalid condition", "It is %s, and must be true or false.", describe(value))
	case bare.IsKnown():
		return bare == cty.True, nil, nil
	}
	for _, holes := range [][]*hole{holesIn(value), e.touched} {
		if len(holes) > 0 {
			return false, slices.Clone(holes), nil
		}
	}
	return false, []*hole{{name: "a value"}}, nil
}

var levels = map[string]result.Level{"mandatory": result.Mandatory, "mandatory_overridable": result.Overridable, "advisory": result.Advisory}

// levelOf takes a level that is not known for the strongest.
func (e *evaluator) levelOf(p *Policy) (result.Level, hcl.Diagnostics) {
	value, diags := p.level.Value(e.ctx)
	if value, _ = value.Unmark(); diags.HasErrors() || !value.IsKnown() || value.IsNull() {
		return result.Mandatory, e.discreet(diags)
	}
	if !isText(value) || levels[value.AsString()] == "" {
		return result.Mandatory, hclfile.Errorf(p.level.Range(), "Unknown enforcement level",
			"The level of %q is %s. Choose from: advisory, mandatory, mandatory_overridable.", p.Name, e.show(p.level.Expression))
	}
	return levels[value.AsString()], nil
}

// word gives the message of an enforce block. No part of a message can undo a denial.
func (e *evaluator) word(p *Policy, enforce enforce) string {
	if enforce.message != nil {
		if said := strings.TrimSpace(e.show(enforce.message.Expression)); said != "" && said != message.Unset && said != tristate.Placeholder {
			return text.Clip(said, maxMessageBytes)
		}
	}
	return "This must hold: " + p.file.quote(enforce.condition.Range())
}

func (f *file) quote(r hcl.Range) string {
	return text.Clip(strings.Join(strings.Fields(string(r.SliceBytes(f.src))), " "), 300)
}

// show writes a value as text, and a template part by part.
func (e *evaluator) show(x hclsyntax.Expression) string {
	switch x := hclfile.Written(x).(type) {
	case *hclsyntax.TemplateExpr:
		var b strings.Builder
		for _, part := range x.Parts {
			if b.Len() < maxMessageBytes {
				b.WriteString(e.show(part))
			}
		}
		return b.String()
	case *reference:
		if x.local != nil && len(x.Rest) == 0 {
			if template, ok := x.local.compiled.Expression.(*hclsyntax.TemplateExpr); ok {
				return e.show(template)
			}
		}
	}
	value, diags := x.Value(e.ctx)
	if diags.HasErrors() || value.IsNull() {
		return message.Unset
	}
	return e.write(value)
}

func (e *evaluator) write(value cty.Value) string {
	if isText(value) {
		return value.AsString()
	}
	value, marks := value.UnmarkDeep()
	switch {
	case marks.Has(funcs.Sensitive):
		return redact.Hidden
	case marks.Has(absent{}) && isBlank(value):
		return message.Unset
	case !value.IsWhollyKnown():
		return tristate.Placeholder
	}
	written, err := e.set.functions["core::valuetostring"].Call([]cty.Value{value})
	if err != nil {
		return message.Unset
	}
	return written.AsString()
}
