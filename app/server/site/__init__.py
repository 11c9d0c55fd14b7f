"""What belongs to no session: the games, the judge, pictures, /play, /docs, health and the OpenAPI document."""
