package baseline

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// wiring compares what a deployment's resources do not know yet.
type wiring struct {
	head, base *origins
	renames    *strings.Replacer
}

// same holds two unknown values equal only if they come about alike: pointing
// a volume at another key changes nothing that a plan from nothing shows.
func (w *wiring) same(r, old *result.Resource) bool {
	if len(r.Unknown) == 0 && !r.IndexUnknown {
		return true
	}
	now, before := w.head.of(r).text, w.base.of(old).text
	return now == before || now == w.renames.Replace(before)
}

// spreadReplacements marks the untouched resources that a replacement of another
// could take with it. Their old findings stay old.
func (w *wiring) spreadReplacements(resources []*result.Resource) {
	var changed []string
	for _, r := range resources {
		if r.MayReplace {
			changed = append(changed, blockOf(r))
		}
	}
	if len(changed) == 0 {
		return
	}
	followers := map[string][]*result.Resource{}
	for _, r := range resources {
		if r.Action == result.NoOp {
			for _, block := range w.head.of(r).blocks {
				followers[block] = append(followers[block], r)
			}
		}
	}
	for ; len(changed) > 0; changed = changed[1:] {
		for _, r := range followers[changed[0]] {
			r.MayReplace, changed = true, append(changed, blockOf(r))
		}
		delete(followers, changed[0])
	}
}

// renamer rewrites references as moved blocks do, so that a rename changes none of its referrers.
func renamer(units []*result.PlannedUnit) *strings.Replacer {
	reference := func(text string) string {
		parsed, _ := address.Parse(text)
		if len(parsed) == 0 {
			return text
		}
		return tokens([]byte(address.Address{parsed.Last()}.String()))
	}
	var pairs []string
	for _, u := range units {
		for _, move := range u.Moves {
			pairs = append(pairs, reference(move.From), reference(move.To))
		}
	}
	return strings.NewReplacer(pairs...)
}

// tokens drops layout, and puts a space around each token that is left.
func tokens(source []byte) string {
	all, _ := hclsyntax.LexConfig(bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")), "", hcl.InitialPos)
	var b strings.Builder
	for _, token := range all {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComma && len(token.Bytes) > 0 {
			b.WriteString(" " + string(token.Bytes) + " ")
		}
	}
	return b.String()
}
