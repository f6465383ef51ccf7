"""As much of the Hub as a push and a download need, on loopback."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

TOKEN = "hf_loopback"


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repositories = {}
        self.drops_commits = False


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, body, status=200, **headers):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(content)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content)

    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
        if path == "/api/validate-yaml":
            return self.answer({})
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            return self.answer({"error": "Invalid token"}, 401)
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked.get('organization') or 'tester'}/{asked['name']}"
            url, exists = f"{self.server.url}/{name}", name in self.server.repositories
            private = asked.get("private") or asked.get("visibility") == "private"
            self.server.repositories.setdefault(name, {"private": private, "files": {}, "commits": 0})
            return self.answer({"url": url, "error": "Exists"}, 409) if exists else self.answer({"url": url})
        name, action = re.match(r"/api/models/(.+?/.+?)/(\w+)", path).groups()
        if action == "preupload":
            files = json.loads(body)["files"]
            return self.answer({"files": [{**f, "uploadMode": "regular", "shouldIgnore": False} for f in files]})
        if self.server.drops_commits:
            return self.connection.close()
        repository = self.server.repositories[name]
        for entry in map(json.loads, body.splitlines()):
            if entry["key"] == "file":
                repository["files"][entry["value"]["path"]] = base64.b64decode(entry["value"]["content"])
        repository["commits"] += 1
        sha = f"{repository['commits']:040}"
        return self.answer({"commitUrl": f"{self.server.url}/{name}/commit/{sha}", "commitOid": sha})

    def do_GET(self):
        path = unquote(urlsplit(self.path).path).removeprefix("/api/models")
        name, rest = re.match(r"/([^/]*/?[^/]*)(.*)", path).groups()
        if (repository := self.server.repositories.get(name)) is None:
            return self.answer({}, 404, X_Error_Code="RepoNotFound")
        sha, files = f"{repository['commits']:040}", repository["files"]
        if rest.startswith("/tree/"):
            listed = [{"type": "file", "path": file, "size": len(files[file]), "oid": sha} for file in files]
            return self.answer(listed if rest.count("/") == 2 else [])
        if not rest.startswith("/resolve/"):
            siblings = [{"rfilename": file} for file in files]
            return self.answer({"id": name, "sha": sha, "private": repository["private"], "siblings": siblings})
        if (content := files.get(rest.split("/", 3)[3])) is None:
            return self.answer({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=sha)
        return self.answer(content, ETag=hashlib.sha1(content).hexdigest(), X_Repo_Commit=sha)

    do_HEAD = do_GET
