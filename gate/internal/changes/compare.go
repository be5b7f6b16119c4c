package changes

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/attrpath"
)

// Reviewed is an entry of an earlier result, ready to be compared with.
type Reviewed struct {
	*result.ResourceChange
	skipped *mask
}

// Reader reads the entries of results. Its zero value is ready.
type Reader struct {
	masks map[string]*mask
	key   []byte
}

// Read refuses an entry that has been damaged.
func (r *Reader) Read(e *result.ResourceChange) (Reviewed, error) {
	switch e.Action {
	case result.Create, result.Replace, result.Delete, result.Forget:
		if len(e.Digest) != len(sumOfDigests(nil)) {
			return Reviewed{}, errors.New("it has no digest")
		}
	case result.Update, result.NoOp:
		if e.Digest != sumOfDigests(e.Digests) {
			return Reviewed{}, errors.New("its digests do not add up")
		}
	default:
		return Reviewed{}, errors.New("it has no action")
	}
	r.key = r.key[:0]
	for _, text := range e.NotCompared {
		r.key = append(binary.AppendUvarint(r.key, uint64(len(text))), text...)
	}
	skipped, known := r.masks[string(r.key)]
	if !known {
		var paths []result.Path
		for _, text := range e.NotCompared {
			path, ok := attrpath.Parse(text)
			if !ok {
				return Reviewed{}, errors.New("its not_compared holds what is no path")
			}
			paths = append(paths, path)
		}
		skipped = maskOf(paths)
		put(&r.masks, string(r.key), skipped)
	}
	return Reviewed{e, skipped}, nil
}

// Difference is how a change departs from those that were reviewed.
type Difference struct {
	// Attribute is empty where the difference lies in none, or it cannot be told in which.
	Attribute string
	// Text completes a sentence about the resource. It holds no value.
	Text string
}

// Compare returns nil if the reviewed entries for the change's address, of which there is at least one, cover all of it.
func (p Planned) Compare(reviewed []Reviewed) *Difference {
	listed := func(has func(Reviewed) bool) bool { return slices.ContainsFunc(reviewed, has) }
	switch {
	case p.MovedFrom != "" && !listed(func(r Reviewed) bool { return r.MovedFrom == p.MovedFrom }):
		return &Difference{Text: "is moved from " + p.MovedFrom + ", which was not reviewed"}
	case p.Importing && !listed(func(r Reviewed) bool { return r.Importing }):
		return &Difference{Text: "is imported, which was not reviewed"}
	case p.Action != result.NoOp && !listed(func(r Reviewed) bool { return r.Action == p.Action }):
		return &Difference{Text: fmt.Sprintf("has the action %s, but was reviewed with the action %s", p.Action, reviewed[0].Action)}
	case leaves(p.Action):
		return nil
	case p.Action == result.Update || p.Action == result.NoOp:
		return p.compareAttributes(reviewed)
	}
	var difference *Difference
	for _, r := range reviewed {
		if r.Action != p.Action {
			continue
		}
		if difference = p.compareWhole(r); difference == nil {
			break
		}
	}
	return difference
}

func (p Planned) part(r Reviewed) part {
	return part{value: p.values.after, skipped: r.skipped, unknown: p.values.unknown}
}

func unlisted(name string) *Difference {
	return &Difference{name, "changes " + name + ", which the reviewed plan did not"}
}

func (p Planned) compareWhole(r Reviewed) *Difference {
	for _, name := range p.Changed {
		if !slices.Contains(r.Changed, name) && !r.leftToProvider(name) {
			return unlisted(name)
		}
	}
	if r.skipped != nil {
		for name := range r.skipped.fields {
			if p.newlySets(r, name) {
				// The first by name, so that every run says the same.
				names := r.skipped.names()
				return nowSet(names[slices.IndexFunc(names, func(name string) bool { return p.newlySets(r, name) })])
			}
		}
	}
	if !(matcher{r.Digests, p.Resource.Proposal.Code}).matches(p.part(r), r.Digest) {
		return &Difference{Text: "has other values than were reviewed"}
	}
	return nil
}

func (p Planned) compareAttributes(reviewed []Reviewed) *Difference {
	attributes := attributesOf(&p.ResourceChange, p.values.after)
	for _, name := range compared(&p.ResourceChange, attributes) {
		difference := unlisted(name)
		for _, r := range reviewed {
			digest, listed := r.Digests[attrpath.Field("", name)]
			if !listed || r.Action != result.Update && r.Action != result.NoOp || slices.Contains(p.Changed, name) && !slices.Contains(r.Changed, name) {
				continue
			}
			if p.newlySets(r, name) {
				difference = nowSet(name)
			} else if !(matcher{r.Digests, p.Resource.Proposal.Code}).matches(p.part(r).field(name, attributes[name]), digest) {
				difference = &Difference{name, "gives " + name + " another value than was reviewed"}
			} else {
				difference = nil
				break
			}
		}
		if difference != nil {
			return difference
		}
	}
	return nil
}

func nowSet(name string) *Difference {
	return &Difference{name, "sets " + name + ", which the reviewed plan left to the provider"}
}

func (r Reviewed) leftToProvider(name string) bool {
	return r.skipped != nil && r.skipped.fields[name].isAll() && !slices.Contains(r.NotComparedArguments, name)
}

// newlySets finds an argument that was unknown at review only because nobody had set it.
func (p Planned) newlySets(r Reviewed, name string) bool {
	key, code := []byte(name), p.Resource.Proposal.Code
	stillLeft := p.values.unknown.field(key).isAll() && p.values.pending.field(key) == nil
	return !stillLeft && code != nil && r.leftToProvider(name) && code.Sets(name)
}
