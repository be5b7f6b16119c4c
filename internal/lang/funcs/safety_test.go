package funcs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/stackgate/stackgate/internal/lang/funcs"
)

func wantError(t *testing.T, ctx *hcl.EvalContext, source, want string) {
	t.Helper()
	if _, diags := eval(t, ctx, source); !diags.HasErrors() || !strings.Contains(diags.Error(), want) {
		t.Errorf("%s: got %.300v, want an error with %q", source, diags, want)
	}
}

func TestFilesOutsideTheRootCannotBeRead(t *testing.T) {
	top := t.TempDir()
	t.Setenv("HOME", top)
	write(t, top, map[string]string{"outside.txt": "outside", "repo/shared.txt": "shared", "repo/stack/own.txt": "own"})
	base := filepath.Join(top, "repo", "stack")
	must(t, os.Symlink("../../outside.txt", filepath.Join(base, "link")))
	must(t, os.Symlink("../..", filepath.Join(base, "up")))
	must(t, os.Symlink("../shared.txt", filepath.Join(base, "inside")))
	ctx := scope(funcs.Options{BaseDir: base, Root: filepath.Join(top, "repo")})

	for path, want := range map[string]string{
		"../../outside.txt":               "outside the repository",
		filepath.Join(top, "outside.txt"): "outside the repository",
		"~/outside.txt":                   "outside the repository",
		"link":                            "escapes",
		"up/outside.txt":                  "escapes",
	} {
		for _, call := range []string{"file(%q)", "filebase64(%q)", "filesha256(%q)", "fileexists(%q)", "templatefile(%q, {})"} {
			wantError(t, ctx, fmt.Sprintf(call, path), want)
		}
	}
	wantError(t, ctx, `fileset("../..", "*")`, "outside the repository")
	wantError(t, ctx, `fileset(".", "../../*")`, "outside the repository")
	wantError(t, ctx, `fileset("up", "*")`, "escapes")

	if got, diags := eval(t, ctx, `[file("../shared.txt"), file("inside")]`); diags.HasErrors() || show(got) != `["shared","shared",]` {
		t.Errorf("files inside the root: got %#v, %v", got, diags)
	}
}

func TestFilesetEndsOnLinksThatLoop(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Symlink(".", filepath.Join(dir, "a")))
	must(t, os.Symlink(".", filepath.Join(dir, "b")))
	wantError(t, scope(funcs.Options{BaseDir: dir}), `fileset(".", "**")`, "cannot list")
}

func TestRunawayResultsAreRefused(t *testing.T) {
	dir := t.TempDir()
	aliases := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		aliases += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	write(t, dir, map[string]string{
		"twice.tftpl":  `${templatefile("twice.tftpl", {})}${try(templatefile("twice.tftpl", {}), "")}`,
		"deep.tftpl":   "${" + strings.Repeat("(", 500_000),
		"deep.json":    strings.Repeat("[", 500_000),
		"dashes.yaml":  strings.Repeat("- ", 500_000),
		"hidden.yaml":  strings.Repeat(`["]", `, 500_000),
		"aliases.yaml": aliases,
		"large":        "",
	})
	must(t, os.Truncate(filepath.Join(dir, "large"), 17<<20))
	ctx := scope(funcs.Options{BaseDir: dir})
	ctx.Variables["mb"] = cty.StringVal(strings.Repeat("a", 1<<20))
	for _, source := range []string{
		`setproduct(range(1000), range(1000), range(1000))`,
		`indent(1e12, "a")`,
		`format("%99999999999s", "a")`,
		`format("%.99999999999f", 1)`,
		`format(join("", [for i in range(100) : "%[1]s"]), mb)`,
		`formatlist("%s%s", range(1000), mb)`,
		`join(mb, range(1000))`,
		`jsonencode([for i in range(1000) : mb])`,
		`replace(mb, "a", mb)`,
		`replace(substr(mb, 0, 1000), "/a/", mb)`,
		`regexall("(((((((((a)))))))))", mb)`,
		`split("", mb)`,
		`tostring(1e99999999)`,
		`ceil(1e99999999)`,
		`fileset(".", join("", [for i in range(40) : "{a,b}"]))`,
		`file("large")`,
		`jsondecode(file("deep.json"))`,
		`yamldecode(file("deep.json"))`,
		`yamldecode(file("dashes.yaml"))`,
		`yamldecode(file("hidden.yaml"))`,
		`yamldecode(file("aliases.yaml"))`,
		`templatefile("twice.tftpl", {})`,
		`templatefile("deep.tftpl", {})`,
		`provider::terraform::decode_tfvars("a = ${file("deep.json")}")`,
		`indent(1e12, sensitive("a"))`,
	} {
		wantError(t, ctx, source, "limit")
	}
}

func TestErrorsNeverQuoteSecrets(t *testing.T) {
	ctx := scope(funcs.Options{BaseDir: t.TempDir()})
	for _, mark := range []funcs.Mark{funcs.Sensitive, funcs.Ephemeral} {
		ctx.Variables["secret"] = cty.StringVal("canary(").Mark(mark)
		for _, source := range []string{
			`file(secret)`, `lookup({}, secret)`, `cidrhost(secret, 1)`, `parseint(secret, 10)`, `regex(secret, "")`,
			`timeadd(secret, "1h")`, `timecmp(secret, secret)`, `uuidv5(secret, "a")`, `textencodebase64("a", secret)`,
			`templatestring("$${file(x.y)}", { x = { y = secret } })`, `try(file(secret))`,
		} {
			wantError(t, ctx, source, "hidden")
			if _, diags := eval(t, ctx, source); strings.Contains(diags.Error(), "canary") {
				t.Errorf("%s: %s", source, diags)
			}
		}
	}
}

func TestCallersMarksPassThrough(t *testing.T) {
	const mark = "from elsewhere"
	ctx := scope(funcs.Options{})
	ctx.Variables["known"] = cty.StringVal("a").Mark(mark)
	ctx.Variables["unknown"] = cty.UnknownVal(cty.List(cty.String)).Mark(mark)
	for _, source := range []string{
		`upper(known)`, `nonsensitive(sensitive(known))`, `ephemeralasnull(known)`, `lookup({ a = known }, "a")`,
		`concat(unknown, ["a"])`, `element(unknown, 0)`, `flatten([unknown])`, `toset(unknown)`, `one(unknown)`,
	} {
		if got, diags := eval(t, ctx, source); diags.HasErrors() || !got.HasMarkDeep(mark) || got.HasMarkDeep(funcs.Sensitive) {
			t.Errorf("%s = %#v, %v", source, got, diags)
		}
	}
}

func TestPlanTimestamp(t *testing.T) {
	at := time.Date(2030, 1, 2, 4, 0, 0, 0, time.FixedZone("", 3600))
	for when, want := range map[time.Time]string{at: `"2030-01-02T03:00:00Z"`, {}: "(known after apply)"} {
		if got, _ := eval(t, scope(funcs.Options{PlanTime: when}), "plantimestamp()"); show(got) != want {
			t.Errorf("got %s, want %s", show(got), want)
		}
	}
}
