variable "backup_days" {
  type = number
}

module "database" {
  source      = "../../modules/database"
  backup_days = var.backup_days
}
