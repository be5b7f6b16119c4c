package settings

import (
	"bytes"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/stackgate/stackgate/engine/result"
)

func TestTheIndexFindsWhatTryingEachWaiverDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	key := func() string { return pick("", "", "[0]", `["a"]`, `["*"]`, "[*]") }
	address := func() string {
		return strings.Repeat("module.m"+key()+".", []int{0, 0, 1, 1, 7}[random.IntN(5)]) + pick("aws_vpc.a", "aws_vpc.b") + key()
	}
	pattern := func(text string) string {
		cut := random.IntN(len(text) + 1)
		return pick(text, text, text, text[:cut]+"*", "*"+text[cut:], text[:cut]+"*"+text[cut:], strings.Replace(text, "[0]", "[ 0 ]", 1))
	}
	finding := func() *result.Finding {
		return &result.Finding{
			Rule: "r", Address: address(), Target: pick("a", "live/b"), Deployment: pick("", "dev"),
			Component: pick("", "component.c"+key()), Message: pick("Too big.", " Too small. "),
		}
	}
	var waivers []*Waiver
	for range 300 {
		f := finding()
		waivers = append(waivers, &Waiver{
			Rule: pick("r", "*", "other", "ckv_1"), Address: pattern(f.Address), Target: pick("", pattern(f.Target)), Deployment: pick("", f.Deployment),
			Component: pick("", pattern(f.Component)), Message: pick("", pattern(strings.TrimSpace(f.Message))), Exact: random.IntN(5) == 0,
		})
	}
	index, covered := IndexWaivers(waivers), 0
	for range 300 {
		f := finding()
		want := slices.DeleteFunc(slices.Clone(waivers), func(w *Waiver) bool { return !w.CoversAt(f, f.Address, "CKV_1") })
		if got := index.Covering(f, f.Address, []string{"CKV_1"}); !slices.Equal(got, want) {
			t.Fatalf("%+v: the index finds %d waivers, and %d cover it", f, len(got), len(want))
		}
		covered += len(want)
	}
	if covered < 300 {
		t.Errorf("only %d waivers matched, which proves little", covered)
	}
}

func TestExpiresSoon(t *testing.T) {
	w := Waiver{Expires: time.Date(2099, 1, 31, 0, 0, 0, 0, time.UTC)}
	if first := time.Date(2099, 1, 17, 0, 0, 0, 0, time.UTC); !w.ExpiresSoon(first) || w.ExpiresSoon(first.Add(-time.Second)) {
		t.Error("a waiver expires soon from 14 days before its last")
	}
}

func TestAppendWaiversKeepsTheFile(t *testing.T) {
	f := &result.Finding{Rule: "r", Address: `a.b["é"]`, Message: "$${x} ${y} %{z} %%{ \"q\" \\n\r\n\t\x1b e\u0301 😀 $"}
	added := []Waiver{{Rule: f.Rule, Address: f.Address, Message: f.Message, Reason: "Old.", Expires: time.Date(2099, 1, 31, 0, 0, 0, 0, time.UTC)}}
	for name, form := range map[string]encoding.Encoding{
		"plain": encoding.Nop, "BOM": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, source := range []string{"# é\nforks =  \"fail\"\n", "# é\r\nforks = \"fail\" # no line end", "# only this"} {
			path := filepath.Join(t.TempDir(), DefaultFile)
			old, _ := form.NewEncoder().Bytes([]byte(source))
			if err := os.WriteFile(path, old, 0o600); err != nil {
				t.Fatal(err)
			}
			diags := AppendWaivers(path, DefaultFile, added)
			s, more := Load(path, DefaultFile)
			if diags != nil || s == nil || len(s.Waivers) != 1 || !s.Waivers[0].Covers(f) {
				t.Fatalf("%s %q: %v %v %+v", name, source, diags, more, s)
			}
			now, _ := os.ReadFile(path)
			decoded, _ := form.NewDecoder().Bytes(now)
			lines, crlf := bytes.Count(decoded, []byte("\n")), bytes.Count(decoded, []byte("\r\n"))
			if !bytes.HasPrefix(now, old) || strings.Contains(source, "\r") && crlf != lines || !strings.Contains(source, "\r") && crlf > 0 {
				t.Errorf("%s %q became %q", name, source, decoded)
			}
		}
	}
}

func TestAppendWaiversWritesNothingPastTheLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), DefaultFile)
	diags := AppendWaivers(path, DefaultFile, []Waiver{{Rule: "r", Address: "a.b", Reason: strings.Repeat("x", 4<<20)}})
	if _, err := os.Stat(path); err == nil || len(diags) != 1 || !strings.Contains(diags[0].Detail, "4 MiB") {
		t.Errorf("got %v, and %v for the file", diags, err)
	}
}
