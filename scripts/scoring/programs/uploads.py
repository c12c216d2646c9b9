#!/usr/bin/python3
"""An HTTP server that takes an upload, pausing after each block."""
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_PUT(self) -> None:
        while self.rfile.read(16384):
            time.sleep(float(sys.argv[2]))


ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
