//go:build linux

package main

import (
	"bytes"
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// command is a program to measure.
type command struct {
	args []string
	// dir is relative to the run's folder.
	dir string
	env []string
	// exit is the exit code that it must give.
	exit int
	// wholeTree measures the memory of all its processes together, by sampling.
	// Otherwise it is the exact peak of the largest one.
	wholeTree bool
	// verify looks at the output of each run, if it is set.
	verify func(cost)
}

// cost is what a program took, with its children.
type cost struct {
	cpu, wall, megabytes float64
	output               []byte
}

// then is the cost of running another program afterwards.
func (c cost) then(next cost) cost {
	return cost{cpu: c.cpu + next.cpu, wall: c.wall + next.wall, megabytes: max(c.megabytes, next.megabytes), output: next.output}
}

// inTurn runs each in turn, round after round, so that a machine whose speed drifts treats them alike.
// It returns the run of each that has its median CPU time.
func (b *bench) inTurn(runs ...func() cost) (medians []cost) {
	// Only the last output is kept, since this process's size counts in the peak of the next.
	all, outputs := make([][]cost, len(runs)), make([][]byte, len(runs))
	for range b.runs {
		for i, run := range runs {
			c := run()
			outputs[i], c.output = c.output, nil
			all[i] = append(all[i], c)
		}
	}
	for i, costs := range all {
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.cpu, b.cpu) })
		medians = append(medians, costs[len(costs)/2])
		medians[i].output = outputs[i]
	}
	return medians
}

func (b *bench) running(c command) func() cost { return func() cost { return b.once(c) } }

func (b *bench) pair(ours, theirs command) (cost, cost) {
	medians := b.inTurn(b.running(ours), b.running(theirs))
	return medians[0], medians[1]
}

// growth compares one command at two sizes.
func (b *bench) growth(work, baseline string, large, small command) []line {
	ours, theirs := b.pair(large, small)
	return []line{{work, baseline, ours, theirs, []ratio{cpuRatio}}}
}

func (b *bench) shared(key string, run func() cost) cost {
	c, done := b.measured[key]
	if !done {
		if c = run(); b.err == nil {
			b.measured[key] = c
		}
	}
	return c
}

func (b *bench) once(c command) cost {
	if b.err != nil {
		return cost{}
	}
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(b.ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = b.path(c.dir), slices.Concat(b.env, c.env), &stdout, &stderr
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second

	b.check(forgetOwnPeak())
	start, before := time.Now(), childrenCPU()
	if b.check(cmd.Start()); b.err != nil {
		return cost{}
	}
	treePeak := func() float64 { return 0 }
	if c.wholeTree {
		treePeak = sampleTree()
	}
	err := cmd.Wait()
	measured := cost{wall: time.Since(start).Seconds(), cpu: childrenCPU() - before, megabytes: treePeak(), output: stdout.Bytes()}
	if cmd.ProcessState.ExitCode() != c.exit {
		b.failf("%s should exit %d: %v\n%s%s", strings.Join(c.args, " "), c.exit, err, ending(stderr.Bytes()), ending(stdout.Bytes()))
		return cost{}
	}
	if !c.wholeTree {
		measured.megabytes = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
	}
	if c.verify != nil {
		c.verify(measured)
	}
	return measured
}

// forgetOwnPeak lowers this process's peak memory to what it needs now. Linux counts that peak in each program that it starts.
func forgetOwnPeak() error {
	debug.FreeOSMemory()
	return os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o200)
}

func ending(output []byte) []byte { return output[max(0, len(output)-2000):] }

// childrenCPU is the user and system time of every descendant that has ended.
func childrenCPU() float64 {
	for {
		if orphan, _ := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); orphan <= 0 {
			break
		}
	}
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

// sampleTree watches this process's descendants until the returned function is
// called, which gives their peak in megabytes.
func sampleTree() func() float64 {
	stop, peak := make(chan struct{}), make(chan float64)
	go func() {
		for most := 0.0; ; most = max(most, descendantsKilobytes(strconv.Itoa(os.Getpid()))) {
			select {
			case <-stop:
				peak <- most * 1024 / 1e6
				return
			case <-time.After(50 * time.Millisecond):
			}
		}
	}()
	return func() float64 {
		close(stop)
		return <-peak
	}
}

// The proportional size counts once the pages that several provider processes share.
var proportionalSize = regexp.MustCompile(`(?m)^Pss:\s*(\d+)`)

func descendantsKilobytes(pid string) (total float64) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			total += kilobytes("/proc/"+child+"/smaps_rollup", proportionalSize) + descendantsKilobytes(child)
		}
	}
	return total
}

// kilobytes gives 0 for a process that has just ended.
func kilobytes(file string, field *regexp.Regexp) float64 {
	content, _ := os.ReadFile(file)
	match := field.FindSubmatch(content)
	if match == nil {
		return 0
	}
	size, _ := strconv.ParseFloat(string(match[1]), 64)
	return size
}
