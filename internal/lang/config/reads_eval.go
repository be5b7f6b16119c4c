package config

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/fspath"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/ref"
)

// eval gives what an expression may be, and records what it reads on the way.
func (f *frame) eval(expr hcl.Expression, names *binding) possible {
	if !f.spend(1, expr.Range()) {
		return unknown
	}
	f.depth++
	value := f.evalNode(expr, names).distinct()
	f.depth--
	f.steps += len(value)
	return slices.Clip(value)
}

func (f *frame) evalAll(exprs []hclsyntax.Expression, names *binding) []possible {
	values := make([]possible, len(exprs))
	for i, expr := range exprs {
		if expr != nil {
			values[i] = f.eval(expr, names)
		}
	}
	return values
}

func (f *frame) evalNode(expr hcl.Expression, names *binding) possible {
	all := func(exprs ...hclsyntax.Expression) []possible { return f.evalAll(exprs, names) }
	switch e := hcl.UnwrapExpressionUntil(expr, isPlain).(type) {
	case *hclsyntax.LiteralValueExpr:
		return constantOf(e.Val)
	case *hclsyntax.TemplateExpr:
		if len(e.Parts) == 1 {
			return f.eval(e.Parts[0], names)
		}
		return concat(all(e.Parts...)...)
	case *hclsyntax.TemplateWrapExpr:
		return f.eval(e.Wrapped, names)
	case *hclsyntax.ParenthesesExpr:
		return f.eval(e.Expression, names)
	case *hclsyntax.TemplateJoinExpr:
		return texts(rearranged(f.eval(e.Tuple, names).texts()))
	case *hclsyntax.ConditionalExpr:
		return slices.Concat(all(e.Condition, e.TrueResult, e.FalseResult)[1:]...)
	case *hclsyntax.BinaryOpExpr:
		all(e.LHS, e.RHS)
		return texts(someName)
	case *hclsyntax.UnaryOpExpr:
		all(e.Val)
		return texts(someName)
	case *hclsyntax.ScopeTraversalExpr:
		return f.reference(e.Traversal, names)
	case *hclsyntax.RelativeTraversalExpr:
		return f.eval(e.Source, names).traverse(e.Traversal)
	case *hclsyntax.IndexExpr:
		return f.eval(e.Collection, names).index(f.eval(e.Key, names))
	case *hclsyntax.SplatExpr:
		items := f.eval(e.Source, names).each(func(o *option) possible {
			if o.members[anyText] != nil {
				return o.members[anyText]()
			}
			return possible{o}
		})
		return listOf(f.eval(e.Each, &binding{"*", items, names}))
	case *hclsyntax.AnonSymbolExpr:
		return f.reference(hcl.Traversal{hcl.TraverseRoot{Name: "*"}}, names)
	case *hclsyntax.ForExpr:
		collection := f.eval(e.CollExpr, names)
		inner := &binding{e.ValVar, collection.elements(), names}
		if e.KeyVar != "" {
			inner = &binding{e.KeyVar, append(collection.keys(), collection.positions()...), inner}
		}
		values := f.evalAll([]hclsyntax.Expression{e.KeyExpr, e.ValExpr, e.CondExpr}, inner)
		if e.KeyExpr == nil {
			return listOf(values[1])
		} else if e.Group {
			values[1] = listOf(values[1])
		}
		return mapOf(values[0].get, values[1])
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return texts(name)
		}
		return f.eval(e.Wrapped, names)
	case *hclsyntax.FunctionCallExpr:
		return f.function(e, all(e.Args...), names)
	}
	return f.evalOther(expr, names)
}

// isPlain is false of the wrappers that hclfile puts around loops.
func isPlain(expr hcl.Expression) bool {
	_, wraps := expr.(interface{ UnwrapExpression() hcl.Expression })
	_, isKey := expr.(*hclsyntax.ObjectConsKeyExpr)
	return isKey || !wraps
}

