package waive

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/lang/config"
)

// skip is one check that a comment tells another scanner to leave out.
type skip struct {
	// tool is "checkov:skip=", "trivy:ignore:" or "tfsec:ignore:". The id may hold *.
	tool, id string
	reason   string
	// expires is the day on which it stops, as written. conditional is set if it holds only for some values or workspaces.
	expires     string
	conditional bool
	at          result.Position
	// block is the one that it lies in or above, or nil.
	block *hclsyntax.Block
}

var (
	checkovSkip = regexp.MustCompile(`checkov:skip= *(\w+(?:, ?CKV\w+|,\w+)*)(?: *:(.*))?`)
	trivyIgnore = regexp.MustCompile(`((?:trivy|tfsec):ignore:)([\w*.-]+)((?:\[[^\]]*\]?|:\w+:[^\s:]+)*)`)
	trivyExpiry = regexp.MustCompile(`:exp:([^\s:\[]+)`)
)

// skipsIn reads a file's comments. Text in a string or heredoc is none.
func skipsIn(file *config.File) (skips []skip) {
	body, native := file.Body.(*hclsyntax.Body)
	if !native || !checkovSkip.Match(file.Bytes) && !trivyIgnore.Match(file.Bytes) {
		return nil
	}
	tokens, _ := hclsyntax.LexConfig(file.Bytes, file.Name, hcl.InitialPos) // The file has been parsed.
	blocks := body.Blocks
	for i, token := range tokens {
		if token.Type != hclsyntax.TokenComment {
			continue
		}
		for len(blocks) > 0 && blocks[0].Range().End.Line < token.Range.Start.Line {
			blocks = blocks[1:]
		}
		for n, line := range strings.Split(strings.TrimSuffix(string(token.Bytes), "*/"), "\n") {
			for _, s := range parseSkips(line) {
				s.at = result.Position{File: file.Name, Line: token.Range.Start.Line + n}
				if len(blocks) > 0 && (blocks[0].Range().Start.Line <= s.at.Line || leadsInto(tokens[i:], blocks[0])) {
					s.block = blocks[0]
				}
				skips = append(skips, s)
			}
		}
	}
	return skips
}

// leadsInto reports whether only comments, and no blank line, come between the first token and a block.
func leadsInto(tokens hclsyntax.Tokens, block *hclsyntax.Block) bool {
	for i, token := range tokens {
		// A comment that starts with /* does not take in its line end.
		if token.Type != hclsyntax.TokenComment && (token.Type != hclsyntax.TokenNewline || !strings.HasSuffix(string(tokens[i-1].Bytes), "*/")) {
			return token.Range.Start.Byte == block.Range().Start.Byte
		}
	}
	return false
}

func parseSkips(line string) (skips []skip) {
	// What is left of a line, without the comments themselves, is their reason.
	reason := func(text string) string {
		return strings.Trim(checkovSkip.ReplaceAllString(trivyIgnore.ReplaceAllString(text, ""), ""), " \t\r#/*:-")
	}
	for _, match := range checkovSkip.FindAllStringSubmatch(line, -1) {
		for id := range strings.SplitSeq(match[1], ",") {
			skips = append(skips, skip{tool: "checkov:skip=", id: strings.TrimSpace(id), reason: reason(match[2])})
		}
	}
	for _, match := range trivyIgnore.FindAllStringSubmatch(line, -1) {
		s := skip{tool: match[1], id: strings.TrimSuffix(match[2], "."), reason: reason(line), conditional: trivyExpiry.ReplaceAllString(match[3], "") != ""}
		if expiry := trivyExpiry.FindStringSubmatch(match[3]); expiry != nil {
			s.expires = expiry[1]
		}
		skips = append(skips, s)
	}
	return skips
}
