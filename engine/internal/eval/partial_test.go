package eval_test

import (
	"strings"
	"testing"

	"github.com/stackgate/stackgate/engine/result"
	"github.com/stackgate/stackgate/internal/address"
)

// show writes a hole as +, or as * if it may be empty, and a member that repeats with dots after it.
func show(p *result.Partial) string {
	var parts []string
	switch {
	case p == nil || p.Kind == result.Anything:
		return "?"
	case p.Kind == result.Primitive:
		return string(p.Value)
	case p.Document != nil:
		return "json " + show(p.Document)
	case p.Kind == result.Text:
		for _, piece := range p.Pieces {
			if parts = append(parts, piece.Text); piece.Hole != nil {
				parts = append(parts, map[bool]string{true: "+", false: "*"}[piece.Hole.NotEmpty])
			}
		}
		return "`" + strings.Join(parts, "") + "`"
	case p.Kind == result.Choice:
		for _, option := range p.Options {
			parts = append(parts, show(option))
		}
		return "(" + strings.Join(parts, " | ") + ")"
	}
	for _, m := range p.Members {
		part := show(m.Value)
		if m.Key != nil {
			part = strings.Trim(show(m.Key), `"`) + "=" + part
		}
		if m.Repeats {
			part += "..."
		}
		parts = append(parts, part)
	}
	switch {
	case p.Kind == result.Map:
		return "{" + strings.Join(parts, " ") + "}"
	case p.Unordered:
		return "<" + strings.Join(parts, " ") + ">"
	default:
		return "[" + strings.Join(parts, " ") + "]"
	}
}

const partlyKnown = `
-- main.tf --
variable "unset" {}
resource "aws_x" "a" {}
resource "aws_x" "many" { count = 2 }
resource "aws_x" "none" { count = 0 }
resource "aws_iam_policy" "p" { name = "app" }
locals {
  arn  = aws_x.a.arn
  each = { one = "x-${aws_x.a.id}" }
}
module "m" {
  source = "./m"
  rules  = [for x in var.unset : { name = "r${x}", port = x ? "443" : null }]
  given  = { name = "given-${aws_x.a.id}" }
}
resource "t" "subject" {
  for_each = local.each
  value    = EXPRESSION
}
-- m/main.tf --
variable "given" { type = object({ name = string, size = optional(number, 3) }) }
variable "rules" { type = list(object({ name = string, port = optional(number, 80), proto = optional(string, "tcp") })) }
output "rules" { value = var.rules }
output "text" { value = "${var.given.name}/${var.given.size}" }
-- json.tftpl --
[%{ for i, arn in arns }"${arn}",%{ endfor }
${jsonencode(arns)}]
-- t.tftpl --
%{ for n in names ~}
<${n}>%{ endfor ~}
`

