package result_test

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

type schema struct {
	Ref                     string `json:"$ref"`
	Type                    string
	Required                []string
	Items                   *schema
	Properties, Definitions map[string]*schema
}

func TestTheSchemaHasEveryFieldOfAResult(t *testing.T) {
	content, err := os.ReadFile("../../schemas/result.json")
	var root schema
	if err != nil || json.Unmarshal(content, &root) != nil {
		t.Fatalf("the schema cannot be read: %v", err)
	}
	types := map[reflect.Kind]string{reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array", reflect.Int: "integer", reflect.Bool: "boolean", reflect.String: "string"}
	var compare func(at string, s *schema, of reflect.Type)
	compare = func(at string, s *schema, of reflect.Type) {
		if s != nil && s.Ref != "" {
			s = root.Definitions[strings.TrimPrefix(s.Ref, "#/definitions/")]
		}
		switch {
		case s == nil:
			t.Errorf("%s is not in the schema", at)
		case of.Kind() == reflect.Pointer:
			compare(at, s, of.Elem())
		case s.Type != "" && s.Type != types[of.Kind()]:
			t.Errorf("%s is no %s", at, s.Type)
		case s.Type == "array":
			compare(at+"[]", s.Items, of.Elem())
		case of.Kind() == reflect.Struct:
			written := 0
			for field := range of.Fields() {
				if name, optional, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" {
					compare(at+"."+name, s.Properties[name], field.Type)
					if written++; optional == "" && !slices.Contains(s.Required, name) {
						t.Errorf("%s.%s is always there, but is not required", at, name)
					}
				}
			}
			if written != len(s.Properties) {
				t.Errorf("%s has %d fields, and %d in the schema", at, written, len(s.Properties))
			}
		}
	}
	compare("result", &root, reflect.TypeFor[result.Result]())
}
