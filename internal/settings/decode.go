package settings

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/suggest"
)

// Load reads the file at path, which diagnostics call name. The settings are
// nil if there are errors: half of a gate's settings are no safe default.
func Load(path, name string) (*Settings, []result.Diagnostic) {
	return decode(hclfile.Parse(path, name))
}

func decode(file *hcl.File, diags hcl.Diagnostics) (*Settings, []result.Diagnostic) {
	if diags.HasErrors() {
		return nil, hclfile.Diagnostics(diags)
	}
	native, ok := file.Body.(*hclsyntax.Body)
	if !ok {
		return nil, hclfile.Diagnostics(hclfile.Errorf(file.Body.MissingItemRange(), "Settings in JSON",
			"Settings are written in HCL's native syntax. Use a file whose name ends in .hcl."))
	}
	s := &Settings{}
	top := &body{Body: native, what: "the settings", diags: &diags}
	if top.readableVersion() {
		s.Exclude = top.patterns("exclude")
		s.FailForks = top.choice("forks", "preview", "fail") == "fail"
		s.Data, s.PolicyInputs = top.list("data"), top.object("policy_inputs")
		s.ShowValues, s.AllowTouched = top.isOn("show_values"), top.isOn("allow_touched")
		top.blocks(s.blockTypes())
		top.rejectOthers()
	}
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int { return a.Subject.Start.Byte - b.Subject.Start.Byte })
	if diags.HasErrors() {
		s = nil
	}
	return s, hclfile.Diagnostics(diags)
}

func (s *Settings) blockTypes() map[string]blockType {
	return map[string]blockType{
		"waiver":         {repeats: true, decode: s.decodeWaiver},
		"rule":           ruleBlocks(&s.Rules),
		"target":         {label: "PATTERN", repeats: true, decode: s.decodeTarget},
		"identity_token": {decode: func(b *body) { s.Audiences = b.list("audiences") }},
		"store":          {decode: func(b *body) { s.StoreKeys = b.list("keys") }},
		"upstream_input": {label: "NAME", decode: s.decodeUpstream},
		"policy_access":  {decode: s.decodeAccess},
		"run_metadata":   {label: "TOOL", decode: s.decodeRunMetadata},
		"override":       {decode: s.decodeOverride},
	}
}

func (s *Settings) decodeWaiver(b *body) {
	b.require("rule", "reason", "expires")
	if b.Attributes["message"] == nil {
		b.require("address")
	}
	w := Waiver{
		Rule: b.text("rule"), Address: b.text("address"), Reason: b.text("reason"),
		Deployment: b.text("deployment"), Component: b.text("component"), Message: b.text("message"), Exact: b.isOn("exact"), At: hclfile.Position(b.at),
	}
	if target := b.text("target"); target != "" {
		w.Target = path.Clean(target)
	}
	if day := b.text("expires"); day != "" {
		var err error
		if w.Expires, err = time.Parse(time.DateOnly, day); err != nil {
			b.errorf(b.rangeOf("expires"), "Invalid date", `%q is not a day. Write the last day as year-month-day: "2099-01-31".`, day)
		}
	}
	s.Waivers = append(s.Waivers, w)
}

func ruleBlocks(rules *[]Rule) blockType {
	return blockType{label: "NAME", repeats: true, decode: func(b *body) {
		*rules = append(*rules, Rule{
			Name:      b.label,
			Enabled:   b.flag("enabled"),
			Level:     result.Level(b.choice("level", string(result.Mandatory), string(result.Overridable), string(result.Advisory))),
			OnUnknown: result.OnUnknown(b.choice("on_unknown", string(result.UnknownWarns), string(result.UnknownBlocks))),
			At:        hclfile.Position(b.at),
		})
	}}
}

func (s *Settings) decodeUpstream(b *body) {
	b.require("outputs")
	s.Upstream = with(s.Upstream, b.label, b.object("outputs"))
}

func (s *Settings) decodeRunMetadata(b *body) {
	if tools := []string{"hcp", "spacelift", "scalr"}; !slices.Contains(tools, b.label) {
		b.errorf(b.at, "Unknown tool", "There is no run metadata for %q. %s", b.label, suggest.Hint(b.label, tools))
	}
	b.require("values")
	s.RunMetadata = with(s.RunMetadata, b.label, b.object("values"))
}

func with(objects map[string]json.RawMessage, name string, object json.RawMessage) map[string]json.RawMessage {
	if objects == nil {
		objects = map[string]json.RawMessage{}
	}
	objects[name] = object
	return objects
}

func (s *Settings) decodeAccess(b *body) {
	s.Access = Access{HTTPSend: b.isOn("http_send"), LookupIPAddr: b.isOn("net_lookup_ip_addr"), Environment: b.list("environment")}
}

func (s *Settings) decodeOverride(b *body) {
	for _, user := range b.list("users") {
		if strings.Contains(user, "/") {
			b.errorf(b.rangeOf("users"), "Invalid user", "%q looks like a team. List it under teams.", user)
		}
		s.Override.Users = append(s.Override.Users, strings.TrimPrefix(user, "@"))
	}
	for _, team := range b.list("teams") {
		team = strings.TrimPrefix(team, "@")
		if org, slug, _ := strings.Cut(team, "/"); org == "" || slug == "" || strings.Contains(slug, "/") {
			b.errorf(b.rangeOf("teams"), "Invalid team", `Write %q with its organisation, as in "acme/platform".`, team)
		}
		s.Override.Teams = append(s.Override.Teams, team)
	}
}

// readableVersion stops a file of a later format from being read as this one.
func (b *body) readableVersion() bool {
	if version, ok := b.value("format_version"); ok && !version.RawEquals(formatVersion) {
		b.errorf(b.rangeOf("format_version"), "Unknown settings format", "This stackgate reads format_version = 1. Upgrade it to read this file.")
		return false
	}
	return true
}

func (b *body) patterns(name string) []string {
	patterns := b.list(name)
	for i, pattern := range patterns {
		patterns[i] = b.pattern(pattern, b.rangeOf(name))
	}
	return patterns
}

func (b *body) pattern(pattern string, at hcl.Range) string {
	if !doublestar.ValidatePattern(pattern) || path.IsAbs(pattern) || strings.HasPrefix(pattern, "!") || strings.Contains(pattern, `\`) {
		b.errorf(at, "Invalid pattern", `%q is not a pattern of directories. Write it from the working directory, with forward slashes, as in "live/*" or "**/examples".`, pattern)
	}
	return path.Clean(pattern)
}
