package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/internal/planjson"
	"github.com/stackgate/stackgate/engine/internal/values"
	"github.com/stackgate/stackgate/engine/result"
)

// Summary is what planning a plain root has to know of its state, which only Terraform reads in full.
type Summary struct {
	// Managed counts the instances of managed resources.
	Managed int
	// Types and Sources name the resource types and providers in it. They may repeat.
	Types, Sources []string
	// Outputs holds the values of the root's outputs.
	Outputs map[string]cty.Value
}

var providerSource = regexp.MustCompile(`provider\["([^"]+)"\]`)

// Add takes in a state, and records its secrets. No input at all is an empty state.
func (s *Summary) Add(r io.Reader, secrets *result.Secrets) error {
	var f struct {
		Resources []entry
		Outputs   map[string]struct {
			Value     json.RawMessage
			Sensitive bool
		}
	}
	if err := json.NewDecoder(io.LimitReader(r, MaxSize)).Decode(&f); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("the state is cut off, damaged or past the limit of %d MiB", MaxSize>>20)
	}
	for name, output := range f.Outputs {
		if s.Outputs == nil {
			s.Outputs = map[string]cty.Value{}
		}
		s.Outputs[name] = values.Marked(planjson.Value(output.Value, nil, nil), output.Sensitive, false)
		values.CollectSecrets(secrets, name, s.Outputs[name])
	}
	for _, e := range f.Resources {
		if count, _ := collectSecrets(e.Instances, secrets); e.Mode == "managed" {
			s.Managed += count
		}
		s.Types = append(s.Types, e.Type)
		if match := providerSource.FindStringSubmatch(e.Provider); match != nil {
			s.Sources = append(s.Sources, match[1])
		}
	}
	return nil
}
