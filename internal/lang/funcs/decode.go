package funcs

import (
	"encoding/json"
	"fmt"
	"strings"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var errTooDeep = limitError(fmt.Sprintf("the data is nested past the limit of %d levels", maxDataDepth))

// decoder builds a function that parses text into a value of any type. It
// leaves the type open, since working that out would parse before any check.
func decoder(param string, decode func(source cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: stringParams(param),
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if fieldsSize(args) > maxResultBytes {
				return cty.NilVal, errTooLarge
			}
			out, err := decode(args[0])
			// YAML aliases let a small document stand for a huge value.
			if err == nil && weighAll([]cty.Value{out}) > maxResultBytes {
				return cty.NilVal, errTooLarge
			}
			return out, err
		},
	})
}

var jsonDecodeFunc = decoder("str", func(source cty.Value) (cty.Value, error) {
	tokens := json.NewDecoder(strings.NewReader(source.AsString()))
	tokens.UseNumber()
	for depth := 0; depth <= maxDataDepth; {
		token, err := tokens.Token()
		switch {
		case err != nil: // The end, or a mistake that cty reports.
			return stdlib.JSONDecode(source)
		case token == json.Delim('[') || token == json.Delim('{'):
			depth++
		case token == json.Delim(']') || token == json.Delim('}'):
			depth--
		}
	}
	return cty.NilVal, errTooDeep
})

var yamlDecodeFunc = decoder("src", func(source cty.Value) (cty.Value, error) {
	if err := checkYAMLDepth(source.AsString()); err != nil {
		return cty.NilVal, err
	}
	return ctyyaml.Standard.Unmarshal([]byte(source.AsString()), cty.DynamicPseudoType)
})

// checkYAMLDepth protects a parser that recurses without a limit. Brackets
// inside strings can hide the true depth, so their total has a limit as well.
func checkYAMLDepth(source string) error {
	var depth, opened int
	for line := range strings.FieldsFuncSeq(source, func(r rune) bool { return r == '\n' || r == '\r' }) {
		for _, c := range []byte(line) {
			switch c {
			case '[', '{':
				depth++
				opened++
			case ']', '}':
				depth = max(0, depth-1)
			}
			if depth > maxDataDepth {
				return errTooDeep
			}
		}
		// Each "- " or "? " at the start of a line opens a level too.
		lead := line[:len(line)-len(strings.TrimLeft(line, "-?: \t"))]
		if len(strings.Fields(lead)) > maxDataDepth {
			return errTooDeep
		}
	}
	if opened > maxYAMLBrackets {
		return limitError(fmt.Sprintf("the document passes the limit of %d opening brackets", maxYAMLBrackets))
	}
	return nil
}
