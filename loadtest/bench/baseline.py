"""The fastest that a hub could be: a bare Starlette route that runs one trivial Redis script, and checks nothing."""

import os

import uvicorn
from redis.asyncio import Redis
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

bump = Redis.from_url(os.environ["BUREAU_REDIS_URL"]).register_script("return redis.call('INCR', KEYS[1])")


async def answer(request: Request) -> JSONResponse:
    await request.body()
    return JSONResponse({"task": {"id": f"t-{await bump(keys=['baseline'])}"}})


app = Starlette(routes=[Route("/{path:path}", answer, methods=["POST", "PATCH"])])
uvicorn.run(app, port=int(os.environ["PORT"]), loop="uvloop", http="httptools", access_log=False, log_level="warning")
