//go:build linux

package main

import (
	"fmt"
	"strings"
)

const tableHead = "| Row | Work | CPU s | Peak MB | Baseline | CPU s | Peak MB | Result |\n|---|---|--:|--:|---|--:|--:|---|"

// line is some work beside its baseline.
type line struct {
	work, baseline string
	ours, theirs   cost
	ratios         []ratio
}

// ratio words one comparison of two costs.
type ratio func(ours, theirs cost) string

func (l line) markdown(row string) string {
	var results []string
	for _, r := range l.ratios {
		results = append(results, r(l.ours, l.theirs))
	}
	return fmt.Sprintf("| `%s` | %s | %s | %s | %s | %s |", row, l.work, l.ours.cells(), l.baseline, l.theirs.cells(), strings.Join(results, "; "))
}

func (c cost) cells() string {
	if c.cpu == 0 {
		return " | "
	}
	return fmt.Sprintf("%.2f | %.0f", c.cpu, c.megabytes)
}

func lessCPU(ours, theirs cost) string { return fmt.Sprintf("%.1f× less CPU", theirs.cpu/ours.cpu) }

func cpuRatio(ours, theirs cost) string { return fmt.Sprintf("%.2f× the CPU", ours.cpu/theirs.cpu) }

func wallRatio(ours, theirs cost) string {
	return fmt.Sprintf("%.2f× the wall time", ours.wall/theirs.wall)
}

func memoryRatio(ours, theirs cost) string {
	return fmt.Sprintf("%.2f× the memory", ours.megabytes/theirs.megabytes)
}
