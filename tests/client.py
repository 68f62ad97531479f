"""Talk to a test's own server as the viewer does, without a browser."""

import json
from http.client import HTTPConnection

from annotations.projects.people import Author
from annotations.team.sign_ins import sign_in
from sidu_workbench.web.signed_names import make_token
from tests.team import PASSWORD


class Client:
    def __init__(self, server, store, name, *, signs_in=True):
        self._port = server.port
        self.headers = {"x-sidu-token": make_token(store, Author(name))}
        if signs_in:
            self.headers["cookie"] = f"sidu_session={sign_in(store, name, PASSWORD, 'test')}"

    def request(self, method, path, body=None, **headers):
        """The status, the headers and the body. Redirects are not followed."""
        connection = HTTPConnection("127.0.0.1", self._port, timeout=45)
        try:
            connection.request(method, path, body, self.headers | headers)
            response = connection.getresponse()
            return response.status, response.headers, response.read()
        finally:
            connection.close()

    def call(self, name, **body):
        status, _, answer = self.request("POST", f"/_sidu/{name}", json.dumps(body))
        return status, json.loads(answer)
