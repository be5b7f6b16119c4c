# METADATA
# title: Helm values do not turn sign-in off
# description: >-
#   Whoever can reach the database or dashboard can then use it. These are the settings that the most used charts have
#   for it.
# custom:
#   level: overridable
#   severity: high
#   fix: Remove the setting, and give the chart a secret.
package stackgate.resource.helm_release_sign_in

import data.stackgate.lib.builtin.arguments

deny contains {"msg": sprintf("The values turn sign-in off. Remove %s.", [name]), "attribute": "values"} if {
	input.type == "helm_release"
	some values in documents
	some name in switches
	object.get(values, split(name, "."), true) == false
}

deny contains {"msg": "The values turn sign-in off. Remove --enable-skip-login.", "attribute": "values"} if {
	input.type == "helm_release"
	some values in documents
	"--enable-skip-login" in values.extraArgs
}

deny contains {"msg": sprintf("The values turn sign-in off. Remove %s.", [name]), "attribute": "set"} if {
	input.type == "helm_release"
	some entry in input.after.set
	some name in switches
	entry.name == name
	arguments.off(entry.value)
}

switches := ["auth.enabled", "usePassword"]

documents := [values |
	some text in input.after.values
	yaml.is_valid(text)
	values := yaml.unmarshal(text)
	is_object(values)
]
