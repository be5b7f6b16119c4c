//go:build linux

// Bench runs stackgate and its peers on the same inputs, checks that their
// findings agree, and prints how their costs compare.
//
//	go run ./internal/bench [-rows native,conftest] [-runs 5]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
)

// row is one comparison, or a few that share their runs.
type row struct {
	name string
	run  func(*bench) []line
}

var rows = []row{
	{"native", nativeRow}, {"conftest", conftestRow}, {"limits", limitsRow}, {"large", largeRow}, {"rules", rulesRow},
	{"unknowns", unknownsRow}, {"lookups", lookupsRow}, {"referrers", referrersRow}, {"stack", stackRow}, {"preview", previewRow}, {"bare", bareRow}, {"wide", wideRow},
	{"state", stateRow}, {"targets", targetsRow}, {"memory", memoryRow}, {"roots", rootsRow}, {"first", firstRow},
	{"hcl", hclRow}, {"companions", companionsRow},
	{"terragrunt", terragruntRow}, {"base", baseRow}, {"deployments", deploymentsRow}, {"waivers", waiversRow}, {"audit", auditRow}, {"approved", approvedRow},
	{"fixes", fixesRow},
}

type options struct {
	binary, keep string
	runs, units  int
}

func main() {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	var opts options
	chosen := flag.String("rows", strings.Join(names, ","), "the `rows` to run")
	flag.IntVar(&opts.runs, "runs", 5, "how often to run each side of a row; the median counts")
	flag.IntVar(&opts.units, "units", 24, "how many units the per-unit baseline plans; fewer than 24 give an estimate")
	flag.StringVar(&opts.binary, "stackgate", "", "the `binary` to measure (default: built from this checkout)")
	flag.StringVar(&opts.keep, "keep", "", "write the inputs to this new `folder` and leave them there, for profiling")
	decode := flag.String("decode", "", "only read the tokens of this JSON `file`, as the row \"limits\" does")
	flag.Parse()

	var err error
	if *decode != "" {
		err = decodeOnly(*decode)
	} else {
		err = run(strings.Split(*chosen, ","), names, opts)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(chosen, names []string, opts options) error {
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no row %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	if opts.runs < 1 || opts.units < 1 || opts.units > 24 {
		return errors.New("-runs must be at least 1, and -units from 1 to 24")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b, err := newBench(ctx, opts)
	if err != nil {
		return err
	}
	defer b.close()

	fmt.Printf("%s\n\n%s\n", b.machine(), tableHead)
	var failures []error
	for _, r := range rows {
		if !slices.Contains(chosen, r.name) || ctx.Err() != nil {
			continue
		}
		b.err = nil
		lines := r.run(b)
		if b.err != nil {
			failures = append(failures, fmt.Errorf("row %s: %w", r.name, b.err))
			fmt.Printf("| `%s` | failed, so it has no figures | | | | | | |\n", r.name)
			continue
		}
		for _, l := range lines {
			fmt.Println(l.markdown(r.name))
		}
	}
	return errors.Join(append(failures, ctx.Err())...)
}
