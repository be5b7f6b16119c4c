package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/report"
)

const redrawEvery = 100 * time.Millisecond

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

// progress writes a line as each unit moves on. On a terminal only finished
// units get one, above a status line that is redrawn.
type progress struct {
	w io.Writer
	// width is zero when w is not a terminal.
	width   func() int
	started time.Time

	mu       sync.Mutex
	status   map[string]result.Status
	planning []string
	finished int
	drawn    bool
	stopped  bool
}

// showProgress sends progress, print output and the debug log to standard error until stop is called.
func (a *app) showProgress() (stop func()) {
	p := &progress{w: a.Stderr, width: func() int { return a.terminalWidth(a.Stderr) }, started: time.Now(), status: map[string]result.Status{}}
	a.options.Progress, a.options.Log = p.update, p.log
	a.options.Print = func(message string) { p.log("print    " + message) }
	done := make(chan struct{})
	if p.width() > 0 {
		go p.animate(done)
	}
	return func() {
		close(done)
		p.mu.Lock()
		defer p.mu.Unlock()
		p.erase()
		p.stopped = true
	}
}

func (p *progress) update(unit result.Unit) {
	p.mu.Lock()
	defer p.mu.Unlock()
	name := report.Plain(report.UnitName(unit.Target, unit.Deployment, unit.Component))
	previous := p.status[name]
	if previous == unit.Status {
		return
	}
	p.status[name] = unit.Status
	p.planning = slices.DeleteFunc(p.planning, func(other string) bool { return other == name })
	if unit.Status == result.Planning {
		p.planning = append(p.planning, name)
	}
	if isFinal(previous) {
		p.finished--
	}
	if isFinal(unit.Status) {
		p.finished++
	}
	if isFinal(unit.Status) || p.width() == 0 {
		p.line(fmt.Sprintf("%-8s %s", unit.Status, name))
	}
}

func isFinal(status result.Status) bool {
	return status == result.Planned || status == result.Deferred || status == result.Errored
}

func (p *progress) log(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line(report.Plain(message))
}

func (p *progress) line(text string) {
	p.erase()
	p.write(text + "\n")
}

func (p *progress) erase() {
	if p.drawn {
		p.write("\r\x1b[K")
		p.drawn = false
	}
}

// write ignores errors: the verdict does not depend on progress being seen.
func (p *progress) write(text string) {
	if !p.stopped {
		_, _ = io.WriteString(p.w, text)
	}
}

func (p *progress) animate(done <-chan struct{}) {
	ticker := time.NewTicker(redrawEvery)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			p.draw(time.Since(p.started))
		}
	}
}

func (p *progress) draw(elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	text := fmt.Sprintf("%c %s", spinner[int(elapsed/redrawEvery)%len(spinner)], elapsed.Truncate(time.Second))
	if len(p.status) > 0 {
		text += fmt.Sprintf(", %d of %d units done", p.finished, len(p.status))
	}
	if len(p.planning) > 0 {
		text += ", planning " + strings.Join(p.planning, ", ")
	}
	// A line that wrapped could not be erased, so the terminal's wrapping is off while it is written.
	runes := []rune(text)
	p.write("\r\x1b[K\x1b[?7l" + string(runes[:min(len(runes), max(0, p.width()-1))]) + "\x1b[?7h")
	p.drawn = true
}
