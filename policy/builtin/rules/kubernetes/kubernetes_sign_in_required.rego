# METADATA
# title: Containers do not turn sign-in off
# description: >-
#   Whoever can reach the database or dashboard can then use it. These are the variables and flags that the most used
#   images have for it.
# custom:
#   level: overridable
#   severity: high
#   fix: Remove the setting, and give the container a password from a secret.
package stackgate.resource.kubernetes_sign_in_required

import data.stackgate.lib.builtin.arguments
import data.stackgate.lib.builtin.manifests
import data.stackgate.lib.builtin.pods

deny contains {"msg": sprintf("The container turns sign-in off. Remove %s.", [name]), "attribute": attribute} if {
	input.type in pods.types
	some attribute, container in pods.containers
	some name in settings(container)
}

deny contains {"msg": sprintf("A container turns sign-in off. Remove %s.", [name]), "attribute": argument} if {
	argument := manifests.types[input.type]
	some container in manifests.containers
	some name in settings(container)
}

settings(container) := variables | flags if {
	variables := {variable.name | some variable in container.env; opens(variable)}
	flags := {flag |
		some flag in ["--auth-mode=server", "--disable-auth", "--enable-skip-login", "--noauth"]
		flag in container.args
	}
}

opens(variable) if {
	variable.name in {
		"ALLOW_ANONYMOUS_LOGIN", "ALLOW_EMPTY_PASSWORD", "ALLOW_NONE_AUTHENTICATION",
		"MARIADB_ALLOW_EMPTY_ROOT_PASSWORD", "MYSQL_ALLOW_EMPTY_PASSWORD",
	}
	arguments.on(variable.value)
}

opens(variable) if {
	some name, value in {
		"GF_AUTH_ANONYMOUS_ORG_ROLE": "Admin",
		"NEO4J_AUTH": "none",
		"POSTGRES_HOST_AUTH_METHOD": "trust",
		"xpack.security.enabled": "false",
	}
	variable.name == name
	variable.value == value
}
