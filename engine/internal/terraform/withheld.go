package terraform

// Withheld reports whether a variable is kept even from the user's own root module.
func Withheld(name string) bool {
	return len(Scrub([]string{name + "="})) == 0 && !named(name, rootInputs)
}
