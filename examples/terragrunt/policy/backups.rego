# METADATA
# title: Databases keep a week of backups
package stackgate.resource.backups

deny contains {"msg": "Keep backups for 7 days or more.", "attribute": "input.backup_days", "set": 7} if {
	input.after.input.backup_days < 7
}
