terraform {
  backend "local" {}
}

variable "team" {
  type = string
}

variable "backup_days" {
  type = number
}

resource "terraform_data" "database" {
  input = {
    team        = var.team
    backup_days = var.backup_days
  }
}
