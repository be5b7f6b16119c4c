package known

import (
	"hash/crc32"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/engine/result"
)

// documents holds the data sources that only put their arguments together.
// Each gives the attributes that it computes, and first the one that its id is a checksum of.
var documents = map[string]func(*Holes, *result.Partial) []result.Member{
	"aws_iam_policy_document": func(h *Holes, config *result.Partial) []result.Member {
		document := h.awsDocument(config)
		return []result.Member{
			{Key: text("json"), Value: h.asJSON(document, true)},
			{Key: text("minified_json"), Value: h.asJSON(document, false)},
			{Key: text("version"), Value: orDefault(field(config, "version"), latestVersion)},
		}
	},
	"google_iam_policy": func(h *Holes, config *result.Partial) []result.Member {
		return []result.Member{{Key: text("policy_data"), Value: h.asJSON(googlePolicy(config), false)}}
	},
}

// DocumentBlocks are the types of their nested blocks.
var DocumentBlocks = []string{"audit_config", "audit_log_configs", "binding", "condition", "not_principals", "principals", "statement"}

// IsDocument reports whether Document knows a type of data source.
func IsDocument(dataSourceType string) bool { return documents[dataSourceType] != nil }

// Document gives the attributes that such a data source computes from its arguments.
func (h *Holes) Document(dataSourceType string, config *result.Partial) map[string]cty.Value {
	attributes := map[string]cty.Value{}
	for i, m := range documents[dataSourceType](h, config) {
		name, _ := stringOf(m.Key)
		attributes[name] = h.Value(m.Value)
		if s, exact := stringOf(m.Value); exact && i == 0 {
			attributes["id"] = cty.StringVal(strconv.FormatUint(uint64(crc32.ChecksumIEEE([]byte(s))), 10))
		}
	}
	return attributes
}

// Read answers for a policy document's provider, given the whole object of its
// configuration. It is not ok for any other type, nor where the provider's text
// is not certain, as when it merges two conditions in an order of its own.
func Read(dataSourceType string, config cty.Value) (state cty.Value, ok bool) {
	if !IsDocument(dataSourceType) || !config.IsWhollyKnown() {
		return cty.NilVal, false
	}
	var h Holes
	attributes := config.AsValueMap()
	for name, v := range h.Document(dataSourceType, h.Partial(config)) {
		if Inexact(v) || !v.IsKnown() {
			return cty.NilVal, false
		}
		if _, declared := attributes[name]; declared {
			attributes[name] = v
		}
	}
	return cty.ObjectVal(attributes), true
}

func orDefault(p *result.Partial, otherwise string) *result.Partial {
	return eachOption(p, func(p *result.Partial) *result.Partial {
		if isNull(p) {
			return text(otherwise)
		}
		return p
	})
}
