"""A network camera, or a phone that serves as one."""

from dataclasses import replace

import av

from vision.sources.address import SCHEMES, stream_url
from vision.sources.decode import CONTAINERS, MOST_VIDEO_PIXELS, Decoder, video_of
from vision.sources.feed import FROZEN_S, Frames, Lost, now_s

OPEN_S, READ_S = 8.0, 3.0  # opening may have to wait for a key frame
STILL_S = 60.0  # a codec that sends only changes repeats a still board exactly, until its next key frame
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
_REASONS = (
    ((av.HTTPUnauthorizedError, av.HTTPForbiddenError), "The stream refuses the name or password in its address."),
    ((av.HTTPNotFoundError,), "The camera has no stream at that address. Check the part after the port."),
    (
        (av.InvalidDataError, av.ArgumentError),
        "That address gives no video. Use that of the stream itself, which often ends in /video, not that of its page.",
    ),
)


class StreamFeed:
    def __init__(self, address: str) -> None:
        self._url = stream_url(address)
        self.frozen_s = FROZEN_S

    def frames(self) -> Frames:
        try:
            with av.open(self._url, options=OPTIONS, timeout=(OPEN_S, READ_S), metadata_errors="replace") as container:
                video = video_of(container)
                if video is None:
                    raise Lost("The stream has no picture in a known format. Set the camera to H.264 or MJPEG.")
                self.frozen_s = FROZEN_S if video.codec_context.name == "mjpeg" else STILL_S
                untimed = container.format.name in _UNTIMED
                for frame in filter(None, Decoder(container, video, "SLICE")):
                    yield replace(frame, t=now_s()) if untimed else frame
        except av.FFmpegError as error:  # its own text holds the address, password and all
            raise Lost(next((why for kinds, why in _REASONS if isinstance(error, kinds)), _UNREACHABLE)) from None
        raise Lost("The stream has ended. Start it again on the camera.")
