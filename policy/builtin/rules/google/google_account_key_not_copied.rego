# METADATA
# title: Service account keys are not copied into settings
# description: >-
#   A key in metadata, an environment or an object never expires, and everyone who may view that resource can read it.
# custom:
#   level: advisory
#   severity: high
#   fix: Attach the service account to the workload. If it needs a key, keep that in Secret Manager.
package stackgate.resource.google_account_key_not_copied

deny contains {"msg": sprintf("The key is copied into %s of %s. Attach the account.", [argument, holder.address])} if {
	input.type == "google_service_account_key"
	some holder in input.referrers
	argument := holder.attribute
	regex.match(readable, concat(" ", [holder.type, argument]))
}

readable := concat("|", [
	`^google_\w+ (metadata(_startup_script)?|env(ironment)?_variables|service_config|template)$`,
	`^google_(storage_bucket_object content|compute_project_metadata_item value)$`,
	`^kubernetes_config_map\w* data$`,
])
