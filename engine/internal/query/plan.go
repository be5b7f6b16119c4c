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
)

// Schemas gives the schema of a provider's resource type, or nil.
type Schemas func(source, resourceType string) *tfjson.Schema

// Plan returns the JSON of a plan that creates every resource found with its values.
func (l *Log) Plan(module *config.Module, schemas Schemas) ([]byte, error) {
	changes := []*tfjson.ResourceChange{}
	root := &tfjson.StateModule{}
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
			change, err := create(block, key, found[key], schema.Block)
			if err != nil {
				return nil, fmt.Errorf("reading a result of %s: %w", name, err)
			}
			change.ProviderName = source
			changes = append(changes, change)
			root.Resources = append(root.Resources, &tfjson.StateResource{
				Address: change.Address, Mode: change.Mode, Type: change.Type, Name: change.Name, Index: key,
				ProviderName: source, AttributeValues: change.Change.After.(map[string]any),
			})
		}
	}
	return json.Marshal(map[string]any{
		"format_version": "1.2", "resource_changes": changes, "planned_values": tfjson.StateValues{RootModule: root},
	})
}

func create(block *config.Resource, key string, object json.RawMessage, schema *tfjson.SchemaBlock) (*tfjson.ResourceChange, error) {
	var after map[string]any
	decoder := json.NewDecoder(strings.NewReader(string(object)))
	decoder.UseNumber()
	if err := decoder.Decode(&after); err != nil {
		return nil, err
	}
	return &tfjson.ResourceChange{
		Address: address.Address{{Type: block.Type, Name: block.Name, Key: address.StringKey(key)}}.String(),
		Mode:    tfjson.ManagedResourceMode, Type: block.Type, Name: block.Name, Index: key,
		Change: &tfjson.Change{Actions: tfjson.Actions{tfjson.ActionCreate}, After: after, AfterSensitive: sensitive(schema, after)},
	}, nil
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
