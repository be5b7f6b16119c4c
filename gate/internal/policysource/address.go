package policysource

import (
	"net"
	"net/url"
	"regexp"
	"strings"
)

type kind int

const (
	localFolder kind = iota
	localBundle
	remoteBundle
	gitRepository
	ociArtifact
	unsupported
)

var (
	schemePrefix = regexp.MustCompile(`^(?:git::)?([a-z][a-z0-9+]+)://`)
	scpLike      = regexp.MustCompile(`^[\w.-]+@[\w.-]+:`)
	wellKnownGit = regexp.MustCompile(`^(github\.com|gitlab\.com|bitbucket\.org)/[^/]+/[^/]`)
	// A password may hold a slash or an at sign that nobody escaped. A port
	// followed by a path is no password: registry:5000/name@sha256:….
	userInfo  = regexp.MustCompile(`://((?:[^/:@\[]*:\d*[^\d/][^?#]*?|[^/?#]*)@)+`)
	parameter = regexp.MustCompile(`[?&]([^=&#]*)=([^&#]*)`)
)

func kindOf(value string) kind {
	if strings.HasPrefix(value, "git::") || scpLike.MatchString(value) || wellKnownGit.MatchString(value) {
		return gitRepository
	}
	match := schemePrefix.FindStringSubmatch(value)
	if match == nil {
		if isArchive(value) {
			return localBundle
		}
		return localFolder
	}
	switch match[1] {
	case "oci":
		return ociArtifact
	case "http", "https":
		if end := strings.IndexAny(value+"?", "?#"); isArchive(value[:end]) {
			return remoteBundle
		}
		return gitRepository
	case "ssh", "git", "file":
		return gitRepository
	default:
		return unsupported
	}
}

func isArchive(name string) bool {
	return strings.HasSuffix(name, ".tar.gz") || strings.HasSuffix(name, ".tgz")
}

// Display returns a --policy value without its credentials: the user and
// password, and query parameters such as a download's signature.
func Display(value string) string {
	if !IsRemote(value) {
		return value
	}
	if user := userOf(value); user != "" && !isSSHUser(value, user) {
		value = strings.Replace(value, "://"+user+"@", "://", 1)
	}
	return parameter.ReplaceAllStringFunc(value, func(p string) string {
		name, _, _ := strings.Cut(p, "=")
		if publicParameter(name[1:]) {
			return p
		}
		return name + "=" + hidden
	})
}

const (
	hidden         = "(sensitive)"
	minTokenLength = 12
)

func publicParameter(name string) bool { return name == "ref" || name == "checksum" || name == "depth" }

func userOf(value string) string {
	start := strings.Index(value, "://")
	at := userInfo.FindStringIndex(value)
	if at == nil || at[0] != start {
		return ""
	}
	return value[start+len("://") : at[1]-1]
}

// isSSHUser tells git@ from a token that is written in the user's place.
func isSSHUser(value, user string) bool {
	return strings.Contains(value, "ssh://") && !strings.Contains(user, ":")
}

// credentialsIn lists the secret parts of a value, as written and unescaped.
func credentialsIn(value string) []string {
	if !IsRemote(value) {
		return nil
	}
	var found []string
	if user := userOf(value); user != "" && !isSSHUser(value, user) {
		// A name with no password may be a token, or an ordinary word.
		found = append(found, user+"@")
		if name, password, _ := strings.Cut(user, ":"); password != "" {
			found = append(found, password)
		} else if len(name) >= minTokenLength {
			found = append(found, name)
		}
	}
	for _, p := range parameter.FindAllStringSubmatch(value, -1) {
		// A signed URL also has short, ordinary values, such as a lifetime.
		if !publicParameter(p[1]) && len(p[2]) >= minTokenLength {
			found = append(found, p[2])
		}
	}
	for _, s := range found {
		if plain, err := url.PathUnescape(s); err == nil && plain != s {
			found = append(found, plain)
		}
	}
	return found
}

func hide(message string, secrets []string) string {
	for _, s := range secrets {
		message = strings.ReplaceAll(message, s, hidden)
	}
	return message
}

// pathName drops the scheme and user of a URL, leaving what reads as a relative path.
func pathName(address string) string {
	address = schemePrefix.ReplaceAllString(Display("git::"+address), "")
	address = strings.TrimPrefix(address, "git::")
	if user, rest, ok := strings.Cut(address, "@"); ok && !strings.Contains(user, "/") {
		address = rest
	}
	return strings.TrimLeft(address, "/")
}

func isLoopback(host string) bool {
	host = (&url.URL{Host: host}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
