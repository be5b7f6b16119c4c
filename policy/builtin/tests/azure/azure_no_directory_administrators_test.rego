package stackgate.resource.azure_no_directory_administrators_test

import data.stackgate.resource.azure_no_directory_administrators as rule

global_administrator := "62e90394-69f5-4237-9190-012177145e10"

role(name, referrers) := {"type": "azuread_directory_role", "after": {"display_name": name}, "referrers": referrers}

member := {"type": "azuread_directory_role_member", "after": {}}

test_denies_a_role_with_a_member if {
	count(rule.deny) == 1 with input as role("Global administrator", [member])
}

test_passes_a_role_that_is_only_eligible if {
	request := {"type": "azuread_directory_role_eligibility_schedule_request", "after": {}}

	count(rule.deny) == 0 with input as role("Global Administrator", [request])
}

test_passes_a_narrow_role if {
	subject := role("Directory Readers", [member])

	count(rule.deny) == 0 with input as subject
	count(rule.warn) == 0 with input as subject
}

test_warns_of_managing_every_application if {
	subject := role("Application Administrator", [member])

	count(rule.deny) == 0 with input as subject
	count(rule.warn) == 1 with input as subject
}

test_denies_an_assignment_by_id if {
	subject := {"type": "azuread_directory_role_assignment", "after": {"role_id": global_administrator}}

	count(rule.deny) == 1 with input as subject
}

test_passes_an_assignment_on_one_object if {
	after := {"role_id": "9b895d92-2cd3-44c7-9d02-a6ac2d5ea5c3", "directory_scope_id": "/1"}

	count(rule.warn) == 0 with input as {"type": "azuread_directory_role_assignment", "after": after}
}

test_denies_a_permission_to_assign_roles if {
	after := {"app_role_id": "9E3F62CF-CA93-4989-B6CE-BF83C28F9FE8"}

	count(rule.deny) == 1 with input as {"type": "azuread_app_role_assignment", "after": after}
}
