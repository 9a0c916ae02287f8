"""Network cameras on loopback. Each can be made to fail."""

import socketserver
import struct
import threading
import time
from base64 import b64encode
from contextlib import suppress
from fractions import Fraction
from itertools import count

import av

from tests.vision.sources.clips import HEIGHT, RATE, WIDTH, jpeg, picture

PASSWORD = "2024#club"


class Device:
    """Sends numbered pictures at its own pace. `fault` is None, "unplugged", "stalled" or "frozen"."""

    def __init__(self):
        self.fault, self.number, self._began = None, 0, time.monotonic()

    def numbers(self):
        while self.fault != "unplugged":
            elapsed = (time.monotonic() - self._began) * RATE
            time.sleep((1 - elapsed % 1) / RATE)
            if self.fault is None:
                self.number = int(elapsed) + 1
            if self.fault != "stalled":
                yield self.number


class Server(Device):
    def __init__(self):
        super().__init__()
        serve = self.serve

        class Handler(socketserver.StreamRequestHandler):
            def handle(self):
                with suppress(ConnectionError):
                    serve(self.rfile, self.wfile)

        self._server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self.address = f"{self.scheme}://admin:{PASSWORD}@127.0.0.1:{self._server.server_address[1]}/video"
        threading.Thread(target=self._server.serve_forever, args=(0.02,)).start()

    def close(self):
        self.fault = "unplugged"
        self._server.shutdown()
        self._server.server_close()


def _request(reader):
    return b"".join(iter(lambda: reader.readline().removeprefix(b"\r\n"), b"")).decode()


class MjpegServer(Server):
    scheme = "http"

    def serve(self, reader, writer):
        request = _request(reader)
        if self.fault == "unplugged":
            return
        if b64encode(f"admin:{PASSWORD}".encode()).decode() not in request:
            writer.write(b'HTTP/1.0 401 No\r\nWWW-Authenticate: Basic realm="camera"\r\nContent-Length: 0\r\n\r\n')
        elif request.startswith("GET / "):
            writer.write(b"HTTP/1.0 200 OK\r\n\r\n<html>My camera</html>")
        elif request.startswith("GET /snapshot "):
            writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: image/jpeg\r\n\r\n" + jpeg(0))
        elif not request.startswith("GET /video "):
            writer.write(b"HTTP/1.0 404 No\r\n\r\n")
        else:
            writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=next\r\n\r\n")
            for data in map(jpeg, self.numbers()):
                writer.write(
                    b"--next\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n" % (len(data), data)
                )


class TransportStreamServer(Server):
    """H.264 with B-frames, over HTTP."""

    scheme = "http"

    def serve(self, reader, writer):
        _request(reader)
        writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: video/mp2t\r\n\r\n")
        with suppress(av.FFmpegError), av.open(writer, "w", "mpegts", buffer_size=188) as container:
            stream = container.add_stream("libx264", RATE, {"preset": "superfast", "g": "10", "threads": "1"})
            stream.width, stream.height = WIDTH, HEIGHT
            for number in self.numbers():
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(number), "bgr24")))


class RtspServer(Server):
    """H.264 over RTP, interleaved in the RTSP connection."""

    scheme = "rtsp"
    SDP = "v=0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:track\r\n"

    def serve(self, reader, writer):
        while self.fault != "unplugged" and (request := _request(reader)):
            sequence = request.partition("CSeq: ")[2].split()[0]
            body = self.SDP if request.startswith("DESCRIBE") else ""
            writer.write(
                f"RTSP/1.0 200 OK\r\nCSeq: {sequence}\r\nSession: 1\r\nTransport: RTP/AVP/TCP;interleaved=0-1\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            if request.startswith("PLAY"):
                return self._play(writer)

    def _play(self, writer):
        encoder, sequence = av.CodecContext.create("libx264", "w"), count()
        encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = WIDTH, HEIGHT, "yuv420p", Fraction(1, RATE)
        encoder.options, encoder.thread_count = {"tune": "zerolatency", "preset": "ultrafast", "g": "10"}, 1
        for number in self.numbers():
            for packet in encoder.encode(av.VideoFrame.from_ndarray(picture(number), "bgr24")):
                for unit in bytes(packet).split(b"\0\0\1")[1:]:
                    rtp = struct.pack(">BBHII", 0x80, 96, next(sequence), number * 90000 // RATE, 1) + unit.rstrip(
                        b"\0"
                    )
                    writer.write(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)
