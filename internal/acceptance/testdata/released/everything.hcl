# Every name of format 1. Files like this are in users' repositories, so lines
# may be added here, but none changed.
format_version = 1

exclude = ["legacy/", "./sandbox/*", "**/examples"]
forks   = "fail"

waiver {
  rule    = "volume_encrypted"
  address = "aws_ebs_volume.scratch"
  reason  = "Holds nothing but build output."
  expires = "2099-01-31"
}

waiver {
  rule       = "aws_s3_*"
  address    = "module.logs.*"
  target     = "./live/shop"
  deployment = "staging"
  component  = "component.storage"
  reason     = <<-EOT
    Replaced in the spring.
  EOT
  expires    = "2030-04-30"
}

rule "azurerm_*" {
  enabled = false
}

rule "owner" {
  enabled    = true
  level      = "advisory"
  on_unknown = "block"
}

target "live/*" {
  var_files      = ["../common.tfvars"]
  backend_config = ["backend.hcl", "key=shop.tfstate"]
  workspace      = "default"
  policies       = ["policy", "builtin"]
}

target "live/shop" {
  var_files = ["prod.tfvars"]
  workspace = "prod"
  state     = "state"
  policies  = ["policy", "policy-pci"]
}

identity_token {
  audiences = ["aws.workload.identity"]
}

store {
  keys = ["DATADOG_API_KEY"]
}

upstream_input "network" {
  outputs = { vpc_id = "vpc-0a1", zones = ["a", "b"], offset = -1.5, "peer" = null }
}

policy_access {
  http_send          = true
  net_lookup_ip_addr = true
  environment        = ["CHANGE_WINDOW"]
}

run_metadata "hcp" {
  values = { workspace = { name = "shop", auto_apply = false } }
}

override {
  users = ["@octocat"]
  teams = ["acme/platform"]
}
