resource "terraform_data" "later" {}

provider "kubernetes" {
  host = "https://cluster.example"
}

# want: provider_credentials_not_in_code deny
# want: provider_verifies_tls deny
provider "kubernetes" {
  alias    = "bad"
  insecure = true
  password = "Otter-Lantern-4471"
}

# want: provider_verifies_tls unknown
provider "kubernetes" {
  alias    = "unknown"
  insecure = terraform_data.later.id == "yes"
}

# want: provider_verifies_tls deny
provider "helm" {
  kubernetes = { insecure = true }
}
