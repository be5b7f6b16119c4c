provider "aws" {
  region = "eu-west-1"
}

resource "terraform_data" "later" {}

locals {
  # Any value at all, which is not known until apply.
  later = jsondecode(terraform_data.later.id)
}
