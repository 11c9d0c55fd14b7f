"""Where version 1.0 kept `create_app`. The server is in `app.server`."""
