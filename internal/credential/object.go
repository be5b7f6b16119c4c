package credential

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// stores gives the arguments of the types whose job is to hold a secret.
var stores = map[string][]string{
	"aws_secretsmanager_secret_version":    {"secret_string", "secret_string_wo", "secret_binary"},
	"aws_ssm_parameter":                    {"value", "value_wo", "insecure_value"},
	"azurerm_key_vault_secret":             {"value", "value_wo"},
	"github_actions_secret":                {"plaintext_value"},
	"google_secret_manager_secret_version": {"secret_data", "secret_data_wo"},
}

// IsStore reports whether an argument is the content of a secret store.
func IsStore(resourceType, argument string) bool {
	return slices.Contains(stores[resourceType], argument)
}

// InArgument visits the credentials in one argument of a resource, given as JSON,
// with their paths as "a[0].b". whole is the resource's own object.
func InArgument(resourceType string, whole []byte, name string, value []byte, visit func(attribute string, f Found)) {
	if !rawjson.IsString(value) || name != "value" && !IsStore(resourceType, name) {
		var path [128]byte
		for _, in := range (walker{}).value(nil, append(path[:0], name...), []byte(name), value) {
			visit(in.path, in.Found)
		}
		return
	}
	label, s := labelOf(whole), strong
	if !IsStore(resourceType, name) || resourceType == "aws_ssm_parameter" && string(rawjson.Get(whole, "type")) != `"SecureString"` {
		s = strengthOf(label)
	}
	for _, f := range find(s, label, string(rawjson.Text(value)), 0) {
		if !slices.ContainsFunc(Spellings(f.Text), placeholder.MatchString) {
			visit(strings.Clone(name), f)
		}
	}
}

// walker looks through JSON that lies in as many documents and encodings as its depth.
type walker struct{ depth int }

// located is a credential with its path.
type located struct {
	Found
	path string
}

func (w walker) value(all []located, path, name, v []byte) []located {
	switch {
	case rawjson.IsString(v):
		if s := strengthOf(string(name)); s != none || len(v) >= shortest+len(`""`) {
			for _, f := range find(s, string(name), string(rawjson.Text(v)), w.depth) {
				all = append(all, located{f, string(path)})
			}
		}
	case rawjson.IsArray(v):
		for i, element := range rawjson.Elements(v) {
			all = w.value(all, append(strconv.AppendInt(append(path, '['), int64(i), 10), ']'), name, element)
		}
	case rawjson.IsObject(v):
		for key, member := range rawjson.Members(v) {
			inner := key
			if len(key) == len("value") && strings.EqualFold(string(key), "value") {
				inner = []byte(labelOf(v))
			}
			all = w.value(all, appendField(path, key), inner, member)
		}
	}
	return all
}

// labelOf is the name in a pair such as { name = "DB_PASSWORD", value = "..." }.
func labelOf(pair []byte) string {
	for _, key := range []string{"name", "Name", "key", "Key"} {
		if label := rawjson.Get(pair, key); rawjson.IsString(label) {
			return string(rawjson.Text(label))
		}
	}
	return ""
}

func appendField(path, key []byte) []byte {
	if strings.ContainsAny(string(key), `.[]" `) {
		return append(strconv.AppendQuote(append(path, '['), string(key)), ']')
	}
	return append(append(path, '.'), key...)
}
