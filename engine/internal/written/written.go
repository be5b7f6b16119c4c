// Package written finds the credentials in planned resources, and tells which of them are written in the code.
package written

import (
	"bytes"
	"encoding/base64"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/credential"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Scan says what to do with the credentials of a plan.
type Scan struct {
	// Secrets receives every one, wherever it comes from.
	Secrets *result.Secrets
	// List asks for each resource's Secrets.
	List bool
	// Committed reports whether git tracks a file. It is nil outside a repository.
	Committed func(file string) bool
}

// hashed lists the arguments of which older providers plan only a checksum.
var hashed = []string{"user_data", "custom_data"}

// Plan scans every resource.
func (s Scan) Plan(plan *result.Plan) {
	for _, d := range plan.Deployments {
		for _, u := range d.Units {
			for _, r := range u.Resources {
				s.resource(r)
			}
		}
	}
}

func (s Scan) resource(r *result.Resource) {
	if !bytes.Equal(r.Before, r.After) {
		for name, value := range rawjson.Members(r.Before) {
			credential.InArgument(r.Type, r.Before, string(name), value, func(_ string, f credential.Found) { s.Secrets.Add(f.Text) })
		}
	}
	tracer, _ := r.Tracer.(result.SourceTracer)
	if !s.List || r.After == nil {
		tracer = nil
	}
	var listed []result.WrittenSecret
	scan := func(name string, value []byte) {
		credential.InArgument(r.Type, r.After, name, value, func(attribute string, f credential.Found) {
			s.Secrets.Add(f.Text)
			isListed := slices.ContainsFunc(listed, func(w result.WrittenSecret) bool { return w.Attribute == attribute })
			if tracer != nil && !isListed && !setByHand(r, name) && s.inCode(tracer.Source(result.Path{strings.Clone(name)}), f) {
				listed = append(listed, result.WrittenSecret{Attribute: attribute, Kind: f.Kind})
			}
		})
	}
	unplanned := map[string]bool{}
	for name, value := range rawjson.Members(r.After) {
		if scan(string(name), value); slices.Contains(hashed, string(name)) {
			unplanned[string(name)] = true
		}
	}
	if tracer == nil {
		return
	}
	for _, unknown := range r.Unknown {
		if len(unknown) > 0 {
			name, _ := unknown[0].(string)
			unplanned[name] = !namesAnother(name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unplanned)) {
		if unplanned[name] {
			scan(name, tracer.Written(name))
		}
	}
	if r.Secrets = listed; r.Prior != nil && r.Prior != r && bytes.Equal(r.Prior.After, r.After) {
		r.Prior.Secrets = listed
	}
	if r.Former != nil { // whoever judges it leaves out those whose argument has changed
		r.Former.Secrets = listed
	}
}

// namesAnother reports whether an argument holds the id of another object, which is the commonest unknown.
func namesAnother(argument string) bool {
	argument = strings.TrimSuffix(argument, "s")
	return strings.HasSuffix(argument, "_id") || strings.HasSuffix(argument, "arn") || argument == "tags_all"
}

// setByHand reports whether a secret store gets only its first value from the code.
func setByHand(r *result.Resource, argument string) bool {
	return r.Lifecycle != nil && credential.IsStore(r.Type, argument) &&
		(slices.Contains(r.Lifecycle.IgnoreChanges, argument) || slices.Contains(r.Lifecycle.IgnoreChanges, "all"))
}

// shortestPart keeps a short value from outside from being found, by chance, inside a longer text of the code.
const shortestPart = 6

// inCode reports whether the code holds a credential, whole or in pieces, as it is or before it was encoded or decoded.
func (s Scan) inCode(source *result.Source, f credential.Found) bool {
	texts := s.texts(source, map[*result.Source]bool{}, nil)
	slices.SortFunc(texts, func(a, b string) int { return len(b) - len(a) })
	held := func(value string) bool {
		rest := value
		for _, text := range texts {
			if len(value) >= shortestPart && strings.Contains(text, value) {
				return true
			}
			rest = strings.ReplaceAll(rest, text, "")
		}
		return rest == ""
	}
	return slices.ContainsFunc(credential.Spellings(f.Text), held) || held(base64.StdEncoding.EncodeToString([]byte(f.Text))) || f.Encoded != "" && held(f.Encoded)
}

func (s Scan) texts(source *result.Source, seen map[*result.Source]bool, texts []string) []string {
	if source == nil || seen[source] {
		return texts
	}
	if seen[source] = true; source.Text != "" && s.isCode(source.File) {
		texts = append(texts, source.Text)
	}
	for _, from := range source.From {
		texts = s.texts(from, seen, texts)
	}
	return texts
}

// isCode leaves out a file that is only read, if it may well have been made for this run.
func (s Scan) isCode(file string) bool {
	if file == "" {
		return true
	}
	if s.Committed != nil {
		return s.Committed(file)
	}
	return !strings.Contains(path.Base(file), ".tfvars")
}
