package scaffold

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/gate"
	"github.com/stackgate/stackgate/internal/testenv"
)

func TestNothingIsOverwritten(t *testing.T) {
	dir := testenv.Dir(t, "-- .stackgate.hcl --\n# Mine.\n")
	created, kept, err := Write(dir, "", gate.Layout{})
	if err != nil || len(created) != 3 || !slices.Equal(kept, []string{".stackgate.hcl"}) {
		t.Fatalf("created %q, kept %q, %v", created, kept, err)
	}
	if created, kept, err = Write(dir, "", gate.Layout{}); err != nil || len(created) != 0 || len(kept) != 4 {
		t.Errorf("the second time: created %q, kept %q, %v", created, kept, err)
	}
	if mine, _ := os.ReadFile(filepath.Join(dir, ".stackgate.hcl")); string(mine) != "# Mine.\n" {
		t.Errorf("the settings became %q", mine)
	}
}

func TestWorkflowNamesARefThatExists(t *testing.T) {
	for version, want := range map[string]string{"v1.2.3": "v1.2.3", "(devel)": "v1", "v0.0.0-20260101000000-abcdef123456": "v1"} {
		dir := t.TempDir()
		created, _, err := Write(dir, version, gate.Layout{})
		if err != nil {
			t.Fatal(err)
		}
		if workflow, _ := os.ReadFile(filepath.Join(dir, created[0])); !strings.HasSuffix(string(workflow), "stackgate@"+want+"\n") {
			t.Errorf("for %s:\n%s", version, workflow)
		}
	}
}
