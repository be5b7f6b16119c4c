package policysource

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"oras.land/oras-go/v2/registry/remote/retry"
)

// bundleURL is an OPA bundle on a web server, pinned by ?checksum=sha256:HEX.
type bundleURL struct {
	address  *url.URL
	checksum string
}

var sha256Digest = regexp.MustCompile(`^sha256:[0-9a-f]{64}$`)

func parseBundleURL(value string) (source, error) {
	address, err := url.Parse(value)
	if err != nil {
		return nil, errors.New("this is not a valid URL; percent-encode special characters in a password")
	}
	b := bundleURL{address: address, checksum: strings.ToLower(address.Query().Get("checksum"))}
	if address.Query().Has("checksum") && !sha256Digest.MatchString(b.checksum) {
		return nil, errors.New("write the checksum as sha256: and 64 hexadecimal digits")
	}
	if b.checksum == "" && address.Scheme == "http" && !isLoopback(address.Host) {
		return nil, errors.New("anyone on the way could change a download over http; use https, or add ?checksum=sha256:HEX")
	}
	// The other parameters stay as written, since a signature may cover them.
	var kept []string
	for p := range strings.SplitSeq(address.RawQuery, "&") {
		if !strings.HasPrefix(p, "checksum=") {
			kept = append(kept, p)
		}
	}
	address.RawQuery = strings.Join(kept, "&")
	return b, nil
}

func (b bundleURL) fill(ctx context.Context, f *Folder, _ Options) (string, error) {
	f.Name = b.address.Host + b.address.Path
	archive, err := b.download(ctx)
	if err != nil {
		return "", err
	}
	f.Pin = fmt.Sprintf("sha256:%x", sha256.Sum256(archive))
	if b.checksum != "" && b.checksum != f.Pin {
		return "", fmt.Errorf("the download has the checksum %s, not the pinned one; find out why it changed before you update the pin", f.Pin)
	}
	if err := f.fillFromBundle(bytes.NewReader(archive)); err != nil || b.checksum != "" {
		return "", err
	}
	pinned := *b.address
	pinned.RawQuery = strings.TrimPrefix(pinned.RawQuery+"&checksum="+f.Pin, "&")
	return Display(pinned.String()), nil
}

func (b bundleURL) download(ctx context.Context) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, b.address.String(), nil)
	if err != nil {
		return nil, err
	}
	// Otherwise Go would unzip what a server labels as gzip, and change its checksum.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := retry.DefaultClient.Do(request)
	if err != nil {
		// The outer error repeats the URL.
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	}
	if response.ContentLength > maxBytes {
		return nil, errTooLarge
	}
	archive, err := io.ReadAll(io.LimitReader(response.Body, maxBytes+1))
	if len(archive) > maxBytes {
		return nil, errTooLarge
	}
	return archive, err
}
