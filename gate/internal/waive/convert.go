package waive

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
	"github.com/stackgate/stackgate/internal/hclfile"
	"github.com/stackgate/stackgate/internal/lang/config"
	"github.com/stackgate/stackgate/internal/settings"
)

// Target is a target whose comments are to be read.
type Target struct {
	Name string
	// Dir is absolute, and holds its root module or its stack.
	Dir   string
	Stack bool
	Rules []result.Rule
}

type converter struct {
	Terms
	*list
	loader *config.Loader
	skips  map[*config.File][]skip
	diags  []result.Diagnostic
}

// Comments returns a waiver for each place that a skipped check's block is used in,
// and a warning for each comment that gives none. It reads local modules only.
func Comments(loader *config.Loader, targets []Target, t Terms) ([]settings.Waiver, []result.Diagnostic) {
	c := &converter{Terms: t, list: t.newList(), loader: loader, skips: map[*config.File][]skip{}}
	for _, target := range targets {
		if target.Stack {
			c.stack(target, "", []string{target.Dir})
		} else {
			c.module(target, "", target.Dir)
		}
	}
	return c.waivers, c.diags
}

// stack reads the stack in the last of dirs, which the others embed.
func (c *converter) stack(t Target, prefix string, dirs []string) {
	dir := dirs[len(dirs)-1]
	files, problems := c.loader.Components(dir)
	if c.diags = append(c.diags, hclfile.Diagnostics(problems)...); files == nil {
		return
	}
	c.files(t, files.Files, func(b *hclsyntax.Block) (component, at string) {
		if b.Type != "component" || len(b.Labels) != 1 {
			return "", ""
		}
		return address.Join(prefix, "component."+b.Labels[0]), "*"
	})
	for _, b := range files.Blocks {
		source := b.String("source")
		switch called := config.JoinSource(dir, source); {
		case !config.IsLocal(source) || c.loader.Escapes(called):
		case b.Type == "component":
			c.module(t, address.Join(prefix, b.Address()), called)
		case b.Type == "stack" && !slices.Contains(dirs, called):
			c.stack(t, address.Join(prefix, b.Address()), append(slices.Clip(dirs), called))
		}
	}
}

func (c *converter) module(t Target, component, dir string) {
	root, problems := c.loader.Tree(dir, nil)
	if c.diags = append(c.diags, hclfile.Diagnostics(problems)...); problems.HasErrors() {
		return
	}
	for tree := range root.All() {
		c.files(t, tree.Files, func(b *hclsyntax.Block) (_, at string) {
			switch name := strings.Join(b.Labels, "."); b.Type {
			case "resource":
				return component, tree.Prefix() + name
			case "module":
				return component, tree.Prefix() + "module." + name + ".*"
			}
			return "", ""
		})
	}
}

// files converts the comments of files. place gives the component and address of a block's findings, or no address.
func (c *converter) files(t Target, files []*config.File, place func(*hclsyntax.Block) (component, at string)) {
	for _, file := range files {
		if _, read := c.skips[file]; !read {
			c.skips[file] = skipsIn(file)
		}
		for _, s := range c.skips[file] {
			w := settings.Waiver{Target: t.Name}
			if s.block != nil {
				w.Component, w.Address = place(s.block)
			}
			c.convert(s, w, t.Rules)
		}
	}
}

func (c *converter) convert(s skip, w settings.Waiver, rules []result.Rule) {
	leave := func(summary, why string) {
		c.diags = append(c.diags, result.Warningf(s.at, summary, "%s%s %s", s.tool, s.id, why))
	}
	rules = slices.DeleteFunc(slices.Clone(rules), func(rule result.Rule) bool { return !s.names(rule) })
	if len(rules) == 0 {
		leave("Comment has no rule here", "is no alias of any rule that is on, so it needs no waiver. That check is not made here.")
		return
	}
	if rules = slices.DeleteFunc(rules, func(rule result.Rule) bool { return !c.Chooses(rule) }); len(rules) == 0 {
		return
	}
	w.Expires, w.Reason = c.Expires, cmp.Or(s.reason, c.Reason, fmt.Sprintf("Was %s%s in %s.", s.tool, s.id, s.at.File))
	day, err := time.Parse(time.DateOnly, s.expires)
	if err == nil && day.Before(w.Expires) {
		w.Expires = day
	}
	const notConverted, useResult = "Comment was not converted", " Waive its findings from a result, with stackgate waive RESULT.json."
	switch {
	case w.Address == "":
		leave(notConverted, "is not in or right above a resource, module or component block."+useResult)
	case s.conditional:
		leave(notConverted, "holds only for some values or workspaces, which a waiver cannot say."+useResult)
	case s.expires != "" && (err != nil || w.Expired(c.Now)):
		leave(notConverted, "has expired, or its date cannot be read.")
	default:
		for _, rule := range rules {
			w.Rule = rule.Name
			c.add(w, &result.Finding{Rule: w.Rule, Target: w.Target, Component: w.Component}, rule.Aliases.List())
		}
	}
}

// formerServices renames the services that tfsec has since merged into ec2. It still takes their ids.
var formerServices = strings.NewReplacer("aws-ebs-", "aws-ec2-", "aws-vpc-", "aws-ec2-")

// names reports whether the id is an alias of a rule. Trivy takes its ids with and without AVD-.
func (s skip) names(rule result.Rule) bool {
	plain := func(id string) string { return strings.TrimPrefix(strings.ToLower(id), "avd-") }
	return slices.ContainsFunc(rule.Aliases.List(), func(alias string) bool {
		return settings.Match(plain(s.id), plain(alias)) || !strings.Contains(s.id, "*") && formerServices.Replace(plain(s.id)) == plain(alias)
	})
}
