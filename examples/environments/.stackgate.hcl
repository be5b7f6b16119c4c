target "app" {
  var_files = ["common.tfvars"]

  deployment "dev" {
    var_files      = ["envs/dev.tfvars"]
    backend_config = ["envs/dev.backend.hcl"]

    rule "backups" { level = "advisory" }
  }

  deployment "prod" {
    var_files      = ["envs/prod.tfvars"]
    backend_config = ["envs/prod.backend.hcl"]
  }
}
