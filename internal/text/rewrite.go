package text

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const utf8Mark = "\xef\xbb\xbf"

var marks = map[string]encoding.Encoding{
	utf8Mark:   encoding.Nop,
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
}

// Rewrite is the inverse of ReadFile: it gives a file new text in the encoding that it has.
// The file, or the one that it links to, is replaced whole or not at all. One that is read-only stays.
func Rewrite(path string, content []byte) error {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if info, err := os.Stat(path); err == nil && info.Mode()&0o222 == 0 {
		return fs.ErrPermission
	}
	old, _ := os.ReadFile(path) // One that is not there gets UTF-8.
	for mark, form := range marks {
		if bytes.HasPrefix(old, []byte(mark)) {
			encoded, err := form.NewEncoder().Bytes(content)
			if err != nil {
				return err
			}
			content = append([]byte(mark), encoded...)
		}
	}
	return WriteFile(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// UTF8Mark is the byte order mark of a file in UTF-8 that has one, and otherwise empty.
func UTF8Mark(path string) string {
	if content, _ := os.ReadFile(path); bytes.HasPrefix(content, []byte(utf8Mark)) {
		return utf8Mark
	}
	return ""
}
