// Stackgate is a policy gate for Terraform Stacks, plain roots and saved plans.
package main

import (
	"os"

	"github.com/stackgate/stackgate/cmd/stackgate/internal/cli"
)

// version is set by the release build.
var version string

func main() {
	os.Exit(cli.Main(version))
}