// evalOther takes the lists and objects of both syntaxes, and JSON's strings.
func (f *frame) evalOther(expr hcl.Expression, names *binding) (all possible) {
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		for _, item := range items {
			all = append(all, f.eval(item, names)...)
		}
		return listOf(all)
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		members := map[string]func() possible{}
		for _, pair := range pairs {
			key, value := f.eval(pair.Key, names), f.eval(pair.Value, names)
			if len(key) == 1 && key[0].members == nil && !strings.ContainsAny(key[0].text, holes) && members[key[0].text] == nil {
				members[key[0].text] = value.get
			} else {
				all = append(all, mapOf(key.get, value)...)
			}
		}
		return append(all, objectOf(members)...)
	}
	v, diags := expr.Value(nil)
	if diags.HasErrors() {
		return unknown
	}
	if v.Type() != cty.String || !v.IsKnown() || v.IsNull() || !strings.Contains(v.AsString(), "{") {
		return constantOf(v)
	}
	if template, _ := hclfile.ParseTemplate([]byte(v.AsString()), expr.Range().Filename); template != nil {
		return f.eval(template, names)
	}
	return unknown
}

// positions stands for the indices of the lists.
func (p possible) positions() possible {
	if slices.ContainsFunc(p, func(o *option) bool { return o.members == nil || o.members[anyText] != nil }) {
		return texts(someName)
	}
	return nil
}

func (p possible) traverse(steps hcl.Traversal) possible {
	for _, name := range ref.Names(steps) {
		p = p.member(name)
	}
	return p
}

func (f *frame) reference(traversal hcl.Traversal, names *binding) possible {
	for ; names != nil; names = names.outer {
		switch names.name {
		case "":
			return names.value.traverse(traversal)
		case traversal.RootName():
			return names.value.traverse(traversal[1:])
		}
	}
	switch r, _ := f.language.Parse(traversal); {
	case r.Kind == ref.Path:
		return f.path(r.Name)
	case r.Kind == ref.Count, r.Kind == ref.Terraform:
		return texts(someName)
	case f.declared[r.Declaration] != nil:
		return f.declared[r.Declaration]().traverse(r.Rest)
	}
	return unknown
}

