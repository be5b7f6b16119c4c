variable "backup_days" {
  type = number
}

resource "terraform_data" "database" {
  input = {
    backup_days = var.backup_days
  }
}
