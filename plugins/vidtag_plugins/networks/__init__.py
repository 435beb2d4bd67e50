"""Building and running networks with ONNX Runtime, for the plugins that have one."""
