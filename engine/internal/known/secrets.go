package known

import (
	"slices"
	"strings"

	"github.com/stackgate/stackgate/engine/result"
)

// hide records the known text of a secret value, which the plan does not hold.
func (h *Holes) hide(p *result.Partial, secret bool) *result.Partial {
	if !secret || h.Secrets == nil {
		return p
	}
	if isText(p) && !slices.Contains([]string{"true", "false"}, string(p.Value)) {
		for _, s := range textsOf(p) {
			if h.Secrets.Add(s); len(s) >= shortestFollowed {
				set(&h.hidden, s, true)
			}
		}
	}
	for _, part := range partsOf(p) {
		h.hide(part, true)
	}
	return p
}

// shortestFollowed keeps a short secret from being found, by chance, in every text.
const shortestFollowed = 4

// partsOf lists the values directly inside one.
func partsOf(p *result.Partial) []*result.Partial {
	parts := append(valuesOf(p.Members), p.Options...)
	if p.Document != nil {
		parts = append(parts, p.Document)
	}
	return parts
}

// secretsIn counts the secrets that stand whole in a value.
func (h *Holes) secretsIn(p *result.Partial) (count int) {
	if len(h.hidden) == 0 {
		return 0
	}
	if isText(p) && p.Document == nil {
		for _, s := range textsOf(p) {
			for secret := range h.hidden {
				count += strings.Count(s, secret)
			}
		}
	}
	for _, part := range partsOf(p) {
		count += h.secretsIn(part)
	}
	return count
}

// made is the result of a function. If that cut up or changed a secret, so that a search would miss it, all of it is one.
func (h *Holes) made(p, from *result.Partial) *result.Partial {
	return h.hide(p, h.secretsIn(p) < h.secretsIn(from))
}
