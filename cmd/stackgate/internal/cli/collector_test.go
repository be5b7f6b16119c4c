package cli

import "testing"

func TestTheHeapsGoalFollowsWhatIsLive(t *testing.T) {
	for live, want := range map[uint64]uint64{4: 192, 64: 192, 140: 196, 1000: 1400} {
		if goal := live + live*uint64(growth(live<<20))/100; goal != want {
			t.Errorf("with %d MiB live, the goal is %d MiB, want %d", live, goal, want)
		}
	}
}
