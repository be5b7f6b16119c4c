package rawjson

// Without returns a copy of an object that lacks some of its members.
func Without(object []byte, drop func(name string) bool) []byte {
	rest := []byte("{")
	for name, value := range Members(object) {
		if drop(string(name)) {
			continue
		}
		if len(rest) > 1 {
			rest = append(rest, ',')
		}
		rest = append(append(append(rest, Quote(string(name))...), ':'), value...)
	}
	return append(rest, '}')
}
