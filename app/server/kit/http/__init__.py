"""What all routes share: bodies, replies, errors, paging and middleware."""
