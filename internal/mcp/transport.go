package mcp

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastAnswers is how long the calls that still run at the end of the input may take, before they are interrupted.
const lastAnswers = 5 * time.Second

// draining holds back the end of the input until every call has its answer. The SDK would cancel them and drop the
// answers, so that requests which are piped in would get none.
type draining struct {
	sdk.Transport
	sdk.Connection

	// open holds a channel for the id of each call, which its answer closes.
	open sync.Map
}

func (d *draining) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	d.Connection, err = d.Transport.Connect(ctx)
	return d, err
}

func (d *draining) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := d.Connection.Read(ctx)
	// A subscription is a call that ends only with the session.
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != "subscriptions/listen" {
		d.open.Store(request.ID, make(chan struct{}))
	}
	if err != nil {
		ctx, cancel := context.WithTimeout(ctx, lastAnswers)
		defer cancel()
		for _, answered := range d.open.Range {
			select {
			case <-answered.(chan struct{}):
			case <-ctx.Done():
			}
		}
	}
	return message, err
}

func (d *draining) Write(ctx context.Context, message jsonrpc.Message) error {
	err := d.Connection.Write(ctx, message)
	if response, ok := message.(*jsonrpc.Response); ok {
		if answered, found := d.open.LoadAndDelete(response.ID); found {
			close(answered.(chan struct{}))
		}
	}
	return err
}
