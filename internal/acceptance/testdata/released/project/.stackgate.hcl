exclude = ["legacy"]

target "wiki" {
  var_files = ["prod.tfvars"]
}

rule "pinned" {
  level = "advisory"
}

waiver {
  rule    = "owner"
  address = "terraform_data.scratch"
  reason  = "Holds nothing."
  expires = "2099-01-31"
}

waiver {
  rule    = "owner"
  address = "terraform_data.gone"
  reason  = "Covers nothing."
  expires = "2099-01-31"
}
