package work

import (
	"context"
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestShardsTakeEachPartOnce(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		var items []*Item
		for _, n := range rapid.SliceOfN(rapid.IntRange(0, 4), 0, 8).Draw(t, "deployments") {
			items = append(items, &Item{Deployments: slices.Clip(append([]string(nil), []string{"a", "b", "c", "d"}[:n]...))})
			items[len(items)-1].Dir = strings.Repeat("x", len(items))
		}
		name := func(parts []Part) (names []string) {
			for _, p := range parts {
				names = append(names, p.Item.Dir+"/"+p.Deployment)
			}
			return names
		}
		all, count := Parts(items...), rapid.IntRange(1, 40).Draw(t, "shards")
		var taken []string
		for index := 1; index <= count; index++ {
			mine := Parts(Shard{index, count}.Take(context.Background(), items)...)
			if len(mine) < len(all)/count || len(mine) > len(all)/count+1 {
				t.Fatalf("shard %d has %d of %d parts", index, len(mine), len(all))
			}
			taken = append(taken, name(mine)...)
		}
		if !slices.Equal(taken, name(all)) {
			t.Fatalf("took %v of %v", taken, name(all))
		}
	})
}
