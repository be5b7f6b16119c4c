package engine

import (
	"github.com/stackgate/stackgate/engine/internal/source"
	"github.com/stackgate/stackgate/engine/internal/source/root"
	"github.com/stackgate/stackgate/engine/internal/terraform"
	"github.com/stackgate/stackgate/engine/result"
)

// Withheld reports whether an environment variable is one that neither Terraform nor a provider ever gets.
func Withheld(name string) bool { return terraform.Withheld(name) }

// StatePlaces digests where each of some plain roots keeps its state. Two that have one
// state get the same text, which is empty where it cannot be told. It starts no program.
func StatePlaces(targets []Target) []string {
	run, places := &source.Run{Options: source.Options{Secrets: &result.Secrets{}}}, make([]string, len(targets))
	for i, target := range targets {
		places[i] = root.StatePlace(target.in(run))
	}
	return places
}