func (f *frame) function(call *hclsyntax.FunctionCallExpr, args []possible, names *binding) possible {
	name, at, count := strings.TrimPrefix(call.Name, "core::"), call.Range(), len(args)
	if call.ExpandFinal {
		args[count-1] = args[count-1].elements()
		args = append(args, args[count-1], args[count-1])
	}
	every := slices.Concat(args...)
	args = append(args, nil, nil, nil)
	if part, ok := rearrange(name, args, every); ok {
		return part
	}
	switch name {
	case "fileset":
		found := texts(globbed(args[1].texts())...)
		f.openAll(concat(args[0], texts("/"), found), at)
		return listOf(found)
	case "templatefile":
		for _, written := range args[0].texts() {
			path, whole := f.open(written, Function, at)
			if suffix := written[strings.LastIndexAny(written, holes+fromPath+`/\`)+1:]; whole {
				f.renderFiles(path, "", args[1], at)
			} else {
				f.renderFiles(path, suffix, args[1], at)
			}
		}
	case "templatestring":
		f.renderTexts(args[0], args[1], at)
	case "toset", "tolist", "tomap", "tostring", "concat", "merge", "distinct", "compact", "coalesce", "coalescelist", "try", "reverse", "sort",
		"setunion", "setintersection", "sensitive", "nonsensitive", "ephemeralasnull":
		return every
	case "jsonencode", "yamlencode":
		return texts(every.texts()...)
	case "length", "index", "range", "min", "max", "tonumber", "md5", "sha1", "sha256":
		return texts(someName)
	case "abspath", "dirname", "basename":
		return f.pathFunction(name, args[0])
	case "format", "formatlist":
		if !call.ExpandFinal {
			return format(args[0], args[min(1, count):count])
		}
		return texts(rearranged(every.texts()))
	case "join":
		if list, ok := call.Args[max(0, count-1):], count == 2 && !call.ExpandFinal; ok {
			if tuple, ok := list[0].(*hclsyntax.TupleConsExpr); ok && len(tuple.Exprs) > 0 {
				var parts []possible
				for _, item := range f.evalAll(tuple.Exprs, names) {
					parts = append(parts, args[0], item)
				}
				return concat(parts[1:]...)
			}
		}
		return texts(rearranged(every.texts()))
	case "lower", "upper", "title", "replace", "substr", "split", "regex", "regexall", "chomp", "trim", "trimspace", "trimprefix", "trimsuffix", "pathexpand":
		return texts(rearranged(every.texts()))
	default:
		if ReadsFile(name) {
			f.openAll(args[0], at)
			break
		}
		if strings.HasPrefix(name, "provider::") {
			f.pass(every, dataPathArgument.MatchString(name) || strings.HasSuffix(name, "exists"), Argument, at)
		}
		// A path may come through as it is, and reach a provider.
		return texts(append(slices.DeleteFunc(every.texts(), func(text string) bool { return !looksLikePath(text) }), anyText)...)
	}
	return unknown
}

// rearrange follows the functions that only take collections apart, or put them together.
func rearrange(name string, args []possible, every possible) (possible, bool) {
	switch name {
	case "slice", "setsubtract":
		return args[0], true
	case "element", "one":
		return args[0].elements(), true
	case "lookup":
		return append(args[0].index(args[1]), args[2]...), true
	case "keys":
		return listOf(args[0].keys()), true
	case "values":
		return listOf(args[0].elements()), true
	case "flatten":
		return listOf(args[0].flatten((*option).isList)), true
	case "zipmap":
		return mapOf(args[0].elements, args[1].elements()), true
	case "setproduct":
		return listOf(listOf(every.elements())), true
	default:
		return nil, false
	}
}

func (f *frame) openAll(paths possible, at hcl.Range) {
	for _, written := range paths.texts() {
		f.open(written, Function, at)
	}
}

func (f *frame) renderTexts(templates, vars possible, at hcl.Range) {
	for _, source := range templates.texts() {
		if strings.Contains(source, anyText) {
			f.add("", Function, at)
		}
		f.render([]byte(source), at.String(), vars, at)
	}
}

// globbed gives the names that fileset's patterns may match.
func globbed(patterns []string) []string {
	for i, pattern := range patterns {
		if first := strings.IndexAny(pattern, `*?[{\`); first >= 0 {
			choices := strings.FieldsFunc(pattern[first:], func(r rune) bool { return strings.ContainsRune("{,}", r) })
			patterns[i] = pattern[:first] + rearranged(choices) + pattern[strings.LastIndexAny(pattern, `*?[]{}\`)+1:]
		}
	}
	return patterns
}

func (f *frame) pathFunction(name string, paths possible) possible {
	all := paths.texts()
	for i, written := range all {
		switch known := !strings.ContainsAny(written, holes); {
		case name == "abspath" && known:
			all[i] = fromPath + filepath.ToSlash(fspath.Abs(f.scan.dir, plain(written)))
		case name == "abspath":
			// What is relative leads to the same place.
		case name == "basename" && known:
			all[i] = path.Base(plain(written))
		case name == "basename" && !strings.Contains(written, anyText):
			all[i] = someName
		case known:
			all[i] = fromPath + path.Dir(plain(written))
		default:
			all[i] = rearranged(all[i : i+1])
		}
	}
	return texts(all...)
}

var formatVerb = regexp.MustCompile(`%([^a-zA-Z%\[]*)(?:\[(\d+)\])?([a-zA-Z%])`)

func format(specs possible, args []possible) (all possible) {
	for _, spec := range specs.texts() {
		if strings.ContainsAny(spec, holes) {
			return texts(rearranged(slices.Concat(append(args, specs)...).texts()))
		}
		var parts []possible
		done, next := 0, 0
		for _, m := range formatVerb.FindAllStringSubmatchIndex(spec, -1) {
			parts, done = append(parts, texts(spec[done:m[0]])), m[1]
			if m[4] >= 0 {
				next, _ = strconv.Atoi(spec[m[4]:m[5]])
				next--
			}
			switch verb := spec[m[2]:m[3]] + spec[m[6]:m[7]]; {
			case verb == "%":
				parts = append(parts, texts("%"))
				continue
			case next < 0 || next >= len(args):
			case verb == "s" || verb == "v":
				parts = append(parts, args[next])
			default:
				parts = append(parts, texts(rearranged(args[next].texts())))
			}
			next++
		}
		all = append(all, concat(append(parts, texts(spec[done:]))...)...)
	}
	return all
}
