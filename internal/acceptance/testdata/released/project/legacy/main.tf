resource "terraform_data" "unowned" {}
