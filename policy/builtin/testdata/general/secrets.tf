variable "written" {
  default = "Maple-Harbour-9032"
}

# want: resource_credentials_not_in_code deny
resource "kubernetes_secret_v1" "bad" {
  metadata {}
  data = { password = var.written }
}

resource "kubernetes_secret_v1" "good" {
  metadata {}
  data = { password = terraform_data.later.id }
}
