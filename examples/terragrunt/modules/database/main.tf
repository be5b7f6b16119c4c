variable "environment" {
  type = string
}

variable "allowed_cidr" {
  type = string
}

variable "backup_days" {
  type = number
}

resource "terraform_data" "database" {
  input = {
    name         = "orders-${var.environment}"
    allowed_cidr = var.allowed_cidr
    backup_days  = var.backup_days
  }
}
