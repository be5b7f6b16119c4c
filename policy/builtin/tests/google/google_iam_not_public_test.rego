package stackgate.resource.google_iam_not_public_test

import data.stackgate.resource.google_iam_not_public as rule

test_denies_a_member if {
	subject := {"type": "google_storage_bucket_iam_member", "after": {"member": "allUsers"}}

	count(rule.deny) == 1 with input as subject
}

test_denies_a_binding if {
	subject := {"type": "google_kms_crypto_key_iam_binding", "after": {"members": ["allAuthenticatedUsers"]}}

	count(rule.deny) == 1 with input as subject
}

test_denies_a_whole_policy if {
	subject := {
		"type": "google_storage_bucket_iam_policy",
		"after": {"policy_data": "{\"bindings\":[{\"members\":[\"allUsers\"]}]}"},
	}

	count(rule.deny) == 1 with input as subject
}

test_denies_a_dataset if {
	subject := {
		"type": "google_bigquery_dataset",
		"after": {"access": [{"special_group": "allAuthenticatedUsers"}]},
	}

	count(rule.deny) == 1 with input as subject
}

test_denies_an_acl if {
	subject := {"type": "google_storage_bucket_access_control", "after": {"entity": "allUsers"}}

	count(rule.deny) == 1 with input as subject
}

test_passes_a_group if {
	subject := {"type": "google_storage_bucket_iam_member", "after": {"member": "group:a@example.com"}}

	count(rule.deny) == 0 with input as subject
}

test_passes_a_public_service if {
	grant := {"member": "allUsers", "role": "roles/run.invoker"}
	subject := {"type": "google_cloud_run_service_iam_member", "after": grant}

	count(rule.deny) == 0 with input as subject
}
