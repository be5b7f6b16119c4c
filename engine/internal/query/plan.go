package query

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/plandoc"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Schemas gives the schema of a provider's resource type, or nil.
type Schemas func(source, resourceType string) *tfjson.Schema

// Plan returns the JSON of a plan that creates every resource found with its values.
func (l *Log) Plan(module *config.Module, schemas Schemas) ([]byte, error) {
	var changes []plandoc.Change
	for _, name := range slices.Sorted(maps.Keys(l.lists)) {
		list := l.lists[name]
		block := module.Resources[list.step.Type+"."+list.step.Name]
		if block == nil {
			continue
		}
		source := module.ProviderSource(block.Provider.Name)
		schema := schemas(source, block.Type)
		if schema == nil {
			return nil, fmt.Errorf("%s has no resource type %s, so its sensitive values cannot be told", source, block.Type)
		}
		found := list.byKey()
		for _, key := range slices.Sorted(maps.Keys(found)) {
			var after map[string]any
			if err := json.Unmarshal(found[key], &after); err != nil {
				return nil, fmt.Errorf("reading a result of %s: %w", name, err)
			}
			marks, _ := json.Marshal(sensitive(schema.Block, after)) // only maps, lists and true
			changes = append(changes, plandoc.Change{
				Address: address.Address{{Type: block.Type, Name: block.Name, Key: address.StringKey(key)}}.String(),
				Mode:    "managed", Type: block.Type, Name: block.Name, Index: rawjson.Quote(key), Provider: source, Body: plandoc.Create(found[key], marks),
			})
		}
	}
	return plandoc.New(changes), nil
}

// byKey names each result by its list's key and its own identity, so that an
// address survives when other resources come and go, or are listed in another order.
func (l *list) byKey() map[string]json.RawMessage {
	var prefix string
	if index, ok := l.step.Key.Index(); ok {
		prefix = strconv.Itoa(index) + ":"
	} else if name, ok := l.step.Key.Name(); ok {
		prefix = unambiguous(name) + ":"
	}
	found := map[string]json.RawMessage{}
	byObject := func(a, b event) int { return slices.Compare(a.Object, b.Object) }
	for _, e := range slices.SortedFunc(slices.Values(l.found), byObject) {
		if e.bare() {
			continue
		}
		identity := prefix + e.identity()
		key := identity
		// A provider's identities should be unique, but none may hide another.
		for n := 2; found[key] != nil; n++ {
			key = identity + "#" + strconv.Itoa(n)
		}
		found[key] = e.Object
	}
	return found
}

func (e event) identity() string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(e.Identity)) {
		var text string
		if json.Unmarshal(e.Identity[name], &text) != nil {
			text = string(e.Identity[name])
		}
		if text != "" {
			parts = append(parts, name+"="+unambiguous(text))
		}
	}
	if len(parts) == 0 {
		return unambiguous(e.Name)
	}
	return strings.Join(parts, ",")
}

var separator = regexp.MustCompile(`[,=#%]`)

// unambiguous escapes what sets the parts of a key apart, as a URL would.
// A colon needs no escape, since the first "=" comes after the list's key.
func unambiguous(text string) string {
	return separator.ReplaceAllStringFunc(text, func(s string) string { return fmt.Sprintf("%%%X", s) })
}
