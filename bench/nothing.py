"""The floor: a FastAPI POST that does nothing, on the uvicorn settings of `parlour serve`."""

import gc

import uvicorn
from fastapi import FastAPI

from app.server.kit.serving.server import Server, listen
from app.settings import Settings

app = FastAPI(openapi_url=None)


@app.post("/v1/sessions/{session_id}/submissions")
async def nothing():
    return {}


def main() -> None:
    settings = Settings(port=0)
    config = Server(app, settings).config
    config.http = "httptools"  # Parlour's guards on a connection are its own cost, not the floor's
    listener = listen(settings)
    gc.freeze()
    gc.set_threshold(20_000, 20, 20)
    print(f"serving at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    uvicorn.Server(config).run([listener])


if __name__ == "__main__":
    main()
