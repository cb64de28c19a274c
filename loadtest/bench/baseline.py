"""What the stack can do at best: a bare Starlette route that makes one trivial script call, with no pipeline."""

import os

import uvicorn
from redis.asyncio import Redis
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

bump = Redis.from_url(os.environ["BUREAU_REDIS_URL"]).register_script("return redis.call('INCR', KEYS[1])")


async def answer(request):
    await request.body()
    return JSONResponse({"task": {"id": f"t-{await bump(keys=['baseline'])}"}})


app = Starlette(routes=[Route("/{path:path}", answer, methods=["POST", "PATCH"])])
uvicorn.run(app, port=int(os.environ["PORT"]), loop="uvloop", http="httptools", access_log=False, log_level="warning")
