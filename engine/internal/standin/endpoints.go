package standin

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strconv"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"

	"github.com/stackgate/stackgate/engine/internal/plugin"
	"github.com/stackgate/stackgate/engine/internal/providers"
)

// instance answers the calls of one provider instance.
type instance interface {
	call(ctx context.Context, method plugin.Method, request plugin.Message) (plugin.Message, error)
}

// endpoints are the gRPC servers of a Server, one for each provider.
type endpoints struct {
	dir       string
	servers   []*grpc.Server
	addresses map[string]reattachment
}

func (e *endpoints) serve(source string, f *front) error {
	network, address := "unix", filepath.Join(e.dir, strconv.Itoa(len(e.servers)))
	if runtime.GOOS == "windows" {
		network, address = "tcp", "127.0.0.1:0"
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		return err
	}
	server := grpc.NewServer(
		grpc.UnknownServiceHandler(f.handle), grpc.StatsHandler(perConnection(f.connect)),
		grpc.ForceServerCodec(plugin.Codec{}), grpc.MaxRecvMsgSize(plugin.MaxMessageSize), grpc.WaitForHandlers(true))
	e.servers = append(e.servers, server)
	// If serving fails, Terraform reports that it could not connect.
	go func() { _ = server.Serve(listener) }()

	e.addresses[source] = newReattachment(f.schema.Protocol(), network, listener.Addr().String())
	// OpenTofu reads hashicorp/aws as its own registry's.
	if twin := providers.Twin(source); twin != "" && e.addresses[twin].Pid == 0 {
		e.addresses[twin] = e.addresses[source]
	}
	return nil
}

func (e *endpoints) close() {
	for _, server := range e.servers {
		server.Stop()
	}
	_ = os.RemoveAll(e.dir)
}

func (f *front) handle(_ any, stream grpc.ServerStream) error {
	path, _ := grpc.MethodFromServerStream(stream)
	method := plugin.MethodAt(path)
	if method == "" {
		return status.Error(codes.Unimplemented, path)
	}
	var request plugin.Message
	if err := stream.RecvMsg(&request); err != nil {
		return err
	}
	ctx := stream.Context()
	response, err := f.answer(ctx, ctx.Value(instanceKey{}).(instance), method, request)
	if err != nil {
		if response = failure(method, err); response == nil {
			return err
		}
	}
	return stream.SendMsg(&response)
}

type instanceKey struct{}

// perConnection gives each connection an instance. Terraform opens one for
// each provider instance, and nothing else in a request tells them apart.
type perConnection func() instance

func (connect perConnection) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, instanceKey{}, connect())
}

func (perConnection) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }
func (perConnection) HandleConn(context.Context, stats.ConnStats)                     {}
func (perConnection) HandleRPC(context.Context, stats.RPCStats)                       {}
