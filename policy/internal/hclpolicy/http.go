package hclpolicy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

const (
	maxResponseBytes = 16 << 20
	requestTime      = 5 * time.Second
)

// noResponse is a request that failed. No try catches it, or an outage would be a pass.
type noResponse struct{ error }

// request is gethttprequest. It makes each request once in a run. The options are headers, or hold them.
func (s *Set) request(ctx context.Context, address string, options cty.Value) (cty.Value, error) {
	if options.Type().HasAttribute("headers") && isMapping(options.GetAttr("headers")) {
		options = options.GetAttr("headers")
	}
	headers, err := convert.Convert(options, cty.Map(cty.String))
	if err != nil {
		return cty.NilVal, errors.New("each header must be a string")
	}
	once, _ := s.responses.LoadOrStore([2]string{address, headers.GoString()}, sync.OnceValues(func() (cty.Value, error) {
		response, err := get(ctx, address, headers)
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err // The URL may hold a secret.
		}
		if err != nil {
			return cty.NilVal, noResponse{fmt.Errorf("the request failed: %w", err)}
		}
		return response, nil
	}))
	return once.(func() (cty.Value, error))()
}

func get(ctx context.Context, address string, headers cty.Value) (cty.Value, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return cty.NilVal, err
	}
	for name, value := range headers.AsValueMap() {
		if !value.IsNull() {
			request.Header.Set(name, value.AsString())
		}
	}
	// As with http.send, a redirect is the answer: the headers are for this host alone.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return cty.NilVal, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxResponseBytes))
	return cty.ObjectVal(map[string]cty.Value{"statusCode": cty.NumberIntVal(int64(response.StatusCode)), "body": cty.StringVal(string(body))}), err
}
