"""The tables of webhooks and deliveries."""
