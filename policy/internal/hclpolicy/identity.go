package hclpolicy

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/pieces"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// identity says whose id or arn an unknown text is.
type identity struct {
	unit      *unit
	resource  *result.Resource
	attribute string
}

// identityOf is nil for a text that is only made from one, and for one of a resource in another unit.
func (h *hole) identityOf(text []result.Piece) *identity {
	u := h.owner.unit
	if u == nil {
		return nil
	}
	id := &identity{unit: u, resource: h.identifies()}
	if id.resource != nil {
		id.attribute = h.path[0].(string)
	} else if whole := wholeIdentifier(text); whole != nil {
		if at, inUnit := strings.CutPrefix(whole.Address, address.Join(u.Component, "")); inUnit {
			id.resource, id.attribute = u.byAddress()[strings.TrimPrefix(at, ".")], whole.Attribute
		}
	}
	if id.resource == nil || standsForAnyNumber(id.resource) {
		return nil
	}
	return id
}

func wholeIdentifier(text []result.Piece) *result.Identifier {
	for _, piece := range text {
		if h := piece.Hole; h != nil && h.From != nil && slices.Equal(pieces.Join(text), h.From.Pieces) {
			return h.From
		}
	}
	return nil
}

// sameIdentity compares a new id or arn with another value. No two resources of one type share one.
func sameIdentity(a, b cty.Value) (same, known bool) {
	x, y := exactly(a), exactly(b)
	if x == nil {
		x, y, b = y, x, a
	}
	switch b, _ = b.Unmark(); {
	case x == nil || x.identity == nil:
		return false, false
	case isText(b):
		return false, x.identity.unit.identifiers()[[2]string{x.identity.resource.Type, b.AsString()}]
	case y == nil || y.identity == nil || x.identity.unit != y.identity.unit || x.identity.resource.Type != y.identity.resource.Type:
		return false, false
	case x.identity.resource.Address != y.identity.resource.Address:
		return false, true
	}
	// Of some types the id is the arn.
	same = x.identity.attribute == y.identity.attribute
	return same, same
}

// indexIdentifiers holds the known ids and arns of the resources that remain, each after its type.
func indexIdentifiers(resources []*result.Resource) map[[2]string]bool {
	index := map[[2]string]bool{}
	for _, r := range resources {
		for name, value := range rawjson.Members(r.After) {
			if isIdentifier(string(name)) && rawjson.IsString(value) && remains(r) {
				index[[2]string{r.Type, string(rawjson.Text(value))}] = true
			}
		}
	}
	return index
}
