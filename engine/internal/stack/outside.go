package stack

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/eval"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
	"github.com/stackgate/stackgate/internal/lang/ref"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Outside supplies what HCP Terraform would. Whatever it lacks is unknown.
type Outside struct {
	// Token returns an identity token and a file that holds it, or "" for both. It may be nil.
	Token    func(audiences []string) (token, file string, err error)
	Store    map[string]string
	Upstream map[string]result.Object
}

// missing marks an unknown that stands for a value from outside, so that the
// report can say what to supply.
type missing struct {
	name, supply string
	at           result.Position
}

// deploymentScope resolves the names in deployment files.
type deploymentScope struct {
	*Run
	files *deploymentFiles
	frame *eval.Frame
	// values holds the locals and identity tokens, and visiting the locals under way.
	values   map[ref.Declaration]cty.Value
	visiting []ref.Declaration
	flows    map[ref.Declaration]*eval.Flow
	placed   map[ref.Declaration]*eval.Placed
}

func newDeploymentScope(r *Run, files *deploymentFiles) *deploymentScope {
	s := &deploymentScope{
		Run: r, files: files, values: map[ref.Declaration]cty.Value{}, flows: map[ref.Declaration]*eval.Flow{}, placed: map[ref.Declaration]*eval.Placed{},
	}
	s.frame = eval.NewFrame(s)
	return s
}

func (s *deploymentScope) evaluate(expr hcl.Expression) cty.Value {
	v, _ := s.compute(expr, s.frame)
	return v
}

// Language implements eval.Resolver.
func (*deploymentScope) Language() ref.Language { return ref.InDeployment }

// Functions implements eval.Resolver.
func (s *deploymentScope) Functions(hcl.Expression) map[string]function.Function {
	return s.options.Functions
}

// Define implements eval.Resolver.
func (s *deploymentScope) Define(refs []ref.Ref, into *eval.Namespace) (diags hcl.Diagnostics) {
	for _, r := range refs {
		words, at := append(ref.Names(r.Start), ref.LeadingNames(r.Rest)...), r.Start.SourceRange()
		v, done := s.values[r.Declaration]
		switch block := s.files.blocks[r.String()]; {
		case done:
			into.Declare(r, v)
		case r.Kind == ref.Local:
			diags = diags.Extend(s.evaluateLocal(r.Declaration, at))
			into.Declare(r, s.values[r.Declaration])
		case block == nil:
			diags = diags.Extend(hclfile.Errorf(at, "Reference to an undeclared name",
				"%s is not declared in the deployment files. %s", r, suggest.Hint(r.String(), names(s.files.blocks))))
		case r.Kind == ref.IdentityToken:
			s.values[r.Declaration] = s.token(r.String(), block)
			into.Declare(r, s.values[r.Declaration])
		case r.Kind == ref.Store:
			s.store(words, block, into)
		default:
			s.upstream(words, block, into)
		}
	}
	return diags
}

func (s *deploymentScope) evaluateLocal(d ref.Declaration, at hcl.Range) hcl.Diagnostics {
	switch attr, i := s.files.locals[d.Name], slices.Index(s.visiting, d); {
	case attr == nil:
		return hclfile.Errorf(at, "Reference to an undeclared name",
			"%s is not declared in the deployment files, which have locals of their own. %s", d, suggest.Hint(d.Name, names(s.files.locals)))
	case i >= 0:
		return cycle(append(slices.Clone(s.visiting[i:]), d), at)
	case len(s.visiting) > maxChain:
		return tooLong(at)
	default:
		s.visiting = append(s.visiting, d)
		s.values[d] = s.evaluate(attr.Expr)
		s.visiting = s.visiting[:len(s.visiting)-1]
		return nil
	}
}

func (s *deploymentScope) token(name string, block *config.Block) cty.Value {
	audiences := s.audiences(block)
	var token, file string
	if source := s.options.Outside.Token; source != nil && len(audiences) > 0 {
		var err error
		if token, file, err = source(audiences); err != nil {
			s.errorf(block.Range, "Cannot get an identity token", "%v", err)
		}
	}
	jwt, filename := cty.StringVal(token), cty.StringVal(file)
	if token == "" {
		jwt = cty.UnknownVal(cty.String).Mark(missing{name, "run the GitHub Action with id-token: write, and list " +
			strings.Join(audiences, ", ") + " under identity_token { audiences } in the settings file", hclfile.Position(block.Range)})
		filename = jwt
	}
	s.options.Secrets.Add(token)
	return cty.ObjectVal(map[string]cty.Value{"jwt": jwt.Mark(funcs.Ephemeral), "jwt_filename": filename})
}

func (s *deploymentScope) audiences(block *config.Block) []string {
	expr := expression(block, "audience")
	if slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool { return t.RootName() != "local" }) {
		s.errorf(expr.Range(), "Invalid audience", "An audience can only refer to locals.")
		return nil
	}
	v, _ := s.evaluate(expr).UnmarkDeep()
	list, err := convert.Convert(v, cty.List(cty.String))
	if err != nil || !list.IsWhollyKnown() || list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
		s.errorf(expr.Range(), "Invalid audience", "It must be a list of strings.")
		return nil
	}
	var audiences []string
	for _, audience := range list.AsValueSlice() {
		audiences = append(audiences, audience.AsString())
	}
	return audiences
}

// store resolves store.varset.x.KEY and store.varset.x.stable.KEY.
func (s *deploymentScope) store(words []string, block *config.Block, into *eval.Namespace) {
	length, ephemeral := 4, true
	if len(words) > 3 && words[3] == "stable" {
		length, ephemeral = 5, false
	}
	if len(words) < length {
		// The key is computed, so no one can say which to supply.
		name := strings.Join(words, ".")
		into.Set(values.Marked(cty.DynamicVal, false, ephemeral).Mark(missing{name, "write out each key, as in " + name + ".KEY", hclfile.Position(block.Range)}), words...)
		return
	}
	words = words[:length]
	key := words[length-1]
	v := cty.DynamicVal.Mark(missing{
		strings.Join(words, "."), "set the environment variable " + key + " and list it under store { keys } in the settings file", hclfile.Position(block.Range),
	})
	if text, given := s.options.Outside.Store[key]; given {
		s.options.Secrets.Add(text)
		v = cty.StringVal(text)
	}
	into.Set(values.Marked(v, false, ephemeral), words...)
}

func (s *deploymentScope) upstream(words []string, block *config.Block, into *eval.Namespace) {
	var outputs ctyjson.SimpleJSONValue
	given := outputs.UnmarshalJSON(s.options.Outside.Upstream[words[1]]) == nil && outputs.Type().IsObjectType()
	if given {
		for name, v := range outputs.AsValueMap() {
			into.Set(v, words[0], words[1], name)
		}
	}
	words = words[:min(3, len(words))]
	if !given || len(words) == 3 && !outputs.Type().HasAttribute(words[2]) {
		into.Set(cty.DynamicVal.Mark(missing{strings.Join(words, "."), "give it in the outputs of upstream_input \"" + words[1] + "\" in the settings file", hclfile.Position(block.Range)}), words...)
	}
}
