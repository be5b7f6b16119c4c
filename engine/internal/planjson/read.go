package planjson

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

const bufferSize = 256 << 10

// Read streams a plan in UTF-8, keeping only what subjects are made of when no
// configuration files are at hand. It records the secrets that it meets.
// When the fault lies in the input, the error is an *Error.
func Read(r io.Reader, secrets *result.Secrets) (*Plan, error) {
	in := bufio.NewReaderSize(Limited(r), bufferSize)
	head, err := in.Peek(bufferSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if err := checkStart(head); err != nil {
		return nil, err
	}
	return read(in, nil, secrets)
}

// Parse is Read for a plan in memory. The plan refers to data, and so keeps all of it.
func Parse(data []byte, secrets *result.Secrets) (*Plan, error) {
	if len(data) > MaxBytes {
		return nil, ErrTooLarge
	}
	if err := checkStart(data); err != nil {
		return nil, err
	}
	return read(bytes.NewBuffer(data), data, secrets)
}

// Limited fails with ErrTooLarge once r has given more than a plan may hold.
func Limited(r io.Reader) io.Reader { return &limited{from: r, left: MaxBytes} }

type limited struct {
	from io.Reader
	left int
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	if l.left -= n; l.left < 0 {
		return 0, ErrTooLarge
	}
	return n, err
}

type reader struct {
	stream
	plan   *Plan
	values *normaliser
	masks  map[string]*Mask
	// seen holds the top-level names, with false for a null.
	seen map[string]bool
}

func read(in io.Reader, source []byte, secrets *result.Secrets) (*Plan, error) {
	// The decoder's own search for duplicates would take in the sections that are skipped.
	decoder := jsontext.NewDecoder(in, jsontext.AllowDuplicateNames(true))
	r := &reader{
		stream: stream{decoder: decoder, source: source, interned: map[string]string{}},
		plan:   newPlan(), values: newNormaliser(secrets), masks: map[string]*Mask{}, seen: map[string]bool{},
	}
	r.plan.Source = source
	r.object(r.section)
	if r.err != nil {
		return nil, explain(r.err, r.seen)
	}
	if err := identify(r.seen); err != nil {
		return nil, err
	}
	if r.finish(); r.err != nil {
		return nil, r.err
	}
	if _, err := decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, explainTrailing(err)
	}
	return r.plan, nil
}

func (r *reader) section(name string) {
	r.seen[name] = r.decoder.PeekKind() != 'n'
	start := r.offset()
	switch name {
	case "resource_changes", "resource_instances":
		r.array(func() { r.add(r.change()) })
	case "deferred_changes", "deferred_resource_instances":
		r.array(r.deferredChange)
	case "resource_drift":
		r.array(func() { r.entry() }) // for its secrets
	case "action_invocations":
		r.array(r.invocation)
	case "prior_state":
		r.object(r.priorState)
	case "planned_values":
		r.stateValues(func() { r.value() })
	case "format_version", stackFormat:
		r.plan.sections[name] = r.keep()
		r.fail(checkVersion(name, r.plan.sections[name]))
		return
	default:
		r.plan.sections[name] = r.keep()
		return
	}
	r.plan.sections[name] = r.since(start)
}

func (r *reader) add(c *Change) {
	if r.err != nil {
		return
	}
	if len(r.plan.Changes) == MaxInstances {
		r.fail(tooMany())
	}
	r.plan.Changes = append(r.plan.Changes, c)
}

func (r *reader) invocation() {
	path, _ := address.Parse(string(rawjson.Text(rawjson.Get(r.value(), "address"))))
	r.plan.Invocations = append(r.plan.Invocations, path)
}

// finish reads the small sections, which may refer to each other in any order.
func (r *reader) finish() {
	p := r.plan
	for _, name := range []string{"errored", "complete", "interim", "applyable"} {
		if v := p.sections[name]; !rawjson.IsNull(v) && !rawjson.IsTrue(v) && !isFalse(v) {
			r.fail(malformed("%s should be true or false", name))
		}
	}
	p.Errored = rawjson.IsTrue(p.sections["errored"])
	p.Time, _ = time.Parse(time.RFC3339, string(rawjson.Text(p.sections["timestamp"])))
	r.configuration()
	r.variableSecrets()
	r.outputSecrets()
	if r.seen[stackFormat] {
		r.stack()
	}
}

func isFalse(v []byte) bool { return string(v) == "false" }
