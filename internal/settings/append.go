package settings

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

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
	old, err := text.ReadFile(path, hclfile.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refuse(err)
	}
	whole := slices.Concat(old, continuation(old, waiverBlocks(waivers)))
	// Half of what can be read, since UTF-16 takes twice the room.
	if len(whole) > hclfile.MaxSize/2 {
		return refuse(errors.New("with these waivers it would be past the limit of 4 MiB. Waive fewer findings with --rule, or write waivers with * by hand"))
	}
	if loaded, diags := decode(hclfile.ParseBytes(whole, name)); loaded == nil {
		return append(refuse(errors.New("with these waivers it would not load")), diags...)
	}
	if err := text.Rewrite(path, whole); err != nil {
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
