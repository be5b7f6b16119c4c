package policy_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/stackgate/stackgate/engine/result"
)

// textGrammar is like grammar, for what is asked of texts, choices and documents.
var textGrammar = map[string][]string{
	"word": {`"a"`, `"b"`, `"ab"`, `":"`, `"a:"`, `":b"`, `"a:b"`, `"*"`, `""`, `"A"`, `"k"`, `"1"`, `"aa"`, `" "`},
	"cut":  {`":"`, `"a"`, `"ab"`, `"*"`, `"**"`, `"a:"`, `"aa"`},
	"int":  {`0`, `1`, `2`, `3`, `-1`},
	"op":   {`==`, `!=`, `<`, `>=`},
	"regexp": {
		`"^a"`, `"b$"`, `"^a.*b$"`, `"a:b"`, `"[*?]"`, `"^[^*]+$"`, `"(?i)^A"`, `"\\bb"`, `"^(a|b)+:"`, `"(?m)^b"`, `"^.{2,}$"`, `"^\\d+$"`, `"(?i)k"`, `"^$"`,
	},
	"glob":       {`"a*"`, `"*b"`, `"a:*"`, `"**"`, `"*"`, `"?*"`, `"{a,b}**"`, `"[a-b]**"`, `"[!a]**"`, `"*:*"`, `"**\\***"`, `"a}**"`, `"{a*,}"`, `"[ab]:**"`, `@text`},
	"separators": {`null`, `[]`, `[":"]`},
	"text": {
		`input.after.s`, `input.after.t`, `input.after.s`, `@word`, `lower(@text)`, `upper(@text)`, `trim_prefix(@text, @word)`, `trim_suffix(@text, @word)`,
		`trim(@text, @cut)`, `trim_left(@text, @cut)`, `trim_space(@text)`, `replace(@text, @cut, @word)`, `substring(@text, @int, @int)`, `@list[@int]`,
		`concat(@word, @list)`, `sprintf("%v:%v", [@text, @any])`, `$"a{@text}{@any}"`, `object.get(input.after.m, @text, @word)`, `pick(@text)`,
		`regex.replace(@text, @regexp, "b")`, `input.after.m[@word]`, `type_name(@any)`,
	},
	"list": {
		`input.after.l`, `listed(input.after.c)`, `[@text, @text]`, `split(@text, @cut)`, `array.slice(@list, @int, @int)`, `array.slice(@list, 1, count(@list))`,
		`array.reverse(@list)`, `sort(@list)`, `array.flatten([@list, @any])`, `[lower(%x) | some %x in @list]`, `[%k | some %k, _ in input.after.m]`,
		`[%a | some %s in statements; some %a in listed(%s.Action)]`, `sort(@set)`, `listed(statements[@int].Action)`, `array.concat(@list, @list)`,
	},
	"set":    {`{%x | some %x in @list}`, `object.keys(input.after.m)`, `(@set & @set)`, `(@set - @set)`, `{"a", "a:b"}`, `union({@set, @set})`, `intersection({@set, @set})`},
	"object": {`input.after.m`, `{"a": @any}`, `statements[@int]`, `{%x: 1 | some %x in @list}`, `object.union_n([@object, @object])`, `{"Effect": "Allow"}`},
	"any":    {`input.after.c`, `@text`, `@list`, `@number`, `@object`},
	"number": {
		`count(@text)`, `count(@list)`, `count(@set)`, `count(@object)`, `indexof(@text, @cut)`, `strings.count(@text, @cut)`, `(@number - @number)`,
		`sum([count(%x) | some %x in @list])`, `max([@number, @int])`, `min([count(%x) | some %x in @list])`,
	},
	"simple": {
		`@text @op @word`, `startswith(@text, @word)`, `endswith(@text, @word)`, `contains(@text, @word)`, `@text @op @text`, `startswith(@text, @text)`,
		`endswith(@text, @text)`, `contains(@text, @text)`, `regex.match(@regexp, @text)`, `glob.match(@glob, @separators, @text)`, `@text in @list`, `@word in @list`,
		`@set[@text]`, `@number @op @int`, `@any == @any`, `is_string(@any)`, `strings.any_prefix_match(@list, [@word, @word])`, `strings.any_suffix_match(@text, @list)`,
		`object.subset(@object, @object)`, `object.subset(@list, @list)`, `object.subset(@set, @set)`, `object.subset(@list, {"a", "b"})`, `json.is_valid(@text)`,
		`net.cidr_is_valid(@text)`, `regex.find_n(@regexp, @text, -1) == []`, `input.after.c`, `@int, @text in @list`,
	},
	"test": {
		`@simple`, `not @simple`, `@simple`, `some %x in @list; startswith(%x, @word)`, `every %x in @list { %x != @word }`, `some %x in @list; some %y in @list; %x != %y`,
		`some %s in statements; %s.Effect == "Allow"; @word in listed(%s.Action)`, `every %s in statements { not %s.Sid }`, `walk(input.after.c, [_, @word])`,
		`some %k, %x in @object; %k == @word; %x`, `some %i, %x in input.after.c; %i == @int; %x == @word`, `every %x in input.after.c { %x != @word }`, `@simple; @simple`,
		`input.after.m.a == @word`, `not input.after.m["a:b"] in {"a", "b"}`, `input.after.m.a != "b"`, `some %x in input.after.l; some %y in input.after.l; %x != %y`,
	},
}

