"""The one port: who may connect, JSON-RPC, and dispatch to the features."""
