package ref

// The kinds that only Terraform policy has.
const (
	Input      Kind = "input"
	Attrs      Kind = "attrs"
	PriorAttrs Kind = "prior_attrs"
	Meta       Kind = "meta"
)

// InPolicy is the language of .policy.hcl files.
var InPolicy = Language{"policy", map[Kind]int{Local: 1, Input: 1, Attrs: 0, PriorAttrs: 0, Meta: 0},
	"attrs, prior_attrs, meta, local or input"}
