# METADATA
# title: Everything has an owner
# description: The owner is who gets called.
# custom:
#   fix: Set owner in input.
package stackgate.resource.owner

deny contains {"msg": "Name an owner.", "attribute": "input"} if {
	input.type == "terraform_data"
	input.action == "create"
	not input.after.input.owner == "payments"
}
