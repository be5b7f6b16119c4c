package policy_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// openExpressions each make a value of one or two others, which stand at A and B.
var openExpressions = []string{
	`[A]`, `[A, B]`, `{ k = A }`, `A[0]`, `A.k`, `A[*]`, `A[*].k`, `(A == B)`, `(A != null)`, `(A == "a" ? B : null)`, `(A == [] || B == "a")`, `"x${A}"`,
	`[for x in A : x]`, `[for x in A : 1 if x == B]`, `core::try(A, B)`, `core::try(A[0], "a")`, `core::can(A.k)`, `core::length(A)`, `core::flatten(A)`,
	`core::flatten([A, B])`, `core::concat(A, B)`, `core::contains(A, B)`, `core::contains([A], B)`, `core::distinct([A, B])`, `core::compact([A])`,
	`core::keys(A)`, `core::values(A)`, `core::merge({ j = 1 }, A)`, `core::split("a", A)`, `core::join("", A)`, `core::regexall("a", A)`, `core::jsonencode(A)`,
	`core::toset([A, B])`, `core::tolist([A])`, `core::one(A)`, `core::reverse(A)`, `core::coalescelist(A, [1])`, `core::formatlist("%v", A)`, `core::anytrue([A])`,
	`[for x in [A, B] : x if x != "a"]`, `(core::length([for x in [A, B] : x if x == "a"]) > 0)`, `core::try(core::length(A), 0)`, `core::try(core::flatten([A]), B)`,
	`core::setunion([A], [B])`, `core::setsubtract(["a"], [A])`, `core::setintersection(["a"], [A])`, `core::startswith(A, "a")`, `core::valuetostring(A)`,
}

func openExpression(random *rand.Rand, depth int) string {
	if depth == 0 {
		return []string{"attrs.x", "attrs.x", "attrs.list", `"a"`, "null"}[random.IntN(5)]
	}
	form := openExpressions[random.IntN(len(openExpressions))]
	return "(" + strings.NewReplacer("A", openExpression(random, depth-1), "B", openExpression(random, random.IntN(depth))).Replace(form) + ")"
}

// What is decided while a value is unknown must hold for whatever that turns out to be, unless that is an error.
func TestHCLDecidesNothingThatAnUnknownCouldChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var conditions []string
	var code strings.Builder
	for i := range 1200 {
		form := []string{`core::length(%s) == 1`, `%s == "a"`, `%s == []`, `%s == true`}[i%4]
		conditions = append(conditions, fmt.Sprintf(form, openExpression(random, 1+i%3)))
		fmt.Fprintf(&code, "resource_policy \"t\" \"%d\" {\nenforce { condition = %s }\n}\n", i, conditions[i])
	}
	set := load(t, inHCL(code.String()).options(t))
	judge := func(value string) map[string]string {
		got := map[string]string{}
		for _, f := range evaluate(t, set, deployment(resource("t.a", fmt.Sprintf(`{"x": %s, "list": [%[1]s]}`, value)))) {
			got[f.Rule] = string(f.Outcome)
		}
		return got
	}
	open := judge(`"?"`)
	for _, value := range []string{`"a"`, `""`, `true`, `[]`, `["a"]`, `["a", "b"]`, `[[]]`, `{"k": "a"}`} {
		known := judge(value)
		for i, condition := range conditions {
			if was, is := open[fmt.Sprint(i)], known[fmt.Sprint(i)]; was != "unknown" && was != "error" && is != "error" && was != is {
				t.Errorf("%s is %q while x is unknown, and %q for %s", condition, was, is, value)
			}
		}
	}
}
