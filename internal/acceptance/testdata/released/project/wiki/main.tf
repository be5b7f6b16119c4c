variable "owner" {}

resource "terraform_data" "pages" {
  input = { owner = var.owner }
}

resource "terraform_data" "scratch" {
  triggers_replace = terraform_data.pages.id
}

resource "terraform_data" "late" {
  input = { owner = timestamp() }
}
