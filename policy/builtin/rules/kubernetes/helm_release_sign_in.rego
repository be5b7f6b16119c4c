# METADATA
# title: Helm values do not turn sign-in off
# description: >-
#   Whoever can reach the database or dashboard can then use it. These are the settings that the most used charts have
#   for it. A database chart whose service is a `LoadBalancer` with no source ranges or annotations is a warning.
# custom:
#   level: overridable
#   severity: high
#   fix: Remove the setting, and give the chart a secret.
package stackgate.resource.helm_release_sign_in

deny contains {"msg": sprintf("The values turn sign-in off. Remove %s.", [name]), "attribute": argument} if {
	input.type == "helm_release"
	some name, open in switches
	some [argument, value] in settings(name)
	lower(sprintf("%v", [value])) in open
}

deny contains {"msg": "The values turn sign-in off. Remove --enable-skip-login.", "attribute": "values"} if {
	input.type == "helm_release"
	some values in documents
	"--enable-skip-login" in values.extraArgs
}

warn contains {
	"msg": sprintf("The database gets a public address. Set %s.type to ClusterIP.", [service]),
	"attribute": argument,
} if {
	input.type == "helm_release"
	regex.match(`(^|/)(cassandra|elasticsearch|etcd|mariadb|mongodb|mysql|postgresql|redis|valkey)$`, input.after.chart)
	some service in ["master.service", "primary.service", "service"]
	some [argument, "LoadBalancer"] in settings(concat(".", [service, "type"]))
	not limited(service)
}

no := {"0", "disabled", "false", "n", "no", "off"}

# switches has the values that turn each off. A name is written as `set` takes it, with \. for a dot within a key.
switches := {
	"auth.enabled": no,
	`configs.params.server\.disable\.auth`: {"true"},
	`grafana\.ini.auth\.anonymous.org_role`: {"admin"},
	"usePassword": no,
}

# settings gives each value that a name is given, with the argument that gives it.
settings(name) := from_values | from_set if {
	path := [replace(key, "/", ".") | some key in split(replace(name, `\.`, "/"), ".")]
	from_values := {["values", value] |
		some values in documents
		value := object.get(values, path, null)
		value != null
	}
	from_set := {["set", entry.value] | some entry in input.after.set; entry.name == name}
}

limited(service) if {
	some key in ["annotations", "loadBalancerSourceRanges"]
	name := concat(".", [service, key])
	some entry in input.after.set
	startswith(entry.name, name)
}

limited(service) if {
	some key in ["annotations", "loadBalancerSourceRanges"]
	some [_, value] in settings(concat(".", [service, key]))
	count(value) > 0
}

documents := [values |
	some text in input.after.values
	yaml.is_valid(text)
	values := yaml.unmarshal(text)
	is_object(values)
]
