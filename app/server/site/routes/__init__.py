"""The routes of the site, a file a resource."""
