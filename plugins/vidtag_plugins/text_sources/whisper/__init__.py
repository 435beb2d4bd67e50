"""Speech recognition with Whisper (Radford et al., 2022), on CTranslate2."""

import os

# Both are read when their library loads, so they are set before any module of this package runs.
# onnxruntime reports home without this.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# Without this cache, CTranslate2 asks the system for its large buffers anew in every layer, and the
# page faults take 40% of the encoder's time.
os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "128")
