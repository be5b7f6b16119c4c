package funcs

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// sharedWithPolicy names the functions that Terraform policy has as Terraform does.
const sharedWithPolicy = `abs alltrue anytrue can ceil chomp chunklist coalescelist compact concat contains csvdecode distinct
	element endswith flatten floor format formatdate formatlist indent issensitive join jsondecode jsonencode keys length log lower max
	merge min nonsensitive one parseint pow range regex regexall reverse sensitive setintersection setproduct setsubtract setunion signum
	slice sort split startswith strrev substr timeadd timecmp title tolist toset trim trimprefix trimspace trimsuffix try upper values
	yamldecode yamlencode zipmap`

// PolicyTable returns the functions of Terraform policy that need only their
// arguments and the time. Each is there as core::name alone.
func PolicyTable(now time.Time) map[string]function.Function {
	table := map[string]function.Function{}
	for name := range strings.FieldsSeq(sharedWithPolicy) {
		table["core::"+name] = pure()[name]
	}
	for name, f := range map[string]function.Function{
		"contains_substring": strContainsFunc,
		"regex_match":        regexMatchFunc,
		"semvercmp":          semverCmpFunc,
		"semverconstraint":   semverConstraintFunc,
		"timestamp":          planTimestamp(now),
		"type":               typeFunc,
	} {
		table["core::"+name] = guard(f, nil)
	}
	table["core::valuetostring"] = guard(valueToStringFunc, weighAll)
	return table
}

// IsLimit reports whether a call was refused for its size, and not for a mistake in it.
func IsLimit(err error) bool { return errors.As(err, new(limitError)) }

var regexMatchFunc = typed(cty.Bool, stringParams("text", "pattern"), func(args []cty.Value) (cty.Value, error) {
	matches, err := regexp.MatchString(args[1].AsString(), args[0].AsString())
	return cty.BoolVal(matches), err
})

var semverCmpFunc = typed(cty.Number, stringParams("a", "b"), func(args []cty.Value) (cty.Value, error) {
	var versions [2]*version.Version
	for i, arg := range args {
		var err error
		if versions[i], err = selectedVersion(arg.AsString()); versions[i] == nil {
			return cty.UnknownVal(cty.Number), err
		}
	}
	return cty.NumberIntVal(int64(versions[0].Compare(versions[1]))), nil
})

var semverConstraintFunc = typed(cty.Bool, stringParams("version", "constraint"), func(args []cty.Value) (cty.Value, error) {
	constraint, err := version.NewConstraint(args[1].AsString())
	if err != nil {
		return cty.NilVal, function.NewArgError(1, err)
	}
	v, err := selectedVersion(args[0].AsString())
	if v == nil {
		return cty.UnknownVal(cty.Bool), err
	}
	return cty.BoolVal(constraint.Check(v)), nil
})

// selectedVersion returns neither a version nor an error for a range, as a module
// call may have: which version that selects is not known.
func selectedVersion(text string) (*version.Version, error) {
	v, err := version.NewVersion(strings.TrimLeft(text, "= "))
	if err != nil {
		if _, notRange := version.NewConstraint(text); notRange == nil {
			err = nil
		}
	}
	return v, err
}

var anyValue = []function.Parameter{{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true}}

var typeFunc = typed(cty.String, anyValue, func(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return unknownString, nil
	}
	return cty.StringVal(typeexpr.TypeString(args[0].Type())), nil
})

var valueToStringFunc = typed(cty.String, anyValue, func(args []cty.Value) (cty.Value, error) {
	if args[0].Type() == cty.String && !args[0].IsNull() {
		return args[0], nil
	}
	return stdlib.JSONEncode(args[0])
})
