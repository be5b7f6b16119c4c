# METADATA
# title: Data and projects are not shared with everyone
# description: >-
#   `allUsers` is anyone at all, and `allAuthenticatedUsers` is anyone with a Google account. This reads every
#   service's `_iam_member`, `_iam_binding` and `_iam_policy`, and the ACLs of BigQuery and Cloud Storage. The invoker
#   roles of Cloud Run and Cloud Functions are left to `google_sign_in_required`.
# custom:
#   level: overridable
#   severity: critical
#   aliases:
#     [CKV_GCP_15, CKV_GCP_28, CKV_GCP_98, CKV_GCP_99, CKV_GCP_100, CKV_GCP_101, CKV_GCP_112, CKV_GCP_113, CKV2_GCP_6,
#     CKV2_GCP_8, CKV2_GCP_9, GCP-0001, AVD-GCP-0001, google-storage-no-public-access, GCP-0046, AVD-GCP-0046,
#     google-bigquery-no-public-access]
#   fix: Name the users, groups or service accounts.
package stackgate.resource.google_iam_not_public

import data.stackgate.lib.builtin.bindings

deny contains {"msg": "This grants access to everyone. Name the members.", "attribute": argument} if {
	argument := bindings.argument
	some binding in bindings.granted
	some member in binding.members
	member in bindings.everyone
	not binding.role in bindings.invokers
}

deny contains {"msg": "This grants access to everyone. Name the members.", "attribute": "access"} if {
	input.type == "google_bigquery_dataset"
	some grant in input.after.access
	some field in ["special_group", "iam_member"]
	grant[field] in bindings.everyone
}

deny contains {"msg": "This grants access to everyone. Name the members.", "attribute": field} if {
	input.type == "google_bigquery_dataset_access"
	some field in ["special_group", "iam_member"]
	input.after[field] in bindings.everyone
}

deny contains {"msg": "This grants access to everyone. Name the members.", "attribute": "entity"} if {
	input.type in {
		"google_storage_bucket_access_control",
		"google_storage_default_object_access_control",
		"google_storage_object_access_control",
	}
	input.after.entity in bindings.everyone
}

deny contains {"msg": "This grants access to everyone. Name the members.", "attribute": "role_entity"} if {
	input.type in {"google_storage_bucket_acl", "google_storage_default_object_acl", "google_storage_object_acl"}
	some grant in input.after.role_entity
	some member in bindings.everyone
	endswith(grant, concat("", [":", member]))
}

deny contains {"msg": "This grants access to everyone. Name the members.", "attribute": field} if {
	input.type in {"google_storage_bucket_acl", "google_storage_object_acl"}
	some field in ["predefined_acl", "default_acl"]
	replace(lower(input.after[field]), "-", "") in {"authenticatedread", "publicread", "publicreadwrite"}
}
