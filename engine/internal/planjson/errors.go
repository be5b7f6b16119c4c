package planjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// Error says why some input cannot be judged as a plan. It quotes none of the
// input's values, which may be secret.
type Error struct {
	summary string
	// detail is a sentence without its subject, which is the input, and the next step.
	detail string
}

func newError(summary, detail string, args ...any) error {
	return &Error{summary, fmt.Sprintf(detail, args...)}
}

func (e *Error) Error() string { return "the plan " + e.detail }

// Diagnostic reports the error about a named input.
func (e *Error) Diagnostic(name string, at result.Position) result.Diagnostic {
	return result.Errorf(at, e.summary, "%s %s", name, e.detail)
}

const howToMake = "Run terraform plan -out=tfplan, then terraform show -json tfplan > plan.json."

var (
	// ErrTooLarge is the error for more than MaxBytes.
	ErrTooLarge = newError("The plan is too large", "is past the size limit of %d MiB. Split the configuration.", MaxBytes>>20)
	// ErrBinary is the error for a plan in Terraform's own format.
	ErrBinary = newError("A binary plan needs its directory",
		"is a binary plan. Give the PATH of the root module that it was made in, or convert it there with terraform show -json.")
)

// IsBinary reports whether input that starts with head is a plan in Terraform's
// own format, which is a zip archive.
func IsBinary(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// checkStart names what does not begin as a JSON object.
func checkStart(head []byte) error {
	head = bytes.TrimLeft(head[:min(len(head), bufferSize)], " \t\r\n")
	switch {
	case len(head) == 0:
		return newError("The plan is empty", "is empty; the command that wrote it may have failed. %s", howToMake)
	case IsBinary(head):
		return ErrBinary
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return newError("The plan is compressed", "is a gzip archive. Unpack it first.")
	case bytes.HasPrefix(head, []byte("{\x00")) || bytes.HasPrefix(head, []byte("\x00{")):
		return newError("The plan is not UTF-8", "looks like UTF-16 without a byte order mark. Save it as UTF-8.")
	case head[0] == '{':
		return nil
	case jsontext.Value(head).IsValid() || head[0] == '[' && bytes.HasPrefix(bytes.TrimSpace(head[1:]), []byte("{")):
		return newError("Not a plan", "holds JSON that is not an object. Give the whole output of terraform show -json.")
	case bytes.Contains(head, []byte(`"format_version"`)) || bytes.Contains(head, []byte(`"resource_changes"`)):
		return newError("Text comes before the plan", "has text before its JSON, from line 1 on. %s", wrapperHint)
	default:
		return newError("Not a plan", "is not JSON: line 1 starts with other text, as a plan printed for people does. %s", howToMake)
	}
}

const wrapperHint = "A wrapper script may have printed it: set terraform_wrapper: false for setup-terraform, or send that text elsewhere."

// identify names a JSON object that is not a plan, by its top-level names.
func identify(seen map[string]bool) error {
	if err := recognise(seen); err != nil {
		return err
	}
	switch {
	case seen["resource_changes"] || seen["planned_values"] || seen[stackFormat]:
		return nil
	case seen["format_version"] && len(seen) == 1:
		return isState()
	default:
		return notAPlan()
	}
}

// recognise knows the other JSON that Terraform writes, even from a part of it.
func recognise(seen map[string]bool) error {
	switch {
	case seen["resource_changes"] || seen["planned_values"]:
		return nil
	case seen["@level"] || seen["@message"]:
		return newError("A log was given as a plan", "is the log stream that terraform plan -json prints, which has no values. %s", howToMake)
	case seen["encrypted_data"]:
		return newError("The plan is encrypted", "is a plan or state that OpenTofu encrypted. Convert it with tofu show -json.")
	case seen["values"] || seen["lineage"] || seen["resources"] && seen["version"]:
		return isState()
	default:
		return nil
	}
}

func isState() error {
	return newError("A state was given as a plan", "is a state, not a plan; terraform show -json prints the state when it is given no plan file. %s", howToMake)
}

func notAPlan() error {
	return newError("Not a plan", "is JSON, but not a Terraform plan: it has neither resource_changes nor planned_values. %s", howToMake)
}

// explain names the cause of a failure to read.
func explain(err error, seen map[string]bool) error {
	if ours, ok := errors.AsType[*Error](err); ok {
		return ours
	}
	if other := recognise(seen); other != nil {
		return other
	}
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF):
		return newError("The plan is cut off", "ends in the middle of its JSON, so it is truncated. Check that the command or upload that wrote it finished.")
	case !isSyntax:
		return err
	case strings.Contains(syntax.Err.Error(), "max depth"): // the decoder exports no error for this
		return tooDeep()
	case strings.Contains(syntax.Err.Error(), "UTF-8"):
		return newError("The plan is not UTF-8", "has text in another encoding at byte %d. Save it as UTF-8.", syntax.ByteOffset)
	default:
		return newError("The plan is not valid JSON",
			"has a syntax error at byte %d. It may be cut off there, or have other output mixed in. %s", syntax.ByteOffset, howToMake)
	}
}

// explainTrailing names what follows the plan, given what reading on gave.
func explainTrailing(err error) error {
	if _, isSyntax := errors.AsType[*jsontext.SyntacticError](err); err != nil && !isSyntax {
		return explain(err, nil)
	}
	return newError("Text comes after the plan", "has more text after the end of its JSON. A second plan needs a file of its own. %s", wrapperHint)
}

func checkVersion(name string, v []byte) error {
	version := string(bytes.Trim(v, `"`))
	if major, _, _ := strings.Cut(version, "."); rawjson.IsNull(v) || major == "1" || major == "0" && name != stackFormat {
		return nil
	}
	return newError("Unsupported plan format", "has the format version %q (%s), and this stackgate reads version 1. Upgrade stackgate.", shorten(version), name)
}

func unknownActions(resource, actions string) error {
	return newError("Unknown action in the plan",
		"gives %s the actions [%s], which this stackgate does not know and so cannot judge. Upgrade stackgate.", resource, shorten(actions))
}

func malformed(what string, args ...any) error {
	return newError("Malformed plan", "is not a plan as Terraform writes it: %s. %s", fmt.Sprintf(what, args...), howToMake)
}

func duplicateKey(name string) error {
	return newError("Duplicate key in the plan", "has the key %q twice in one object, so tools may disagree on what it says. %s", shorten(name), howToMake)
}

func tooDeep() error {
	return newError("The plan is nested too deeply", "has a value that nests past the limit of %d levels. Flatten that value.", MaxDepth)
}

func tooMany() error {
	return newError("The plan has too many resources", "is past the limit of %d resource instances. Split the configuration.", MaxInstances)
}

func shorten(text string) string {
	const most = 120
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}
