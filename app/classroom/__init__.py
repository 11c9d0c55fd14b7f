"""Reports, forms, webhooks and LTI."""