const randomTextPolicy = `package stackgate.resource.p
deny contains "no" if { @test }

listed(v) := v if is_array(v)
listed(v) := [v] if not is_array(v)
pick(v) := "a:b" if startswith(v, "a") else := v
statements := listed(json.unmarshal(input.after.d).Statement)
`

// partialGrammar writes the notation of partly.
var partialGrammar = map[string][]string{
	"plain": {
		`"a"`, `"a<h>"`, `"b"`, `"a:b"`, `"*"`, `"<h>"`, `"<id>"`, `"a:<id>"`, `"<g>:b"`, `"a<h>b"`, `"a:<n>:b"`, `"<id>*<id2>"`, `"A<h>:<g>a"`, `" a<id> "`, `"a<n>a"`,
	},
	"text":      {`@plain`, `@plain`, `@plain`, `["|", @plain, @plain]`},
	"element":   {`@text`, `@text`, `@text`, `["*", @text]`, `"?"`},
	"list":      {`["a", @element]`, `["~", @element, @element]`, `["b", @element, @element]`, `["~", "a", "a", @element]`, `["~", @element]`, `[["*", @plain]]`, `[]`},
	"choice":    {`["|", @plain, @list]`, `["|", "a", ["~", "a", @element]]`, `["|", @list, @list]`, `["|", null, @plain]`, `@list`, `["|", {"a": @text}, @list]`},
	"map":       {`{"a": @element, "b": @text}`, `{"a": "b", "<h>": @text}`, `{"a<g>": ["*", @text], "b": "?"}`, `{"a:<id>": @text, "a:b": ["|", null, "a"]}`},
	"statement": {`{"Effect": "Allow", "Action": @choice}`, `{"Effect": ["|", "Allow", "Deny"], "Action": @text, "Sid": ["*", "a"]}`, `["|", @statement, @statement]`},
	"document":  {`["json", {"Statement": [@statement, ["*", @statement]]}]`, `["json", {"Statement": ["~", @statement, @statement]}]`, `["|", @document, @document]`},
}

// filler picks one of the values that a Partial describes.
type filler struct {
	*rand.Rand
	holes map[*result.Hole]string
}

func (f filler) text(hole *result.Hole) string {
	for f.holes[hole] == "" {
		fillings := []string{"", "", "a", "b", ":", "*", "ab", "a:b", ":b", "A", "1", "12", " ", "\n", `"`, "\u212a", "é", "aa", "b:a*", "1.2.3.4/8"}
		if s := fillings[f.IntN(len(fillings))]; !strings.ContainsAny(s, hole.Lacks) && (s != "" || !hole.NotEmpty) {
			f.holes[hole] = "=" + s
		}
	}
	return f.holes[hole][1:]
}

