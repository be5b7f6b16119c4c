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
	// Severity is the rule's, if it has one.
	Severity RuleSeverity `json:"severity,omitempty"`
	// WaitsFor lists the resources, data sources and variables that an unknown outcome rests on.
	WaitsFor *Addresses `json:"waits_for,omitempty"`
	// Fix is the edit that gives Attribute the value in Set.
	Fix *Fix `json:"fix,omitempty"`
	// Set is the value that would satisfy the rule, as JSON. It is empty if the rule names none.
	Set string `json:"-"`
	// Excerpt is the source line, for the terminal.
	Excerpt string `json:"-"`
	// WaiverReason is the reason of the waiver that covers the finding.
	WaiverReason string `json:"waiver_reason,omitempty"`
	// Override is the approval that lifted the finding.
	Override *Override `json:"override,omitempty"`
	// AlsoNames lists the resources that the message names, or may name, beside Address.
	AlsoNames *Addresses `json:"also_names,omitempty"`
	// OnUnknown is the rule's own choice, if it made one.
	OnUnknown OnUnknown `json:"-"`
}

// RuleSeverity is how serious the problem is that a rule finds. It has no bearing on what blocks.
type RuleSeverity string

// The severities of rules.
const (
	Critical RuleSeverity = "critical"
	High     RuleSeverity = "high"
	Medium   RuleSeverity = "medium"
	Low      RuleSeverity = "low"
)

// Fix replaces whole lines of a file. To add a line, it repeats a neighbour.
type Fix struct {
	File string `json:"file"`
	// StartLine and EndLine count from 1, and both are replaced.
	StartLine int `json:"start_line"`
	EndLine   int `json:"end_line"`
	// Text is the new lines, joined by \n, with none at the end. The file keeps its own line ends.
	Text string `json:"text"`
	// Old is the lines that Text replaces, joined in the same way, for reports.
	Old string `json:"old,omitempty"`
	// MayReplace is set when the resource exists, so that the edit could replace it.
	MayReplace bool `json:"may_replace,omitempty"`
	// Edit is the part of the lines that changes, so that two fixes on one line can be joined.
	Edit Edit `json:"-"`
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

	Severity RuleSeverity `json:"severity,omitempty"`
	// Aliases are other scanners' ids for the same check.
	Aliases *Names `json:"aliases,omitempty"`
}

// Names is a list that a rule holds by a pointer, so as to stay comparable.
type Names = Addresses
