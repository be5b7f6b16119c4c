package standin

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"weak"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/providers"
)

// Arguments is the evaluated configuration of a resource instance. It tells an
// argument that is null from one that is unknown, which plan JSON does not.
type Arguments struct {
	config func() cty.Value
	// Assumed leads to the values in state that the configuration does not set,
	// for an object that the stand-in left unchanged. Each may be a default, or
	// an argument that was removed and that the real provider would change.
	Assumed [][]any
	// NoDefaults says why the stand-in planned it without the provider's defaults, if it did.
	NoDefaults string
}

// Unset reports whether the configuration leaves a path null, or omits the
// block. Steps are names, keys and int indexes. An index into a set says
// nothing about the configuration, so every element must then leave the rest unset.
func (a Arguments) Unset(path []any) bool { return a.config != nil && unset(a.config(), path) }

func unset(value cty.Value, path []any) bool {
	switch {
	case !value.IsKnown():
		return false
	case value.IsNull():
		return true
	case !value.CanIterateElements():
		return false
	case len(path) == 0:
		return value.LengthInt() == 0
	case value.Type().IsSetType():
		for _, element := range value.AsValueSlice() {
			if !unset(element, path[1:]) {
				return false
			}
		}
		return true
	}
	key := cty.StringVal(fmt.Sprint(path[0]))
	if index, ok := path[0].(int); ok {
		key = cty.NumberIntVal(int64(index))
	}
	switch {
	case value.Type().IsObjectType():
		return key.Type() == cty.String && value.Type().HasAttribute(key.AsString()) && unset(value.GetAttr(key.AsString()), path[1:])
	case value.HasIndex(key).True():
		return unset(value.Index(key), path[1:])
	default:
		return value.LengthInt() == 0
	}
}

// recorder keeps the configuration of each planned instance. A provider is not
// told addresses, so it puts a ticket in the private data that Terraform saves
// beside the address in the plan file. That plan is never applied.
type recorder struct {
	mu      sync.Mutex
	records []record
}

type record struct {
	arguments Arguments
	// private is the provider's own data, which the ticket replaced.
	private plugin.Message
}

const ticketPrefix = "stackgate: plan "

func (r *recorder) plan(ctx context.Context, to instance, schema *providers.Schema, request plugin.Message) (plugin.Message, error) {
	// A replacement is planned twice, the second time with the private data of the first.
	if first, ok := r.find(request.Text(planPriorPrivate)); ok {
		request = request.Without(planPriorPrivate).With(planPriorPrivate, first.private)
	}
	response, err := to.call(ctx, plugin.PlanResourceChange, request)
	if err != nil {
		return nil, err
	}
	name, kept := request.Text(typeName), plugin.Message{}.With(planConfig, request.Get(planConfig))
	config := brieflyKept(func() cty.Value {
		value, err := kept.Value(planConfig, schema.Type(schema.Resource(name).Block))
		if err != nil {
			return cty.DynamicVal
		}
		return value
	})
	arguments := Arguments{config: config, Assumed: assumedIn(response.Text(plannedPrivate))}
	if reason, ok := strings.CutPrefix(response.Text(plannedPrivate), noDefaultsPrefix); ok {
		arguments.NoDefaults = reason
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.records = append(r.records, record{arguments, response.Get(plannedPrivate)})
	return response.Without(plannedPrivate).WithText(plannedPrivate, ticketPrefix+strconv.Itoa(len(r.records)-1)), nil
}

func assumedIn(private string) (paths [][]any) {
	if text, ok := strings.CutPrefix(private, assumedPrefix); !ok || json.Unmarshal([]byte(text), &paths) != nil {
		return nil
	}
	for _, path := range paths {
		for i, step := range path {
			if index, ok := step.(float64); ok {
				path[i] = int(index)
			}
		}
	}
	slices.SortFunc(paths, func(a, b []any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return paths
}

// brieflyKept remembers a value until the next garbage collection. Questions
// about one instance come together, and decoded values are many times their bytes.
func brieflyKept(decode func() cty.Value) func() cty.Value {
	var mu sync.Mutex
	var kept weak.Pointer[cty.Value]
	return func() cty.Value {
		mu.Lock()
		defer mu.Unlock()
		value := kept.Value()
		if value == nil {
			value = new(decode())
			kept = weak.Make(value)
		}
		return *value
	}
}

func (r *recorder) find(ticket string) (record, bool) {
	digits, ok := strings.CutPrefix(ticket, ticketPrefix)
	n, err := strconv.Atoi(digits)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !ok || err != nil || n < 0 || n >= len(r.records) {
		return record{}, false
	}
	return r.records[n], true
}

// Arguments returns, by address, the configuration of each resource instance
// that the server planned in a binary plan file. Built-in resources are not among them.
func (s *Server) Arguments(planFile string) (map[string]Arguments, error) {
	const resourceChanges, deposedKey, private, address = 3, 7, 10, 13
	archive, err := zip.OpenReader(planFile)
	if err != nil {
		return nil, fmt.Errorf("reading the plan file: %w", err)
	}
	defer archive.Close()
	plan, err := fs.ReadFile(archive, "tfplan")
	if err != nil {
		return nil, fmt.Errorf("reading the plan file: %w", err)
	}
	found := map[string]Arguments{}
	for change := range plugin.Message(plan).All(resourceChanges) {
		if r, ok := s.arguments.find(change.Text(private)); ok && change.Text(deposedKey) == "" {
			found[change.Text(address)] = r.arguments
		}
	}
	return found, nil
}
