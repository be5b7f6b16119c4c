package inputs

import "fmt"

// RootResources is how many resources each of Roots has.
const RootResources = 3

// Roots has small AWS roots in roots/r0 and so on, which call one module with inputs of their own.
func Roots(count int) Tree {
	tree := Tree{"modules/app/main.tf": embeddedTree("stack")["storage/main.tf"] + `
resource "aws_security_group" "app" {
  name = var.name
  ingress {
    from_port   = 22
    to_port     = 22
    protocol    = "tcp"
    cidr_blocks = ["0.0.0.0/0"]
  }
}
`}
	for i := range count {
		dir := fmt.Sprintf("roots/r%d/", i)
		tree[dir+"provider.tf"] = Unit{Deployment: environment(i), Region: regions[i%len(regions)]}.provider("")
		tree[dir+"main.tf"] = fmt.Sprintf("module \"app\" {\n  source = \"../../modules/app\"\n  name   = \"acme-%d\"\n}\n", i)
	}
	return tree
}
