resource "terraform_data" "database" {
  input = {
    backup_days = 30
  }
}
