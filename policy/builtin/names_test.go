package builtin_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/stackgate/stackgate/policy/internal/reads"
)

// elsewhere has the types and arguments that only older versions, or another provider, have.
var elsewhere = strings.Fields(`
	aws_db_security_group aws_redshift_security_group
	azurerm_data_lake_store azurerm_mariadb_firewall_rule azurerm_mariadb_server azurerm_mysql_firewall_rule
	azurerm_mysql_server azurerm_sql_firewall_rule
	addon_profile.kube_dashboard.enabled allow_blob_public_access api_server_authorized_ip_ranges enable_https_traffic_only
	enable_non_ssl_port encryption_settings.enabled redis_configuration.enable_authentication role_based_access_control
	role_based_access_control.enabled
	master_auth.username node_config.workload_metadata_config.node_metadata settings.ip_configuration.require_ssl
	kubernetes_pod_security_policy kubernetes_pod_security_policy_v1beta1 spec.privileged
	kubectl_manifest yaml_body
	azuread_app_role_assignment azuread_directory_role azuread_directory_role_assignment azuread_directory_role_member
	directory_scope_id
`)

// values are the texts in rules that look like arguments and are not.
var values = strings.Fields(`
	neptune_enforce_ssl rds.force_ssl require_secure_transport require_ssl ssl_min_protocol_version tls_version
`)

var (
	typeName     = regexp.MustCompile(`^(aws|azurerm|google|helm|kubectl|kubernetes)_\w+$`)
	quotedType   = regexp.MustCompile(`google_\w+`)
	argumentName = regexp.MustCompile(`^[a-z]+[a-z0-9.]*_[a-z0-9_.]+$`)
)

// has follows a path of names, and takes any name inside a map.
func (a arguments) has(path string) bool {
	if _, ok := a[path]; ok || slices.Contains(elsewhere, path) {
		return true
	}
	i := strings.LastIndex(path, ".")
	for ; i > 0; i = strings.LastIndex(path, ".") {
		if path = path[:i]; a[path].open {
			return true
		}
	}
	return false
}

// hasEnding is for a name whose blocks the rule picks as it runs.
func (a arguments) hasEnding(ending string) bool {
	for path := range a {
		if strings.HasSuffix("."+path, "."+ending) {
			return true
		}
	}
	return a.has(ending)
}

func TestRulesNameRealTypes(t *testing.T) {
	schema := realSchemas(t)
	for _, r := range readRules(t) {
		for _, name := range r.Types {
			if r.Kind == "resource" && schema[name] == nil && !slices.Contains(elsewhere, name) {
				t.Errorf("%s: there is no type %s", r.Name, name)
			}
		}
	}
}

// A table leads from a type to an argument, to a map that is keyed by arguments, or to a pair.
// A pair is two arguments, or a block and an argument in it.
func TestTablesNameRealArguments(t *testing.T) {
	schema, rows := realSchemas(t), 0
	for file, module := range parseRules(t) {
		ast.WalkTerms(module, func(term *ast.Term) bool {
			table, _ := term.Value.(ast.Object)
			if table == nil {
				return false
			}
			table.Foreach(func(key, row *ast.Term) {
				name := text(key)
				if schema[name] == nil {
					return
				}
				rows++
				for _, path := range argumentsIn(row, schema[name]) {
					if !schema[name].has(path) {
						t.Errorf("%s: %s has no %s", file, name, path)
					}
				}
			})
			return false
		})
	}
	if rows < 200 {
		t.Errorf("only %d rows were found", rows)
	}
}

func text(term *ast.Term) string {
	s, _ := term.Value.(ast.String)
	return string(s)
}

func argumentsIn(row *ast.Term, schema arguments) (paths []string) {
	switch row := row.Value.(type) {
	case ast.String:
		return []string{string(row)}
	case ast.Object:
		for _, key := range row.Keys() {
			paths = append(paths, text(key))
		}
	case *ast.Array:
		first, second := text(row.Elem(0)), text(row.Elem(1))
		if paths = []string{first, second}; schema.has(first + "." + second) {
			return paths[:1]
		}
	}
	return paths
}

func TestRulesReadRealArguments(t *testing.T) {
	schema, modules := realSchemas(t), parseRules(t)
	compiler := ast.NewCompiler()
	if compiler.Compile(modules); compiler.Failed() {
		t.Fatal(compiler.Errors)
	}
	analyzer := reads.New(compiler)
	// A helper's line is right if it is right for any of its callers.
	right := map[string]bool{}
	for _, r := range readRules(t) {
		for _, definition := range compiler.Modules[r.path()].Rules {
			if name := definition.Head.Ref().String(); r.Kind != "resource" || name != "deny" && name != "warn" {
				continue
			}
			for _, read := range analyzer.Rule(definition).Reads {
				if path := namesIn(read); path != "" {
					place := read.At.String() + ": " + path[strings.LastIndex(path, ".")+1:]
					right[place] = right[place] || anyHas(schema, r, read, path)
				}
			}
		}
	}
	for place, ok := range right {
		if !ok {
			t.Errorf("%s is not in the schema", place)
		}
	}
	if len(right) < 200 {
		t.Errorf("only %d reads were found", len(right))
	}
}

// namesIn gives the names that end a read of an argument, after the last one that the rule computes.
func namesIn(read reads.Read) string {
	_, section, steps := read.Path.Owner()
	if section == "" || section == "config" || read.At == nil {
		return ""
	}
	var names []string
	for i, step := range steps {
		switch {
		case !reads.IsEach(step):
			names = append(names, step)
		case i == 0 || reads.IsEach(steps[i-1]):
			names = nil
		}
	}
	return strings.Join(names, ".")
}

func anyHas(schema map[string]arguments, r rule, read reads.Read, path string) bool {
	types := read.Types
	if types == nil {
		types = r.Types
	}
	if types == nil {
		types = append(quotedType.FindAllString(r.source, -1), "google_project_iam_binding")
	}
	return slices.ContainsFunc(types, func(name string) bool { return schema[name].hasEnding(path) }) ||
		!slices.ContainsFunc(types, func(name string) bool { return schema[name] != nil })
}

// This covers the names that a rule loops over, and those that its findings point at.
func TestRulesQuoteRealArguments(t *testing.T) {
	schema, modules := realSchemas(t), parseRules(t)
	for _, r := range readRules(t) {
		for _, definition := range modules[r.path()].Rules {
			ast.WalkTerms(definition, func(term *ast.Term) bool {
				// Other tests cover references and tables.
				if _, isReference := term.Value.(ast.Ref); isReference || r.Kind != "resource" || term == definition.Head.Value && term.IsGround() {
					return true
				}
				name := text(term)
				if argumentName.MatchString(name) && !typeName.MatchString(name) && !slices.Contains(values, name) && !anyHas(schema, r, reads.Read{}, name) {
					t.Errorf("%s: no type of this rule has %s", term.Location, name)
				}
				return false
			})
		}
	}
}
