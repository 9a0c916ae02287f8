"""A network camera, or a phone with a camera app."""

import ssl
import string
from collections.abc import Generator, Iterable, Iterator
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from itertools import chain, islice
from typing import cast
from urllib import request
from urllib.error import HTTPError
from urllib.parse import quote, unquote, urlsplit

import av

from vision.sources.address import SCHEMES, stream_url
from vision.sources.clock import MatchClock, spread_bursts
from vision.sources.decode import CONTAINERS, MOST_VIDEO_PIXELS, Decoder, PacketDecoder, video_of
from vision.sources.feed import FROZEN_S, Feed, Lost, Packet, Packets, now_s, packet_of, timed_packet
from vision.sources.frames import HOLE_S
from vision.sources.mjpeg import START, NotMjpeg, split_jpegs

OPEN_S, READ_S = 8.0, 3.0  # opening may have to wait for a key frame
STILL_S = 60.0  # a codec that sends only changes repeats a still board exactly, until its next key frame
CHUNK_BYTES = 2**18
OPTIONS = {
    "protocol_whitelist": ",".join((*SCHEMES, "tcp", "tls", "udp", "rtp")),
    "format_whitelist": f"{CONTAINERS},rtsp,mjpeg,live_flv",
    "max_pixels": str(MOST_VIDEO_PIXELS),
    "rtsp_flags": "prefer_tcp",  # over Wi-Fi, UDP loses packets, and each loss spoils every picture to the next key
    "allowed_media_types": "video",
    "analyzeduration": "500000",  # microseconds; FFmpeg would study 5 s of the stream before giving any
    "fpsprobesize": "0",
    "http_proxy": "",  # the camera is in the room
}
_UNTIMED = ("mpjpeg", "mjpeg", "h264", "hevc")  # FFmpeg makes up 25 frames a second for these

_UNREACHABLE = "The stream does not answer. Check that the camera is on, its app is open, and it is on this Wi-Fi."
_NO_ENTRY = "The stream refuses the name or password in its address."
_NO_STREAM = "The camera has no stream at that address. Check the part after the port."
_NO_VIDEO = (
    "That address gives no video. Use that of the stream itself, which often ends in /video, not that of its page."
)
_BY_STATUS = {HTTPStatus.UNAUTHORIZED: _NO_ENTRY, HTTPStatus.FORBIDDEN: _NO_ENTRY, HTTPStatus.NOT_FOUND: _NO_STREAM}
_BY_ERROR = (
    ((av.HTTPUnauthorizedError, av.HTTPForbiddenError), _NO_ENTRY),
    ((av.HTTPNotFoundError,), _NO_STREAM),
    ((av.InvalidDataError, av.ArgumentError, NotMjpeg), _NO_VIDEO),
)


class StreamFeed(Feed):
    when_slow = "Add light, move the camera nearer to the Wi-Fi, or lower the stream's quality."

    def __init__(self, address: str, start_t: float = 0.0) -> None:
        self._url, self._clock = stream_url(address), MatchClock(start_t)

    def packets(self) -> Packets:
        self._clock.connect()
        try:  # an error's own text may hold the address, password and all
            if not (self._url.startswith("http") and (yield from self._mjpeg())):
                yield from self._through_ffmpeg()
        except HTTPError as error:
            raise Lost(_BY_STATUS.get(cast(HTTPStatus, error.code), _UNREACHABLE)) from None
        except (av.FFmpegError, NotMjpeg, OSError, HTTPException, ValueError) as error:
            raise Lost(next((why for kinds, why in _BY_ERROR if isinstance(error, kinds)), _UNREACHABLE)) from None
        raise Lost("The stream has ended. Start it again on the camera.")

    def _mjpeg(self) -> Generator[Packet, None, bool]:
        """Yields the stream's pictures if it is MJPEG, and returns whether it was."""
        with _get(self._url) as reply:
            kind = reply.headers.get_content_type()
            chunks = iter(lambda: reply.read1(CHUNK_BYTES), b"")
            first = next(chunks, b"")
            if not (kind.startswith(("multipart/", "image/")) or first.lstrip().startswith((b"--", START))):
                if kind == "text/html" or first.lstrip().startswith(b"<"):
                    raise Lost(_NO_VIDEO)
                return False
            self.frozen_s, count = FROZEN_S, 0
            decoder = PacketDecoder(av.CodecContext.create("mjpeg", "r"), "NONE")
            for feed_s, jpeg in _timed(split_jpegs(chain([first], chunks))):
                count += 1
                yield timed_packet(self._clock.time_of(feed_s, now_s()), packet_of(jpeg, key=True), decoder)
            if count <= 1:  # a snapshot's address
                raise Lost(_NO_VIDEO)
            return True

    def _through_ffmpeg(self) -> Packets:
        with av.open(self._url, options=OPTIONS, timeout=(OPEN_S, READ_S), metadata_errors="replace") as container:
            video = video_of(container)
            if video is None:
                raise Lost("The stream has no picture in a known format. Set the camera to H.264 or MJPEG.")
            self.frozen_s = FROZEN_S if video.codec_context.name == "mjpeg" else STILL_S
            decoder = Decoder(container, video, "SLICE")
            contents = (content for content in container.demux(video) if content.size)
            if container.format.name in _UNTIMED:
                for feed_s, content in spread_bursts((now_s(), content) for content in contents):
                    yield timed_packet(self._clock.time_of(feed_s, now_s()), content, decoder)
                return
            for content in contents:
                stamps = [float(each * content.time_base) for each in (content.dts, content.pts) if each is not None]
                decoded_s, shown_s = (stamps[0], stamps[-1]) if stamps else (now_s(),) * 2
                yield timed_packet(self._clock.time_of(decoded_s, now_s()), content, decoder, shown_s - decoded_s)


def _timed(pictures: Iterator[tuple[float | None, bytes]]) -> Iterable[tuple[float, bytes]]:
    """Gives pictures their times: the camera's, if its first two make sense, and else those of arrival."""
    arrivals = ((now_s(), stamp_s, jpeg) for stamp_s, jpeg in pictures)
    first = list(islice(arrivals, 2))
    stamps_s = [stamp_s for _, stamp_s, _ in first if stamp_s is not None]
    if len(stamps_s) == 2 and 0 < stamps_s[1] - stamps_s[0] < HOLE_S:
        return ((stamp_s or 0.0, jpeg) for _, stamp_s, jpeg in chain(first, arrivals))
    return spread_bursts((arrived_s, jpeg) for arrived_s, _, jpeg in chain(first, arrivals))


def _get(url: str) -> HTTPResponse:
    parts = urlsplit(url)
    bare = quote(parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl(), safe=string.punctuation)
    passwords = request.HTTPPasswordMgrWithDefaultRealm()
    if parts.username is not None:
        passwords.add_password(None, bare, unquote(parts.username), unquote(parts.password or ""))
    unchecked = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # a camera signs its own certificate
    unchecked.check_hostname, unchecked.verify_mode = False, ssl.CERT_NONE
    opener = request.build_opener(
        request.ProxyHandler({}),
        request.HTTPSHandler(context=unchecked),
        request.HTTPDigestAuthHandler(passwords),
        request.HTTPBasicAuthHandler(passwords),
    )
    return opener.open(bare, timeout=OPEN_S)
