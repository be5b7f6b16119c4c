package funcs

import (
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

func planTimestamp(at time.Time) function.Function {
	if at.IsZero() {
		return unknownStringFunc
	}
	return stringFunc(func(...string) (string, error) { return at.UTC().Format(time.RFC3339), nil })
}

var timeCmpFunc = typed(cty.Number, stringParams("timestamp_a", "timestamp_b"), func(args []cty.Value) (cty.Value, error) {
	var times [2]time.Time
	for i, arg := range args {
		var err error
		if times[i], err = time.Parse(time.RFC3339, arg.AsString()); err != nil {
			return cty.NilVal, function.NewArgErrorf(i, "%q is not an RFC 3339 timestamp, such as 2030-01-02T03:04:05Z", arg.AsString())
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
})
