"""Who may call, and how much: API keys, tokens, rate limits, quotas and idempotency keys."""
