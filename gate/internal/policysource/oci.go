package policysource

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/retry"

	"github.com/stackgate/stackgate/internal/process"
)

// conftestDataLayer marks the data files of `conftest push`, which makes one layer of each file.
const conftestDataLayer = "application/vnd.cncf.openpolicyagent.data.layer.v1+json"

// artifact is an OPA bundle or a conftest push in an OCI registry.
// oras checks every manifest and layer against its digest.
type artifact struct {
	repository *remote.Repository
	user       string
}

func parseOCI(value string) (source, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(Display(value), "oci://"))
	if err != nil {
		return nil, fmt.Errorf("write it as oci://HOST/NAME@sha256:HEX or oci://HOST/NAME:TAG: %w", err)
	}
	repository.PlainHTTP = isLoopback(repository.Reference.Registry)
	return artifact{repository: repository, user: userOf(value)}, nil
}

func (a artifact) fill(ctx context.Context, f *Folder, opts Options) (string, error) {
	reference := a.repository.Reference
	name := reference.Registry + "/" + reference.Repository
	f.Name = name
	credential, err := a.credential(opts.Env)
	if err != nil {
		return "", err
	}
	a.repository.Client = &auth.Client{Client: retry.DefaultClient, Cache: auth.NewCache(), Credential: credential}
	described, raw, err := oras.FetchBytes(ctx, a.repository, reference.ReferenceOrDefault(), oras.DefaultFetchBytesOptions)
	if err != nil {
		return "", fmt.Errorf("%w; check the name, and sign in with `docker login` if it is private", err)
	}
	f.Pin = described.Digest.String()
	var manifest ocispec.Manifest
	if err := json.Unmarshal(raw, &manifest); err != nil || len(manifest.Layers) == 0 {
		return "", fmt.Errorf("this is a %s with no layers, not an OPA bundle or a conftest push", described.MediaType)
	}
	if err := a.unpack(ctx, manifest.Layers, f); err != nil {
		return "", err
	}
	if reference.ValidateReferenceAsDigest() == nil {
		return "", nil
	}
	return "oci://" + name + "@" + f.Pin, nil
}

func (a artifact) credential(env []string) (auth.CredentialFunc, error) {
	if a.user != "" {
		plain, err := url.PathUnescape(a.user)
		if err != nil {
			return nil, errors.New("percent-encode special characters in the password")
		}
		name, password, _ := strings.Cut(plain, ":")
		return auth.StaticCredential(a.repository.Reference.Registry, auth.Credential{Username: name, Password: password}), nil
	}
	dir := process.Getenv(env, "DOCKER_CONFIG")
	if dir == "" {
		home := cmp.Or(process.Getenv(env, "HOME"), process.Getenv(env, "USERPROFILE"))
		if home == "" {
			return auth.StaticCredential(a.repository.Reference.Registry, auth.EmptyCredential), nil
		}
		dir = filepath.Join(home, ".docker")
	}
	store, err := credentials.NewStore(filepath.Join(dir, "config.json"), credentials.StoreOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading Docker's credentials: %w", err)
	}
	return credentials.Credential(store), nil
}

func (a artifact) unpack(ctx context.Context, layers []ocispec.Descriptor, f *Folder) error {
	files, err := newTree(f.temp)
	if err != nil {
		return err
	}
	defer files.close()
	policies, err := newTree(f.Dir)
	if err != nil {
		return err
	}
	defer policies.close()

	isBundle, left := false, int64(maxBytes)
	for _, layer := range layers {
		if left -= max(layer.Size, 0); layer.Size > maxBytes || left < 0 {
			return errTooLarge
		}
		blob, err := content.FetchAll(ctx, a.repository.Blobs(), layer)
		if err != nil {
			return fmt.Errorf("layer %s: %w", layer.Digest, err)
		}
		title := filepath.ToSlash(layer.Annotations[ocispec.AnnotationTitle])
		switch {
		case strings.HasSuffix(layer.MediaType, "gzip") || isArchive(title):
			isBundle = true
			err = policies.untarGzip(bytes.NewReader(blob))
		case title == "":
			err = fmt.Errorf("layer %s is a %s, which is neither a bundle nor a named file", layer.Digest, layer.MediaType)
		case layer.MediaType == conftestDataLayer:
			f.DataDir = filepath.Join(f.temp, "data")
			err = writeData(files, title, blob)
		default:
			err = policies.write(title, layer.Size, bytes.NewReader(blob))
		}
		if err != nil {
			return err
		}
	}
	if isBundle {
		return f.readBundle()
	}
	return nil
}

// writeData drops the first folder of a title, which is the one that was given to --data.
func writeData(files *tree, title string, blob []byte) error {
	if _, rest, ok := strings.Cut(title, "/"); ok {
		title = rest
	}
	if !filepath.IsLocal(title) {
		return fmt.Errorf("the file name %q leads out of the source", title)
	}
	return files.write("data/"+title, int64(len(blob)), bytes.NewReader(blob))
}
