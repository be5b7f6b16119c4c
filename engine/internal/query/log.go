// Package query turns what `terraform query` finds into a plan that creates it,
// so that existing resources reach policies by the same way as planned ones.
package query

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// DefaultLimit is how many results Terraform takes from a list block that sets no limit.
const DefaultLimit = 100

// Log gathers the results of a query from its JSON log. Its zero value is ready.
type Log struct {
	// lists is keyed by the address of the list block's instance.
	lists map[string]*list
}

// list is one instance of a list block.
type list struct {
	step  address.Step
	found []event
	// total is nil until Terraform says that the list is complete.
	total *int
}

type event struct {
	Address  string                     `json:"address"`
	Name     string                     `json:"display_name"`
	Identity map[string]json.RawMessage `json:"identity"`
	Object   json.RawMessage            `json:"resource_object"`
	Total    int                        `json:"total"`
}

// Add takes one line of the log.
func (l *Log) Add(line []byte) error {
	var entry struct {
		Start    *event `json:"list_start"`
		Found    *event `json:"list_resource_found"`
		Complete *event `json:"list_complete"`
	}
	if err := json.Unmarshal(line, &entry); err != nil {
		return errors.New("a line of the query's log is not JSON, or was cut short")
	}
	e := cmp.Or(entry.Start, entry.Found, entry.Complete)
	if e == nil {
		return nil
	}
	path, err := address.Parse(e.Address)
	if err != nil || path.Last().Kind != address.List {
		return fmt.Errorf("%q is not the address of a list block", e.Address)
	}
	if l.lists == nil {
		l.lists = map[string]*list{}
	}
	if l.lists[e.Address] == nil {
		l.lists[e.Address] = &list{step: path.Last()}
	}
	switch list := l.lists[e.Address]; e {
	case entry.Found:
		list.found = append(list.found, *e)
	case entry.Complete:
		list.total = &e.Total
	}
	return nil
}

// Check reports each list of which some resources cannot be judged. limit gives
// the value of an argument named limit, if it can be told.
func (l *Log) Check(module *config.Module, limit func(*config.Resource, address.Key) (int, bool)) []result.Diagnostic {
	var diags []result.Diagnostic
	ran := map[*config.Resource]bool{}
	for _, name := range slices.Sorted(maps.Keys(l.lists)) {
		list := l.lists[name]
		block := module.Resources[list.step.Type+"."+list.step.Name]
		if block == nil {
			diags = append(diags, result.Errorf(result.Position{}, "Unknown list", "Terraform ran %s, which no query file declares.", name))
			continue
		}
		ran[block] = true
		most, known := DefaultLimit, true
		if block.Attribute("limit") != nil {
			most, known = limit(block, list.step.Key)
		}
		diags = append(diags, list.check(name, block, most, known)...)
	}
	for _, name := range slices.Sorted(maps.Keys(module.Resources)) {
		if block := module.Resources[name]; !ran[block] && block.Attribute("count") == nil && block.Attribute("for_each") == nil {
			diags = append(diags, result.Errorf(block.Locate(""), "List did not run", "Terraform reported nothing of list.%s. Run the query again.", name))
		}
	}
	return diags
}

func (l *list) check(name string, block *config.Resource, limit int, limitKnown bool) []result.Diagnostic {
	var diags []result.Diagnostic
	if block.Attribute("include_resource") == nil || slices.ContainsFunc(l.found, event.bare) {
		diags = append(diags, withoutResource(name, block))
	}
	switch {
	case l.total == nil || *l.total != len(l.found):
		diags = append(diags, result.Errorf(block.Locate(""), "List did not finish",
			"Terraform's output for %s ends after %d results. Run the query again.", name, len(l.found)))
	case !limitKnown && len(l.found) > 0:
		diags = append(diags, result.Errorf(block.Locate("limit"), "List may be cut off",
			"The limit of %s could not be evaluated, so there may be more than its %d results. Use a number or a variable.", name, len(l.found)))
	case limitKnown && len(l.found) >= limit:
		diags = append(diags, result.Errorf(block.Locate("limit"), "List reached its limit",
			"%s stopped at %d results, which were judged. There may be more: set a higher limit in the list block.", name, limit))
	}
	return diags
}

func (e event) bare() bool { return len(e.Object) == 0 || string(e.Object) == "null" }

func withoutResource(name string, block *config.Resource) result.Diagnostic {
	return result.Errorf(block.Locate("include_resource"), "List cannot be judged",
		"%s gives only the identities of its resources, and policies need their values. Set include_resource = true.", name)
}
