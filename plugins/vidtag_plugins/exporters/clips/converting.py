"""Frames of any footage as upright 8-bit BT.709 of one size, so that one stream can hold them all."""

import av
import numpy as np
from av.filter import Graph

from vidtag import Footage

# The codes of ITU-T H.273, which FFmpeg uses.
_BT709, _UNSPECIFIED, _BT601 = 1, 2, 6
_WIDE_PRIMARIES = (9, 11, 12)
"""BT.2020 and the two kinds of P3."""
_LIMITED_RANGE = 1
_HD_HEIGHT = 720

BT709_LABELS = {
    "colorspace": _BT709,
    "color_primaries": _BT709,
    "color_trc": _BT709,
    "color_range": _LIMITED_RANGE,
}


class Converter:
    """Converts one video's frames, and fits them within `width` by `height`."""

    def __init__(self, footage: Footage, width: int, height: int) -> None:
        self._footage = footage
        self._size = width, height
        scale = min(width / footage.size[0], height / footage.size[1])
        inner_width, inner_height = (max(2, round(side * scale / 2) * 2) for side in footage.size)
        self._inner_size = min(inner_width, width), min(inner_height, height)
        self._graphs: dict[tuple[str, int], Graph] = {}

    def convert(self, frame: av.VideoFrame) -> av.VideoFrame:
        has_alpha = frame.format.has_palette or any(part.is_alpha for part in frame.format.components)
        if self._footage.is_hdr or has_alpha:
            frame = av.VideoFrame.from_ndarray(self._footage.render(frame, *self._inner_size), "rgb24")
        elif frame.colorspace == _UNSPECIFIED and not frame.format.is_rgb:  # guess as players do
            frame.colorspace = _BT709 if frame.height >= _HD_HEIGHT else _BT601
        source = (
            f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1/1"
            f":colorspace={frame.colorspace}:range={frame.color_range}"
        )
        frame_format = source, frame.color_primaries
        if frame_format not in self._graphs:
            self._graphs[frame_format] = self._graph(frame, source)
        self._graphs[frame_format].vpush(frame)
        converted = self._graphs[frame_format].vpull()
        for name, value in BT709_LABELS.items():
            setattr(converted, name, value)
        return converted

    def _graph(self, frame: av.VideoFrame, source: str) -> Graph:
        """The filters for frames like this one."""
        colours = "flags=bicubic+accurate_rnd+full_chroma_int:out_range=tv:out_color_matrix=bt709"
        if frame.color_primaries in _WIDE_PRIMARIES:
            colours += ":out_primaries=bt709:in_transfer=bt709:out_transfer=bt709"
        steps = [
            ("buffer", source),
            *_orientation_filters(frame),
            ("scale", "{}:{}:{}".format(*self._inner_size, colours)),
            ("format", "yuv420p"),
            ("pad", "{}:{}:-1:-1".format(*self._size)),
            ("setsar", "1"),
        ]
        graph = Graph()
        graph.link_nodes(*(graph.add(*step) for step in steps), graph.add("buffersink")).configure()
        return graph


def _orientation_filters(frame: av.VideoFrame) -> list[tuple[str, str]]:
    """The display matrix as filters. Unlike `frame.rotation`, it also tells of mirroring."""
    if not (side_data := frame.side_data.get("DISPLAYMATRIX")):
        return []
    matrix = np.frombuffer(bytes(side_data), np.int32).reshape(3, 3)[:2, :2]
    across, down = matrix.sum(axis=0)
    filters = []
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        filters.append(("transpose", "cclock_flip"))
    if across < 0:
        filters.append(("hflip", ""))
    if down < 0:
        filters.append(("vflip", ""))
    return filters
