package funcs

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

func predicate(test func(s, part string) bool, part string) function.Function {
	return typed(cty.Bool, stringParams("str", part), func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	})
}

var (
	endsWithFunc    = predicate(strings.HasSuffix, "suffix")
	strContainsFunc = predicate(strings.Contains, "substr")
)

// startsWithFunc can answer for an unknown string whose beginning is known.
var startsWithFunc = typed(cty.Bool,
	[]function.Parameter{{Name: "str", Type: cty.String, AllowUnknown: true}, {Name: "prefix", Type: cty.String}},
	func(args []cty.Value) (cty.Value, error) {
		known, prefix := args[0].Range().StringPrefix(), args[1].AsString()
		if !args[0].IsKnown() && len(known) < len(prefix) {
			return cty.UnknownVal(cty.Bool), nil
		}
		return cty.BoolVal(strings.HasPrefix(known, prefix)), nil
	})

// replace reads a search string between slashes as a regular expression.
func replace(args ...string) (string, error) {
	s, search, with := args[0], args[1], args[2]
	if len(search) < 2 || search[0] != '/' || search[len(search)-1] != '/' {
		if float64(strings.Count(s, search))*float64(len(with)) > maxResultBytes {
			return "", errTooLarge
		}
		return strings.ReplaceAll(s, search, with), nil
	}
	re, err := regexp.Compile(search[1 : len(search)-1])
	if err != nil {
		return "", function.NewArgError(1, err)
	}
	var size float64
	groups := float64(strings.Count(with, "$"))
	re.ReplaceAllStringFunc(s, func(match string) string {
		size += float64(len(with)) + groups*float64(len(match))
		return ""
	})
	if size > maxResultBytes {
		return "", errTooLarge
	}
	return re.ReplaceAllString(s, with), nil
}
