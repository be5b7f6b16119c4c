package planjson

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stackgate/stackgate/internal/plandoc/rawjson"
)

// maxMembers bounds the objects whose names the format fixes.
const maxMembers = 1000

// stream walks a document once. After its first error it does nothing, so that
// callers need not check each step.
type stream struct {
	decoder *jsontext.Decoder
	// source is the whole document when it is in memory.
	source []byte
	// scratch holds the values that hold has copied.
	scratch []byte
	// names holds the names seen so far in each open object.
	names    []string
	interned map[string]string
	err      error
}

func (s *stream) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// value reads the next value, which lasts until the next read.
func (s *stream) value() []byte {
	if s.err != nil {
		return nil
	}
	v, err := s.decoder.ReadValue()
	if err != nil {
		s.fail(err)
		return nil
	}
	return v
}

// hold reads the next value, which lasts until release.
func (s *stream) hold() []byte {
	v := s.value()
	if s.source != nil {
		return s.since(s.offset() - len(v))
	}
	start := len(s.scratch)
	s.scratch = append(s.scratch, v...)
	return s.scratch[start:]
}

func (s *stream) release() { s.scratch = s.scratch[:0] }

// keep reads the next value for good.
func (s *stream) keep() []byte {
	if s.source != nil {
		return s.hold()
	}
	return slices.Clone(s.value())
}

func (s *stream) offset() int { return int(s.decoder.InputOffset()) }

// since returns the value that was read after an offset, if the source is in memory.
func (s *stream) since(offset int) []byte {
	if s.source == nil || s.err != nil {
		return nil
	}
	return s.source[rawjson.Next(s.source, offset):s.offset():s.offset()]
}

// text reads a string or null, which lasts until the next read.
func (s *stream) text() []byte {
	v := s.value()
	if !rawjson.IsString(v) && !rawjson.IsNull(v) {
		s.misshapen("a string")
	}
	return rawjson.Text(v)
}

// word reads a string that many entries share.
func (s *stream) word() string { return s.intern(s.text()) }

func (s *stream) intern(text []byte) string {
	word, ok := s.interned[string(text)]
	if !ok {
		word = string(text)
		s.interned[word] = word
	}
	return word
}

// object calls member for each name, which must read the value. Null is an empty object.
func (s *stream) object(member func(name string)) {
	if !s.open('{', "an object") {
		return
	}
	first := len(s.names)
	for s.more('}') {
		name := s.word()
		if slices.Contains(s.names[first:], name) {
			s.fail(duplicateKey(name))
		}
		if s.names = append(s.names, name); len(s.names)-first > maxMembers {
			s.fail(notAPlan())
		}
		member(name)
	}
	s.names = s.names[:first]
}

// array calls element for each element, which must read it. Null is an empty array.
func (s *stream) array(element func()) {
	if s.open('[', "a list") {
		for s.more(']') {
			element()
		}
	}
}

func (s *stream) open(kind jsontext.Kind, wanted string) bool {
	got := s.token()
	if got != kind && got != 'n' {
		s.misshapen(wanted)
	}
	return got == kind
}

func (s *stream) more(end jsontext.Kind) bool {
	if s.err == nil && s.decoder.PeekKind() == end {
		s.token()
		return false
	}
	return s.err == nil
}

func (s *stream) token() jsontext.Kind {
	if s.err != nil {
		return 0
	}
	token, err := s.decoder.ReadToken()
	s.fail(err)
	return token.Kind()
}

func (s *stream) misshapen(wanted string) {
	s.fail(malformed("%s should be %s", shorten(string(s.decoder.StackPointer())), wanted))
}
