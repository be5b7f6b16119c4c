package providers

import (
	"context"
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/stackgate/stackgate/engine/internal/plugin"
)

// Functions returns the provider's functions by their bare names. They are
// pure, so a process that is never configured runs them, for as long as ctx lasts.
func (p *Provider) Functions(ctx context.Context) map[string]function.Function {
	const parameters, variadic, returned, returnedType = 1, 2, 3, 1
	functions := map[string]function.Function{}
	for name, signature := range p.Schema.general.Map(plugin.SchemaFunctions) {
		resultType := decodeType(signature.Get(returned).Get(returnedType))
		spec := &function.Spec{Type: function.StaticReturnType(resultType)}
		for parameter := range signature.All(parameters) {
			spec.Params = append(spec.Params, decodeParameter(parameter))
		}
		if parameter := signature.Get(variadic); parameter != nil {
			spec.VarParam = new(decodeParameter(parameter))
		}
		spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return p.callFunction(ctx, name, spec, args, resultType)
		}
		functions[name] = function.New(spec)
	}
	return functions
}

func decodeParameter(m plugin.Message) function.Parameter {
	const name, typeJSON, allowNull = 1, 2, 3
	return function.Parameter{
		Name: m.Text(name), Type: decodeType(m.Get(typeJSON)), AllowNull: m.Bool(allowNull), AllowDynamicType: true,
	}
}

func (p *Provider) callFunction(ctx context.Context, name string, spec *function.Spec, args []cty.Value, resultType cty.Type) (cty.Value, error) {
	const requestName, requestArguments = 1, 2
	const result, failure, failureText = 1, 2, 1
	request := plugin.Message{}.WithText(requestName, name)
	for i, arg := range args {
		if !arg.IsWhollyKnown() {
			return cty.UnknownVal(resultType), nil
		}
		parameter := spec.VarParam
		if i < len(spec.Params) {
			parameter = &spec.Params[i]
		}
		var err error
		if request, err = request.WithValue(requestArguments, arg, parameter.Type); err != nil {
			return cty.NilVal, function.NewArgError(i, err)
		}
	}
	response, err := p.Pool.Call(ctx, p.Program, plugin.CallFunction, request)
	if err != nil {
		return cty.NilVal, err
	}
	if reason := response.Get(failure); reason != nil {
		return cty.NilVal, errors.New(reason.Text(failureText))
	}
	return response.Value(result, resultType)
}
