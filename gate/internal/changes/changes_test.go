package changes

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/attrpath"
	"github.com/stackgate/stackgate/internal/redact"
)

// written is the code of a resource that sets the attribute "set", and whose attribute "list" is a list.
type written struct{}

func (written) Sets(name string) bool        { return name == "set" }
func (written) IsList(path result.Path) bool { return path[0] == "list" }

// unit has one resource, from "AFTER UNKNOWN-PATH...". With a before, it is updated.
func unit(t *testing.T, before, spec string) *result.PlannedUnit {
	t.Helper()
	words := strings.Fields(spec)
	r := &result.Resource{Address: "a.b", Action: result.Create, After: result.Object(words[0])}
	if before != "" {
		r.Action, r.Before = result.Update, result.Object(before)
	}
	r.Proposal = result.Proposal{Action: r.Action, After: r.After, Code: written{}}
	for _, text := range words[1:] {
		path, ok := attrpath.Parse(text)
		if !ok {
			t.Fatalf("%s is no path", text)
		}
		r.Proposal.Unknown = append(r.Proposal.Unknown, path)
	}
	return &result.PlannedUnit{Resources: []*result.Resource{r}}
}

func listed(u *result.PlannedUnit, showValues bool, secrets ...string) *result.ResourceChange {
	known := &result.Secrets{}
	for _, secret := range secrets {
		known.Add(secret)
	}
	l := List(u, showValues)
	l.Finish(redact.New(known))
	return &l.Entries[0]
}

func TestCompare(t *testing.T) {
	for _, test := range []struct {
		name, before, reviewed, now string
		approved                    bool
	}{
		{"the same", "", `{"a":1} id`, `{"a":1} id`, true},
		{"another value", "", `{"a":1} id`, `{"a":2} id`, false},
		{"another type", "", `{"a":1} id`, `{"a":"1"} id`, false},
		{"one more attribute", "", `{"a":1} id`, `{"a":1,"b":1} id`, false},
		{"known by now", "", `{"m":{"a":1}} m["b.c"]`, `{"m":{"a":1,"b.c":2}}`, true},
		{"unknown by now", "", `{"a":1}`, `{} a`, false},
		{"newly unknown", "", `{"a":1}`, `{"a":1} b`, false},
		{"was left to the provider", "", `{} set`, `{"set":1}`, false},
		{"a set in a new order", "", `{"s":[{"p":1},{"p":2}]} s[1].id`, `{"s":[{"id":"x","p":2},{"p":1}]}`, true},
		{"a list in a new order", "", `{"list":[{"p":1},{"p":2}]} list[1].id`, `{"list":[{"id":"x","p":2},{"p":1}]}`, false},
		{"a member changes", "", `{"s":[{"p":1},{"p":2}]} s[1].id`, `{"s":[{"id":"x","p":3},{"p":1}]}`, false},
		{"members turn out equal", "", `{"s":["a",null]} s[1]`, `{"s":["a"]}`, true},
		{"one more member", "", `{"s":["a",null]} s[1]`, `{"s":["a","b","c"]}`, false},
		{"a known member goes", "", `{"s":["a",null]} s[1]`, `{"s":["b","c"]}`, false},
		{"fewer updates", `{"a":0,"b":0}`, `{"a":1,"b":1}`, `{"a":1,"b":0}`, true},
		{"more updates", `{"a":0,"b":0}`, `{"a":1,"b":0}`, `{"a":1,"b":1}`, false},
		{"removed, not set", `{"a":0}`, `{"a":1}`, `{}`, false},
	} {
		var stored result.ResourceChange
		encoded, _ := json.Marshal(listed(unit(t, test.before, test.reviewed), false))
		if err := json.Unmarshal(encoded, &stored); err != nil {
			t.Fatal(err)
		}
		reviewed, err := new(Reader).Read(&stored)
		if err != nil {
			t.Fatal(err)
		}
		if difference := slices.Collect(Of(unit(t, test.before, test.now)))[0].Compare([]Reviewed{reviewed}); (difference == nil) != test.approved {
			t.Errorf("%s: got the difference %+v from %s", test.name, difference, encoded)
		}
	}
}

func TestNothingInAnEntryDependsOnASecret(t *testing.T) {
	for _, before := range []string{"", `{"a":0,"marked":"old"}`} {
		entry := func(secret string) string {
			u := unit(t, before, strings.ReplaceAll(`{"a":1,"keyed":{"S":1},"lost":["x","in-S"],"marked":"S!"}`, "S", secret))
			u.Resources[0].AfterSensitive = []result.Path{{"marked"}}
			encoded, _ := json.Marshal(listed(u, true, secret))
			return string(encoded)
		}
		if one, other := entry("first-secret"), entry("second-secret"); one != other || strings.Contains(one, "old") ||
			!strings.Contains(one, `"not_compared":["keyed","lost[1]","marked"]`) {
			t.Errorf("the entries are\n%s\n%s", one, other)
		}
	}
}

func TestShownValues(t *testing.T) {
	got, _ := json.Marshal(listed(unit(t, `{"gone":1,"id":"i","same":1,"tags":{"a":"x"}}`, `{"same":1,"tags":{"a":"y"}} id`), true).Values)
	if want := `[{"path":"gone","before":1},{"path":"id","before":"i","after":"(known after apply)"},{"path":"tags.a","before":"x","after":"y"}]`; string(got) != want {
		t.Errorf("got %s", got)
	}
}