func (f filler) members(p *result.Partial, inJSON bool) (keys, values []any) {
	for _, m := range p.Members {
		n, each := 1, f
		if m.Repeats {
			n = f.IntN(3)
		}
		for range n {
			if m.Repeats {
				each.holes = map[*result.Hole]string{}
			}
			if values = append(values, each.fill(m.Value, inJSON)); m.Key != nil {
				keys = append(keys, each.fill(m.Key, inJSON))
			}
		}
	}
	return keys, values
}

func (f filler) fill(p *result.Partial, inJSON bool) any {
	switch {
	case p.Kind == result.Anything:
		return []any{"a", "b", "a:b", "*", "", nil, []any{"a"}, 1}[f.IntN(8)]
	case p.Kind == result.Primitive:
		var v any
		_ = json.Unmarshal(p.Value, &v)
		return v
	case p.Kind == result.Choice:
		return f.fill(p.Options[f.IntN(len(p.Options))], inJSON)
	case p.Document != nil:
		encoded, _ := json.Marshal(f.fill(p.Document, true))
		return string(encoded)
	case p.Kind == result.Text:
		s := ""
		for _, piece := range p.Pieces {
			if s += piece.Text; piece.Hole != nil {
				s += f.text(piece.Hole)
			}
		}
		return s
	}
	keys, values := f.members(p, inJSON)
	if p.Kind == result.Map {
		object := map[string]any{}
		for _, i := range f.Perm(len(keys)) {
			if object[keys[i].(string)] = values[i]; values[i] == nil && !inJSON {
				delete(object, keys[i].(string))
			}
		}
		return object
	}
	list := []any{}
	for _, v := range values {
		if !p.Unordered || f.IntN(2) == 0 || !slices.ContainsFunc(list, func(other any) bool { return fmt.Sprintf("%#v", v) == fmt.Sprintf("%#v", other) }) {
			list = append(list, v)
		}
	}
	if p.Unordered {
		f.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	return list
}

// TestAnswersAgreeWithEveryText checks random policies on partly known values against plain OPA.
// A pass or denial must hold for whatever fills the unknown parts, within what is known of them.
func TestAnswersAgreeWithEveryText(t *testing.T) {
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*seeds; seed++ {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 2))}
		code := g.expand(textGrammar, randomTextPolicy, 1)
		query, err := rego.New(rego.Module("p.rego", code), rego.Query("data.stackgate.resource.p.deny"), rego.StrictBuiltinErrors(true)).PrepareForEval(t.Context())
		if err != nil {
			seen["ill-typed"]++
			continue
		}
		set := load(t, files{"policy/p.rego": code}.options(t))
		for range 8 {
			written := g.expand(partialGrammar, `{"s": @text, "t": @text, "l": @list, "c": @choice, "m": @map, "d": @document}`, 0)
			outcome := outcomes(evaluate(t, set, deployment(partly("t.a", written))))
			seen[outcome]++
			for i := 0; i < 16 && (outcome == "pass" || outcome == "deny"); i++ {
				r := resource("t.a", `{}`)
				r.After, _ = json.Marshal(filler{g.Rand, map[*result.Hole]string{}}.fill(notation{}.parse(written), false))
				want, ok := denials(t, query, r)
				if ok && (len(want) > 0) != (outcome == "deny") {
					t.Fatalf("seed %d: %s for %s, but OPA gives %q for %s\n%s", seed, outcome, written, want, r.After, code)
				} else if ok {
					seen["compared"]++
				}
			}
		}
	}
	t.Log(seen)
	for _, outcome := range []string{"pass", "deny", "unknown"} {
		if seen[outcome] < int(*seeds)/2 {
			t.Errorf("too few subjects had the outcome %s to show anything: %v", outcome, seen)
		}
	}
}
