package report

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

func TestNoCommandLiesAcrossTwoWritesOfJSON(t *testing.T) {
	message := strings.Repeat("##[", 5000)
	r := &result.Result{Findings: slices.Repeat([]result.Finding{{Message: message}}, 50)}
	text := render(t, JSON, r, Options{})
	var read result.Result
	if err := json.Unmarshal([]byte(text), &read); err != nil || strings.Contains(text, "##[") || read.Findings[49].Message != message {
		t.Errorf("the text has a command, or has changed the message: %v", err)
	}
}
