"""Measures the product on real data: `python -m benchmarks DATA [NAME...]`."""

import indexer.network  # noqa: F401 (turns off telemetry before SwiftF0 can start it)