func TestKnownParts(t *testing.T) {
	for expr, want := range map[string]string{
		`"https://${aws_x.a.id}/x"`: "`https://+/x`",
		`"x${var.unset}"`:           "`x*`",
		`"1${var.unset}"`:           "?", // with no schema, the argument may be a number
		`each.value`:                "`x-+`",
		`module.m.text`:             "`given-+/3`",
		`aws_iam_policy.p.arn`:      "`arn:+:iam::+:policy*/app`",

		`join(",", aws_x.many[*].arn)`:                                                          "`arn:+,arn:+`",
		`format("%s/%03d", local.arn, 7)`:                                                       "`arn:+/007`",
		`element(concat(aws_x.none.*.arn, aws_x.many.*.arn, [""]), 0)`:                          "`arn:+`",
		`try(aws_x.none[0].arn, aws_x.many[0].arn, "*")`:                                        "`arn:+`",
		`try("x${var.unset.name}", "all")`:                                                      "(`x*` | \"all\")",
		`lookup({ a = local.arn }, "b", "no${aws_x.a.id}")`:                                     "`no+`",
		`local.arn != null && local.arn != "" ? "is${aws_x.a.id}" : ""`:                         "`is+`",
		`var.unset ? "a" : local.arn`:                                                           "(\"a\" | `arn:+`)",
		`var.unset ? null : local.arn`:                                                          "?",
		`{ a = "x", b = local.arn }[var.unset]`:                                                 "(\"x\" | `arn:+`)",
		`base64encode(local.arn)`:                                                               "?",
		`"x${trimprefix(local.arn, "arn:")}"`:                                                   "`x+`",
		`startswith(local.arn, "arn:") ? "a${local.arn}" : "b"`:                                 "`aarn:+`",
		`replace("a/_ID_/b", "_ID_", aws_x.a.id)`:                                               "`a/+/b`",
		`replace("x${aws_x.a.id}_ID_/_ID_", "_ID_", "y")`:                                       "`x+/y`", // the id may end in _ID
		`replace(jsonencode({ a = "_ID_/*", b = var.unset }), "_ID_", aws_x.a.id)`:              "json {a=`+/*` b=?}",
		`replace(jsonencode({ a = "_ID_", b = var.unset }), "_ID_", var.unset)`:                 "`+`",
		`replace(jsonencode({ a = true, b = var.unset }), "true", "x")`:                         "`+`",
		`try(replace("https://x${aws_x.a.id}", "https://", ""), null)`:                          "`x*`",
		`try((var.unset ? null : { a = local.arn }).a, "none")`:                                 "(`arn:+` | \"none\")",
		`"x${try(file("../outside"), "none")}${aws_x.a.id}"`:                                    "`x*+`",
		`"x${try(file("missing"), "none")}${aws_x.a.id}"`:                                       "`xnone+`",
		`jsonencode(module.m.rules)`:                                                            "json [{name=`r*` port=(443 | 80) proto=\"tcp\"}...]",
		`element(["a", "b"], var.unset)`:                                                        `("a" | "b")`,
		`jsonencode([for i, zone in slice(var.unset, 0, 2) : cidrsubnet("10.0.0.0/16", 8, i)])`: `json ["10.0.0.0/24" "10.0.1.0/24"]`,
		`jsonencode([for k, v in toset([local.arn]) : k])`:                                      "json [?]",
		`jsonencode([for l in [[for x in var.unset : "a${x}"]] : l[0] == l[1]])`:                "json [?]",
		`jsonencode(split(",", join(",", [for x in ["a", "b"] : x if var.unset])))`:             `json ["a"... "b"... ""...]`,
		`templatefile("json.tftpl", { arns = [aws_iam_policy.p.arn] })`:                         "json [`arn:+:iam::+:policy*/app` [`arn:+:iam::+:policy*/app`]]",
		`startswith(local.arn, "arn:aws") ? "a" : "b"`:                                          `("a" | "b")`,
		`templatefile("t.tftpl", { names = ["a", local.arn] })`:                                 "`<a><arn:+>`",
		`"{\"a\": \"${var.unset}\"}"`:                                                           "`+`",

		`jsonencode({ a = ["*"], r = "${local.arn}/*", n = var.unset })`:           "json {a=[\"*\"] n=? r=`arn:+/*`}",
		`jsonencode([for x in var.unset : { r = "a${x}" }])`:                       "json [{r=`a*`}...]",
		`jsonencode([for x in ["a", "b"] : x if x == "a" || var.unset])`:           `json ["a" "b"...]`,
		`jsonencode(compact(["", local.arn]))`:                                     "json [`arn:+`]",
		`jsonencode(toset([local.arn, aws_x.a.id]))`:                               "json <`arn:+` `+`>",
		`jsonencode({ "${aws_x.a.id}:sub" = "x" })`:                                "json {`+:sub`=\"x\"}",
		`jsonencode({ for r in aws_x.many : "all" => r.arn... })`:                  "json {all=[`arn:+` `arn:+`]}",
		`jsonencode(true ? { n = 1, r = local.arn } : {})`:                         "json {n=\"1\" r=`arn:+`}",
		`jsonencode(merge(jsondecode(jsonencode({ a = local.arn })), { b = 1 }))`:  "json {a=`arn:+` b=1}",
		`jsonencode([can(aws_x.none[0]), can(local.arn), can(var.unset.x), null])`: "json [false true ? null]",
	} {
		s := unit(t, strings.Replace(partlyKnown, "EXPRESSION", expr, 1))
		tracer := s.Tracer("t.subject", s.Tree.Resources["t.subject"].Block, address.StringKey("one"))
		if got := show(tracer.Known(result.Path{"value"})); got != want {
			t.Errorf("%s\n got %s\nwant %s", expr, got, want)
		}
	}
}
