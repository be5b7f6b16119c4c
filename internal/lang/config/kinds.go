package config

import "strings"

// LockFile is the name of the dependency lock file.
const LockFile = ".terraform.lock.hcl"

// IsFile reports whether Terraform or OpenTofu reads a file of this name as part of a module.
func IsFile(name string) bool {
	_, ext := splitName(name)
	return ext != "" && !Ignored(name)
}

// IsStackFile reports whether a file's name makes its directory a stack.
func IsStackFile(name string) bool { return isComponentFile(name) || isDeploymentFile(name) }

// IsQueryFile reports whether Terraform reads list blocks from a file of this name.
func IsQueryFile(name string) bool { return hasKind(name, ".tfquery") }

func isComponentFile(name string) bool {
	return hasKind(name, ".tfcomponent") || hasKind(name, ".tfstack")
}

func isDeploymentFile(name string) bool { return hasKind(name, ".tfdeploy") }

func isTestFile(name string) bool { return hasKind(name, ".tftest") || hasKind(name, ".tofutest") }

func hasKind(name, kind string) bool {
	return (strings.HasSuffix(name, kind+".hcl") || strings.HasSuffix(name, kind+".json")) && !Ignored(name)
}

// IsVarFile reports whether Terraform loads a var file of this name without being told to.
// It does so even if the file is hidden.
func IsVarFile(name string) bool {
	name = strings.TrimSuffix(name, ".json")
	return name == "terraform.tfvars" || strings.HasSuffix(name, ".auto.tfvars")
}

// Ignored reports whether a name is that of a hidden file or an editor's backup.
func Ignored(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#")
}

func splitName(name string) (stem, ext string) {
	for _, ext := range []string{".tf", ".tf.json", ".tofu", ".tofu.json"} {
		if stem, ok := strings.CutSuffix(name, ext); ok {
			return stem, ext
		}
	}
	return name, ""
}

// twin is the name of a module's file in the other dialect: x.tofu for x.tf, and the reverse.
func twin(name string) (other string, isTofu bool) {
	stem, ext := splitName(name)
	if rest, ok := strings.CutPrefix(ext, ".tofu"); ok {
		return stem + ".tf" + rest, true
	}
	return stem + ".tofu" + strings.TrimPrefix(ext, ".tf"), false
}
