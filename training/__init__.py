"""Scripts that reproduce every shipped model."""

import indexer.network  # noqa: F401 (turns off telemetry before SwiftF0 or Piper can start it)
