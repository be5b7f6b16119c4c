package fix

import (
	"testing"

	"github.com/stackgate/stackgate/engine/result"
)

func TestADeposedObjectHidesNoReplacement(t *testing.T) {
	plan := func(action result.Action) *result.Result {
		return &result.Result{Units: []result.Unit{{ResourceChanges: []result.ResourceChange{
			{Address: "a.b", Action: action}, {Address: "a.b", Deposed: "00000001", Action: result.Delete},
		}}}}
	}
	if harm := HarmDone(plan(result.Update), plan(result.Replace)); harm == nil || !harm.Hits(result.Finding{Address: "a.b"}) {
		t.Errorf("got %+v", harm)
	}
	if harm := HarmDone(plan(result.Update), plan(result.Update)); harm != nil {
		t.Errorf("got %+v", harm)
	}
}
