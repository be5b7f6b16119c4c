package work

import (
	"context"

	"github.com/stackgate/stackgate/internal/debuglog"
)

// Part is the smallest piece of work that a shard can take.
type Part struct {
	Item       *Item
	Deployment string
}

// Parts lists each deployment of the items, and each item that has none.
func Parts(items ...*Item) []Part {
	var all []Part
	for _, item := range items {
		if item.Deployments == nil {
			all = append(all, Part{item, item.Deployment})
		}
		for _, name := range item.Deployments {
			all = append(all, Part{item, name})
		}
	}
	return all
}

// Shard is one of Count parts of the work, from 1. The zero Shard is all of it.
type Shard struct{ Index, Count int }

// bounds takes neighbouring parts, so that a stack's deployments tend to be planned in one batch.
func (s Shard) bounds(parts int) (from, to int) {
	if s.Count == 0 {
		return 0, parts
	}
	edge := func(index int) int { return (index*parts + s.Count - 1) / s.Count }
	return edge(s.Index - 1), edge(s.Index)
}

// Of returns the shard's parts.
func (s Shard) Of(all []Part) []Part {
	from, to := s.bounds(len(all))
	return all[from:to]
}

// Take returns the items that the shard has a part of, with its deployments alone.
func (s Shard) Take(ctx context.Context, all []*Item) (items []*Item) {
	parts := Parts(all...)
	from, to := s.bounds(len(parts))
	for i, p := range parts {
		if i < from || i >= to {
			logSkipped(ctx, p.Item.Dir, p.Deployment, "another shard takes it")
			continue
		}
		debuglog.From(ctx).Debug("target selected", "target", p.Item.Dir, "deployment", p.Deployment, "kind", p.Item.Kind,
			"head", p.Item.Head != nil, "base", p.Item.Base != nil)
		if i == from || parts[i-1].Item != p.Item {
			narrowed := *p.Item
			narrowed.Deployments = nil
			items = append(items, &narrowed)
		}
		if item := items[len(items)-1]; p.Item.Deployments != nil {
			item.Deployments = append(item.Deployments, p.Deployment)
		}
	}
	return items
}
