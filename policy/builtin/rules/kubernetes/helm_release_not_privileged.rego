# METADATA
# title: Helm values ask for no privileged container or node namespace
# description: >-
#   Charts pass these values on to their pods, which can then take over the node. The chart's own templates and
#   defaults are not read.
# custom:
#   level: overridable
#   severity: high
#   fix: Remove `privileged`, `hostNetwork`, `hostPID` and `hostIPC` from the values.
package stackgate.resource.helm_release_not_privileged

import data.stackgate.lib.builtin.arguments

deny contains {
	"msg": sprintf("The values let a pod take over its node. Remove %s.", [setting]),
	"attribute": "values",
} if {
	input.type == "helm_release"
	some text in input.after.values
	yaml.is_valid(text)
	walk(yaml.unmarshal(text), [_, node])
	is_object(node)
	some setting in settings
	node[setting] == true
}

deny contains {
	"msg": sprintf("The values let a pod take over its node. Remove %s.", [setting]),
	"attribute": "set",
} if {
	input.type == "helm_release"
	some entry in input.after.set
	some setting in settings
	endswith(concat("", [".", entry.name]), concat("", [".", setting]))
	arguments.on(entry.value)
}

settings := ["hostIPC", "hostNetwork", "hostPID", "privileged"]
