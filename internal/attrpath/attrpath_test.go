package attrpath

import (
	"slices"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

func TestPathsAreReadAsTheyAreWritten(t *testing.T) {
	for text, path := range map[string]result.Path{
		"": nil, "a[0].b-c": {"a", 0, "b-c"}, `tags["k8s.io/x"]["0"]`: {"tags", "k8s.io/x", "0"}, `["a \"b\""]`: {`a "b"`},
	} {
		if got, ok := Parse(text); !ok || !slices.Equal(got, path) || Text(path) != text {
			t.Errorf("%s is read as %v, and written as %s", text, got, Text(path))
		}
	}
	if got, _ := Parse("a.0.größe"); !slices.Equal(got, result.Path{"a", 0, "größe"}) {
		t.Errorf("got %v", got)
	}
	for _, text := range []string{"a[*]", "a b", "a.", "tags.k8s.io/x"} {
		if _, ok := Parse(text); ok {
			t.Errorf("%s is no path", text)
		}
	}
}
