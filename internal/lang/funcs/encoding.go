package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

func fromBase64(s string) ([]byte, error) {
	decoded, err := base64.StdEncoding.DecodeString(s)
	if err != nil {
		return nil, function.NewArgError(0, err)
	}
	return decoded, nil
}

// base64Decode is ours because go-cty-funcs logs the bytes that it rejects.
func base64Decode(args ...string) (string, error) {
	decoded, err := fromBase64(args[0])
	if err == nil && !utf8.Valid(decoded) {
		return "", function.NewArgErrorf(0, "the decoded bytes are not UTF-8 text")
	}
	return string(decoded), err
}

func base64Gzip(args ...string) (string, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(args[0]))
	// The flush adds an empty block, which Terraform's output has too.
	err = errors.Join(err, w.Flush(), w.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

func characterSet(name string) (encoding.Encoding, error) {
	set, err := ianaindex.IANA.Encoding(name)
	if err != nil || set == nil {
		return nil, function.NewArgErrorf(1, "%q is not a supported IANA encoding name, such as UTF-16LE", name)
	}
	return set, nil
}

func textEncodeBase64(args ...string) (string, error) {
	set, err := characterSet(args[1])
	if err != nil {
		return "", err
	}
	encoded, err := set.NewEncoder().Bytes([]byte(args[0]))
	if err != nil {
		return "", function.NewArgErrorf(0, "it has characters that %s lacks", args[1])
	}
	return base64.StdEncoding.EncodeToString(encoded), nil
}

func textDecodeBase64(args ...string) (string, error) {
	set, err := characterSet(args[1])
	if err != nil {
		return "", err
	}
	encoded, err := fromBase64(args[0])
	if err != nil {
		return "", err
	}
	decoded, err := set.NewDecoder().Bytes(encoded)
	if err != nil || bytes.ContainsRune(decoded, utf8.RuneError) {
		return "", function.NewArgErrorf(0, "the decoded bytes are not %s text", args[1])
	}
	return string(decoded), nil
}
