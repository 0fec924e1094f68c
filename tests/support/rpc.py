"""JSON-RPC by hand, as a third party's client would speak it."""

import http.client
import itertools
import json

from websockets.sync.client import connect

from tests.support.shell import parse


def post(state, body, headers=None, path="/rpc", method="POST"):
    link = http.client.HTTPConnection("127.0.0.1", state.port, timeout=30)
    data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
    link.request(method, path, data, {"Authorization": f"Bearer {state.token}"} | (headers or {}))
    reply = link.getresponse()
    text = reply.read()
    link.close()
    return reply.status, parse(text) if text else None


def request(method, params=None, id=1):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}}


class Socket:
    def __init__(self, state, path="/", headers=None):
        headers = {"Authorization": f"Bearer {state.token}"} | (headers or {})
        url = f"ws://127.0.0.1:{state.port}{path}"
        self._opening = connect(url, additional_headers=headers, proxy=None, max_size=None)
        self.notifications = []
        self._replies = {}
        self._ids = itertools.count(1)

    def __enter__(self):
        self.link = self._opening.__enter__()
        return self

    def __exit__(self, *problem):
        self._opening.__exit__(*problem)

    def send(self, method, **params):
        id = next(self._ids)
        self.link.send(json.dumps(request(method, params, id)))
        return id

    def reply(self, id):
        while id not in self._replies:
            self._receive()
        return self._replies.pop(id)

    def call(self, method, **params):
        return self.reply(self.send(method, **params))

    def notification(self, is_wanted):
        while not (found := [each.params for each in self.notifications if is_wanted(each.params)]):
            self._receive()
        return found[0]

    def _receive(self):
        message = parse(self.link.recv(30))
        if "method" in message:
            self.notifications.append(message)
        else:
            self._replies[message.id] = message
