package policy

// Files lists the absolute paths of the files that the rules read as they run,
// with parse_config_file and the like. anything is set if a rule computes a path.
func (s *Set) Files() (paths []string, anything bool) { return s.files() }
