"""The shapes that cross the wire, shared by the server and the client."""
