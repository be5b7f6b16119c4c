# METADATA
# title: Databases keep a week of backups
package stackgate.resource.backups

deny contains {"msg": msg, "attribute": "input.backup_days"} if {
	input.name == "database"
	days := input.after.input.backup_days
	days < 7
	msg := sprintf("backup_days is %d. Set it to 7 or more.", [days])
}
