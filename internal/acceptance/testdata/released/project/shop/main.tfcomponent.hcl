required_providers {
  random    = { source = "hashicorp/random" }
  terraform = { source = "terraform.io/builtin/terraform" }
}

provider "random" "main" {}
provider "terraform" "main" {}

component "net" {
  source    = "./net"
  providers = { random = provider.random.main }
}

component "app" {
  source    = "./app"
  inputs    = { size = component.net.size }
  providers = { terraform = provider.terraform.main }
}
