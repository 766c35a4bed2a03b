"""Latency of every public function and page action, on synthetic inputs that nothing was tuned on."""
