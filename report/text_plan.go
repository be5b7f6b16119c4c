package report

import "strconv"

// textPlanLimit is how many changes the text lists, so that the findings stay on the screen.
const textPlanLimit = 15

// destructions are never cut short: the one left out could be the database.
func (t *terminal) destructions(all []destruction, resources int) {
	if len(all) == 0 {
		return
	}
	t.line(t.paint(red, "DESTROYS "+count(resources, "resource")+":"))
	for _, d := range all {
		what := join(" in ", Plain(changeAddress(d.change)), unitNames(d.units, Plain))
		t.line(t.paint(red, "  - ") + what + " (" + join("; ", destroyedWord(d.Action)+cause(d.change, Plain), particulars(d.change, Plain)) + ")")
		t.values(d.change)
	}
	t.line("")
}

// plan is whole only with values, which someone has asked to see.
func (t *terminal) plan(plans []unitPlan) {
	room, left := textPlanLimit, 0
	for _, plan := range plans {
		heading := join(" in ", "Changes", unitNames(plan.units, Plain)) + ":"
		add := func(line string) {
			if heading != "" {
				t.line(t.paint(bold, heading))
			}
			t.line(line)
			heading = ""
			room--
		}
		for _, step := range plan.steps {
			if room <= 0 && step[0].Values == nil {
				left += len(step) * len(plan.units)
				continue
			}
			add("  " + t.sign(verbOf(step[0])) + " " + describeStep(step, Plain))
			t.values(step[0])
		}
		if len(plan.outputs) > 0 && room > 0 {
			add("    " + describeOutputs(plan.outputs, Plain))
		}
	}
	if left > 0 {
		t.line("And " + strconv.Itoa(left) + " more, which the JSON result lists.")
	}
	if len(plans) > 0 {
		t.line("")
	}
}

func (t *terminal) sign(v verb) string {
	switch v {
	case creates:
		return t.paint(green, "+")
	case updates:
		return t.paint(yellow, "~")
	default:
		return t.paint(blue, "*")
	}
}

func (t *terminal) values(c change) {
	for _, line := range valueLines(c, Plain) {
		t.line(Plain("      " + line))
	}
}
