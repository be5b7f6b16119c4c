# METADATA
# title: Provider credentials are not written in the code
# description: >-
#   Everyone who can read the repository, or any copy of its history, has them. Plain placeholders, such as `test`
#   for an emulator, pass.
# custom:
#   severity: critical
#   aliases: [CKV_AWS_41]
#   fix: Revoke the credential. Then sign in with an identity token, the environment or an ephemeral variable.
package stackgate.provider.provider_credentials_not_in_code

deny contains {
	"msg": sprintf("%s is written in the code. Revoke it, and pass it in from outside.", [name]),
	"attribute": path[0],
} if {
	some path in input.literal
	name := path[count(path) - 1]
	is_string(name)
	value := object.get(input.config, path, "")
	is_string(value)
	credential(name, value)
}

credential(name, value) if {
	regex.match(`(^|_)(password|secret|secret_key|token|api_key|app_key)$`, name)
	not placeholder(value)
}

# These arguments may also hold the path of a file.
credential(name, value) if {
	regex.match(`(^|_)(credentials|client_key|private_key)$`, name)
	contains(value, "PRIVATE KEY")
}

placeholder(value) if regex.match(`(?i)^((test|mock|dummy|fake|unused|placeholder)(ing|[_-][a-z_-]+)?)?$`, value)

# A real secret key has 40 characters, so this is a set-up for an emulator.
placeholder(value) if {
	input.config.skip_credentials_validation
	count(value) < 20
}
