"""The models: text to vectors and scores. Knows no rule about words, and no file of the user's."""

import os

# These libraries report home unless told not to, and ONNX Runtime has to be told before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
