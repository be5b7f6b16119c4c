# METADATA
# title: Google Cloud resources that hold data are not deleted or replaced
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
package stackgate.resource.google_data_not_deleted

import data.stackgate.lib.builtin.deletion

deny contains {"msg": deletion.message} if {
	input.type in {
		"google_alloydb_cluster",
		"google_artifact_registry_repository",
		"google_bigquery_dataset",
		"google_bigquery_table",
		"google_bigtable_instance",
		"google_bigtable_table",
		"google_compute_disk",
		"google_compute_region_disk",
		"google_filestore_instance",
		"google_firestore_database",
		"google_kms_crypto_key",
		"google_project",
		"google_secret_manager_secret",
		"google_spanner_database",
		"google_spanner_instance",
		"google_sql_database",
		"google_sql_database_instance",
		"google_storage_bucket",
	}
	not deletion.replica("master_instance_name")
	not input.before.view[0]
}
