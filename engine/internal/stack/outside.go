package stack

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/lang/funcs"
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

// deploymentScope evaluates the expressions of deployment files.
type deploymentScope struct {
	*Run
	files    *deploymentFiles
	locals   map[string]cty.Value
	visiting []reference
}

func (s *deploymentScope) evaluate(expr hcl.Expression) cty.Value {
	before := len(s.diags)
	names := &values.Namespace{}
	for _, traversal := range expr.Variables() {
		s.resolve(traversal, names)
	}
	if s.diags[before:].HasErrors() {
		return cty.DynamicVal
	}
	v, _ := s.compute(expr, &hcl.EvalContext{Variables: names.Variables(), Functions: s.options.Functions})
	return v
}

func (s *deploymentScope) resolve(traversal hcl.Traversal, into *values.Namespace) {
	words, at := leadingNames(traversal), traversal.SourceRange()
	if words[0] == "local" {
		name := parseReference(traversal).name
		into.Set(s.local(name, at), "local", name)
		return
	}
	length := 2
	if words[0] == "store" {
		length = 3
	}
	name := strings.Join(words[:min(length, len(words))], ".")
	block := s.files.blocks[name]
	switch {
	case !slices.Contains([]string{"identity_token", "store", "upstream_input"}, words[0]):
		s.errorf(at, "Invalid reference", "A deployment cannot use %q. It can refer to local, identity_token, store and upstream_input.", words[0])
	case block == nil:
		s.errorf(at, "Reference to an undeclared name", "%s is not declared in the deployment files. %s", name, suggest.Hint(name, names(s.files.blocks)))
	case words[0] == "identity_token":
		into.Set(s.token(name, block), words[:length]...)
	case words[0] == "store":
		s.store(words, block, into)
	default:
		s.upstream(words, block, into)
	}
}

func (s *deploymentScope) local(name string, at hcl.Range) cty.Value {
	if v, done := s.locals[name]; done {
		return v
	}
	ref, attr := reference{"local", name}, s.files.locals[name]
	switch i := slices.Index(s.visiting, ref); {
	case attr == nil:
		s.errorf(at, "Reference to an undeclared name", "%s is not declared in the deployment files, which have locals of their own. %s", ref, suggest.Hint(name, names(s.files.locals)))
	case i >= 0:
		s.diags = s.diags.Extend(cycle(append(slices.Clone(s.visiting[i:]), ref), at))
	case len(s.visiting) > maxChain:
		s.errorf(at, "Too long a chain of references", "The limit is %d declarations that lead one to the next.", maxChain)
	default:
		s.visiting = append(s.visiting, ref)
		s.locals[name] = s.evaluate(attr.Expr)
		s.visiting = s.visiting[:len(s.visiting)-1]
		return s.locals[name]
	}
	return cty.DynamicVal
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
func (s *deploymentScope) store(words []string, block *config.Block, into *values.Namespace) {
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

func (s *deploymentScope) upstream(words []string, block *config.Block, into *values.Namespace) {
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
