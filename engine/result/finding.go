package result

// Level is how much a rule's denial weighs.
type Level string

// The levels. An approving review can lift an Overridable finding.
const (
	Mandatory   Level = "mandatory"
	Overridable Level = "overridable"
	Advisory    Level = "advisory"
)

// Outcome is a policy's answer when it is not a pass.
type Outcome string

// The outcomes.
const (
	OutcomeDeny    Outcome = "deny"
	OutcomeUnknown Outcome = "unknown"
	OutcomeError   Outcome = "error"
)

// OnUnknown says whether an undecided check blocks.
type OnUnknown string

// The choices. The zero value leaves it to the run.
const (
	UnknownWarns  OnUnknown = "warn"
	UnknownBlocks OnUnknown = "block"
)

// Finding is one answer of one rule about one subject.
type Finding struct {
	ID         string  `json:"id"`
	Rule       string  `json:"rule"`
	Level      Level   `json:"level"`
	Outcome    Outcome `json:"outcome"`
	Blocking   bool    `json:"blocking"`
	Existing   bool    `json:"existing"`
	Waived     bool    `json:"waived"`
	Target     string  `json:"target"`
	Deployment string  `json:"deployment"`
	Component  string  `json:"component"`
	Address    string  `json:"address"`
	Deposed    string  `json:"deposed,omitempty"`
	Action     Action  `json:"action,omitempty"`
	Attribute  string  `json:"attribute,omitempty"`
	Message    string  `json:"message"`
	File       string  `json:"file"`
	Line       int     `json:"line"`
	// Excerpt is the source line, for the terminal.
	Excerpt string `json:"-"`
	// WaiverReason is the reason of the waiver that covers the finding.
	WaiverReason string `json:"waiver_reason,omitempty"`
	// Override is the approval that lifted the finding.
	Override *Override `json:"override,omitempty"`
	// AlsoNames lists the resources that the message names, or may name, beside Address.
	AlsoNames *Addresses `json:"-"`
	// OnUnknown is the rule's own choice, if it made one.
	OnUnknown OnUnknown `json:"-"`
}

// Addresses is a sorted list. A finding holds one by a pointer, so as to stay comparable.
type Addresses []string

// List returns the addresses, of which nil has none.
func (a *Addresses) List() []string {
	if a == nil {
		return nil
	}
	return *a
}

// Override records who lifted a finding, and why.
type Override struct {
	By     string `json:"by"`
	Reason string `json:"reason"`
}

// Rule describes a policy to its readers.
type Rule struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Fix         string `json:"fix,omitempty"`
	Level       Level  `json:"level"`
}
