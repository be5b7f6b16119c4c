# METADATA
# title: Kubernetes resources that hold data are not deleted or replaced
# description: >-
#   Deleting a database, disk, bucket or key loses what it holds, and a replacement starts with an empty one.
#   Neither can be undone by reverting the commit.
# custom:
#   level: overridable
#   actions: [delete]
#   severity: high
#   fix: >-
#     After a rename, add a `moved` block. To stop managing the resource, use a `removed` block with `destroy =
#     false`. If the data should go, check its backup and get the finding approved or waived.
package stackgate.resource.kubernetes_data_not_deleted

import data.stackgate.lib.builtin.deletion

deny contains {"msg": deletion.message} if {
	input.type in {
		"kubernetes_namespace",
		"kubernetes_namespace_v1",
		"kubernetes_persistent_volume",
		"kubernetes_persistent_volume_claim",
		"kubernetes_persistent_volume_claim_v1",
		"kubernetes_persistent_volume_v1",
	}
}
