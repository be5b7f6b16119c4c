resource "random_integer" "size" {
  min = 1
  max = 3
}

output "size" {
  value = random_integer.size.result
}
