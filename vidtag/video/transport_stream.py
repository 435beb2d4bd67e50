"""Reading the continuity counters of an MPEG transport stream, which FFmpeg does not report."""

from pathlib import Path

_SYNC_BYTE = 0x47
_PACKET_SIZES = (188, 192, 204)
"""Plain, with a timestamp in front (M2TS), and with error correction behind."""
_PADDING_PID = 0x1FFF
_PACKETS_BEFORE, _PACKETS_AFTER = 2000, 8
_TABLE_PACKETS = 16
"""A recording's tables come at most this many packets before its first frame."""


def counters_break_at(path: Path, position: int) -> bool:
    """Whether the packets around a byte position come from two recordings.

    A muxer numbers each track's packets from 0 to 15 in turn, however long the pause between them.
    """
    with path.open("rb") as file:
        start = max(0, position - _PACKETS_BEFORE * max(_PACKET_SIZES))
        file.seek(start)
        data = file.read(position - start + _PACKETS_AFTER * max(_PACKET_SIZES))
    packets = _packets_around(data, position - start)
    # A recording that stopped in the middle of a packet puts the next one out of line with it.
    expected = min(_TABLE_PACKETS, position // max(_PACKET_SIZES))
    if not packets or packets[0][0] > -expected:
        return True
    counters: dict[int, int] = {}
    for number, packet in packets:
        pid = (packet[1] & 0x1F) << 8 | packet[2]
        has_adaptation, has_payload, counter = packet[3] & 0x20, packet[3] & 0x10, packet[3] & 0x0F
        if pid == _PADDING_PID:
            continue
        flagged = bool(has_adaptation and packet[4] and packet[5] & 0x80)  # the discontinuity indicator
        skipped = pid in counters and counter != (counters[pid] + bool(has_payload)) % 16
        if (flagged or skipped) and number >= -_TABLE_PACKETS:
            return True
        counters[pid] = counter
    return False


def _packets_around(data: bytes, position: int) -> list[tuple[int, bytes]]:
    """The headers of the unbroken run of packets through `position`, numbered from the one there."""
    runs = []
    for size in _PACKET_SIZES:
        sync = position + 4 if size == 192 else position
        run = []
        for numbers in (range(-1, -_PACKETS_BEFORE, -1), range(_PACKETS_AFTER)):
            for number in numbers:
                offset = sync + number * size
                if not 0 <= offset <= len(data) - 6 or data[offset] != _SYNC_BYTE:
                    break
                run.append((number, data[offset : offset + 6]))
        runs.append(sorted(run))
    return max(runs, key=len)
