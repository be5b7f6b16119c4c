include "root" {
  path = find_in_parent_folders("root.hcl")
}

terraform {
  source = "../../../modules//database"
}

dependency "network" {
  config_path  = "../network"
  mock_outputs = { cidr = "10.0.0.0/16" }
}

inputs = {
  allowed_cidr = dependency.network.outputs.cidr
  backup_days  = 1
}
