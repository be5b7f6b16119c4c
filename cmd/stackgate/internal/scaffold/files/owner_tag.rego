# METADATA
# title: Things that hold data have an owner
# description: Somebody has to answer for the data, and for its bill.
# custom:
#   level: advisory # mandatory blocks a merge; overridable blocks until a review lifts it
package stackgate.resource.owner_tag

holds_data := {"aws_db_instance", "aws_dynamodb_table", "aws_s3_bucket"}

# tags_all includes the provider's default tags. `stackgate inspect` prints every input.
deny contains {"msg": "Add an Owner tag, here or in the provider's default_tags.", "attribute": "tags"} if {
	input.type in holds_data
	not input.after.tags_all.Owner
}
