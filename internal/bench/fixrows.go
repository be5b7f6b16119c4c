//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/stackgate/stackgate/internal/bench/inputs"
)

const fixPolicy = `package stackgate.resource.encrypted

deny contains {"msg": "Encrypt it.", "attribute": "input.encrypted", "set": true} if input.after.input.encrypted == false
`

// fixed is a dry run of fix on a saved plan, where each entry of one for_each map needs an edit.
func (b *bench) fixed(count int) command {
	var entries strings.Builder
	for i := range count {
		fmt.Fprintf(&entries, "    k%d = { encrypted = false }\n", i)
	}
	dir := b.write(fmt.Sprint("fixes", count), inputs.Tree{"policy/encrypted.rego": fixPolicy, "main.tf": fmt.Sprintf(`locals {
  disks = {
%s  }
}
resource "terraform_data" "disk" {
  for_each = { for name, disk in local.disks : name => disk }
  input    = { encrypted = each.value.encrypted }
}
`, &entries)})
	b.terraform(dir, "plan", "-out=tfplan", "-no-color")
	b.check(os.WriteFile(b.path(dir+"/plan.json"), b.terraform(dir, "show", "-json", "tfplan").output, 0o600))
	fix := command{args: []string{b.binary, "fix", "--dry-run", "--plan", "plan.json", "."}, dir: dir, exit: 1}
	fix.verify = func(ours cost) {
		if edits := bytes.Count(ours.output, []byte("{ encrypted = true }")); edits != count {
			b.failf("the diff has %d edits, not %d", edits, count)
		}
	}
	return fix
}

func fixesRow(b *bench) []line {
	return b.growth("Fixes for 2,500 entries of one `for_each` map", "250", b.fixed(2500), b.fixed(250))
}
