variable "cidr" {
  type = string
}

resource "terraform_data" "network" {
  input = { cidr = var.cidr }
}

output "cidr" {
  value = var.cidr
}
