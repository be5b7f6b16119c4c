provider "azurerm" {
  features {}
}

resource "terraform_data" "later" {}

locals {
  # Any value at all, which is not known until apply.
  later = jsondecode(terraform_data.later.id)
}
