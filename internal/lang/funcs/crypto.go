package funcs

import (
	"crypto/md5"
	"crypto/rsa"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/crypto/ssh"
)

// A digest is a hash and the way that it is written.
type digest struct {
	newHash func() hash.Hash
	encode  func([]byte) string
}

// Each of digests names a function of a string, and with "file" before it a function of a file.
var digests = map[string]digest{
	"md5":          {md5.New, hex.EncodeToString},
	"sha1":         {sha1.New, hex.EncodeToString},
	"sha256":       {sha256.New, hex.EncodeToString},
	"sha512":       {sha512.New, hex.EncodeToString},
	"base64sha256": {sha256.New, base64.StdEncoding.EncodeToString},
	"base64sha512": {sha512.New, base64.StdEncoding.EncodeToString},
}

func (d digest) of(r io.Reader) (string, error) {
	h := d.newHash()
	_, err := io.Copy(h, r)
	return d.encode(h.Sum(nil)), err
}

func hashFunctions() map[string]function.Function {
	functions := map[string]function.Function{}
	for name, d := range digests {
		functions[name] = stringFunc(func(s ...string) (string, error) { return d.of(strings.NewReader(s[0])) }, "str")
	}
	return functions
}

// bcryptFunc is unknown while planning, because its salt is random.
var bcryptFunc = function.New(&function.Spec{
	Params:   stringParams("str"),
	VarParam: &function.Parameter{Name: "cost", Type: cty.Number},
	Type:     function.StaticReturnType(cty.String),
	Impl:     func([]cty.Value, cty.Type) (cty.Value, error) { return unknownString, nil },
})

func rsaDecrypt(args ...string) (string, error) {
	ciphertext, err := fromBase64(args[0])
	if err != nil {
		return "", err
	}
	parsed, err := ssh.ParseRawPrivateKey([]byte(args[1]))
	key, isRSA := parsed.(*rsa.PrivateKey)
	if err != nil || !isRSA {
		return "", function.NewArgErrorf(1, "an RSA private key in PEM form, with no passphrase, is required")
	}
	plain, err := rsa.DecryptPKCS1v15(nil, key, ciphertext) //nolint:staticcheck // The function is defined with this padding.
	if err != nil {
		return "", fmt.Errorf("the key does not decrypt the ciphertext: %w", err)
	}
	return string(plain), nil
}
