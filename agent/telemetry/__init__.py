"""Reports runs to OpenTelemetry. `spans.py` describes a run as spans, and `sending.py` exports them."""
