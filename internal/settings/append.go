package settings

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding/unicode"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/text"
)

// AppendWaivers adds waivers at the end of the settings file at path, which diagnostics call name, and which need
// not exist. Every byte that was there stays, and the new ones follow its encoding and line ends.
// The file is replaced whole, or not at all if it would no longer load.
func AppendWaivers(path, name string, waivers []Waiver) []result.Diagnostic {
	refuse := func(err error) []result.Diagnostic {
		return []result.Diagnostic{result.Errorf(result.Position{File: name}, "Cannot write the settings", "%s is unchanged: %v.", name, err)}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	raw, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refuse(err)
	}
	old, err := io.ReadAll(text.Reader(bytes.NewReader(raw)))
	if err != nil {
		return refuse(err)
	}
	added := continuation(old, waiverBlocks(waivers))
	if added, err = encodedLike(raw, added); err != nil {
		return refuse(err)
	}
	if raw = append(raw, added...); len(raw) > hclfile.MaxSize {
		return refuse(errors.New("with these waivers it would be past the limit of 8 MiB. Waive fewer findings with --rule, or write waivers with * by hand"))
	}
	whole, _ := io.ReadAll(text.Reader(bytes.NewReader(raw))) // Both parts are known to decode.
	if loaded, diags := decode(hclfile.ParseBytes(whole, name)); loaded == nil {
		return append(refuse(errors.New("with these waivers it would not load")), diags...)
	}
	if err := text.WriteFile(path, func(w io.Writer) error { _, err := w.Write(raw); return err }); err != nil {
		return refuse(err)
	}
	return nil
}

func waiverBlocks(waivers []Waiver) []byte {
	file := hclwrite.NewEmptyFile()
	for i, w := range waivers {
		if i > 0 {
			file.Body().AppendNewline()
		}
		block := file.Body().AppendNewBlock("waiver", nil).Body()
		for _, argument := range [][2]string{
			{"rule", w.Rule}, {"target", w.Target}, {"deployment", w.Deployment}, {"component", w.Component}, {"address", w.Address},
			{"message", w.Message}, {"reason", w.Reason}, {"expires", w.Expires.Format(time.DateOnly)},
		} {
			if argument[1] != "" {
				block.SetAttributeValue(argument[0], cty.StringVal(argument[1]))
			}
		}
		if w.Exact {
			block.SetAttributeValue("exact", cty.True)
		}
	}
	return file.Bytes()
}

// continuation puts a blank line between the old text and the blocks, and ends their lines as its first line does.
func continuation(old, blocks []byte) []byte {
	switch lines := bytes.ReplaceAll(old, []byte("\r"), nil); {
	case len(lines) == 0, bytes.HasSuffix(lines, []byte("\n\n")):
	case bytes.HasSuffix(lines, []byte("\n")):
		blocks = append([]byte("\n"), blocks...)
	default:
		blocks = append([]byte("\n\n"), blocks...)
	}
	if first, _, _ := bytes.Cut(old, []byte("\n")); bytes.HasSuffix(first, []byte("\r")) {
		return bytes.ReplaceAll(blocks, []byte("\n"), []byte("\r\n"))
	}
	return blocks
}

func encodedLike(raw, added []byte) ([]byte, error) {
	for mark, order := range map[string]unicode.Endianness{"\xff\xfe": unicode.LittleEndian, "\xfe\xff": unicode.BigEndian} {
		if bytes.HasPrefix(raw, []byte(mark)) {
			return unicode.UTF16(order, unicode.IgnoreBOM).NewEncoder().Bytes(added)
		}
	}
	return added, nil
}
